// The butterflies of an NTT, with the chosen reduction for their products. Each word carries its
// bound, and the chosen butterfly says how large a word may get before it is reduced.
#pragma once

#include "compiler/Math/Barrett.h"
#include "compiler/Math/NttChoices.h"
#include "compiler/Transforms/BodyBuilder.h"

namespace hec {

class Butterflies {
public:
  using Value = mlir::Value;

  /// A word that is less than `below` moduli.
  struct Residue {
    Value word;
    unsigned below = 1;
  };

  /// In the form that the reduction takes. Only Shoup's has a companion, and 1 has no value.
  struct Factor {
    Value value = nullptr, companion = nullptr;
  };

  /// The operands and the bounds of each `mod.mul_barrett`.
  struct BarrettProduct {
    Value reciprocal = nullptr, shift = nullptr;
    unsigned from = 0, to = 0;
  };

  Butterflies(BodyBuilder &body, Value modulus, const NttChoices &choices, BarrettProduct product);

  /// The bound on the words between two stages.
  unsigned restingBound(bool twiddlesFirst) const;

  /// (x + w y, x - w y).
  void twiddleFirst(Residue &x, Residue &y, Factor twiddle);
  /// (x + y, w (x - y)), or w (y - x) if `turned`.
  void twiddleLast(Residue &x, Residue &y, Factor twiddle, bool turned);

  Residue multiply(Residue input, Factor factor);
  Residue halve(Residue input);
  /// By a reduction that `delay-modulo` may drop.
  Residue finish(Residue input);

private:
  Residue uncorrectedProduct(Residue input, Factor factor);
  Residue add(Residue lhs, Residue rhs);
  Residue sub(Residue lhs, Residue rhs);
  Residue within(Residue input, unsigned below);

  BodyBuilder &body;
  Value modulus;
  NttChoices choices;
  std::optional<Barrett> barrett;
  BarrettProduct product;
  /// The bound on a product, and on each operand of a sum.
  unsigned narrow;
};

} // namespace hec
