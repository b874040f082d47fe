#include "compiler/Targets/FloatArithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace hec::map_floats {
namespace {

/// From this to twice this, the low 52 bits of a double count in ones.
constexpr double kRadix = 0x1p52;

/// Adding this rounds a number of under 2^(place + 51) in size to a multiple of 2^place.
double rounderAt(int place) { return std::ldexp(1.5 * kRadix, place); }

} // namespace

std::array<double, 3> FloatArithmetic::constantsOf(uint64_t modulus, uint64_t inverse) {
  const auto value = static_cast<double>(modulus);
  return {value, 1 / value, static_cast<double>(llvm::SignExtend64<kWidth>(inverse))};
}

void FloatArithmetic::setModulus(ArrayRef<Value> constants, mod::ModulusType type) {
  modulus = fromBits(constants[0]);
  reciprocal = fromBits(constants[1]);
  inverse = fromBits(constants[2]);
  headroom = type.getHeadroom();
}

Value FloatArithmetic::number(double value) {
  return arith::ConstantOp::create(*this, getF64FloatAttr(value));
}

Value FloatArithmetic::word(uint64_t value) {
  return arith::ConstantOp::create(*this, getI64IntegerAttr(static_cast<int64_t>(value)));
}

Value FloatArithmetic::plus(Value a, Value b) { return arith::AddFOp::create(*this, a, b); }
Value FloatArithmetic::minus(Value a, Value b) { return arith::SubFOp::create(*this, a, b); }
Value FloatArithmetic::times(Value a, Value b) { return arith::MulFOp::create(*this, a, b); }
Value FloatArithmetic::negated(Value a) { return arith::NegFOp::create(*this, a); }
Value FloatArithmetic::fma(Value a, Value b, Value sum) {
  return math::FmaOp::create(*this, a, b, sum);
}

Value FloatArithmetic::fromBits(Value word) {
  return arith::BitcastOp::create(*this, getF64Type(), word);
}

Value FloatArithmetic::toBits(Value real) {
  return arith::BitcastOp::create(*this, getI64Type(), real);
}

Value FloatArithmetic::fromWord(Value input, bool isClean) {
  if (!isClean)
    input = arith::AndIOp::create(*this, input, word(llvm::maskTrailingOnes<uint64_t>(kWidth)));
  Value raised = arith::OrIOp::create(*this, input, word(std::bit_cast<uint64_t>(kRadix)));
  return minus(fromBits(raised), number(kRadix));
}

Value FloatArithmetic::toWord(Real x, unsigned below) {
  // A bound is never reached, so adding this many moduli leaves less than twice as many.
  auto lift = [&] { return std::ceil(x.bound); };
  if (2 * lift() > std::max(below, 2U)) x = reduce(x);
  Value raised = plus(x.value, fma(modulus, number(lift()), number(kRadix)));
  auto lowBitsOf = [&](Value real) {
    return arith::XOrIOp::create(*this, toBits(real), word(std::bit_cast<uint64_t>(kRadix)));
  };
  Value lazy = lowBitsOf(raised);
  if (below > 1) return lazy;
  return mod::SubIfAboveOp::create(*this, lazy, lowBitsOf(plus(modulus, number(kRadix))));
}

std::pair<Value, Value> FloatArithmetic::sizeAndBoundOf(Real x) {
  Value size = arith::AndIOp::create(*this, toBits(x.value), word(INT64_MAX));
  return {size, toBits(times(modulus, number(x.bound)))};
}

Real FloatArithmetic::add(Real a, Real b) { return {plus(a.value, b.value), a.bound + b.bound}; }
Real FloatArithmetic::sub(Real a, Real b) { return {minus(a.value, b.value), a.bound + b.bound}; }

Value FloatArithmetic::remainder(Value x, Value near, bool isSmall) {
  Value rounder = number(rounderAt(0));
  Value quotient = isSmall ? minus(fma(near, reciprocal, rounder), rounder)
                           : math::RoundEvenOp::create(*this, times(near, reciprocal));
  return fma(negated(quotient), modulus, x);
}

Real FloatArithmetic::reduce(Real x) {
  return {remainder(x.value, x.value, /*isSmall=*/true), kReduced};
}

/// The product, 1 / p and, unless it is small, the quotient are each rounded. Each rounding moves
/// the quotient by at most 2^-53 of its size.
Real FloatArithmetic::multiply(Real x, Value factor) {
  const double quotient = x.bound * kReduced / headroom; // in units of 2^52
  const bool isSmall = quotient < 0.499;
  Value product = times(x.value, factor);
  Value error = fma(x.value, factor, negated(product));
  return {plus(remainder(product, product, isSmall), error),
          kReduced + quotient * (isSmall ? 1 : 1.5)};
}

/// The low part may be many moduli, so the quotient is taken from the rounded whole.
Real FloatArithmetic::reduceSum(Value high, Value low, double most) {
  const double quotient = most / kRadix;
  const bool isSmall = quotient < 0.499;
  high = minus(high, number(kShortSumStart));
  return {plus(remainder(high, plus(high, low), isSmall), low),
          kReduced + quotient * (isSmall ? 1 : 1.5)};
}

/// The multiple of p is low / p modulo 2^52, taken at most 2^(bits - 1) in size.
Value FloatArithmetic::cancel(Value low, int bits) {
  Value rounder = number(rounderAt(bits));
  Value multiple = fma(low, inverse, minus(rounder, fma(low, inverse, rounder)));
  return fma(multiple, modulus, negated(low));
}

/// `high` gathers the multiples of 2^52, and what each step rounds away goes to `low`.
Real FloatArithmetic::montgomery(ArrayRef<std::pair<Real, Real>> products) {
  Value rounder = number(rounderAt(kWidth)), high = rounder, low, taken;
  double bound = 0;
  for (auto [a, b] : products) {
    Value next = fma(a.value, b.value, high);
    taken = minus(high, next);
    Value error = fma(a.value, b.value, taken);
    low = low ? plus(low, error) : error;
    high = next;
    bound += a.bound * b.bound / headroom;
  }
  if (products.size() > 1) taken = minus(rounder, high);
  const bool isLong = products.size() > 2;
  return {times(plus(taken, cancel(low, kWidth + isLong)), number(-1 / kRadix)),
          bound + kReduced * (isLong ? 2 : 1)};
}

Real FloatArithmetic::montgomery(Real high, Value low) {
  return {fma(cancel(low, kWidth), number(-1 / kRadix), high.value), high.bound + kReduced};
}

} // namespace hec::map_floats
