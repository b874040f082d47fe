#include "compiler/Transforms/Butterflies.h"

using namespace mlir;

namespace hec {

using Residue = Butterflies::Residue;

Butterflies::Butterflies(BodyBuilder &body, Value modulus, const NttChoices &choices,
                         BarrettProduct product)
    : body(body), modulus(modulus), choices(choices), barrett(Barrett::named(choices.reduction)),
      product(product), narrow(choices.isLazy() ? 2 : 1) {}

/// Harvey's butterfly multiplies any word, so it corrects only x, and only on the way in. Barrett's
/// product has no room for that.
unsigned Butterflies::restingBound(bool twiddlesFirst) const {
  return choices.isLazy() && twiddlesFirst && !barrett ? 2 * narrow : narrow;
}

void Butterflies::twiddleFirst(Residue &x, Residue &y, Factor twiddle) {
  const Residue kept = within(x, narrow), term = multiply(y, twiddle);
  y = within(sub(kept, term), restingBound(true));
  x = within(add(kept, term), restingBound(true));
}

void Butterflies::twiddleLast(Residue &x, Residue &y, Factor twiddle, bool turned) {
  const Residue upper = within(x, narrow), lower = within(y, narrow);
  const Residue difference =
      within(turned ? sub(lower, upper) : sub(upper, lower), restingBound(true));
  x = within(add(upper, lower), narrow);
  y = multiply(difference, twiddle);
}

Residue Butterflies::multiply(Residue input, Factor factor) {
  return within(factor.value ? uncorrectedProduct(input, factor) : input, narrow);
}

Residue Butterflies::uncorrectedProduct(Residue input, Factor factor) {
  if (barrett)
    return {mod::MulBarrettOp::create(body, within(input, product.from).word, factor.value,
                                      product.reciprocal, product.shift, modulus, product.from,
                                      product.to, barrett->alpha, barrett->beta),
            product.to};
  if (choices.reduction == "builtin")
    return {mod::MulBuiltinOp::create(body, input.word, factor.value, modulus), 1};
  if (choices.reduction == "shoup")
    return {mod::MulFixedOp::create(body, input.word, factor.value, factor.companion, modulus), 2};
  const unsigned width = cast<mod::ModulusType>(modulus.getType()).getWidth();
  Value wide = mod::MacOp::create(body, body.wideZero(width), input.word, factor.value);
  return {mod::MontgomeryOp::create(body, input.word.getType(), wide, modulus), 2};
}

Residue Butterflies::halve(Residue input) {
  return {mod::HalveOp::create(body, input.word, modulus), input.below / 2 + 1};
}

Residue Butterflies::finish(Residue input) {
  if (input.below == 1) return input;
  return {mod::ReduceOp::create(body, input.word, modulus, input.below, 1), 1};
}

Residue Butterflies::add(Residue lhs, Residue rhs) {
  return {mod::AddOp::create(body, lhs.word, rhs.word, modulus), lhs.below + rhs.below};
}

Residue Butterflies::sub(Residue lhs, Residue rhs) {
  return {mod::SubOp::create(body, lhs.word, rhs.word, modulus, rhs.below), lhs.below + rhs.below};
}

Residue Butterflies::within(Residue input, unsigned below) {
  if (input.below <= below) return input;
  return {mod::ReduceOp::create(body, input.word, modulus, input.below, below,
                                /*pinned=*/choices.butterfly != "delayed"),
          below};
}

} // namespace hec
