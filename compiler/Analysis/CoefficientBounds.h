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
  /// Needs the intervals of the operands that are integer polynomials.
  Interval derive(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, Interval> known;
  /// Polynomials of degree zero, whose products sum no terms.
  llvm::DenseSet<mlir::Value> constants;
};

} // namespace hec
