// The one NTT generator. A plan is a list of passes; each holds the words that differ in a few
// index bits in registers and runs the butterflies across those bits.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Math/NttPlan.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/BodyBuilder.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_SELECTRADIX
#include "compiler/Passes.h.inc"

namespace {

class PassBuilder {
public:
  PassBuilder(kernel::TransformOp transform, kernel::MapOp map)
      : transform(transform), low(map.getLow()),
        body(map,
             SmallVector<Type>(size_t{1} << map.getSpan(), map.getType().getMod().getWordType())),
        modulus(body.readModulus(transform.getModuli(), map.getType().getMod())),
        words(body.getBlock()->getArguments()) {}

  void build(BitRange stages) {
    for (unsigned step : llvm::seq(stages.count))
      buildStage(stages.low + (transform.getScale() ? step : stages.count - 1 - step));
    body.yield(words);
  }

private:
  void buildStage(unsigned stage) {
    const unsigned half = 1U << (stage - low);
    Value scale = transform.getScale();
    const bool scales = scale && stage + 1 == transform.getType().getIndexBits();
    for (unsigned group = 0; group < words.size(); group += 2 * half) {
      kernel::TwiddleOp twiddle;
      if (Type word = words[0].getType(); !scales)
        twiddle = kernel::TwiddleOp::create(body, word, word, transform.getTwiddles(), modulus,
                                            stage, group, scale != nullptr);
      for (unsigned index : llvm::seq(group, group + half)) {
        Value &x = words[index], &y = words[index + half];
        if (!scale) {
          Value product = body.mulFixed(y, twiddle.getFactor(), twiddle.getCompanion());
          y = body.sub(x, product);
          x = body.add(x, product);
          continue;
        }
        // The mirrored twiddle is minus the inverse, so the difference is turned round too.
        Value difference = body.sub(y, x);
        x = body.add(x, y);
        if (scales) x = body.mulByRow(x, scale, 0, 4);
        y = scales ? body.mulByRow(difference, scale, 2, 4)
                   : body.mulFixed(difference, twiddle.getFactor(), twiddle.getCompanion());
      }
    }
  }

  kernel::TransformOp transform;
  unsigned low;
  BodyBuilder body;
  Value modulus;
  SmallVector<Value> words;
};

void expand(kernel::TransformOp transform, ArrayRef<unsigned> radices) {
  const Machine machine = machineOf(transform);
  SmallVector<NttPass> plan =
      transform.getPlan()
          ? passesOf(machine, transform.getLow(), *transform.getPlan())
          : passesOf(machine, 0, planStages(machine, transform.getType().getIndexBits(), radices));
  Value array = transform.getInputs()[0];
  if (!transform.getScale()) std::ranges::reverse(plan);
  OpBuilder builder(transform);
  for (auto [index, pass] : llvm::enumerate(plan)) {
    kernel::ArrayType type = index + 1 < plan.size() ? typeBetween(transform, pass, plan[index + 1])
                                                     : transform.getType();
    auto map = kernel::MapOp::create(builder, transform.getLoc(), type, array, transform.getRows(),
                                     transform.getRole(), pass.held.low, pass.held.count);
    PassBuilder(transform, map).build(pass.stages);
    array = map;
  }
  array.getDefiningOp()->setDiscardableAttrs(transform->getDiscardableAttrDictionary());
  transform.replaceAllUsesWith(array);
  transform.erase();
}

struct SelectRadix : impl::SelectRadixBase<SelectRadix> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](kernel::TransformOp transform) { expand(transform, *radix); });
  }
};

} // namespace
} // namespace hec
