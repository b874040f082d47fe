// Montgomery's reduction: a multiple of p cancels the low word of a wide sum.

#include "compiler/Conversion/ExpandModular/Expander.h"

using namespace mlir;

namespace hec::expand_modular {

Value Expander::expandMontgomery(mod::MontgomeryOp op) {
  Value sum = op.getInput();
  for (unsigned words = op.getInput().getType().getWords();; --words) {
    Value cancelling = low(word(0), mod::LowOp::create(*this, type, sum), modulus.getInverse());
    Value upper = mod::WideShiftOp::create(*this, sum, width);
    Value taken = high(word(0), cancelling, multiple(1));
    if (words == 2) return sub(add(mod::LowOp::create(*this, type, upper), multiple(1)), taken);
    sum = mod::WideAddOp::create(
        *this, upper, mod::WidenOp::create(*this, sum.getType(), sub(multiple(1), taken)));
  }
}

} // namespace hec::expand_modular
