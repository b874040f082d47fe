// Compile-time reals: binary floating point with 256 significant bits.
#pragma once

#include "dialects/Support/BigInt.h"

namespace hec::builder {

/// Arithmetic on reals is done exactly on rationals, and rounded once.
using Rational = mpq_class;

class Real {
public:
  /// The nearest real; ties go to even.
  explicit Real(const Rational &exact);

  /// Needs base >= 0 unless the exponent is whole, and base != 0 if the exponent is negative.
  static Real power(const Rational &base, const Rational &exponent);

  const Rational &exact() const { return value; }
  std::string str() const;

private:
  Rational value;
};

BigInt floorOf(const Rational &value);
BigInt roundHalfEven(const Rational &value);

/// log2 |value|, to double precision, for a value other than zero.
double log2Of(const Rational &value);

} // namespace hec::builder
