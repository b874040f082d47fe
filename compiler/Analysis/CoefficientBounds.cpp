#include "compiler/Analysis/CoefficientBounds.h"

#include "dialects/RNS/RNS.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace hec {
namespace {

Interval hull(std::initializer_list<BigInt> points) { return {std::min(points), std::max(points)}; }

Interval product(const Interval &a, const Interval &b) {
  return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
}

/// Coefficient k adds k + 1 terms and subtracts the rest, so the extremes are at the two ends.
Interval negacyclicSum(const Interval &term, int64_t degree) {
  return hull({degree * term.low, degree * term.high, term.low - (degree - 1) * term.high,
               term.high - (degree - 1) * term.low});
}

Interval fastLiftRange(poly::ElementType ring) {
  BigInt modulus = ring.getModulus();
  BigInt high = 0;
  for (poly::BigAttr factor : ring.getModuli()) high += modulus - modulus / factor.getValue();
  return {0, high};
}

} // namespace

Interval CoefficientBounds::of(Value value) {
  // An explicit stack, since a chain of operations can be deeper than the call stack.
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value next = pending.back();
    if (known.contains(next)) {
      pending.pop_back();
      continue;
    }
    Operation *op = next.getDefiningOp();
    if (!op) llvm::report_fatal_error("an integer polynomial that is an argument has no bound");
    for (Value operand : op->getOperands())
      if (isa<poly::IntType>(operand.getType()) && !known.contains(operand))
        pending.push_back(operand);
    if (pending.back() == next) known.try_emplace(next, derive(op));
  }
  return known.at(value);
}

Interval CoefficientBounds::derive(Operation *op) {
  auto operand = [&](unsigned index) -> const Interval & {
    return known.at(op->getOperand(index));
  };
  auto isConstant = [&](Value value) { return constants.contains(value); };
  // Shifts and lifts have an operand that is no integer polynomial, so they never qualify.
  if (isa<poly::ScalarOp>(op) || llvm::all_of(op->getOperands(), isConstant))
    constants.insert(op->getResult(0));

  return llvm::TypeSwitch<Operation *, Interval>(op)
      .Case([&](poly::ConstantOp constant) { return hull({0, constant.getValue()}); })
      .Case([&](poly::ScalarOp) { return hull({INT64_MIN, INT64_MAX}); })
      .Case([&](poly::UnsignedOp lift) {
        return hull({0, lift.getInput().getType().getModulus() - 1});
      })
      .Case([&](poly::CenteredOp lift) {
        if (auto range = lift->getAttrOfType<ArrayAttr>(poly::PolyDialect::kRange))
          return hull(
              {cast<poly::BigAttr>(range[0]).getValue(), cast<poly::BigAttr>(range[1]).getValue()});
        BigInt modulus = lift.getInput().getType().getModulus();
        return hull({-(modulus / 2), (modulus - 1) / 2});
      })
      .Case([&](poly::FastLiftOp lift) { return fastLiftRange(lift.getInput().getType()); })
      .Case([&](rns::IntegerOp limbs) {
        return hull({0, powerOfTwo(limbs.getInput().getType().getBits()) - 1});
      })
      .Case([&](poly::AddOp) {
        return hull({operand(0).low + operand(1).low, operand(0).high + operand(1).high});
      })
      .Case([&](poly::SubOp) {
        return hull({operand(0).low - operand(1).high, operand(0).high - operand(1).low});
      })
      .Case([&](poly::MulOp mul) {
        Interval term = product(operand(0), operand(1));
        if (llvm::any_of(op->getOperands(), isConstant)) return term;
        return negacyclicSum(term, poly::degreeOf(mul.getType()));
      })
      .Case([&](poly::ScaleOp scale) { return product(operand(0), hull({scale.getFactor()})); })
      .Case([&](poly::FloorDivOp div) {
        BigInt divisor = div.getDivisor();
        return hull({floorDiv(operand(0).low, divisor), floorDiv(operand(0).high, divisor)});
      })
      .Case([&](poly::RoundDivOp div) {
        BigInt divisor = div.getDivisor();
        return hull({roundDiv(operand(0).low, divisor), roundDiv(operand(0).high, divisor)});
      })
      .Case<poly::AutomorphismOp, poly::ShiftOp>([&](Operation *) {
        BigInt magnitude = operand(0).magnitude();
        return hull({-magnitude, magnitude});
      })
      .DefaultUnreachable("no bound is known for this operation");
}

} // namespace hec
