// In the textbook order a CRT finishes one residue at a time, and an iCRT adds one whole big number
// at a time. With the sum innermost and a tile of sums in registers, both are matrix products: each
// word that is loaded serves several multiplications, and carries move once for each limb.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_REORDERLOOPS
#include "compiler/Passes.h.inc"

namespace {

struct ReorderLoops : impl::ReorderLoopsBase<ReorderLoops> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](kernel::ContractOp op) {
      if (!(op.carries() ? icrt : crt)) return op.setPrivateSum(op.carries() && privateSum);
      const Machine machine = machineOf(op);
      int64_t vectors = std::min(machine.registerVectors, machine.tile / machine.lanes);
      // A multiplier wider than the machine's is pieced together in spare registers.
      int64_t rows = op.getSumType().getWidth() > machine.width && machine.hasVectors()
                         ? 1
                         : machine.registerRows;
      if (op.getSumType().getWidth() > machine.width && machine.hasThreads()) vectors = 1;
      op.setTile(ArrayRef{rows, vectors});
    });
  }
};

} // namespace
} // namespace hec
