// The primes that products go through when their own ring has no NTT.
#pragma once

#include "compiler/Targets/Machine.h"
#include "dialects/RNS/RNS.h"

namespace hec {

/// One descending chain of NTT primes. Every basis is a prefix of it, so that one prepared key and
/// one table of twiddles serve them all.
class AuxiliaryPrimes {
public:
  /// The widest product, on every target. At degree 2^17 there are few more 30-bit primes than
  /// this.
  static constexpr int64_t kMaxBits = 11000;
  /// No prime is more than this many bits below the first.
  static constexpr unsigned kSpreadBits = 6;

  AuxiliaryPrimes(const Machine &machine, int64_t degree);

  /// The shortest prefix whose product exceeds 4 * magnitude; null past `kMaxBits`.
  rns::BasisAttr covering(mlir::MLIRContext *context, const BigInt &magnitude);

private:
  /// The largest NTT prime below `limit` that suits the chosen reduction.
  std::optional<uint64_t> nextBelow(uint64_t limit) const;

  NttChoices choices;
  int64_t degree;
  uint64_t ceiling;
  llvm::SmallVector<uint64_t> primes, roots;
  std::vector<BigInt> products;
};

} // namespace hec
