// Statements as Vitis HLS and Catapult spell them.
#pragma once

#include "compiler/Emit/BodyPrinter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace hec::hls {

enum class Vendor : uint8_t { Vitis, Catapult };

std::string wordType(Vendor vendor, unsigned bits);
/// A port has plain words, as the host's memory has.
std::string portWordType(mlir::Type port);
std::string nameOf(mlir::memref::GlobalOp global);

class HlsPrinter : public BodyPrinter {
public:
  HlsPrinter(mlir::raw_indented_ostream &os, Vendor vendor);

  /// Its name and parameters.
  std::string headOf(mlir::func::FuncOp function);
  mlir::LogicalResult printFunction(mlir::func::FuncOp function);

private:
  using BodyPrinter::print;
  mlir::LogicalResult print(mlir::Operation *op) override;
  mlir::LogicalResult printLoop(mlir::Operation *op) override;
  std::string spell(mlir::Type type) const override;
  std::string statementFor(mlir::Operation *op) override;
  std::string expressionFor(mlir::Operation *op) override;

  void printVitisDirectives(mlir::func::FuncOp function);
  std::string typeOf(mlir::Type type) const;
  std::string element(mlir::Value memory, mlir::ValueRange indices, llvm::StringRef counter);
  /// An operand that needs no widening, since the vendor's operators widen.
  std::string narrow(mlir::Value word);

  const Vendor vendor;
};

} // namespace hec::hls
