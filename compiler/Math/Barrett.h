// Barrett's reduction with the parameters of Dhem and Quisquater. For a modulus q of m bits,
//   quotient = ((x >> (m + beta)) * floor(2^(2m + alpha) / q)) >> (m + alpha - beta).
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace hec {

struct Barrett {
  int alpha, beta;

  /// Nothing for a reduction of another kind.
  static std::optional<Barrett> named(llvm::StringRef reduction);

  /// The operands of `mod.mul_barrett`.
  uint64_t reciprocal(uint64_t q, unsigned width) const;
  uint64_t shift(uint64_t q) const;

  /// The bits of the multiplier that the modulus must leave free.
  unsigned spareBits() const { return std::max(alpha + 1, 2); }

  /// For a reduced factor and an input below from * q, the multiple of q that the uncorrected
  /// product stays below. The error says why q does not suit.
  llvm::Expected<unsigned> bound(uint64_t q, unsigned width, unsigned from) const;

  /// The largest modulus as long as q whose products with an input below 2q are in the domain.
  static uint64_t largestLazy(uint64_t q);
};

} // namespace hec
