// The range of an integer polynomial's coefficients.
#pragma once

#include "dialects/Poly/Poly.h"

namespace hec {

/// Every coefficient lies in [low, high].
struct Interval {
  BigInt low, high;

  BigInt magnitude() const { return std::max<BigInt>(abs(low), abs(high)); }
};

/// Derives intervals on demand and remembers them. Values may be added between queries.
class CoefficientBounds {
public:
  /// `value` is a `!poly.int`.
  Interval of(mlir::Value value);

private:
  llvm::DenseMap<mlir::Value, Interval> known;
};

} // namespace hec
