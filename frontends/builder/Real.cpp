#include "frontends/builder/Real.h"

#include <array>
#include <cmath>

namespace hec::builder {
namespace {

constexpr int64_t kPrecision = 256;
/// Leaves room for the error that a power gathers over its many products.
constexpr int64_t kWorkingPrecision = 3 * kPrecision;

Rational timesPowerOfTwo(const Rational &value, int64_t exponent) {
  return exponent >= 0 ? Rational(value << exponent) : Rational(value >> -exponent);
}

} // namespace

BigInt floorOf(const Rational &value) { return floorDiv(value.get_num(), value.get_den()); }

BigInt roundHalfEven(const Rational &value) {
  Rational shifted = value + Rational(1, 2);
  BigInt nearest = floorOf(shifted);
  if (shifted.get_den() == 1 && nearest % 2 != 0) --nearest;
  return nearest;
}

double log2Of(const Rational &value) {
  long exponent = 0;
  double fraction = mpf_get_d_2exp(&exponent, mpf_class(value).get_mpf_t());
  return std::log2(std::abs(fraction)) + static_cast<double>(exponent);
}

Real::Real(const Rational &exact) {
  int64_t shift = kPrecision - (bitLength(exact.get_num()) - bitLength(exact.get_den()));
  if (abs(timesPowerOfTwo(exact, shift)) >= powerOfTwo(kPrecision)) --shift;
  value = timesPowerOfTwo(roundHalfEven(timesPowerOfTwo(exact, shift)), -shift);
}

// The exponent's whole bits pick repeated squares of the base, and its fraction square roots.
Real Real::power(const Rational &base, const Rational &exponent) {
  mpf_class result(1, kWorkingPrecision);
  mpf_class factor(base, kWorkingPrecision);
  BigInt whole = floorOf(abs(exponent));
  Rational fraction = abs(exponent) - whole;
  for (int64_t bit = 0; bit < bitLength(whole); ++bit, factor *= factor)
    if (mpz_tstbit(whole.get_mpz_t(), bit)) result *= factor;
  factor = base;
  for (int64_t bit = 0; bit < kWorkingPrecision && fraction != 0; ++bit) {
    factor = sqrt(factor);
    fraction *= 2;
    if (fraction < 1) continue;
    result *= factor;
    fraction -= 1;
  }
  return Real(exponent < 0 ? Rational(1 / Rational(result)) : Rational(result));
}

std::string Real::str() const {
  std::array<char, 64> buffer{};
  gmp_snprintf(buffer.data(), buffer.size(), "%.20Fg", mpf_class(value, kPrecision).get_mpf_t());
  std::string text = buffer.data();
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

} // namespace hec::builder
