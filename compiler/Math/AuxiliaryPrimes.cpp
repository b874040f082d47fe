#include "compiler/Math/AuxiliaryPrimes.h"

#include "compiler/Math/Barrett.h"
#include "compiler/Math/BarrettPrimes.h"
#include "dialects/Support/Primes.h"

namespace hec {
namespace {

/// These rows never cross the boundary, so the first root found will do.
uint64_t anyRoot(uint64_t prime, int64_t degree) {
  for (uint64_t base = 2;; ++base) {
    uint64_t root = powMod(base, (prime - 1) / (2 * degree), prime);
    if (powMod(root, degree, prime) == prime - 1) return root;
  }
}

} // namespace

AuxiliaryPrimes::AuxiliaryPrimes(const Machine &machine, int64_t degree)
    : choices(machine.ntt), degree(degree),
      ceiling(BigInt(powerOfTwo(machine.width) / machine.headroom).get_ui()) {}

std::optional<uint64_t> AuxiliaryPrimes::nextBelow(uint64_t limit) const {
  const bool lazyBarrett = choices.isLazy() && Barrett::named(choices.reduction);
  while (std::optional<uint64_t> prime = nttPrimeBelow(limit, ceiling >> kSpreadBits, degree)) {
    if (lazyBarrett && *prime > Barrett::largestLazy(*prime))
      limit = Barrett::largestLazy(*prime) + 1;
    else if (!lazyBarrett && choices.reduction == "barrett" && !needsOneCorrection(*prime))
      limit = *prime;
    else
      return prime;
  }
  return std::nullopt;
}

rns::BasisAttr AuxiliaryPrimes::covering(mlir::MLIRContext *context, const BigInt &magnitude) {
  if (bitLength(magnitude) > kMaxBits) return {};
  const BigInt needed = 4 * magnitude;
  while (products.empty() || products.back() <= needed) {
    std::optional<uint64_t> next = nextBelow(primes.empty() ? ceiling : primes.back());
    if (!next) return {};
    primes.push_back(*next);
    roots.push_back(anyRoot(*next, degree));
    products.emplace_back((products.empty() ? BigInt(1) : products.back()) * *next);
  }
  size_t count = llvm::upper_bound(products, needed) - products.begin() + 1;
  return rns::BasisAttr::get(context, llvm::ArrayRef(primes).take_front(count),
                             llvm::ArrayRef(roots).take_front(count));
}

} // namespace hec
