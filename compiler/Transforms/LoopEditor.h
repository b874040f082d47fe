// Changes what a loop takes and gives, and keeps its body in step.
#pragma once

#include "compiler/Analysis/Loops.h"

namespace hec {

/// The loop and its body disagree until `commit`. Meanwhile the results that are added are
/// stand-ins, which may be used like any value.
class LoopEditor {
public:
  struct Carried {
    mlir::Value initial, argument, next, result;
  };
  struct Input {
    mlir::Value operand, argument;
  };
  struct Mapped {
    mlir::Value item, result;
  };

  explicit LoopEditor(poly::LoopOp loop);
  /// An empty loop just before `model`, which runs as often.
  static LoopEditor before(poly::LoopOp model, mlir::SymbolTable &symbols);

  mlir::Block &block() { return body.front(); }
  /// Builds at the end of the body.
  mlir::OpBuilder inside() { return mlir::OpBuilder(block().getTerminator()); }

  /// The caller sets `next`.
  Carried &carry(mlir::Value initial);
  // These two return the body's argument.
  mlir::Value stepThrough(mlir::Value array, mlir::Type item);
  mlir::Value capture(mlir::Value value);
  /// Returns the array of all items.
  mlir::Value map(mlir::Value item);

  /// Takes over the work of a later loop, as `fuseLoops` describes.
  void absorb(poly::LoopOp later);

  /// Builds the new loop, without what is unused or repeated. Null if nothing is left. The body's
  /// results lose their `poly.ntt` marks, so edit a loop before those are chosen or after they have
  /// served.
  poly::LoopOp commit();

  llvm::SmallVector<Carried, 2> carried;
  llvm::SmallVector<Input> arrays, captured;
  llvm::SmallVector<Mapped> mapped;

private:
  mlir::Value standIn(mlir::Type type);
  void mergeRepeated();
  void dropUnused();
  void rebuildBody();

  poly::LoopOp loop;
  mlir::func::FuncOp body;
  llvm::DenseMap<mlir::Value, mlir::DictionaryAttr> argumentAttributes;
  /// Erased by `commit`, along with the old loop.
  llvm::SmallVector<mlir::Operation *> obsolete;
};

/// Fuses each pair of a function's loops that `wanted` accepts, where the second needs nothing of
/// the first but the item of the same step.
void fuseLoops(mlir::func::FuncOp function,
               llvm::function_ref<bool(poly::LoopOp first, poly::LoopOp second)> wanted);

} // namespace hec
