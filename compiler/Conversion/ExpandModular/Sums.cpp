// What needs no product: sums, halves, and the reduction of a single word.

#include "compiler/Conversion/ExpandModular/Expander.h"

using namespace mlir;

namespace hec::expand_modular {

Value Expander::expandAdd(mod::AddOp op) { return add(op.getLhs(), op.getRhs()); }

Value Expander::expandSub(mod::SubOp op) {
  return sub(add(op.getLhs(), multiple(op.getLift())), op.getRhs());
}

/// An odd x gives (x + p) / 2, which is taken apart so that no sum can overflow.
Value Expander::expandHalve(mod::HalveOp op) {
  Value x = cleaned(op.getInput()), one = word(1);
  Value ifOdd = sub(word(0), arith::AndIOp::create(*this, x, one));
  Value half = shiftRight(add(multiple(1), one), one);
  Value taken = arith::AndIOp::create(*this, ifOdd, half);
  return add(shiftRight(x, one), taken);
}

Value Expander::expandReduce(mod::ReduceOp op) {
  Value x = op.getInput();
  unsigned bound = llvm::bit_ceil(op.getFrom());
  // A conditional subtraction takes at most half a word's range, which 32 of 41 moduli are not.
  if (bound > std::min(mostSubtracted(), modulus.getType().getHeadroom())) {
    x = low(x, high(word(0), x, modulus.getReciprocal()), negated());
    bound = 2;
  }
  if (bound > op.getTo()) x = cleaned(x);
  for (; bound > op.getTo(); bound /= 2)
    x = mod::SubIfAboveOp::create(*this, x, multiple(bound / 2));
  return x;
}

} // namespace hec::expand_modular
