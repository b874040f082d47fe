// Number theory on single words.
#pragma once

#include <cstdint>
#include <optional>

namespace hec {

inline uint64_t mulMod(uint64_t a, uint64_t b, uint64_t modulus) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b % modulus);
}

/// Shoup's companion of a factor.
inline uint64_t companionOf(uint64_t factor, uint64_t modulus, unsigned width) {
  return static_cast<uint64_t>((static_cast<__uint128_t>(factor) << width) / modulus);
}

uint64_t powMod(uint64_t base, uint64_t exponent, uint64_t modulus);

/// Needs `value` coprime to `modulus`.
uint64_t inverseMod(uint64_t value, uint64_t modulus);

bool isPrime(uint64_t value);

/// The largest prime = 1 mod 2 * degree in (floor, ceiling).
std::optional<uint64_t> nttPrimeBelow(uint64_t ceiling, uint64_t floor, int64_t degree);

/// The smallest primitive (2 * degree)-th root of unity modulo an NTT prime.
uint64_t smallestRoot(uint64_t prime, int64_t degree);

} // namespace hec
