#include "compiler/Math/NttPlan.h"

#include "compiler/Analysis/Kernels.h"

using namespace mlir;

namespace hec {

using kernel::KernelDialect;

/// The arrays between the passes are padded wherever `transpose-layouts` has run.
static bool isPaddedWithin(kernel::TransformOp transform) {
  return cast<kernel::ArrayType>(transform.getInputs()[0].getType()).getPadded() ||
         transform.getType().getPadded();
}

NttPlan NttPlan::of(kernel::TransformOp transform, ArrayRef<unsigned> radices) {
  const unsigned indexBits = transform.getType().getIndexBits();
  const Machine machine = machineOf(transform);
  const bool inverse = transform.getScale() != nullptr;
  // One wide pass across blocks spares a sweep of the row, if padding keeps its stores apart.
  const bool sweepsOnce = machine.hasVectors() && radices.empty() &&
                          indexBits == machine.blockBits + machine.outerStages &&
                          (inverse ? transform.getType().getPadded() : isPaddedWithin(transform));
  NttPlan plan = {
      .indexBits = indexBits,
      .cyclic = transform->hasAttr(KernelDialect::kCyclic),
      .inverse = inverse,
      .passes = forwardPasses(machine, indexBits, radices, sweepsOnce ? machine.blockBits : 0)};
  if (!plan.inverse) return plan;
  std::ranges::reverse(plan.passes);
  for (NttPass &pass : plan.passes) std::swap(pass.load, pass.store);
  return plan;
}

SmallVector<NttPass, 0> NttPlan::passesOfPart(kernel::TransformOp transform) const {
  if (auto range = transform->getAttrOfType<DenseI32ArrayAttr>(KernelDialect::kPasses))
    return SmallVector<NttPass, 0>(ArrayRef(passes).slice(range[0], range[1]));
  std::optional<ArrayRef<int32_t>> stages = transform.getPlan();
  if (!stages) return passes;
  SmallVector<NttPass, 0> part = passesOf(machineOf(transform), transform.getLow(), *stages);
  if (!inverse) std::ranges::reverse(part);
  return part;
}

/// The part of `twiddle` that the ring has, if there is any.
static std::optional<Twiddle> clipped(Twiddle twiddle, const NttPlan &plan) {
  BitRange &frequency = twiddle.frequency;
  frequency.count = std::min(frequency.count, plan.indexBits + !plan.cyclic - frequency.low);
  if (twiddle.time.count == 0 || frequency.count == 0) return std::nullopt;
  return twiddle;
}

std::optional<Twiddle> NttPlan::twiddleOf(const NttPass &pass, unsigned stage) const {
  if (pass.butterfly == Butterfly::GentlemanSande)
    return clipped({.time = {0, stage}, .frequency = {stage, 1}, .stage = stage}, *this);
  return clipped(
      {.time = {stage, 1}, .frequency = {stage + 1, pass.reach - stage - 1}, .stage = stage},
      *this);
}

std::optional<Twiddle> NttPlan::factorsOf(const NttPass &pass) const {
  return pass.factors ? clipped(*pass.factors, *this) : std::nullopt;
}

SmallVector<int32_t> planStages(const Machine &machine, unsigned indexBits,
                                ArrayRef<unsigned> radices, unsigned edge) {
  SmallVector<int32_t> plan;
  for (unsigned done = 0; done < indexBits; done += plan.back()) {
    unsigned end = indexBits;
    if (machine.hasThreads() && done < machine.blockBits) end = machine.blockBits;
    if (done < edge) end = edge;
    if (done < machine.lastStages) end = machine.lastStages;
    const unsigned left = end - done;
    unsigned count = left <= machine.outerStages ? left : machine.innerStages;
    if (!radices.empty())
      count = std::min(left, llvm::Log2_32(radices[plan.size() % radices.size()]));
    else if (machine.hasThreads() && done >= machine.blockBits)
      count = left / llvm::divideCeil(left, machine.outerStages);
    else if (machine.hasVectors() && left % count && left > 2 * count)
      count = machine.outerStages; // Low in the index, its words do not crowd a set of the cache.
    else if (left == count + 1)
      count = llvm::divideCeil(left, 2); // A pass of one stage would only move words.
    plan.push_back(static_cast<int32_t>(count));
  }
  return plan;
}

SmallVector<NttPass, 0> passesOf(const Machine &machine, unsigned low, ArrayRef<int32_t> stages) {
  SmallVector<NttPass, 0> passes;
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
  const bool padded = isPaddedWithin(transform);
  kernel::Layout layout = {.padded = padded,
                           .interleaved =
                               padded && first.held == second.held && first.held.contains(0)};
  if (!llvm::is_sorted(first.store))
    layout.order = DenseI32ArrayAttr::get(transform.getContext(), first.store);
  return transform.getType().with(layout);
}

void replaceTransform(kernel::TransformOp transform, Value array) {
  if (Attribute reduced = transform->getAttr(KernelDialect::kReduced))
    array.getDefiningOp()->setAttr(KernelDialect::kReduced, reduced);
  transform.replaceAllUsesWith(array);
  transform.erase();
}

} // namespace hec
