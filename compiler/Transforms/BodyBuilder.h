// Builds the scalar body of a step. Modular results come back fully reduced; `delay-modulo` later
// keeps only the reductions that are needed.
#pragma once

#include "compiler/Transforms/WordConstant.h"
#include "dialects/Kernel/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace hec {

class BodyBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;

  /// Gives `step` a body with these arguments.
  BodyBuilder(mlir::Operation *step, mlir::TypeRange arguments);

  Value argument(unsigned index) { return getBlock()->getArgument(index); }
  Value word(mlir::Type type, uint64_t value) { return wordConstant(*this, type, value); }
  Value wideZero(unsigned width);

  /// Reads the row's modulus, which the operations below use.
  Value readModulus(Value table, mod::ModulusType type);
  Value reduced(Value belowTwice);
  Value add(Value lhs, Value rhs);
  Value sub(Value lhs, Value rhs);
  Value mulFixed(Value input, Value factor, Value companion);
  /// By the factor in `column` of a table, and the companion after it.
  Value mulByRow(Value input, Value table, unsigned column, unsigned columns);
  Value montgomery(Value sum);

  void yield(mlir::ValueRange values) { kernel::YieldOp::create(*this, values); }

private:
  Value modulus;
};

} // namespace hec
