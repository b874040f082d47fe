// Shoup's product where a vector multiplier has only 32 bits, as in the HEAAN paper. The quotient
// takes three partial products in place of four, which leaves it up to two lower; one conditional
// subtraction makes up for that.

#include "compiler/Conversion/ExpandModular/Expander.h"

using namespace mlir;

namespace hec::expand_modular {

Value PiecedExpander::expandMulFixed(mod::MulFixedOp op, Value sum) {
  Value half = word(32);
  auto upper = [&](Value x) { return shiftRight(x, half); };
  auto times = [&](Value a, Value b) { return mod::MulHalvesOp::create(*this, a, b).getResult(); };
  Value x = op.getInput(), companion = op.getCompanion();
  Value first = upper(times(upper(x), companion)), second = upper(times(x, upper(companion)));
  Value quotient = add(times(upper(x), upper(companion)), add(first, second));

  Value belowFour = low(low(word(0), x, op.getFactor()), quotient, negated());
  return createOrFold<arith::AddIOp>(mod::SubIfAboveOp::create(*this, belowFour, multiple(2)), sum);
}

std::pair<Value, Value> UnfusedExpander::expandButterfly(Value x, mod::MulFixedOp product,
                                                         unsigned lift) {
  Value term = expandMulFixed(product, word(0)), plus = add(x, term);
  return {plus, sub(add(x, multiple(lift)), term)};
}

} // namespace hec::expand_modular
