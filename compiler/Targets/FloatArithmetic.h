// Exact modular arithmetic on doubles, for moduli up to 2^50. A residue is a signed integer of at
// most 2^53 in size. A fused multiply-add gives the rounding error of a product, so a product is
// the sum of two doubles, and adding a large constant rounds a number to a chosen place.
//
// It needs rounding to nearest. No value is a denormal, so no operation's time depends on data.
#pragma once

#include "dialects/Mod/Mod.h"

namespace hec::map_floats {

using mlir::Value;

/// A double that is at most `bound` moduli in size.
struct Real {
  Value value;
  double bound = 0;
};

class FloatArithmetic : public mlir::ImplicitLocOpBuilder {
public:
  /// The multiplier that doubles stand in for.
  static constexpr unsigned kWidth = 52;
  /// What `reduce` gives, with room for the rounding of the bounds themselves.
  static constexpr double kReduced = 0.5 + 1.0 / 1024;

  /// A short sum is at most this, which its high part starts at. Each of its terms leaves up to
  /// 2^47 in its low part.
  static constexpr double kShortSumStart = 0x1p100;
  static constexpr unsigned kShortSumTerms = 32;

  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// A row of the table that `setModulus` takes: p, 1 / p, and 1 / p modulo 2^52 around zero.
  static std::array<double, 3> constantsOf(uint64_t modulus, uint64_t inverse);
  void setModulus(llvm::ArrayRef<Value> constants, mod::ModulusType type);

  /// The bound past which a sum would be rounded.
  double largest() const { return 2 * headroom; }
  /// The most that the bounds of the products of one `montgomery` may add up to.
  double largestProducts() const { return headroom * headroom / 2; }
  /// The most products of one `montgomery`.
  static constexpr size_t kMostProducts = 4;

  Value fromBits(Value word);
  Value toBits(Value real);
  /// The number in a word. Unless it `isClean`, the bits from 52 up are ignored.
  Value fromWord(Value word, bool isClean);
  /// A congruent word below `below` moduli.
  Value toWord(Real x, unsigned below);
  /// Two words that compare as the size of x does with its bound.
  std::pair<Value, Value> sizeAndBoundOf(Real x);

  Real add(Real a, Real b);
  Real sub(Real a, Real b);
  Real reduce(Real x);
  /// For a `factor` that is reduced.
  Real multiply(Real x, Value factor);
  /// A short sum that is below `most` moduli.
  Real reduceSum(Value high, Value low, double most);
  /// The sum of the products, over 2^52.
  Real montgomery(llvm::ArrayRef<std::pair<Real, Real>> products);
  /// (high * 2^52 + low) / 2^52, for `low` below 2^52.
  Real montgomery(Real high, Value low);

private:
  Value number(double value);
  Value word(uint64_t value);
  Value plus(Value a, Value b);
  Value minus(Value a, Value b);
  Value times(Value a, Value b);
  Value negated(Value a);
  Value fma(Value a, Value b, Value sum);
  /// x less the multiple of p that is nearest to `near`, whose factor `isSmall` if it is below 2^51
  /// in size.
  Value remainder(Value x, Value near, bool isSmall);
  /// A multiple of 2^52 that is congruent to minus `low`, for `low` up to 2^bits in size.
  Value cancel(Value low, int bits);

  Value modulus, reciprocal, inverse;
  double headroom = 0;
};

} // namespace hec::map_floats
