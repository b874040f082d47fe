// a op b in a ring R with no NTT becomes R(lift(a) op lift(b)). Chains then collapse into one
// integer expression, so that a sum of products needs one way back from the auxiliary primes.

#include "compiler/Analysis/CoefficientBounds.h"
#include "compiler/Analysis/Functions.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_LIFTRINGS
#include "compiler/Passes.h.inc"

namespace {

bool needsLifting(Operation *op) {
  if (!isa<poly::AddOp, poly::SubOp, poly::ScaleOp, poly::MulOp, poly::ReduceOp,
           poly::AutomorphismOp, poly::ShiftOp>(op))
    return false;
  auto ring = dyn_cast<poly::ElementType>(op->getOperand(0).getType());
  if (!ring) return false;
  if (auto reduce = dyn_cast<poly::ReduceOp>(op))
    return rns::isLimbRing(ring) ? reduce.getType() != ring
                                 : !rns::isPartOf(reduce.getType(), ring);
  return rns::isLimbRing(ring) || (isa<poly::MulOp>(op) && !ring.hasNtt());
}

class Lifter {
public:
  void lift(Operation *op) {
    OpBuilder builder(op);
    Location loc = op->getLoc();
    SmallVector<Value> operands;
    for (Value operand : op->getOperands()) {
      auto ring = dyn_cast<poly::ElementType>(operand.getType());
      Value z = ring ? representative(operand, isa<poly::MulOp>(op)) : operand;
      // Any representative will do, and the CRT sum is the cheapest.
      if (!z && ring.getModuli().size() > 1) z = poly::FastLiftOp::create(builder, loc, operand);
      operands.push_back(z ? z : poly::UnsignedOp::create(builder, loc, operand));
    }
    Value z = operands[0];
    if (!isa<poly::ReduceOp>(op)) {
      Operation *lifted = builder.clone(*op);
      lifted->setOperands(operands);
      z = lifted->getResult(0);
      z.setType(operands[0].getType());
    }
    op->replaceAllUsesWith(poly::ReduceOp::create(builder, loc, op->getResult(0).getType(), z));
    op->erase();
  }

private:
  /// The z of `element` = R(z), if using it costs no more than reducing it first.
  Value representative(Value element, bool isFactor) {
    auto reduce = element.getDefiningOp<poly::ReduceOp>();
    if (!reduce || !isa<poly::IntType>(reduce.getInput().getType())) return nullptr;
    Value z = reduce.getInput();
    if (!isFactor && (element.hasOneUse() || z.getDefiningOp<poly::UnsignedOp>())) return z;
    Interval range = bounds.of(z);
    return 4 * range.magnitude() < reduce.getType().getModulus() ? z : nullptr;
  }

  CoefficientBounds bounds;
};

struct LiftRings : impl::LiftRingsBase<LiftRings> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation())) {
      Lifter lifter;
      for (Operation &op : llvm::make_early_inc_range(function.front()))
        if (needsLifting(&op)) lifter.lift(&op);
      eraseUnused(function);
    }
  }
};

} // namespace
} // namespace hec
