#include "frontends/python/native/Basis.h"

#include "frontends/python/native/Integers.h"

namespace hec::python {
namespace {

using Wide = __uint128_t;

uint64_t upper(Wide number) { return number >> 64; }

/// The multiple of `whole / part` that is 1 modulo `part`, in units of `whole / part`.
BigInt crtFactor(const BigInt &whole, const BigInt &part) {
  BigInt factor = whole / part;
  mpz_invert(factor.get_mpz_t(), factor.get_mpz_t(), part.get_mpz_t());
  return factor;
}

} // namespace

Basis::Divisor::Divisor(uint64_t modulus)
    : shift(std::countl_zero(modulus)), shifted(modulus << shift), reciprocal(~Wide(0) / shifted) {}

inline uint64_t Basis::Divisor::remainder(Wide number) const {
  Wide estimate = Wide(reciprocal) * upper(number) + number;
  uint64_t rest = static_cast<uint64_t>(number) - (upper(estimate) + 1) * shifted;
  rest += shifted & -static_cast<uint64_t>(rest > static_cast<uint64_t>(estimate));
  return rest >= shifted ? rest - shifted : rest;
}

Basis::Basis(const Ring &ring) : ring(ring) {
  std::vector<size_t> indices;
  uint64_t product = 1;
  for (auto [index, largest] : llvm::enumerate(ring.largest)) {
    if (largest == UINT64_MAX) {
      fullRow = index;
      fullWeight = (ring.modulus >> 64) * crtFactor(ring.modulus, powerOfTwo(64));
      continue;
    }
    if (upper(Wide(product) * (largest + 1)))
      addGroup(std::exchange(indices, {}), std::exchange(product, 1));
    indices.push_back(index);
    product *= largest + 1;
  }
  if (!indices.empty()) addGroup(indices, product);
}

void Basis::addGroup(llvm::ArrayRef<size_t> indices, uint64_t product) {
  Divisor divisor(product);
  Group group{divisor, {}, {}, limbsOf(ring.modulus / product), 1 / static_cast<double>(product)};
  group.cofactor.resize(limbsOf(ring.modulus).size());
  for (uint64_t power = 1UL << divisor.shift; group.powers.size() < group.cofactor.size();
       power = divisor.remainder(Wide(power) << 64))
    group.powers.push_back(power);
  for (size_t index : indices) {
    uint64_t modulus = ring.largest[index] + 1;
    uint64_t weight = crtFactor(ring.modulus, modulus).get_ui() * (product / modulus);
    group.rows.push_back({index, Divisor(modulus), weight << divisor.shift});
  }
  groups.push_back(std::move(group));
}

template <typename Word> void Basis::split(llvm::ArrayRef<BigInt> numbers, Word *rows) const {
  std::array<llvm::ArrayRef<mp_limb_t>, kTile> limbs;
  llvm::transform(numbers, limbs.begin(), limbsOf);
  std::array<uint64_t, kTile> residues;
  for (const Group &group : groups) {
    const Divisor divisor = group.divisor;
    const uint64_t *powers = group.powers.data();
    for (size_t i = 0; i < numbers.size(); ++i) {
      const mp_limb_t *number = limbs[i].data();
      Wide sum = 0;
      uint64_t carries = 0;
      for (size_t limb = 0; limb < limbs[i].size(); ++limb)
        carries += __builtin_add_overflow(sum, Wide(number[limb]) * powers[limb], &sum);
      Wide high = divisor.remainder(Wide(carries) << 64 | upper(sum));
      residues[i] = divisor.remainder(high << 64 | static_cast<uint64_t>(sum)) >> divisor.shift;
    }
    for (const Row row : group.rows)
      std::transform(residues.begin(), residues.begin() + numbers.size(),
                     rows + row.index * ring.degree, [&](uint64_t residue) {
                       if (group.rows.size() == 1) return residue;
                       return row.divisor.remainder(Wide(residue) << row.divisor.shift) >>
                              row.divisor.shift;
                     });
  }
  if (fullRow)
    for (size_t i = 0; i < numbers.size(); ++i)
      rows[*fullRow * ring.degree + i] = limbs[i].empty() ? 0 : limbs[i].front();
}

template <typename Word>
void Basis::combine(const Word *rows, llvm::MutableArrayRef<BigInt> numbers) const {
  // Each number is the sum of digit * cofactor over the groups, less a multiple of q.
  llvm::SmallVector<std::array<uint64_t, kTile>, 1> digits(groups.size());
  for (auto [group, column] : llvm::zip(groups, digits)) {
    const Divisor divisor = group.divisor;
    for (size_t i = 0; i < numbers.size(); ++i) {
      // The moduli of a group add up to at most their product, so the upper word stays below it.
      Wide sum = 0;
      for (const Row &row : group.rows) sum += Wide(rows[row.index * ring.degree + i]) * row.weight;
      column[i] = divisor.remainder(sum) >> divisor.shift;
    }
  }
  llvm::ArrayRef modulus = limbsOf(ring.modulus);
  mp_size_t size = std::ssize(modulus);
  for (auto [i, number] : llvm::enumerate(numbers)) {
    mp_limb_t *limbs = mpz_limbs_write(number.get_mpz_t(), size + 1);
    mpn_zero(limbs, size + 1);
    // It starts low by more than its rounding errors, so the multiple is right or one short.
    double multiple = -0x1p-20;
    for (auto [group, column] : llvm::zip(groups, digits)) {
      limbs[size] += mpn_addmul_1(limbs, group.cofactor.data(), size, column[i]);
      multiple += static_cast<double>(column[i]) * group.inverse;
    }
    limbs[size] -= mpn_submul_1(limbs, modulus.data(), size, static_cast<int64_t>(multiple));
    mpz_limbs_finish(number.get_mpz_t(), size + 1);
    if (fullRow) number = (number + fullWeight * rows[*fullRow * ring.degree + i]) % ring.modulus;
    if (number >= ring.modulus) number -= ring.modulus;
  }
}

template void Basis::split(llvm::ArrayRef<BigInt>, uint32_t *) const;
template void Basis::split(llvm::ArrayRef<BigInt>, uint64_t *) const;
template void Basis::combine(const uint32_t *, llvm::MutableArrayRef<BigInt>) const;
template void Basis::combine(const uint64_t *, llvm::MutableArrayRef<BigInt>) const;

} // namespace hec::python
