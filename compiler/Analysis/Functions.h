// What the lowering asks about a module's functions and their arguments.
#pragma once

#include "dialects/RNS/RNS.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hec {

/// Whether a ring element, or an array of them, lies in memory in NTT form.
bool arrivesInNttForm(mlir::Value value);

bool hasSecrets(mlir::func::FuncOp function);

/// The functions that are lowered to words: those with a body that is not `poly.bigint`, and that
/// are not kernels.
llvm::SmallVector<mlir::func::FuncOp> hostFunctions(mlir::ModuleOp module);

/// Erases the pure operations of a function's body that nothing uses.
void eraseUnused(mlir::func::FuncOp function);

} // namespace hec
