// Shoup's product where a vector multiplier is narrower than the modulus. As in the HEAAN paper,
// the quotient takes three partial products in place of four, and one conditional subtraction makes
// up for that.

#include "compiler/Conversion/ExpandModular/Expander.h"

using namespace mlir;

namespace hec::expand_modular {

Value PiecedExpander::roughQuotient(Value x, Value companion) {
  Value half = word(32);
  auto upper = [&](Value y) { return shiftRight(y, half); };
  auto times = [&](Value a, Value b) { return mod::MulHalvesOp::create(*this, a, b).getResult(); };
  Value first = upper(times(upper(x), companion)), second = upper(times(x, upper(companion)));
  return add(times(upper(x), upper(companion)), add(first, second));
}

Value Pieced52Expander::low52(Value sum, Value a, Value b) {
  return mod::MulLoOp::create(*this, sum, a, b, kPiece);
}

Value Pieced52Expander::high52(Value sum, Value a, Value b) {
  return mod::MulHiOp::create(*this, sum, a, b, kPiece);
}

/// The multiplier cuts x at bit 52 by itself, and the companion is cut at bit 12. Two products are
/// rounded down, and that of the low parts is left out.
Value Pieced52Expander::roughQuotient(Value x, Value companion) {
  Value top = shiftRight(x, word(kPiece)), whole = shiftRight(companion, word(kRest));
  Value fraction = arith::ShLIOp::create(*this, companion, word(kPiece - kRest));
  return high52(high52(low(word(0), top, whole), x, whole), top, fraction);
}

/// 1 + floor(companion * p / 2^64), from the product's second and third 52-bit digits.
Value Pieced52Expander::expandFromCompanion(mod::FromCompanionOp op) {
  Value c = op.getCompanion(), p = multiple(1);
  Value cTop = shiftRight(c, word(kPiece)), pTop = shiftRight(p, word(kPiece));
  Value second = low52(low52(high52(word(1 << kRest), c, p), c, pTop), cTop, p);
  Value third = low52(high52(high52(word(0), c, pTop), cTop, p), cTop, pTop);
  Value raised = arith::ShLIOp::create(*this, third, word(kPiece - kRest));
  return add(shiftRight(second, word(kRest)), raised);
}

Value PiecedExpander::expandMulFixed(mod::MulFixedOp op, Value sum) {
  Value quotient = roughQuotient(op.getInput(), op.getCompanion());
  Value belowFour = low(low(word(0), op.getInput(), op.getFactor()), quotient, negated());
  return createOrFold<arith::AddIOp>(mod::SubIfAboveOp::create(*this, belowFour, multiple(2)), sum);
}

std::pair<Value, Value> UnfusedExpander::expandButterfly(Value x, mod::MulFixedOp product,
                                                         unsigned lift) {
  Value term = expandMulFixed(product, word(0)), plus = add(x, term);
  return {plus, sub(add(x, multiple(lift)), term)};
}

} // namespace hec::expand_modular
