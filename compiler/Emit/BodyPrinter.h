// Prints the statements of a function at the `loops` stage. It only reads: every decision is in the
// IR, and every primitive is spelled by the target's header.
#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "mlir/Support/IndentedOstream.h"
#include "llvm/ADT/StringMap.h"

namespace hec {

/// On an operation: what to call its result.
constexpr llvm::StringLiteral kResultName = "hec.name";

/// A C identifier with a prefix that says what the symbol is.
std::string identifier(llvm::StringRef prefix, llvm::StringRef symbol);

inline int64_t numberOn(mlir::Operation *op, llvm::StringRef name) {
  return op->getAttrOfType<mlir::IntegerAttr>(name).getInt();
}

class BodyPrinter {
public:
  /// `kernels` numbers the kernels that may be launched.
  BodyPrinter(mlir::raw_indented_ostream &os, const llvm::StringMap<int64_t> &kernels, bool cuda)
      : os(os), kernels(kernels), cuda(cuda) {}

  virtual ~BodyPrinter() = default;

  /// Names `value`, and returns its type and name as a declaration starts.
  std::string declare(mlir::Value value);

  mlir::LogicalResult print(mlir::Block &block);

  /// Opens the definition of a CUDA kernel, and names its arguments.
  void printCudaKernelHead(mlir::Operation *kernel);

protected:
  virtual mlir::LogicalResult print(mlir::Operation *op);
  virtual mlir::LogicalResult printLoop(mlir::Operation *op);
  mlir::LogicalResult printBranch(mlir::Operation *op);
  void printYield(mlir::Operation *op);
  void printLaunch(mlir::Operation *op);
  virtual std::string spell(mlir::Type type) const;
  /// In CudaSpelling.cpp. Empty where CUDA spells the operation as C does.
  std::string cudaCodeFor(mlir::Operation *op);
  void printCudaLookupRun(mlir::Operation *op);
  std::string cudaAddressOf(mlir::Value buffer, mlir::Value index);
  /// Whether `cudaAddressOf` takes every use of the result apart, so that it needs no name.
  static bool joinsAddresses(mlir::Operation *op);
  std::string cudaSpanOf(mlir::Value buffer);
  virtual std::string statementFor(mlir::Operation *op);
  virtual std::string expressionFor(mlir::Operation *op);
  std::string arithmeticFor(mlir::Operation *op);
  std::string primitiveFor(mlir::Operation *op);
  std::string addressOf(mlir::Value buffer, mlir::Value index);
  std::string call(const llvm::Twine &name, mlir::ValueRange arguments);
  /// As it may stand beside an operator.
  std::string operand(mlir::Value value);
  std::string text(mlir::Value value) { return texts.at(value).text; }

  struct Text {
    std::string text;
    bool compound = false;
  };

  mlir::raw_indented_ostream &os;
  const llvm::StringMap<int64_t> &kernels;
  bool cuda;
  llvm::DenseMap<mlir::Value, Text> texts;
  llvm::StringMap<unsigned> nameCounts;
};

} // namespace hec
