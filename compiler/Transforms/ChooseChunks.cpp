// The CRT and the iCRT of whole coefficients grow with the square of their length. Cut into chunks,
// a coefficient is a short polynomial in 2^bits, for whose products a few primes suffice. Of such a
// convolution, only the chunks that survive the modulus and the division need be computed.

#include "compiler/Analysis/Functions.h"
#include "compiler/Math/ChunkPlan.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_CHOOSECHUNKS
#include "compiler/Passes.h.inc"

namespace {

class Rewriter {
public:
  Rewriter(const ChunkPlan &plan, int64_t degree) : plan(plan), degree(degree) {}

  /// Something congruent to the root, which has no users yet.
  Value replacementFor(const ProductSum &sum) {
    ImplicitLocOpBuilder builder(sum.root.getLoc(), sum.root.getDefiningOp());
    std::array<SmallVector<Value>, 2> sides;
    SmallVector<int64_t> multiples, places;
    for (const Product &product : sum.products) {
      for (unsigned side : {0, 1}) sides[side].push_back(cut(plan.operandOf(sum, product, side)));
      multiples.push_back(product.multiple);
      places.push_back(plan.placeOf(sum, product));
    }
    const int64_t shift = plan.placeOfQuotient(sum) * plan.chunkBits;
    const bool secret = hasSecrets(sum.root.getDefiningOp()->getParentOfType<func::FuncOp>());
    Value limbs = rns::ConvolveOp::create(
        builder, limbsOf(builder, shift + sum.bits), sides[0], sides[1], multiples, places,
        sum.rounds ? powerOfTwo(shift - 1) : BigInt(0), secret ? 0 : shift);
    Value total = rns::IntegerOp::create(builder, sum.root.getType(), limbs);
    if (shift) total = poly::FloorDivOp::create(builder, total, powerOfTwo(shift));
    for (const auto &[other, multiple] : sum.others)
      total = poly::AddOp::create(
          builder, total, multiple == 1 ? other : poly::ScaleOp::create(builder, other, multiple));
    return total;
  }

private:
  rns::LimbsType limbsOf(Builder &builder, int64_t bits) const {
    return builder.getType<rns::LimbsType>(degree, bits);
  }

  Value cut(ChunkPlan::Shifted operand) {
    Value &chunks = known[operand];
    if (chunks) return chunks;
    const auto [value, shift] = operand;
    const auto &[factor, bits] = plan.cuts.find(operand)->second;
    ImplicitLocOpBuilder builder(value.getLoc(), value.getContext());
    builder.setInsertionPointAfterValue(value);
    // The sign matters only to the bits above the factor's own.
    const BigInt bias = bits < factor.bits + shift ? BigInt(0) : BigInt(factor.bias << shift);
    Value limbs = rns::LowBitsOp::create(builder, limbsOf(builder, bits - shift), value);
    if (shift || bias != 0)
      limbs =
          rns::CombineOp::create(builder, limbsOf(builder, bits), limbs, -shift, int64_t{1}, bias);
    return chunks =
               rns::CutOp::create(builder,
                                  builder.getType<rns::ChunksType>(
                                      degree, plan.basis, plan.chunksFor(bits), plan.chunkBits),
                                  limbs, bias);
  }

  const ChunkPlan &plan;
  int64_t degree;
  DenseMap<ChunkPlan::Shifted, Value> known;
};

struct ChooseChunks : impl::ChooseChunksBase<ChooseChunks> {
  using Base::Base;

  void runOnOperation() override {
    std::map<int64_t, AuxiliaryPrimes> chains;
    // One sum may be a term of another, so none is replaced until all are built.
    SmallVector<std::pair<Value, Value>> replacements;
    for (const std::vector<ProductSum> &family : findProductSums(getOperation())) {
      const int64_t degree = poly::degreeOf(family.front().root.getType());
      const Machine machine = Machine::of(getOperation(), degree);
      AuxiliaryPrimes &primes = chains.try_emplace(degree, machine, degree).first->second;
      const std::optional<ChunkPlan> plan = limbs ? ChunkPlan(family, machine, primes, limbs)
                                                  : ChunkPlan::best(family, machine, primes);
      if (!plan) continue;
      if (!plan->basis) {
        emitError(family.front().root.getLoc())
            << "with chunks=" << limbs.getValue() << ", a chunk of this product needs more than "
            << kMostChunkPrimes << " primes; choose fewer limbs, or chunks=auto";
        return signalPassFailure();
      }
      Rewriter rewriter(*plan, degree);
      for (const ProductSum &sum : family)
        replacements.emplace_back(sum.root, rewriter.replacementFor(sum));
    }
    for (auto [root, replacement] : replacements) root.replaceAllUsesWith(replacement);
    for (func::FuncOp function : hostFunctions(getOperation())) eraseUnused(function);
  }
};

} // namespace
} // namespace hec
