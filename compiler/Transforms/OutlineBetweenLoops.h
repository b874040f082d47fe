#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hec {

/// For the oracle: keeps a function's loops and data, and moves all that computes the operands of a
/// loop, or the results, into a `poly.bigint` function. Does nothing and returns false where the
/// function has neither.
bool outlineBetweenLoops(mlir::func::FuncOp function, mlir::SymbolTable &symbols);

} // namespace hec
