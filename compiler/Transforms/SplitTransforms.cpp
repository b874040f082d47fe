// A GPU's blocks cannot wait for each other, so an NTT takes a kernel for each set of stages that
// fits a block:
// - 2d: two, the stages across blocks and those within them;
// - hybrid: one for the stages within a large block, and one for each other pass;
// - passes: one for each pass, so that no pass exchanges words through shared memory.
// That is for `merged`. Any other algorithm takes a kernel for each pass, or for each run of passes
// that share a loop.
//
// A CPU cuts only the transforms of chunks, for the reason in Analysis/Chunks.h.

#include "compiler/Analysis/Chunks.h"
#include "compiler/Math/NttPlan.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/BodyBuilder.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_SPLITTRANSFORMS
#include "compiler/Passes.h.inc"

namespace {

using kernel::ArrayType;
using kernel::TransformOp;

constexpr unsigned kHybridBlockBits = 11;

struct Part {
  unsigned low;
  SmallVector<int32_t> stages;
};

SmallVector<Part> partsOf(Machine machine, unsigned indexBits, ArrayRef<unsigned> radices,
                          StringRef kernels) {
  if (kernels == "hybrid") machine.blockBits = std::min(indexBits, kHybridBlockBits);
  if (kernels == "passes") machine.blockBits = 0;
  if (!machine.hasThreads()) machine.blockBits = blockBitsOfChunks(machine, indexBits);
  SmallVector<Part> parts;
  unsigned done = 0;
  for (int32_t count : planStages(machine, indexBits, radices, machine.blockBits)) {
    if (done == 0 || done == machine.blockBits || (done > machine.blockBits && kernels != "2d"))
      parts.push_back({.low = done, .stages = {}});
    parts.back().stages.push_back(count);
    done += count;
  }
  return parts;
}

Value copyOf(OpBuilder &builder, TransformOp transform, Value input, ArrayType type) {
  auto copy = kernel::MapOp::create(builder, transform.getLoc(), type, input, transform.getRows(),
                                    transform.getRole());
  BodyBuilder body(copy, type.getMod().getWordType());
  body.readModulus(transform.getModuli(), type.getMod());
  body.yield(body.argument(0));
  return copy;
}

/// In the last pass each thread holds neighbouring words. Unless they are interleaved, memory is
/// reached through an element-wise step, whose threads take one word each.
bool needsCopy(TransformOp transform) {
  const bool inverse = transform.getScale() != nullptr;
  Value array = inverse ? transform.getInputs()[0] : transform.getResult();
  const Machine machine = machineOf(transform);
  if (!machine.hasThreads() || machine.lanes == 1 ||
      cast<ArrayType>(array.getType()).getInterleaved())
    return false;
  return inverse ? !array.getDefiningOp<kernel::MapOp>()
                 : !llvm::all_of(array.getUsers(), llvm::IsaPred<kernel::MapOp>);
}

Value partOf(OpBuilder &builder, TransformOp transform, Value input, ArrayType type) {
  auto part = cast<TransformOp>(builder.clone(*transform));
  part.getInputsMutable().assign(input);
  part.getResult().setType(type);
  part->removeAttr(kernel::KernelDialect::kReduced);
  return part;
}

void splitByPasses(TransformOp transform, ArrayRef<unsigned> radices, StringRef kernels) {
  const SmallVector<NttPass, 0> passes = NttPlan::of(transform, radices).passes;
  OpBuilder builder(transform);
  Value array = transform.getInputs()[0];
  for (int32_t first = 0, end = 1; first < std::ssize(passes); first = end++) {
    const IndexBits shared = kernels == "passes" ? IndexBits() : passes[first].sharedLoop;
    while (end < std::ssize(passes) && !shared.empty() && passes[end].sharedLoop == shared) ++end;
    array = partOf(builder, transform, array,
                   end < std::ssize(passes) ? typeBetween(transform, passes[end - 1], passes[end])
                                            : transform.getType());
    array.getDefiningOp()->setAttr(kernel::KernelDialect::kPasses,
                                   builder.getDenseI32ArrayAttr({first, end - first}));
  }
  replaceTransform(transform, array);
}

void split(TransformOp transform, ArrayRef<unsigned> radices, StringRef kernels) {
  const Machine machine = machineOf(transform);
  if (machine.ntt.algorithm != "merged") return splitByPasses(transform, radices, kernels);
  const ArrayType result = transform.getType();
  const bool inverse = transform.getScale() != nullptr, copies = needsCopy(transform);
  SmallVector<Part> parts = partsOf(machine, result.getIndexBits(), radices, kernels);
  if (!inverse) std::ranges::reverse(parts);
  OpBuilder builder(transform);
  Value array = transform.getInputs()[0];
  if (copies && inverse) array = copyOf(builder, transform, array, result.with({.padded = true}));
  auto lowestPass = [&](const Part &part) {
    return passesOf(machine, part.low, part.stages).front();
  };
  for (auto [index, part] : llvm::enumerate(parts)) {
    ArrayType type = index + 1 < parts.size()
                         ? typeBetween(transform, lowestPass(part), lowestPass(parts[index + 1]))
                         : result;
    kernel::Layout layout = type.getLayout();
    layout.streamed = result.getStreamed();
    array = partOf(builder, transform, array, type.with(layout));
    auto made = array.getDefiningOp<TransformOp>();
    if (part.low) made.setLow(part.low);
    made.setPlan(part.stages);
  }
  if (copies && !inverse) array = copyOf(builder, transform, array, result);
  replaceTransform(transform, array);
}

struct SplitTransforms : impl::SplitTransformsBase<SplitTransforms> {
  using Base::Base;

  void runOnOperation() override {
    const StringRef algorithm = NttChoices::of(getOperation()).algorithm;
    WalkResult walk = getOperation().walk([&](TransformOp transform) -> WalkResult {
      if (const Machine machine = machineOf(transform); !machine.hasThreads()) {
        if (chunksOf(transform) && algorithm == "merged" &&
            machine.lanes == Machine::of(transform, transform.getType().getDegree()).lanes)
          split(transform, *radix, "2d");
        return success();
      }
      if (kernels == "hybrid" && algorithm != "merged")
        return emitError(transform.getLoc())
               << "ntt_kernels=hybrid needs the last stages to stay within a block, and ntt="
               << algorithm << " plans its own loops; use ntt=merged, or another ntt_kernels";
      split(transform, *radix, kernels);
      return success();
    });
    if (walk.wasInterrupted()) signalPassFailure();
  }
};

} // namespace
} // namespace hec
