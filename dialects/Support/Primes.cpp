#include "dialects/Support/Primes.h"

#include "dialects/Support/BigInt.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

namespace hec {
namespace {

/// Miller-Rabin is exact below 2^64 with these bases.
constexpr std::array<uint64_t, 12> kWitnesses = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};

bool isStrongProbablePrime(uint64_t value, uint64_t base) {
  int twos = std::countr_zero(value - 1);
  uint64_t power = powMod(base, (value - 1) >> twos, value);
  if (power == 1) return true;
  for (int i = 0; i < twos; ++i, power = mulMod(power, power, value))
    if (power == value - 1) return true;
  return false;
}

uint64_t anyPrimitiveRoot(uint64_t prime, uint64_t degree) {
  for (uint64_t base = 2;; ++base) {
    uint64_t root = powMod(base, (prime - 1) / (2 * degree), prime);
    if (powMod(root, degree, prime) == prime - 1) return root;
  }
}

} // namespace

uint64_t powMod(uint64_t base, uint64_t exponent, uint64_t modulus) {
  uint64_t result = 1 % modulus;
  for (; exponent != 0; exponent >>= 1, base = mulMod(base, base, modulus))
    if (exponent & 1) result = mulMod(result, base, modulus);
  return result;
}

uint64_t inverseMod(uint64_t value, uint64_t modulus) {
  BigInt inverse;
  mpz_invert(inverse.get_mpz_t(), BigInt(value).get_mpz_t(), BigInt(modulus).get_mpz_t());
  return inverse.get_ui();
}

// The answers are remembered, here and for roots, because types ask again at every use.
bool isPrime(uint64_t value) {
  if (value < 2) return false;
  for (uint64_t small : kWitnesses)
    if (value % small == 0) return value == small;
  thread_local std::map<uint64_t, bool> known;
  auto [entry, isNew] = known.try_emplace(value);
  if (isNew)
    entry->second = std::ranges::all_of(
        kWitnesses, [&](uint64_t base) { return isStrongProbablePrime(value, base); });
  return entry->second;
}

std::optional<uint64_t> nttPrimeBelow(uint64_t ceiling, uint64_t floor, int64_t degree) {
  if (ceiling < 2) return std::nullopt;
  uint64_t step = 2 * degree;
  for (uint64_t k = (ceiling - 2) / step; k > 0 && k * step + 1 > floor; --k)
    if (isPrime(k * step + 1)) return k * step + 1;
  return std::nullopt;
}

uint64_t smallestRoot(uint64_t prime, int64_t degree) {
  if (degree == 1) return prime - 1;
  thread_local std::map<std::pair<uint64_t, int64_t>, uint64_t> known;
  auto [entry, isNew] = known.try_emplace({prime, degree}, prime);
  if (!isNew) return entry->second;
  // The primitive roots are the odd powers of any one of them, and come in pairs r, -r.
  uint64_t root = anyPrimitiveRoot(prime, degree);
  uint64_t square = mulMod(root, root, prime);
  uint64_t smallest = prime;
  for (int64_t exponent = 1; exponent <= degree; exponent += 2) {
    smallest = std::min(smallest, std::min(root, prime - root));
    root = mulMod(root, square, prime);
  }
  return entry->second = smallest;
}

} // namespace hec
