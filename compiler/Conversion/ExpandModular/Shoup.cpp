// Shoup's product: a fixed factor's companion gives the quotient, or one less.

#include "compiler/Conversion/ExpandModular/Expander.h"

using namespace mlir;

namespace hec::expand_modular {

Value Expander::expandMulFixed(mod::MulFixedOp op, Value sum) {
  Value quotient = high(word(0), op.getInput(), op.getCompanion());
  return low(low(sum, op.getInput(), op.getFactor()), quotient, negated());
}

/// The companion times p falls just short of the factor times 2^width.
Value Expander::expandFromCompanion(mod::FromCompanionOp op) {
  return high(word(1), op.getCompanion(), multiple(1));
}

/// The multiplier adds x for free, and x - t is 2x - (x + t).
std::pair<Value, Value> Expander::expandButterfly(Value x, mod::MulFixedOp product, unsigned lift) {
  Value plus = expandMulFixed(product, x);
  return {plus, sub(add(add(x, x), multiple(lift)), plus)};
}

} // namespace hec::expand_modular
