// The one NTT generator. A plan is a list of passes; each holds the words that differ in a few
// index bits in registers and runs the butterflies across those bits.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Math/TwiddleTable.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/Butterflies.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_SELECTRADIX
#include "compiler/Passes.h.inc"

namespace {

using kernel::KernelDialect;
using Factor = Butterflies::Factor;
using Residue = Butterflies::Residue;

/// The columns of a transform's `scale`.
constexpr unsigned kScale = 0, kScaledTwiddle = 2, kScaleColumns = 4;

class PassBuilder {
public:
  /// With no `table`, the twiddles are those of `TwiddleLayout`.
  PassBuilder(kernel::TransformOp transform, const NttPlan &plan, const TwiddleTable *table,
              const NttPass &pass, kernel::MapOp map)
      : transform(transform), plan(plan), table(table), pass(pass), map(map),
        choices(machineOf(transform).ntt), word(map.getType().getMod().getWordType()),
        body(map, SmallVector<Type>(size_t{1} << map.getSpan(), word)),
        modulus(body.readModulus(transform.getModuli(), map.getType().getMod())),
        butterflies(body, modulus, choices, barrettProduct()) {}

  /// The words come out reduced if this is the `last` pass of its kernel.transform.
  void build(bool last) {
    unsigned below = cast<kernel::ArrayType>(map.getInputs()[0].getType()).getBelow();
    // Where a transform is cut into parts, `delay-modulo` takes out the reduction between them.
    if (pass.stages.count && !pass.stages.contains(plan.inverse ? 0 : plan.indexBits - 1))
      below = std::max(below, butterflies.restingBound(twiddlesFirst()));
    for (Value argument : body.getBlock()->getArguments()) words.push_back({argument, below});

    if (!plan.inverse) applyFactors();
    for (unsigned step : llvm::seq(pass.stages.count))
      buildStage(plan.inverse ? pass.stages.low + step : pass.stages.end() - 1 - step);
    if (plan.inverse) applyFactors();
    if (plan.inverse && pass.stages.contains(plan.indexBits - 1) && !foldsScale() &&
        !transform->hasAttr(KernelDialect::kUnscaled))
      for (Residue &own : words) own = butterflies.multiply(own, scale(kScale));

    below = 1;
    for (Residue &own : words) {
      if (last) own = butterflies.finish(own);
      below = std::max(below, own.below);
    }
    body.yield(llvm::map_to_vector(words, [](const Residue &own) { return own.word; }));
    map.getResult().setType(map.getType().withBelow(below));
  }

private:
  bool twiddlesFirst() const { return (pass.butterfly == Butterfly::CooleyTukey) != plan.inverse; }

  /// Only a last stage whose twiddle is a constant can take the scale with it.
  bool foldsScale() const { return choices.scaling == "folded" && !twiddlesFirst(); }

  void applyFactors() {
    if (std::optional<Twiddle> factors = plan.factorsOf(pass))
      for (auto [number, own] : llvm::enumerate(words))
        own = butterflies.multiply(own, lookUp(*factors, number));
  }

  void buildStage(unsigned stage) {
    const unsigned half = 1U << (stage - pass.held.low);
    const bool scales = plan.inverse && stage + 1 == plan.indexBits && foldsScale();
    const std::optional<Twiddle> twiddle = plan.twiddleOf(pass, stage);
    const bool halves = plan.inverse && choices.halves();
    const bool twiddleHalves = halves && choices.scaling == "twiddle" && twiddle;
    for (unsigned index : llvm::seq<unsigned>(words.size())) {
      if (index & half) continue;
      Residue &x = words[index], &y = words[index + half];
      const Factor factor = scales    ? scale(kScaledTwiddle)
                            : twiddle ? lookUp(*twiddle, index)
                                      : Factor();
      if (twiddlesFirst()) {
        if (halves) x = butterflies.halve(x);
        if (halves && !twiddleHalves) y = butterflies.halve(y);
        butterflies.twiddleFirst(x, y, factor);
        continue;
      }
      // The mirrored twiddle is minus the inverse, so the difference is turned round too.
      butterflies.twiddleLast(x, y, factor, /*turned=*/!table);
      if (scales) x = butterflies.multiply(x, scale(kScale));
      if (halves) x = butterflies.halve(x);
      if (halves && !twiddleHalves) y = butterflies.halve(y);
    }
  }

  Factor lookUp(const Twiddle &twiddle, unsigned number) {
    for (unsigned bit : llvm::seq(pass.held.count))
      if (!twiddle.dependsOn(pass.held.low + bit)) number &= ~(1U << bit);
    Factor &known = twiddles[{twiddle.stage.value_or(plan.indexBits), number}];
    if (known.value) return known;
    if (!table) {
      auto op = kernel::TwiddleOp::create(body, word, word, transform.getTwiddles(), modulus,
                                          twiddle.stage.value_or(0), number, plan.inverse);
      return known = {op.getFactor(), op.getCompanion()};
    }
    const TwiddleTable::Section &section = table->sectionOf(twiddle);
    return known = withCompanion([&](unsigned column) {
             return kernel::FactorOp::create(
                 body, word, transform.getTwiddles(), section.first + column * section.size(),
                 table->rowWords(), section.strides(plan.indexBits), number);
           });
  }

  Factor scale(unsigned first) {
    return withCompanion([&](unsigned column) {
      return kernel::RowConstantOp::create(body, word, transform.getScale(), first + column,
                                           kScaleColumns, nullptr);
    });
  }

  Factor withCompanion(function_ref<Value(unsigned column)> read) const {
    return {read(0), choices.reduction == "shoup" ? read(1) : nullptr};
  }

  Butterflies::BarrettProduct barrettProduct() {
    auto bounds = transform->getAttrOfType<DenseI32ArrayAttr>(KernelDialect::kProductBounds);
    if (!bounds) return {};
    auto head = [&](unsigned column) {
      return kernel::RowConstantOp::create(body, word, transform.getTwiddles(), column,
                                           table->rowWords(), nullptr);
    };
    return {head(0), head(1), static_cast<unsigned>(bounds[0]), static_cast<unsigned>(bounds[1])};
  }

  kernel::TransformOp transform;
  const NttPlan &plan;
  const TwiddleTable *table;
  const NttPass &pass;
  kernel::MapOp map;
  const NttChoices choices;
  const Type word;
  BodyBuilder body;
  Value modulus;
  Butterflies butterflies;
  SmallVector<Residue> words;
  /// By stage and word.
  DenseMap<std::pair<unsigned, unsigned>, Factor> twiddles;
};

void stateLoops(kernel::MapOp map, const NttPass &pass) {
  Builder builder(map);
  auto loops = llvm::map_to_vector(pass.loops, [&](const IndexBits &bits) -> Attribute {
    return builder.getDenseI32ArrayAttr(bits);
  });
  if (!loops.empty()) map->setAttr(KernelDialect::kLoops, builder.getArrayAttr(loops));
  if (!pass.sharedLoop.empty())
    map->setAttr(KernelDialect::kSharedLoop, builder.getDenseI32ArrayAttr(pass.sharedLoop));
  if (pass.apart) map->setAttr(KernelDialect::kApart, builder.getUnitAttr());
}

void expand(kernel::TransformOp transform, ArrayRef<unsigned> radices) {
  const Machine machine = machineOf(transform);
  const NttPlan plan = NttPlan::of(transform, radices);
  std::optional<TwiddleTable> table;
  if (TwiddleTable::isNeeded(machine, plan)) table.emplace(machine, plan);
  const SmallVector<NttPass, 0> passes = plan.passesOfPart(transform);
  Value array = transform.getInputs()[0];
  OpBuilder builder(transform);
  for (auto [index, pass] : llvm::enumerate(passes)) {
    const bool last = index + 1 == passes.size();
    auto map = kernel::MapOp::create(
        builder, transform.getLoc(),
        last ? transform.getType() : typeBetween(transform, pass, passes[index + 1]), array,
        transform.getRows(), transform.getRole(), pass.held.low, pass.held.count);
    stateLoops(map, pass);
    PassBuilder(transform, plan, table ? &*table : nullptr, pass, map).build(last);
    array = map;
  }
  replaceTransform(transform, array);
}

struct SelectRadix : impl::SelectRadixBase<SelectRadix> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](kernel::TransformOp transform) { expand(transform, *radix); });
  }
};

} // namespace
} // namespace hec
