// What the lowering asks about a module's functions and their arguments.
#pragma once

#include "dialects/RNS/RNS.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hec {

/// The group, in `rns.prepares` and `rns.prepared`, of what depends on constants alone. A context
/// prepares it into its tables.
constexpr int64_t kConstantGroup = -1;

/// The group that a function prepares, if it is a preparer.
std::optional<int64_t> preparedGroupOf(mlir::func::FuncOp function);

/// The function that a `poly.fallback` or a `poly.loop` runs. Null for anything else.
mlir::func::FuncOp calleeOf(mlir::Operation *op);

/// Whether a `poly` value is in its boundary layout with no work to put it there.
bool liesInMemory(mlir::Value value);

/// Whether a ring element, or an array of them, lies in memory in NTT form.
bool arrivesInNttForm(mlir::Value value);

bool hasSecrets(mlir::func::FuncOp function);

/// The functions that are lowered to words: those with a body that is not `poly.bigint`, and that
/// are not kernels.
llvm::SmallVector<mlir::func::FuncOp> hostFunctions(mlir::ModuleOp module);

/// Erases the pure operations of a function's body that nothing uses.
void eraseUnused(mlir::func::FuncOp function);

} // namespace hec
