// The steps and tables that compute each `rns` operation.
#pragma once

#include "compiler/Targets/Machine.h"
#include "compiler/Transforms/BodyBuilder.h"
#include "dialects/RNS/RNS.h"

namespace hec::rns_to_kernel {

using mlir::Value;

/// Asks that the step which makes `array` leave it fully reduced, and returns it.
Value keepReduced(Value array);

class StepBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Builds just before `op`.
  StepBuilder(mlir::Operation *op, int64_t degree);

  /// For `!rns.limbs` or `!rns.residues`.
  kernel::ArrayType arrayFor(mlir::Type type);
  /// The same, in the words of the value or array that holds it.
  kernel::ArrayType storedAs(mlir::Type type, mlir::Type container);
  int64_t rowsFor(mlir::Type type) const;

  // LimbSteps.cpp
  Value unpack(rns::UnpackOp op);
  Value pack(rns::PackOp op, Value limbs);
  Value one(rns::OneOp op);
  /// The low bits of the number in the first `size` rows of `input`, as `result`.
  Value recut(Value input, int64_t size, kernel::ArrayType result, int64_t bits,
              llvm::StringRef role);
  Value combine(rns::CombineOp op, mlir::ValueRange inputs);
  Value crt(rns::CrtOp op, Value limbs);
  Value icrt(rns::IcrtOp op, Value residues);

  // ResidueSteps.cpp
  using Formula = llvm::function_ref<Value(BodyBuilder &)>;
  Value map(rns::ResiduesType type, mlir::ValueRange inputs, Formula formula);
  Value multiply(rns::MulOp op, mlir::ValueRange inputs);
  Value scale(rns::ScaleOp op, Value input);
  Value offset(rns::OffsetOp op, Value input);
  Value ntt(rns::NttOp op, Value input);
  Value intt(rns::InttOp op, Value input);

private:
  // Each use gets its own count and table, so that equal values never change a kernel's shape.
  Value count(int64_t value);
  Value table(llvm::StringRef kind, mlir::Type word, llvm::ArrayRef<uint64_t> data,
              llvm::ArrayRef<int64_t> parameters, int64_t rowData, int64_t rowWords);
  Value literal(mlir::Type word, llvm::ArrayRef<uint64_t> words, int64_t columns);
  Value moduliTable(rns::BasisAttr basis);
  Value transform(rns::ResiduesType type, Value input, Value scale);
  kernel::ArrayType boundaryLimbs(poly::ElementType ring);
  mod::ModulusType arithmeticFor(rns::BasisAttr basis);
  mlir::IntegerType limbWord() { return getIntegerType(machine.wordBits()); }

  Machine machine;
  int64_t degree;
};

} // namespace hec::rns_to_kernel
