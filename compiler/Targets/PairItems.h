#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace hec {

/// Makes the NTT passes of a kernel, whose lanes are already vectors, run two items at once. They
/// are among `loops`, whose iterations are independent and count up from zero.
void pairItems(mlir::func::FuncOp kernel, llvm::ArrayRef<mlir::scf::ForOp> loops);

} // namespace hec
