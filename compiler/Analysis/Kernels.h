// Finding kernels, and what their launches pass them.
#pragma once

#include "compiler/Targets/Machine.h"
#include "dialects/Kernel/Kernel.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"

namespace hec {

llvm::SmallVector<mlir::func::FuncOp> kernelsOf(mlir::ModuleOp module);

Machine machineOfKernel(mlir::func::FuncOp kernel);

Machine machineOf(kernel::Step step);

/// Whether a step couples coefficients, so that its independent tasks are the residue rows.
inline bool runsByResidue(mlir::Operation *step) {
  return llvm::isa<kernel::MapOp, kernel::TransformOp, kernel::PermuteOp, kernel::ConvolveOp>(step);
}

/// The rows of a step's result beyond its `rows` operand, in each chunk if it has chunks.
int64_t extraRows(kernel::Step step);

/// Moves the body of a loop, whose indices have been replaced, to `builder`, and erases the loop.
void dissolve(mlir::scf::ParallelOp loop, mlir::OpBuilder &builder);

class Launches {
public:
  /// For steps that are not yet outlined.
  Launches() = default;
  explicit Launches(mlir::ModuleOp module);

  /// What each launch passes for a kernel's argument. Any other value stands for itself.
  llvm::SmallVector<mlir::Value> actuals(mlir::Value value) const;

  /// The largest that a count ever is.
  int64_t largest(mlir::Value count) const;
  /// One for a count that is not in chunks.
  int64_t mostChunks(mlir::Value count) const;
  /// Of a step's result.
  int64_t mostRows(kernel::Step step) const;

private:
  llvm::DenseMap<mlir::StringAttr, llvm::SmallVector<kernel::LaunchOp>> byKernel;
};

} // namespace hec
