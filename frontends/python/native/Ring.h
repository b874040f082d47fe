// Rings that belong to no program, and the formats of their elements in memory.
#pragma once

#include "dialects/Poly/Poly.h"
#include "frontends/python/native/Support.h"

namespace hec::python {

/// There is one of each for the life of the process, so their addresses compare them.
struct Ring {
  /// `type` may be of any context and word size. Needs the GIL.
  static const Ring &of(poly::ElementType type);
  poly::ElementType in(mlir::MLIRContext *context) const;

  poly::ElementType type;
  BigInt modulus;
  size_t degree;
  /// The moduli or limbs of one coefficient.
  size_t width;
  bool hasRows;
  /// Each modulus less one; without rows, the limbs of q - 1.
  std::vector<uint64_t> largest;
};

/// What a `hec.Ring` holds.
struct RingHandle {
  const Ring *ring;
};

/// How the words of a ring element are laid out, and what they mean.
struct Format {
  /// Null for a run-time `int`.
  const Ring *ring = nullptr;
  size_t wordBytes = sizeof(uint64_t);
  bool ntt = false;

  bool operator==(const Format &) const = default;

  size_t words() const { return ring ? ring->degree * ring->width : 1; }
  size_t bytes() const { return words() * wordBytes; }
  std::array<int64_t, 2> shape() const;
  llvm::StringRef dtype() const { return wordBytes == sizeof(uint32_t) ? "uint32" : "uint64"; }

  /// Calls `visit` with `data` as a pointer to words.
  template <typename Visit> decltype(auto) withWords(char *data, Visit visit) const {
    if (wordBytes == sizeof(uint32_t)) return visit(reinterpret_cast<uint32_t *>(data));
    return visit(reinterpret_cast<uint64_t *>(data));
  }

  /// Raises unless every number is below its modulus.
  void checkReduced(char *data, const llvm::Twine &role) const;
};

/// As the language writes it.
std::string spell(const Ring &ring);

} // namespace hec::python
