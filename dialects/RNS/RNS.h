#pragma once

#include "dialects/Poly/Poly.h"

namespace hec::rns {

/// `Weighted` rows hold coefficients times (P / p)^-1 modulo p, which is what the iCRT sums.
enum class Form : uint8_t { Coefficient, Ntt, Weighted };

constexpr uint64_t kModulusLimit = uint64_t{1} << 62;

/// The longest basis whose CRT sum every target can take.
constexpr int64_t kMostLiftedModuli = 120;

inline bool fitsRow(const BigInt &modulus) { return modulus % 2 == 1 && modulus < kModulusLimit; }

} // namespace hec::rns

#include "dialects/RNS/RNSDialect.h.inc"
#include "dialects/RNS/RNSEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/RNS/RNSAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/RNS/RNSTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/RNS/RNSOps.h.inc"

namespace hec::rns {

/// Whether each modulus of `part` is one of `whole`.
inline bool isPartOf(poly::ElementType part, poly::ElementType whole) {
  return llvm::all_of(part.getModuli(), [&](poly::BigAttr modulus) {
    return llvm::is_contained(whole.getModuli(), modulus);
  });
}

/// The bits of the ring's largest coefficient.
inline int64_t coefficientBits(poly::ElementType ring) { return bitLength(ring.getModulus() - 1); }

/// The ring's moduli and roots; null unless they are all odd and below `kModulusLimit`.
BasisAttr basisOf(poly::ElementType ring);

/// Whether the ring's elements are kept as limbs: it has one modulus, which is even or wide.
inline bool isLimbRing(poly::ElementType ring) {
  return ring.getModuli().size() == 1 && !fitsRow(ring.getModulus());
}

} // namespace hec::rns
