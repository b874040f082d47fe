// A rotation permutes every digit of a key switch. This moves the permutation to where it has the
// fewest rows to move:
// - into the element that the digits come from, since it commutes with `centered` of an odd
// modulus;
// - or else out of the sum: s(x) * k + s(y) * l = s(x * s^-1(k) + y * s^-1(l)), where the keys are
//   permuted once, when they are prepared.

#include "compiler/Analysis/Functions.h"
#include "compiler/Passes.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_PLACEAUTOMORPHISMS
#include "compiler/Passes.h.inc"

namespace {

using poly::AutomorphismOp;

/// The operation that made `value`, if an automorphism can pass through it and leave it unused.
Operation *passable(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !value.hasOneUse()) return nullptr;
  if (auto lift = dyn_cast<poly::CenteredOp>(op))
    return lift.getInput().getType().getModulus() % 2 == 1 ? op : nullptr;
  return isa<poly::ReduceOp>(op) ? op : nullptr;
}

void sink(AutomorphismOp op) {
  SmallVector<Operation *> passed;
  for (Value value = op.getInput(); passable(value); value = passed.back()->getOperand(0))
    passed.push_back(passable(value));
  if (llvm::none_of(passed, llvm::IsaPred<poly::CenteredOp>)) return;
  OpBuilder builder(op);
  Value value =
      AutomorphismOp::create(builder, op.getLoc(), passed.back()->getOperand(0), op.getAmount());
  for (Operation *step : llvm::reverse(passed)) {
    step->moveBefore(op);
    step->setOperand(0, value);
    value = step->getResult(0);
  }
  op.replaceAllUsesWith(value);
  op.erase();
}

class Raiser {
public:
  void run(func::FuncOp function) {
    for (BlockArgument argument : function.getArguments())
      if (function.getArgAttr(argument.getArgNumber(), rns::RNSDialect::kKeyOf))
        keys.insert(argument);
    for (Operation &op : llvm::make_early_inc_range(function.front())) {
      if (llvm::all_of(op.getOperands(), [&](Value operand) { return keys.contains(operand); }))
        keys.insert_range(op.getResults());
      else if (isa<poly::AddOp, poly::SubOp>(op))
        raise(&op);
    }
  }

private:
  /// The automorphism that `term` is, or that it is the product of with a key.
  AutomorphismOp movable(Value term) {
    auto ring = dyn_cast<poly::ElementType>(term.getType());
    if (!ring || !term.hasOneUse() || rns::isLimbRing(ring)) return nullptr;
    auto op = term.getDefiningOp<AutomorphismOp>();
    if (auto product = term.getDefiningOp<poly::MulOp>())
      for (unsigned side : {0, 1})
        if (keys.contains(product.getOperand(side)))
          op = product.getOperand(1 - side).getDefiningOp<AutomorphismOp>();
    return op && getConstantIntValue(op.getAmount()) ? op : nullptr;
  }

  /// The value whose automorphism is `term`.
  Value inside(ImplicitLocOpBuilder &builder, Value term, AutomorphismOp op) {
    auto product = term.getDefiningOp<poly::MulOp>();
    if (!product) return op.getInput();
    Value key = product.getLhs() == op ? product.getRhs() : product.getLhs();
    const BigInt inverse = inverseMod(BigInt(getConstantIntValue(op.getAmount()).value_or(1)),
                                      BigInt(2 * poly::degreeOf(term.getType())));
    Value amount = arith::ConstantOp::create(builder, builder.getI64IntegerAttr(inverse.get_si()));
    return poly::MulOp::create(builder, op.getInput(),
                               AutomorphismOp::create(builder, key, amount).getResult());
  }

  void raise(Operation *sum) {
    AutomorphismOp left = movable(sum->getOperand(0)), right = movable(sum->getOperand(1));
    if (!left || !right ||
        getConstantIntValue(left.getAmount()) != getConstantIntValue(right.getAmount()))
      return;
    ImplicitLocOpBuilder builder(sum->getLoc(), sum);
    sum->setOperand(0, inside(builder, sum->getOperand(0), left));
    sum->setOperand(1, inside(builder, sum->getOperand(1), right));
    builder.setInsertionPointAfter(sum);
    auto outer = AutomorphismOp::create(builder, sum->getResult(0), left.getAmount());
    sum->getResult(0).replaceAllUsesExcept(outer, outer);
  }

  /// What depends on keys and constants alone.
  DenseSet<Value> keys;
};

struct PlaceAutomorphisms : impl::PlaceAutomorphismsBase<PlaceAutomorphisms> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation())) {
      llvm::for_each(llvm::to_vector(function.getOps<AutomorphismOp>()), sink);
      Raiser().run(function);
      eraseUnused(function);
    }
  }
};

} // namespace
} // namespace hec
