#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hec {

/// Makes the NTT passes of a kernel, whose lanes are already vectors, run two items at once.
void pairItems(mlir::func::FuncOp kernel);

} // namespace hec
