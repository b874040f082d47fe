#pragma once

#include "dialects/Poly/Poly.h"

namespace hec::rns {

/// `Weighted` rows hold coefficients times (P / p)^-1 modulo p, which is what the iCRT sums.
enum class Form : uint8_t { Coefficient, Ntt, Weighted };

constexpr uint64_t kModulusLimit = uint64_t{1} << 62;

} // namespace hec::rns

#include "dialects/RNS/RNSDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/RNS/RNSAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/RNS/RNSTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/RNS/RNSOps.h.inc"

namespace hec::rns {

/// Whether the ring's elements are kept as limbs.
inline bool isPowerOfTwoRing(poly::ElementType ring) {
  return ring.getModuli().size() == 1 && isPowerOfTwo(ring.getModulus());
}

/// The bits of the ring's largest coefficient.
inline int64_t coefficientBits(poly::ElementType ring) { return bitLength(ring.getModulus() - 1); }

/// The ring's moduli and roots; null unless they are all odd and below `kModulusLimit`.
BasisAttr basisOf(poly::ElementType ring);

} // namespace hec::rns
