#include "frontends/python/native/Coefficients.h"

#include "frontends/python/native/Basis.h"
#include "frontends/python/native/Integers.h"

namespace hec::python {
namespace {

using Tile = std::array<BigInt, Basis::kTile>;

/// Nothing where each coefficient is one run of words.
std::optional<Basis> basisOf(const Ring &ring) {
  return ring.hasRows && ring.width > 1 ? std::optional<Basis>(ring) : std::nullopt;
}

void reduce(BigInt &number, const BigInt &modulus, bool isPowerOfTwo) {
  if (mpz_cmpabs(number.get_mpz_t(), modulus.get_mpz_t()) < 0) {
    if (number < 0) number += modulus;
  } else if (isPowerOfTwo) {
    mpz_fdiv_r_2exp(number.get_mpz_t(), number.get_mpz_t(), bitLength(modulus) - 1);
  } else {
    mpz_mod(number.get_mpz_t(), number.get_mpz_t(), modulus.get_mpz_t());
  }
}

} // namespace

void storeCoefficients(Format format, char *data,
                       llvm::function_ref<void(size_t, BigInt &)> produce) {
  const Ring &ring = *format.ring;
  std::optional<Basis> basis = basisOf(ring);
  bool isPower = isPowerOfTwo(ring.modulus);
  Tile tile;
  llvm::MutableArrayRef numbers(tile.data(), std::min(tile.size(), ring.degree));
  for (size_t first = 0; first < ring.degree; first += numbers.size()) {
    for (auto [i, number] : llvm::enumerate(numbers)) {
      produce(first + i, number);
      reduce(number, ring.modulus, isPower);
    }
    format.withWords(data, [&](auto *words) {
      if (basis) return basis->split(numbers, words + first);
      for (auto [i, number] : llvm::enumerate(numbers)) {
        auto *start = words + (first + i) * ring.width;
        std::fill(llvm::copy(limbsOf(number), start), start + ring.width, 0);
      }
    });
  }
}

py::list loadCoefficients(Format format, char *data, size_t count, bool centered) {
  const Ring &ring = *format.ring;
  std::optional<Basis> basis = basisOf(ring);
  BigInt half = (ring.modulus + 1) / 2;
  py::list list(count);
  Tile tile;
  for (size_t first = 0; first < count; first += tile.size()) {
    llvm::MutableArrayRef numbers(tile.data(), std::min(tile.size(), count - first));
    format.withWords(data, [&](const auto *words) {
      if (basis) return basis->combine(words + first, numbers);
      for (auto [i, number] : llvm::enumerate(numbers)) {
        std::copy_n(words + (first + i) * ring.width, ring.width,
                    mpz_limbs_write(number.get_mpz_t(), ring.width));
        mpz_limbs_finish(number.get_mpz_t(), ring.width);
      }
    });
    for (auto [i, number] : llvm::enumerate(numbers)) {
      if (centered && number >= half) number -= ring.modulus;
      PyList_SET_ITEM(list.ptr(), first + i, makeInteger(number).release().ptr());
    }
  }
  return list;
}

} // namespace hec::python
