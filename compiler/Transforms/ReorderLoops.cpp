// In the textbook order a CRT finishes one residue at a time, and an iCRT adds one whole big number
// at a time. With the sum innermost and a tile of sums in registers, both are matrix products: each
// word that is loaded serves several multiplications, and carries move once for each limb.
//
// Winograd's identity then halves the multiplications, where additions are cheaper:
//   x0 m0 + x1 m1 = (x0 + m1) (x1 + m0) - x0 x1 - m0 m1.
// All rows share the sum of the x0 x1, and the sum of a row's m0 m1 is part of the table.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_REORDERLOOPS
#include "compiler/Passes.h.inc"

namespace {

void pairTerms(kernel::ContractOp op) {
  auto matrix = op.getMatrix().getDefiningOp<kernel::TableOp>();
  const int64_t terms = getConstantIntValue(op.getTerms()).value_or(0);
  if (!matrix || terms == 0 || op.getPaired()) return;
  auto paired = cast<kernel::TableOp>(OpBuilder(matrix).clone(*matrix));
  paired.setPairedTerms(terms);
  paired.setPairedWidth(op.getSumType().getWidth());
  op.getMatrixMutable().set(paired);
  op.setPaired(true);
  if (matrix.use_empty()) matrix.erase();
}

struct ReorderLoops : impl::ReorderLoopsBase<ReorderLoops> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](kernel::ContractOp op) {
      if (!(op.carries() ? icrt : crt) && !op.getReach())
        return op.setPrivateSum(op.carries() && privateSum);
      const Machine machine = machineOf(op);
      int64_t vectors = std::min(machine.registerVectors, machine.tile / machine.lanes);
      // A multiplier wider than the machine's is pieced together in spare registers.
      int64_t rows = op.getSumType().getWidth() > machine.width && machine.hasVectors()
                         ? 1
                         : machine.registerRows;
      if (op.getSumType().getWidth() > machine.width && machine.hasThreads()) vectors = 1;
      // A narrow sum takes half the registers.
      if (op.getSumType().getWidth() < machine.width) rows *= 2;
      // The rows of a tile must lie in one chunk.
      if (op.getReach()) rows = machine.matrixRows;
      op.setTile(ArrayRef{rows, vectors});
      if (machine.pairsTerms && op.getSumType().getWidth() == machine.width) pairTerms(op);
    });
  }
};

} // namespace
} // namespace hec
