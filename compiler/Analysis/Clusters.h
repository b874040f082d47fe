// Which steps of a function run as one kernel, and in what order.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hec {

/// Steps in their order, or one operation of the host.
using Cluster = llvm::SmallVector<mlir::Operation *, 1>;

/// Cuts where the coupled axis changes. The order is the one that results demand, which keeps few
/// arrays alive. Constants and tables are in no cluster. Without `fuse`, each CRT, transform and
/// element-wise step has a kernel of its own, so that it can be timed.
llvm::SmallVector<Cluster, 0> clusterSteps(mlir::func::FuncOp function, bool fuse);

} // namespace hec
