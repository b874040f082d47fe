// The primes that products go through when their own ring has no NTT.
#pragma once

#include "compiler/Targets/Machine.h"
#include "dialects/RNS/RNS.h"

namespace hec {

/// One descending chain of NTT primes. Every basis is a prefix of it, so that one prepared key and
/// one table of twiddles serve them all.
class AuxiliaryPrimes {
public:
  AuxiliaryPrimes(const Machine &machine, int64_t degree);

  /// The shortest prefix whose product exceeds 4 * magnitude; null if an iCRT cannot take so many.
  rns::BasisAttr covering(mlir::MLIRContext *context, const BigInt &magnitude);

private:
  int64_t degree;
  uint64_t ceiling;
  llvm::SmallVector<uint64_t> primes, roots;
  std::vector<BigInt> products;
};

} // namespace hec
