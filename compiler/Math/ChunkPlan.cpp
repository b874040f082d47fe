// Costs are for one coefficient, in units of one term of a CRT.

#include "compiler/Math/ChunkPlan.h"

#include "compiler/Analysis/Functions.h"

using namespace mlir;

namespace hec {
namespace {

/// Where the model sees less of a gain than this, it may be wrong.
constexpr double kLeastGain = 1.05;

struct Prices {
  /// One row of a transform, with the memory that it moves.
  double transform;
  /// What a row of chunks costs beyond that.
  double extra;
  /// A term of a conversion of chunks or of a convolution, and the reduction that ends a row.
  double term, reduction;
  /// Reading a row of a key.
  double key;

  static Prices of(const Machine &machine, int64_t degree) {
    const double stages = llvm::Log2_64(degree);
    if (machine.hasThreads())
      return {.transform = 4 * stages, .extra = 12, .term = 1.5, .reduction = 6, .key = 6};
    if (machine.usesFloats)
      return {.transform = 1.6 * stages, .extra = 2, .term = 2, .reduction = 5, .key = 3};
    if (machine.width == 52)
      return {.transform = 2.4 * stages, .extra = 0, .term = 1.5, .reduction = 4, .key = 8};
    return {.transform = 1.2 * stages, .extra = 1, .term = 1.5, .reduction = 3, .key = 1};
  }
};

int64_t degreeOf(ArrayRef<ProductSum> family) {
  return poly::degreeOf(family.front().root.getType());
}

double limbsOf(const Machine &machine, int64_t bits) {
  return static_cast<double>(llvm::divideCeil(bits, machine.limbBits));
}

double costOfWhole(ArrayRef<ProductSum> family, const Machine &machine, AuxiliaryPrimes &chain) {
  const int64_t degree = degreeOf(family);
  const Prices prices = Prices::of(machine, degree);
  double cost = 0;
  DenseMap<Value, double> transformed;
  for (const ProductSum &sum : family)
    for (bool divided : {false, true}) {
      const auto products = llvm::filter_to_vector<1>(
          sum.products, [&](const Product &product) { return product.divided == divided; });
      if (products.empty()) continue;
      BigInt magnitude = 0;
      for (const Product &product : products)
        magnitude += BigInt(degree * std::abs(product.multiple))
                     << (product.factors[0].bits + product.factors[1].bits);
      const rns::BasisAttr basis = chain.covering(sum.root.getContext(), magnitude);
      if (!basis) return std::numeric_limits<double>::infinity();
      const auto primes = static_cast<double>(basis.size());
      cost += primes * (prices.transform + limbsOf(machine, sum.bits) + 2 * divided);
      for (const Product &product : products)
        for (const Multiplicand &factor : product.factors) {
          double &done = transformed[factor.value];
          cost += factor.group ? primes * prices.key
                               : std::max(primes - done, 0.0) *
                                     (limbsOf(machine, factor.bits) + prices.transform);
          done = std::max(done, primes);
        }
    }
  return cost;
}

} // namespace

int64_t skippableChunks(const Machine &machine, rns::BasisAttr basis, int64_t chunkBits,
                        int64_t unusedBits) {
  // With the chunks below it, and the constant's limbs, a chunk is below 2^width times its weight.
  const int64_t width = std::max(bitLength(basis.getProduct() * kChunkSurplus), chunkBits) + 2;
  const int64_t room = (unusedBits / machine.limbBits - 1) * machine.limbBits - width;
  return room < 0 ? 0 : room / chunkBits + 1;
}

ChunkPlan::ChunkPlan(ArrayRef<ProductSum> family, const Machine &machine, AuxiliaryPrimes &primes,
                     int64_t limbs)
    : chunkBits(static_cast<int64_t>(llvm::alignTo(limbs, machine.matrixRows)) * machine.limbBits) {
  auto demandOf = [&](const ProductSum &sum, const Product &product) {
    return sum.bits + (product.divided ? placeOfQuotient(sum) * chunkBits : 0);
  };
  int64_t ofKeys = 0;
  for (const ProductSum &sum : family)
    for (const Product &product : sum.products)
      if (product.factors[1].group) ofKeys = std::max(ofKeys, demandOf(sum, product));
  for (const ProductSum &sum : family)
    for (const Product &product : sum.products)
      for (auto [side, factor] : llvm::enumerate(product.factors)) {
        const Shifted operand = operandOf(sum, product, side);
        int64_t &bits = cuts.try_emplace(operand, Cut{factor, 0}).first->second.bits;
        bits = std::max(bits, std::min(factor.bits + operand.second,
                                       factor.group ? ofKeys : demandOf(sum, product)));
      }
  BigInt magnitude = 1;
  for (const ProductSum &sum : family) magnitude = std::max(magnitude, largestChunkOf(sum));
  basis = primes.covering(family.front().root.getContext(), magnitude);
  if (basis && basis.size() > kMostChunkPrimes) basis = nullptr;
}

ChunkPlan::Shifted ChunkPlan::operandOf(const ProductSum &sum, const Product &product,
                                        unsigned side) const {
  const bool scaled = product.divided && side == 1;
  return {product.factors[side].value, scaled ? placeOfQuotient(sum) * chunkBits - sum.shift : 0};
}

BigInt ChunkPlan::largestChunkOf(const ProductSum &sum) const {
  BigInt magnitude = 0;
  for (const Product &product : sum.products) {
    const int64_t lhs = bitsOf(sum, product, 0), rhs = bitsOf(sum, product, 1);
    magnitude += BigInt(poly::degreeOf(sum.root.getType()) * std::abs(product.multiple) *
                        chunksFor(std::min(lhs, rhs)))
                 << (std::min(lhs, chunkBits) + std::min(rhs, chunkBits));
  }
  return magnitude;
}

double ChunkPlan::costOf(ArrayRef<ProductSum> family, const Machine &machine) const {
  const Prices prices = Prices::of(machine, degreeOf(family));
  const double row = prices.transform + prices.extra + prices.reduction;
  // For one prime.
  double cost = 0;
  for (const Cut &cut : llvm::make_second_range(cuts))
    if (!cut.factor.group)
      cost +=
          row * static_cast<double>(chunksFor(cut.bits)) + prices.term * limbsOf(machine, cut.bits);
  for (const ProductSum &sum : family) {
    const int64_t place = placeOfQuotient(sum), end = place + chunksFor(sum.bits);
    const bool secret = hasSecrets(sum.root.getDefiningOp()->getParentOfType<func::FuncOp>());
    const int64_t first =
        secret ? 0 : skippableChunks(machine, basis, chunkBits, place * chunkBits);
    int64_t terms = 0, keyChunks = 0, last = first;
    for (const Product &product : sum.products) {
      const int64_t lhs = chunksFor(bitsOf(sum, product, 0)),
                    rhs = chunksFor(bitsOf(sum, product, 1)), own = placeOf(sum, product);
      last = std::max(last, std::min(end, own + lhs + rhs - 1));
      for (int64_t chunk : llvm::seq(rhs)) {
        const int64_t used =
            std::min(lhs, end - own - chunk) - std::max<int64_t>(0, first - own - chunk);
        terms += std::max<int64_t>(used, 0);
        keyChunks += used > 0 && product.factors[1].group;
      }
    }
    cost += prices.term * static_cast<double>(terms) + prices.key * static_cast<double>(keyChunks) +
            static_cast<double>(last - first) *
                (row + prices.term * limbsOf(machine, bitLength(basis.getProduct())));
  }
  return cost * static_cast<double>(basis.size());
}

std::optional<ChunkPlan> ChunkPlan::best(ArrayRef<ProductSum> family, const Machine &machine,
                                         AuxiliaryPrimes &primes) {
  std::optional<ChunkPlan> cheapest;
  double least = costOfWhole(family, machine, primes) / kLeastGain;
  for (int64_t limbs = machine.matrixRows;; limbs += machine.matrixRows) {
    ChunkPlan plan(family, machine, primes, limbs);
    if (!plan.basis || llvm::all_of(llvm::make_second_range(plan.cuts),
                                    [&](const Cut &cut) { return cut.bits <= plan.chunkBits; }))
      return cheapest;
    const double cost = plan.costOf(family, machine);
    if (cost < least) {
      least = cost;
      cheapest = std::move(plan);
    }
  }
}

} // namespace hec
