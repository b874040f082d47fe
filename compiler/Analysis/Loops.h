// Loop bodies, and what crosses into them. Each body belongs to one `poly.loop`.
#pragma once

#include "compiler/Analysis/CoefficientBounds.h"
#include "compiler/Analysis/Functions.h"

namespace hec {

inline bool isLoopBody(mlir::func::FuncOp function) {
  return function->hasAttr(poly::PolyDialect::kBody);
}

/// A body with no arguments and no operations, in no module yet.
mlir::func::FuncOp createLoopBody(mlir::Location loc, llvm::StringRef name);

/// Erases the bodies that no loop of an export or a preparer leads to.
void eraseUnusedBodies(mlir::ModuleOp module);

/// Whether a value is a sum that only one further sum reads.
bool isPartialSum(mlir::Value value);

/// The terms of a sum and of its partial sums, from left to right.
llvm::SmallVector<mlir::Value> termsOf(poly::AddOp sum);

/// An integer polynomial has no layout, so in memory it is an element of this ring.
poly::ElementType ringToHold(mlir::MLIRContext *context, int64_t degree, const Interval &range);

/// The integer polynomial that such an element holds.
mlir::Value heldInteger(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value element,
                        const Interval &range);

} // namespace hec
