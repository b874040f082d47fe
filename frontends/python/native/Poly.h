// `hec.Poly`, and how anything that stands for a ring element becomes words.
#pragma once

#include "frontends/python/native/Memory.h"
#include "frontends/python/native/Ring.h"

namespace hec::python {

struct Poly {
  /// Zero.
  explicit Poly(Format format) : Poly(format, std::make_shared<Block>(format.bytes())) {}
  Poly(Format format, Region words) : format(format), words(std::move(words)) {}

  /// Zero, in memory that is wiped when it is dropped.
  static Poly secret(Format format) {
    Poly poly(format);
    poly.words.block->isSecret = true;
    return poly;
  }

  /// Null if `value` is something else.
  static Poly *from(py::handle value);

  /// Raises if an unreduced word has been written to it. That takes no time unless an array has
  /// shared its memory.
  void check(const llvm::Twine &role);
  void markReduced() { isSuspect = views != 0; }
  Poly copyTo(Place place) const;
  Place place() const { return words.block->place; }
  Region onHost() const { return words.at(Place::Host, format.bytes()); }

  Format format;
  Region words;
  /// The arrays that share its memory.
  size_t views = 0;
  /// Whether its words may have changed since they were checked.
  bool isSuspect = false;
  /// Whether its maker has promised that its words stay reduced.
  bool isTrusted = false;
};

/// The reduced words of a `hec.Poly`, a list of coefficients or an array. They are copied only
/// where they must be. `role` names the value in errors.
Region wordsOf(py::handle value, Format format, const llvm::Twine &role);

/// Raises unless `poly` lies in that ring.
void checkRing(const Poly &poly, const Ring &ring, const llvm::Twine &role);

/// `hec.Poly(ring, values, ...)`.
Poly makePoly(const Ring &ring, py::handle values, std::optional<bool> ntt, std::optional<int> word,
              bool check);

void definePoly(py::module_ &module);

} // namespace hec::python
