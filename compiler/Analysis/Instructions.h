// The arithmetic instructions of one call on a CPU, read from the `loops` stage.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace hec {

/// Vector additions, subtractions, multiplications, shifts, comparisons and bitwise operations, by
/// the role of their steps. It is empty where the target has no vectors.
std::map<std::string, int64_t> instructionsOf(mlir::func::FuncOp function);

} // namespace hec
