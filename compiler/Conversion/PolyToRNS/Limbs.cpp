// Demands for the low bits of an integer polynomial. Limbs are never signed: a negative number is
// its residue modulo 2^bits, or else a known constant below a non-negative one.

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/PolyToRNS/Lowering.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

/// The most inputs of one `rns.combine`.
constexpr size_t kMaxTerms = 8;

/// Larger factors would cost a sum of products another prime; they multiply its limbs instead.
constexpr int64_t kMaxProductFactor = int64_t{1} << 16;

int64_t bitsOf(Value limbs) { return cast<rns::LimbsType>(limbs.getType()).getBits(); }

LimbSum only(Value limbs, int64_t shift = 0) {
  return {.terms = {{.limbs = limbs, .shift = shift}}};
}

} // namespace

void LimbSum::add(const LimbSum &other, const BigInt &factor) {
  for (const Term &term : other.terms)
    terms.push_back({term.limbs, term.shift, term.factor * factor});
  addend += other.addend * factor;
}

/// The coefficients in [0, q) of an element of a ring with one modulus.
Value Lowering::reducedLimbs(Value element) {
  At at(*this, element);
  auto ring = cast<poly::ElementType>(element.getType());
  auto type = rns::LimbsType::get(ring.getContext(), ring.getDegree(), rns::coefficientBits(ring));
  // Each use unpacks anew: that is cheap, and leaves the uses free to join different kernels.
  if (Value words = arrivingCopy(element); words && !arrivesInNttForm(element))
    return rns::UnpackOp::create(builder, type, words);
  if (Value known = knownLimbs.lookup(element).first) return known;
  Value limbs;
  if (rns::isPowerOfTwoRing(ring)) {
    Value z = element.getDefiningOp<poly::ReduceOp>().getInput();
    limbs = z.getType() == ring
                ? reducedLimbs(z)
                : build(lowBits(z, type.getBits()), ring.getDegree(), type.getBits());
  } else {
    auto rows = rns::ResiduesType::get(ring.getContext(), ring.getDegree(), rns::basisOf(ring),
                                       rns::Form::Coefficient);
    limbs = rns::LiftOp::create(builder, type, exactResidues(element, rows));
  }
  knownLimbs[element] = {limbs, type.getBits()};
  return limbs;
}

/// Something congruent to z modulo 2^bits, but for its lowest `unusedBits`.
LimbSum Lowering::lowBits(Value z, int64_t bits, int64_t unusedBits) {
  At at(*this, z);
  if (auto [limbs, known] = knownLimbs.lookup(z); known >= bits) return only(limbs);
  const int64_t degree = poly::degreeOf(z.getType());
  const bool keep = shared.contains(z) &&
                    !isa<poly::UnsignedOp, poly::CenteredOp, poly::ConstantOp>(z.getDefiningOp());
  AuxiliaryPrimes &chain = chains.try_emplace(degree, machineFor(z), degree).first->second;

  LimbSum sum;
  SmallVector<Linear, 1> groups;
  BigInt magnitude = 0;
  for (auto &[leaf, factor] : linearize(z)) {
    if (isShared(leaf, z)) {
      sum.add(lowBits(leaf, bits), factor);
    } else if (!leaf.getDefiningOp<poly::MulOp>() || abs(factor) > kMaxProductFactor) {
      sum.add(lowBitsOfLeaf(leaf, bits), factor);
    } else {
      BigInt term = abs(factor) * bounds.of(leaf).magnitude();
      if (!chain.covering(z.getContext(), term)) {
        sum.add(lowBitsOfLeaf(leaf, bits), factor);
        continue;
      }
      if (groups.empty() || !chain.covering(z.getContext(), magnitude + term)) {
        groups.emplace_back();
        magnitude = 0;
      }
      groups.back()[leaf] = factor;
      magnitude += term;
    }
  }
  // Unspecified bits would carry into a sum.
  bool alone = groups.size() == 1 && sum.terms.empty() && sum.addend == 0 && !keep;
  for (const Linear &products : groups)
    sum.add(only(icrt(products, bits, alone && !secret ? unusedBits : 0)), 1);
  if (!keep) return sum;
  Value limbs = build(sum, degree, bits);
  knownLimbs[z] = {limbs, bits};
  return only(limbs);
}

LimbSum Lowering::lowBitsOfLeaf(Value z, int64_t bits) {
  At at(*this, z);
  return llvm::TypeSwitch<Operation *, LimbSum>(z.getDefiningOp())
      .Case<poly::UnsignedOp, poly::FastLiftOp>(
          [&](auto op) { return only(reducedLimbs(op.getInput())); })
      .Case([&](poly::CenteredOp op) { return lowBitsOfCentered(op.getInput(), bits); })
      .Case<poly::FloorDivOp, poly::RoundDivOp>([&](auto op) {
        return lowBitsOfQuotient(op.getInput(), op.getDivisor(), isa<poly::RoundDivOp>(*op), bits);
      })
      .Case([&](poly::ConstantOp op) {
        auto type = rns::LimbsType::get(op.getContext(), op.getType().getDegree(), 1);
        return LimbSum{.terms = {{rns::OneOp::create(builder, type), 0, op.getValue()}}};
      })
      .Case([&](poly::MulOp op) {
        Linear product;
        product[z] = 1;
        return only(icrt(product, bits, 0));
      })
      .DefaultUnreachable("outline-fallback leaves no other operation");
}

/// centered(a) = (a + h) mod q - h, where h = floor(q / 2).
LimbSum Lowering::lowBitsOfCentered(Value element, int64_t bits) {
  auto ring = cast<poly::ElementType>(element.getType());
  const BigInt half = ring.getModulus() / 2;
  Value biased;
  if (rns::isPowerOfTwoRing(ring)) {
    LimbSum sum = only(reducedLimbs(element));
    if (bits <= rns::coefficientBits(ring)) return sum;
    sum.addend = half;
    biased = build(sum, ring.getDegree(), rns::coefficientBits(ring));
  } else {
    auto rows = rns::ResiduesType::get(ring.getContext(), ring.getDegree(), rns::basisOf(ring),
                                       rns::Form::Coefficient);
    biased = rns::LiftOp::create(
        builder,
        rns::LimbsType::get(ring.getContext(), ring.getDegree(), rns::coefficientBits(ring)),
        rns::OffsetOp::create(builder, exactResidues(element, rows), half));
  }
  return {.terms = {{.limbs = biased}}, .addend = -half};
}

LimbSum Lowering::lowBitsOfQuotient(Value z, const BigInt &divisor, bool rounds, int64_t bits) {
  const int64_t degree = poly::degreeOf(z.getType()), shift = bitLength(divisor) - 1;
  if (shift == 0) return lowBits(z, bits);
  LimbSum dividend = lowBits(z, shift + bits, rounds ? shift - 1 : shift);
  auto window = dividend.terms.size() == 1 && dividend.terms[0].shift == 0
                    ? dividend.terms[0].limbs.getDefiningOp<rns::IcrtOp>()
                    : nullptr;
  if (rounds && window && window.getUnusedBits()) {
    // Drop all but the bit that decides the rounding before adding to it.
    LimbSum doubled = only(window, shift - 1);
    doubled.addend = 1;
    return only(build(doubled, degree, bits + 1), 1);
  }
  if (rounds) dividend.addend += divisor / 2;
  return only(build(dividend, degree, shift + bits), shift);
}

Value Lowering::icrt(const Linear &products, int64_t bits, int64_t unusedBits) {
  Value first = products.front().first;
  const int64_t degree = poly::degreeOf(first.getType());
  BigInt magnitude = 0;
  for (const auto &[product, factor] : products)
    magnitude += abs(factor) * bounds.of(product).magnitude();
  AuxiliaryPrimes &chain = chains.at(degree);
  rns::BasisAttr basis = chain.covering(first.getContext(), magnitude);
  if (!basis) {
    if (!std::exchange(tooWide, true))
      emitError(first.getLoc(), "this product is too wide for the auxiliary primes");
    basis = chain.covering(first.getContext(), 1);
  }
  auto type = rns::ResiduesType::get(first.getContext(), degree, basis, rns::Form::Ntt);
  Scaled weighted = convert(residuesOfSum(products, first, type), rns::Form::Weighted);
  return rns::IcrtOp::create(builder, rns::LimbsType::get(first.getContext(), degree, bits),
                             weighted.rows, unusedBits);
}

/// Exactly `sum` modulo 2^bits.
Value Lowering::build(const LimbSum &sum, int64_t degree, int64_t bits) {
  const BigInt modulus = powerOfTwo(bits);
  BigInt addend = floorMod(sum.addend, modulus);
  if (sum.terms.size() == 1 && addend == 0)
    if (const LimbSum::Term &term = sum.terms[0];
        term.shift == 0 && term.factor == 1 && bitsOf(term.limbs) <= bits)
      return term.limbs;

  auto type = rns::LimbsType::get(builder.getContext(), degree, bits);
  SmallVector<Value> inputs;
  SmallVector<int64_t> shifts, factors;
  auto append = [&](Value limbs, int64_t shift, int64_t factor) {
    if (inputs.size() == kMaxTerms) {
      inputs = {rns::CombineOp::create(builder, type, inputs, shifts, factors, BigInt(0))};
      shifts = {0};
      factors = {1};
    }
    inputs.push_back(limbs);
    shifts.push_back(shift);
    factors.push_back(factor);
  };
  const BigInt limb = powerOfTwo(Machine::of(function, degree).limbBits);
  for (LimbSum::Term term : sum.terms) {
    BigInt factor = floorMod(term.factor + modulus / 2, modulus) - modulus / 2;
    // A large factor is cut into limbs, each with a shift to the left. That would bring back the
    // bits that a shift to the right drops, so that one happens first.
    if (abs(factor) >= limb && term.shift)
      term = {.limbs = build(only(term.limbs, term.shift), degree, bits)};
    int64_t position = 0;
    for (BigInt rest = abs(factor); rest != 0;) {
      if (rest >= limb) {
        auto zeros = static_cast<int64_t>(mpz_scan1(rest.get_mpz_t(), 0));
        rest >>= zeros;
        position += zeros;
      }
      BigInt piece = rest % limb;
      append(term.limbs, term.shift - position, sgn(factor) * piece.get_si());
      rest -= piece;
    }
  }
  return rns::CombineOp::create(builder, type, inputs, shifts, factors, addend);
}

} // namespace hec::poly_to_rns
