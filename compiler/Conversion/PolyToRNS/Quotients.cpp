// Division in limbs: a window of them for a power of two, and otherwise a product with the
// divisor's reciprocal, as in the traditional multi-precision method.

#include "compiler/Conversion/PolyToRNS/Lowering.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

/// How many divisors make the least coefficient non-negative.
BigInt divisorsToRaise(const Interval &range, const BigInt &divisor) {
  return std::max<BigInt>(0, -floorDiv(range.low, divisor));
}

} // namespace

LimbSum Lowering::lowBitsOfQuotient(Value z, const BigInt &divisor, bool rounds, int64_t bits) {
  if (isPowerOfTwo(divisor)) return lowBitsOfWindow(z, bitLength(divisor) - 1, rounds, bits);
  const BigInt added = divisorsToRaise(bounds.of(z), divisor);
  LimbSum quotient =
      quotientOf(raised(z, added * divisor + (rounds ? divisor / 2 : BigInt(0))), divisor);
  quotient.addend -= added;
  return quotient;
}

LimbSum Lowering::lowBitsOfWindow(Value z, int64_t shift, bool rounds, int64_t bits) {
  const int64_t degree = poly::degreeOf(z.getType());
  if (shift == 0) return lowBits(z, bits);
  LimbSum dividend = lowBits(z, shift + bits, rounds ? shift - 1 : shift);
  auto window = dividend.terms.size() == 1 && dividend.terms[0].shift == 0
                    ? dividend.terms[0].limbs.getDefiningOp<rns::IcrtOp>()
                    : nullptr;
  if (rounds && window && window.getUnusedBits()) {
    // Drop all but the bit that decides the rounding before adding to it.
    LimbSum doubled = LimbSum::only(window, shift - 1);
    doubled.addend = 1;
    return LimbSum::only(build(doubled, degree, bits + 1), 1);
  }
  if (rounds) dividend.addend += powerOfTwo(shift - 1);
  return LimbSum::only(build(dividend, degree, shift + bits), shift);
}

/// With 2^s at least x * d, the reciprocal's rounding adds less than 1 / d to the quotient.
LimbSum Lowering::quotientOf(Value limbs, const BigInt &divisor) {
  const int64_t shift = bitsOf(limbs) + bitLength(divisor);
  const BigInt reciprocal = powerOfTwo(shift) / divisor + 1;
  return LimbSum::only(build({.terms = {{.limbs = limbs, .factor = reciprocal}}},
                             cast<rns::LimbsType>(limbs.getType()).getDegree(),
                             bitsOf(limbs) + bitLength(reciprocal)),
                       shift);
}

/// In [0, divisor).
Value Lowering::remainder(Value z, const BigInt &divisor) {
  const int64_t degree = poly::degreeOf(z.getType()), bits = bitLength(divisor - 1);
  const Interval range = bounds.of(z);
  if (isPowerOfTwo(divisor) || (range.low >= 0 && range.high < divisor))
    return build(lowBits(z, bits), degree, bits);
  Value dividend = raised(z, divisorsToRaise(range, divisor) * divisor);
  LimbSum sum = LimbSum::only(dividend);
  sum.add(quotientOf(dividend, divisor), -divisor);
  return build(sum, degree, bits);
}

} // namespace hec::poly_to_rns
