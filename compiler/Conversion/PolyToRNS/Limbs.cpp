// Demands for the low bits of an integer polynomial. Limbs are never signed: a negative number is
// its residue modulo 2^bits, or else a known constant below a non-negative one.

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/PolyToRNS/Lowering.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

/// The most inputs of one `rns.combine`.
constexpr size_t kMaxTerms = 8;

} // namespace

LimbSum LimbSum::only(Value limbs, int64_t shift) {
  return {.terms = {{.limbs = limbs, .shift = shift}}};
}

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
  if (!rns::isLimbRing(ring)) {
    Value rows = sourceRows(element, 0, false);
    limbs = rows ? rns::LiftOp::create(builder, type, rows) : build({}, ring.getDegree(), 1);
  } else if (Value z = element.getDefiningOp<poly::ReduceOp>().getInput(); z.getType() == ring) {
    limbs = reducedLimbs(z);
  } else {
    limbs = remainder(z, ring.getModulus());
  }
  knownLimbs[element] = {limbs, type.getBits()};
  return limbs;
}

/// Something congruent to z modulo 2^bits, but for its lowest `unusedBits`.
LimbSum Lowering::lowBits(Value z, int64_t bits, int64_t unusedBits) {
  At at(*this, z);
  const bool keep =
      shared.contains(z) && !isLift(z.getDefiningOp()) && !z.getDefiningOp<poly::ConstantOp>();
  if (keep) bits = plan.request(z, bits);
  if (auto [limbs, known] = knownLimbs.lookup(z); known >= bits) return LimbSum::only(limbs);
  const int64_t degree = poly::degreeOf(z.getType());

  Terms terms;
  for (auto &[leaf, factor] : linearize(z)) terms.emplace_back(leaf, factor);
  SmallVector<Linear, 1> groups = takeProducts(terms);
  LimbSum sum;
  for (auto &[leaf, factor] : terms)
    sum.add(isShared(leaf, z) ? lowBits(leaf, bits) : lowBitsOfLeaf(leaf, bits), factor.get_num());
  // Unspecified bits would carry into a sum.
  bool single = groups.size() == 1 && sum.terms.empty() && sum.addend == 0 && !keep;
  for (const Linear &products : groups)
    sum.add(LimbSum::only(icrt(products, bits, single && !secret ? unusedBits : 0)), 1);
  if (!keep) return sum;
  Value limbs = build(sum, degree, bits);
  knownLimbs[z] = {limbs, bits};
  return LimbSum::only(limbs);
}

LimbSum Lowering::lowBitsOfLeaf(Value z, int64_t bits) {
  At at(*this, z);
  return llvm::TypeSwitch<Operation *, LimbSum>(z.getDefiningOp())
      .Case<poly::UnsignedOp, poly::CenteredOp, poly::FastLiftOp>(
          [&](auto) { return lowBitsOfLift(z, bits); })
      .Case<poly::FloorDivOp, poly::RoundDivOp>([&](auto op) {
        if (!asExactDivision(z))
          return lowBitsOfQuotient(op.getInput(), op.getDivisor(), isa<poly::RoundDivOp>(*op),
                                   bits);
        LimbSum quotient;
        quotient.add(lowBits(op.getInput(), bits), inverseMod(op.getDivisor(), powerOfTwo(bits)));
        return quotient;
      })
      .Case<poly::AutomorphismOp, poly::ShiftOp>(
          [&](Operation *op) { return lowBitsOfPermutation(op, bits); })
      .Case([&](poly::ConstantOp op) {
        return LimbSum{.terms = {{oneInLimbs(op.getType().getDegree()), 0, op.getValue()}}};
      })
      .Case<poly::MulOp, poly::ScalarOp>(
          [&](auto) { return LimbSum::only(icrt(alone(z), bits, 0)); })
      .Case([&](rns::IntegerOp op) { return LimbSum::only(throughChunks(op.getInput())); })
      .DefaultUnreachable("outline-fallback leaves no other operation");
}

/// centered(a) = (a + h) mod q - h, where h = floor(q / 2).
LimbSum Lowering::lowBitsOfLift(Value lift, int64_t bits) {
  Operation *op = lift.getDefiningOp();
  Value element = op->getOperand(0);
  auto ring = cast<poly::ElementType>(element.getType());
  const bool centered = isa<poly::CenteredOp>(op), single = ring.getModuli().size() == 1;
  if (single && !centered) return LimbSum::only(reducedLimbs(element));
  if (rns::isLimbRing(ring)) return lowBitsOfCentered(element, bits);

  const BigInt bias = centered ? ring.getModulus() / 2 : BigInt(0);
  const int64_t all = bitLength(bounds.of(lift).high + bias);
  bits = single ? all : std::min(all, plan.request(lift, bits));
  if (knownLifts.lookup(lift).second < bits) {
    Value rows = sourceRows(element, bias, !single);
    if (!rows) return {};
    auto type = rns::LimbsType::get(ring.getContext(), ring.getDegree(), bits);
    knownLifts[lift] = {single ? Value(rns::LiftOp::create(builder, type, rows))
                               : rns::IcrtOp::create(builder, type, rows,
                                                     isa<poly::FastLiftOp>(op)
                                                         ? rns::Representative::Fast
                                                         : rns::Representative::Unsigned),
                        bits};
  }
  return {.terms = {{.limbs = knownLifts[lift].first}}, .addend = -bias};
}

/// Of an element in limbs.
LimbSum Lowering::lowBitsOfCentered(Value element, int64_t bits) {
  auto ring = cast<poly::ElementType>(element.getType());
  const BigInt modulus = ring.getModulus(), half = modulus / 2;
  const int64_t own = rns::coefficientBits(ring);
  LimbSum sum = LimbSum::only(reducedLimbs(element)), biased = sum;
  if (isPowerOfTwo(modulus)) {
    if (bits <= own) return sum;
    biased.addend = half;
    return {.terms = {{.limbs = build(biased, ring.getDegree(), own)}}, .addend = -half};
  }
  // The top bit of this says whether a + h reaches q.
  biased.addend = half + powerOfTwo(own) - modulus;
  sum.add(LimbSum::only(build(biased, ring.getDegree(), own + 1), own), -modulus);
  return sum;
}

/// -x is its complement plus one, and the ones are the complements of zero in one bit.
LimbSum Lowering::lowBitsOfPermutation(Operation *op, int64_t bits) {
  const int64_t degree = poly::degreeOf(op->getResult(0).getType());
  Value amount = inMemory(op->getOperand(1), false);
  auto permute = [&](Value limbs, int64_t shift, int64_t width) -> Value {
    if (shift || bitsOf(limbs) != width)
      limbs = rns::CombineOp::create(builder, rns::LimbsType::get(op->getContext(), degree, width),
                                     limbs, shift, int64_t{1}, BigInt(0));
    if (isa<poly::ShiftOp>(op)) return rns::ShiftOp::create(builder, limbs, amount);
    return rns::AutomorphismOp::create(builder, limbs, amount);
  };
  LimbSum sum =
      LimbSum::only(permute(build(lowBits(op->getOperand(0), bits), degree, bits), 0, bits));
  sum.add(LimbSum::only(permute(oneInLimbs(degree), 1, 1)), 1);
  return sum;
}

Value Lowering::icrt(const Linear &products, int64_t bits, int64_t unusedBits) {
  Value rows = auxiliaryRows(products);
  return rns::IcrtOp::create(builder,
                             rns::LimbsType::get(rows.getContext(), typeOf(rows).getDegree(), bits),
                             rows, rns::Representative::Small, unusedBits);
}

/// Repeats what `choose-chunks` wrote, on the limbs of its factors.
Value Lowering::throughChunks(Value value) {
  if (Value known = knownCopies.lookup(value)) return known;
  if (auto low = value.getDefiningOp<rns::LowBitsOp>())
    return build(lowBits(low.getInput(), bitsOf(value)), low.getType().getDegree(), bitsOf(value));
  const auto operands = llvm::map_to_vector(value.getDefiningOp()->getOperands(),
                                            [&](Value operand) { return throughChunks(operand); });
  Operation *copy = builder.clone(*value.getDefiningOp());
  copy->setOperands(operands);
  return knownCopies[value] = copy->getResult(0);
}

/// All of z + addend, which is never negative.
Value Lowering::raised(Value z, const BigInt &addend) {
  const int64_t bits = std::max<int64_t>(1, bitLength(bounds.of(z).high + addend));
  LimbSum sum = lowBits(z, bits);
  sum.addend += addend;
  return build(sum, poly::degreeOf(z.getType()), bits);
}

Value Lowering::oneInLimbs(int64_t degree) {
  return rns::OneOp::create(builder, rns::LimbsType::get(builder.getContext(), degree, 1));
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
      term = {.limbs = build(LimbSum::only(term.limbs, term.shift), degree, bits)};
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
