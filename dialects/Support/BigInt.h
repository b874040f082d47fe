// Compile-time integers of any size, and their textual form in the IR.
#pragma once

#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/Hashing.h"

#include <gmpxx.h>

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's hashing finds this name by ADL.
llvm::hash_code hash_value(const mpz_class &value);

namespace hec {

using BigInt = mpz_class;

inline BigInt powerOfTwo(uint64_t exponent) { return BigInt(1) << exponent; }

/// The bits of |value|; none for zero.
inline int64_t bitLength(const BigInt &value) {
  return value == 0 ? 0 : static_cast<int64_t>(mpz_sizeinbase(value.get_mpz_t(), 2));
}

inline bool isPowerOfTwo(const BigInt &value) {
  return value > 0 && mpz_popcount(value.get_mpz_t()) == 1;
}

BigInt floorDiv(const BigInt &value, const BigInt &divisor);

/// The nearest quotient by a positive divisor; ties round up.
inline BigInt roundDiv(const BigInt &value, const BigInt &divisor) {
  return floorDiv(2 * value + divisor, 2 * divisor);
}

/// In [0, modulus), whatever the sign of `value`.
BigInt floorMod(const BigInt &value, const BigInt &modulus);

/// Needs `value` coprime to `modulus`.
BigInt inverseMod(const BigInt &value, const BigInt &modulus);

/// Decimal, or `2^k` for large powers of two.
std::string toString(const BigInt &value);

void printBigInt(mlir::AsmPrinter &printer, const BigInt &value);
mlir::ParseResult parseBigInt(mlir::AsmParser &parser, BigInt &value);

} // namespace hec
