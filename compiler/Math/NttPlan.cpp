#include "compiler/Math/NttPlan.h"

using namespace mlir;

namespace hec {

SmallVector<int32_t> planStages(const Machine &machine, unsigned indexBits,
                                ArrayRef<unsigned> radices) {
  SmallVector<int32_t> plan;
  for (unsigned done = 0; done < indexBits; done += plan.back()) {
    unsigned end = indexBits;
    if (machine.hasThreads() && done < machine.blockBits) end = machine.blockBits;
    if (done < machine.lastStages) end = machine.lastStages;
    const unsigned left = end - done;
    unsigned count = left <= machine.outerStages ? left : machine.innerStages;
    if (!radices.empty())
      count = std::min(left, llvm::Log2_32(radices[plan.size() % radices.size()]));
    else if (machine.hasThreads() && done >= machine.blockBits)
      count = left / llvm::divideCeil(left, machine.outerStages);
    plan.push_back(static_cast<int32_t>(count));
  }
  return plan;
}

SmallVector<NttPass> passesOf(const Machine &machine, unsigned low, ArrayRef<int32_t> stages) {
  SmallVector<NttPass> passes;
  for (unsigned count : stages) {
    const BitRange own = {low, count};
    // Below the lanes' bits, a pass holds the same words whatever its radix.
    passes.push_back(
        {.held = low < machine.lastStages ? BitRange{0, machine.lastStages} : own, .stages = own});
    low += count;
  }
  return passes;
}

kernel::ArrayType typeBetween(kernel::TransformOp transform, const NttPass &first,
                              const NttPass &second) {
  // It is padded wherever `transpose-layouts` has run.
  const bool padded = cast<kernel::ArrayType>(transform.getInputs()[0].getType()).getPadded() ||
                      transform.getType().getPadded();
  return transform.getType().with(
      {.padded = padded, .interleaved = padded && first.held.low == 0 && second.held.low == 0});
}

} // namespace hec
