// Barrett's product: the top bits of the product, times a reciprocal, estimate the quotient.

#include "compiler/Conversion/ExpandModular/Expander.h"

using namespace mlir;

namespace hec::expand_modular {

Value Expander::expandMulBarrett(mod::MulBarrettOp op) {
  Value lower = low(word(0), op.getInput(), op.getFactor());
  Value upper = high(word(0), op.getInput(), op.getFactor());
  Value raised = arith::ShLIOp::create(*this, upper, sub(word(width), op.getShift()));
  Value top = arith::OrIOp::create(*this, raised, shiftRight(lower, op.getShift()));
  Value quotient = high(word(0), top, op.getReciprocal());
  if (op.getBeta() < -1) quotient = shiftRight(quotient, word(-1 - op.getBeta()));
  return low(lower, quotient, negated());
}

Value Expander::expandMulBuiltin(mod::MulBuiltinOp op) {
  return mod::MulRemOp::create(*this, cleaned(op.getInput()), op.getFactor(), multiple(1));
}

} // namespace hec::expand_modular
