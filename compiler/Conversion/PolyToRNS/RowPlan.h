// Which rows of a function's values are computed together. A demand cannot know the demands that
// follow it, so the lowering is rehearsed, and this records what the rehearsals asked for.
#pragma once

#include "dialects/RNS/RNS.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hec::poly_to_rns {

using Runs = llvm::SmallVector<rns::BasisAttr, 2>;

class RowPlan {
public:
  explicit RowPlan(mlir::func::FuncOp function);

  /// A ring's moduli in runs that each have one arithmetic, and that no known cut divides.
  Runs runsOf(poly::ElementType ring) const;
  /// Cuts `basis` wherever `together` denies two neighbours, here and in every later `runsOf`.
  Runs cut(rns::BasisAttr basis, llvm::function_ref<bool(uint64_t, uint64_t)> together);

  /// Notes a demand for rows of `value`, or with `form` for their transform. Returns the run to
  /// compute, which also covers the demands that overlap this one.
  rns::BasisAttr request(mlir::Value value, rns::BasisAttr basis,
                         std::optional<rns::Form> form = std::nullopt);
  /// The same for low bits.
  int64_t request(mlir::Value value, int64_t bits);

  /// Whether these rows are demanded again, so that a sum must not swallow their terms.
  bool keeps(mlir::Value value, rns::BasisAttr basis) const;

  /// Returns whether another rehearsal would see other demands.
  bool endRehearsal(bool last);

private:
  struct Run {
    rns::BasisAttr basis;
    unsigned demands;
  };

  void adoptRoots(mlir::Type type);

  mlir::func::FuncOp function;
  /// By degree, order and prime. Those of the boundary come first, since only they are not free.
  llvm::DenseMap<std::tuple<int64_t, int64_t, uint64_t>, uint64_t> roots;
  llvm::DenseSet<std::pair<uint64_t, uint64_t>> cuts;
  llvm::DenseMap<std::pair<mlir::Value, int>, llvm::SmallVector<Run, 2>> runs;
  llvm::DenseMap<mlir::Value, int64_t> mostBits;
  llvm::DenseSet<mlir::Value> usedTwice;
  bool rehearsing = true, grew = false, cutMore = false;
};

} // namespace hec::poly_to_rns
