// How often each operation runs, found by following the index arithmetic and nothing else.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace hec {

/// It follows loops, calls and launches, at the `kernel` stage or in a CPU's loops. A condition on
/// data is taken to be false, since such paths only redo rare coefficients.
class Executions {
public:
  /// May be called more than once for an operation.
  using Visitor = llvm::function_ref<void(mlir::Operation *op, int64_t times)>;

  /// Visits what one call of `function` runs.
  void walk(mlir::func::FuncOp function, Visitor visitor);

  /// During a visit: the value that the caller or the launch passed for an argument, or else the
  /// value itself.
  mlir::Value actual(mlir::Value value) const;

  /// During a visit: the number that a count or an index holds, or 0 if that depends on data.
  int64_t count(mlir::Value value) const;

private:
  mlir::IntegerAttr evaluate(mlir::Value value) const;
  /// Whether any count or condition depends on `value`.
  bool steers(mlir::Value value);
  mlir::func::FuncOp calleeOf(mlir::Operation *op);

  void walk(mlir::Block &block, int64_t times);
  void walkLoop(mlir::scf::ForOp loop, int64_t times);
  void walkIterations(mlir::Block &body, mlir::ValueRange indices, int64_t first, int64_t end,
                      int64_t step, int64_t times);
  void walkCallee(mlir::Operation *op, mlir::func::FuncOp callee, int64_t times);

  Visitor visit;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Value, mlir::Value> passed;
  llvm::DenseMap<mlir::Value, int64_t> indexValues;
  llvm::DenseMap<mlir::Value, bool> steering;
};

} // namespace hec
