// A GPU's blocks cannot wait for each other, so an NTT takes a kernel for each set of stages that
// fits a block:
// - 2d: two, the stages across blocks and those within them;
// - hybrid: one for the stages within a large block, and one for each other pass;
// - passes: one for each pass, so that no pass exchanges words through shared memory.

#include "compiler/Analysis/Kernels.h"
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
  SmallVector<Part> parts;
  unsigned done = 0;
  for (int32_t count : planStages(machine, indexBits, radices)) {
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
  if (machineOf(transform).lanes == 1 || cast<ArrayType>(array.getType()).getInterleaved())
    return false;
  return inverse ? !array.getDefiningOp<kernel::MapOp>()
                 : !llvm::all_of(array.getUsers(), llvm::IsaPred<kernel::MapOp>);
}

void split(TransformOp transform, ArrayRef<unsigned> radices, StringRef kernels) {
  const Machine machine = machineOf(transform);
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
    array = TransformOp::create(builder, transform.getLoc(), type, array, transform.getRows(),
                                transform.getModuli(), transform.getTwiddles(),
                                transform.getScale(), transform.getRole(), part.low,
                                builder.getDenseI32ArrayAttr(part.stages));
  }
  if (copies && !inverse) array = copyOf(builder, transform, array, result);
  array.getDefiningOp()->setDiscardableAttrs(transform->getDiscardableAttrDictionary());
  transform.replaceAllUsesWith(array);
  transform.erase();
}

struct SplitTransforms : impl::SplitTransformsBase<SplitTransforms> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](TransformOp transform) { split(transform, *radix, kernels); });
  }
};

} // namespace
} // namespace hec
