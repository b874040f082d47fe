#include "compiler/Analysis/WordBounds.h"

#include "compiler/Analysis/Chunks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace hec {
namespace {

constexpr StringLiteral kOverflows = "its result may not fit";
constexpr StringLiteral kWideFactor = "a factor may not fit the multiplier";

BigInt ceilDiv(const BigInt &a, const BigInt &b) { return (a + b - 1) / b; }

} // namespace

bool recurs(kernel::Step step) {
  return !isa<kernel::MapOp>(*step) &&
         (step->getRegion(0).front().getTerminator()->getNumOperands() > 1 || runOf(step));
}

std::optional<uint32_t> tailOf(kernel::Step step) {
  auto scan = dyn_cast<kernel::ScanOp>(*step);
  return scan ? scan.getTail() : std::nullopt;
}

/// With 52 bits, the two halves are summed apart in 64-bit words.
unsigned WordBounds::capacityOf(Type wide) {
  auto type = cast<mod::WideType>(wide);
  return type.getWidth() == 52 ? 112 : type.getWords() * type.getWidth();
}

BigInt WordBounds::largestProductOf(kernel::ConvolveOp convolution) {
  auto limit = [&](size_t index) {
    return cast<kernel::ArrayType>(convolution.getInputs()[index].getType()).getLimit();
  };
  BigInt largest = 0;
  for (size_t pair : llvm::seq(convolution.getPlaces().size()))
    largest = std::max<BigInt>(largest, limit(2 * pair) * limit(2 * pair + 1));
  return largest;
}

WordBounds::WordBounds(kernel::Step step) : result(step.getOutputType()) {
  if (result.getMod()) ceiling = result.getMod().getCeiling();
  Block &body = step->getRegion(0).front();
  for (Value argument : body.getArguments()) limits[argument] = 1;
  auto inputLimit = [&](size_t index) {
    return cast<kernel::ArrayType>(step.getInputs()[index].getType()).getLimit();
  };
  if (auto contract = dyn_cast<kernel::ContractOp>(*step)) {
    BigInt entry = result.withBelow(1).getLimit();
    limits[body.getArgument(0)] =
        inputLimit(0) * entry * contract.getChunk().value_or(contract.getMaxTerms());
  } else if (auto convolution = dyn_cast<kernel::ConvolveOp>(*step)) {
    limits[body.getArgument(0)] =
        largestProductOf(convolution) * convolution.getRun().value_or(convolution.getMaxTerms());
  } else if (auto scan = dyn_cast<kernel::ScanOp>(*step)) {
    for (size_t index : llvm::seq(scan.getInputs().size()))
      limits[body.getArgument(index)] =
          scan.getShifts().empty() ? inputLimit(index) : result.getLimit();
  } else {
    for (auto [index, argument] : llvm::enumerate(body.getArguments()))
      limits[argument] = inputLimit(index >> cast<kernel::MapOp>(*step).getSpan());
  }
}

unsigned WordBounds::multipleOf(Value value) const {
  return ceilDiv(limitOf(value), ceiling).get_ui();
}

StringRef WordBounds::define(Operation *op, const BigInt &limit, unsigned bits) {
  bool fits = limit <= powerOfTwo(bits);
  setLimit(op->getResult(0), BigInt(limit));
  return fits ? "" : kOverflows;
}

StringRef WordBounds::derive(Operation *op) {
  if (isa<kernel::ModulusOp, kernel::TwiddleOp, kernel::YieldOp>(op)) return {};
  if (isa<mod::AddOp, mod::SubOp, mod::MulFixedOp, mod::ReduceOp, mod::MontgomeryOp,
          mod::MulBarrettOp, mod::MulBuiltinOp, mod::HalveOp>(op))
    return result.getMod() ? deriveModular(op) : "its step has no modulus";
  if (isa<mod::WideType>(op->getResult(0).getType())) return deriveWide(op);
  return derivePlain(op);
}

std::pair<Operation *, StringRef> WordBounds::deriveAll(kernel::Step step) {
  Block &body = step->getRegion(0).front();
  for (int64_t round = 1;; ++round) {
    for (Operation &op : body)
      if (StringRef problem = derive(&op); !problem.empty()) return {&op, problem};
    if (!recurs(step)) return {};
    Value carry = body.getArguments().back();
    const BigInt next = limitOf(body.getTerminator()->getOperands().back());
    if (next <= limitOf(carry)) return {};
    // A sum down the rows has few of them; any other recurrence must settle.
    if (round == kernel::kMaxCarryingTerms)
      return {tailOf(step) ? nullptr : step.getOperation(), "its carry keeps growing"};
    setLimit(carry, next);
  }
}

StringRef WordBounds::deriveModular(Operation *op) {
  const unsigned width = result.getMod().getWidth();
  const BigInt first = limitOf(op->getOperand(0));
  if (isa<mod::AddOp>(op)) return define(op, first + limitOf(op->getOperand(1)), width);
  if (auto sub = dyn_cast<mod::SubOp>(op)) {
    StringRef problem = define(op, first + ceiling * sub.getLift(), width);
    return multipleOf(sub.getRhs()) > sub.getLift() ? "its result may be negative" : problem;
  }
  if (auto reduce = dyn_cast<mod::ReduceOp>(op)) {
    define(op, ceiling * reduce.getTo(), width);
    bool covered =
        first <= ceiling * reduce.getFrom() && reduce.getFrom() <= result.getMod().getHeadroom();
    return covered ? "" : "its input may be above the bound that it reduces from";
  }
  if (auto montgomery = dyn_cast<mod::MontgomeryOp>(op)) {
    BigInt limit = first;
    for (unsigned word = 1; word < montgomery.getInput().getType().getWords(); ++word)
      limit = ceilDiv(limit, powerOfTwo(width)) + ceiling;
    return define(op, ceilDiv(limit, ceiling) * ceiling, width);
  }
  if (isa<mod::HalveOp>(op))
    return define(op, ceiling * (multipleOf(op->getOperand(0)) / 2 + 1), width);
  // `check-bounds` holds these two bounds against the moduli themselves.
  if (auto barrett = dyn_cast<mod::MulBarrettOp>(op)) {
    StringRef problem = define(op, ceiling * barrett.getTo(), width);
    return first > ceiling * barrett.getFrom() || limitOf(barrett.getFactor()) > ceiling
               ? "its product may be above the bound that it reduces from"
               : problem;
  }
  define(op, isa<mod::MulBuiltinOp>(op) ? ceiling : BigInt(2 * ceiling), width);
  return first <= powerOfTwo(width) ? "" : kWideFactor;
}

StringRef WordBounds::deriveWide(Operation *op) {
  auto type = cast<mod::WideType>(op->getResult(0).getType());
  const BigInt largest = limitOf(op->getOperand(0)) - 1;
  if (auto shift = dyn_cast<mod::WideShiftOp>(op))
    return define(op, (largest >> shift.getBits()) + 1,
                  type.getWidth() == 52 ? 62 : capacityOf(type));
  if (isa<mod::WideAddOp>(op))
    return define(op, largest + limitOf(op->getOperand(1)), capacityOf(type));
  auto mac = dyn_cast<mod::MacOp>(op);
  if (!mac) return define(op, largest + 1, capacityOf(type));
  const BigInt lhs = limitOf(mac.getLhs()), rhs = limitOf(mac.getRhs());
  StringRef problem = define(op, largest + lhs * rhs, capacityOf(type));
  return std::max(lhs, rhs) > powerOfTwo(type.getWidth()) ? StringRef(kWideFactor) : problem;
}

StringRef WordBounds::derivePlain(Operation *operation) {
  const unsigned bits = operation->getResult(0).getType().getIntOrFloatBitWidth();
  auto operand = [&](unsigned index) { return limitOf(operation->getOperand(index)); };
  std::optional<BigInt> limit =
      llvm::TypeSwitch<Operation *, std::optional<BigInt>>(operation)
          .Case([&](arith::ConstantOp op) {
            return BigInt(BigInt(cast<IntegerAttr>(op.getValue()).getValue().getZExtValue()) + 1);
          })
          .Case([&](kernel::RowConstantOp op) {
            return op.getBits() ? powerOfTwo(*op.getBits()) : ceiling;
          })
          .Case([&](kernel::FactorOp) { return ceiling; })
          .Case([&](kernel::ChooseOp) { return std::max(operand(0), operand(1)); })
          .Case([&](kernel::LimbMaskOp) { return result.getLimit(); })
          .Case([&](mod::LowOp) { return powerOfTwo(bits); })
          .Case([&](arith::AddIOp) { return BigInt(operand(0) + operand(1) - 1); })
          .Case([&](arith::AndIOp) { return std::min(operand(0), operand(1)); })
          .Case([&](arith::XOrIOp) {
            return powerOfTwo(bitLength(std::max(operand(0), operand(1)) - 1));
          })
          .Case([&](arith::ShRUIOp op) {
            return BigInt(((operand(0) - 1) >> getConstantIntValue(op.getRhs()).value_or(0)) + 1);
          })
          .Case([&](mod::MulHiOp op) {
            return BigInt(operand(0) + (operand(1) * operand(2) >> op.getWidth()));
          })
          .Default(std::nullopt);
  if (!limit) return "its bound is unknown";
  return define(operation, *limit, bits);
}

} // namespace hec
