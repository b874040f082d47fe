// The demands that a function's results and fallbacks make, and what all demands share.

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/PolyToRNS/Lowering.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_POLYTORNS
#include "compiler/Passes.h.inc"

namespace poly_to_rns {

Lowering::Lowering(func::FuncOp function)
    : function(function), builder(function.getLoc(), function.front().getTerminator()),
      secret(hasSecrets(function)) {
  for (Operation &op : function.front())
    for (Value result : op.getResults())
      if (!result.hasOneUse()) shared.insert(result);
}

LogicalResult Lowering::run() {
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    result.set(inMemory(result.get(), function.getResultAttr(result.getOperandNumber(),
                                                             poly::PolyDialect::kNtt) != nullptr));
  eraseUnused(function);
  return failure(tooWide);
}

bool Lowering::isShared(Value leaf, Value root) const {
  return leaf != root && shared.contains(leaf);
}

Machine Lowering::machineFor(Value value) const {
  return Machine::of(function, poly::degreeOf(value.getType()));
}

/// For a value that is in memory from the start or comes back from GMP, the same value at the
/// builder's position. Null for any other.
Value Lowering::arrivingCopy(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op) return value;
  if (!liesInMemory(value)) return nullptr;
  if (Value known = knownCopies.lookup(value)) return known;
  func::FuncOp callee = calleeOf(op);
  SmallVector<Value> operands;
  for (auto [index, operand] : llvm::enumerate(op->getOperands()))
    operands.push_back(inMemory(operand, callee
                                             ? !!callee.getArgAttr(index, poly::PolyDialect::kNtt)
                                             : arrivesInNttForm(operand)));
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  for (auto [old, fresh] : llvm::zip(op->getResults(), copy->getResults()))
    knownCopies[old] = fresh;
  return knownCopies[value];
}

Value Lowering::inMemory(Value value, bool ntt) {
  At at(*this, value);
  Value arriving = arrivingCopy(value);
  if (arriving && arrivesInNttForm(value) == ntt) return arriving;
  if (auto array = dyn_cast<poly::ArrayType>(value.getType())) {
    auto pack = value.getDefiningOp<poly::PackOp>();
    SmallVector<Value> items;
    for (int64_t index : llvm::seq(array.getSize()))
      items.push_back(inMemory(
          pack ? pack.getOperand(index) : poly::ExtractOp::create(builder, value, index), ntt));
    return poly::PackOp::create(builder, array, items);
  }
  auto ring = cast<poly::ElementType>(value.getType());
  if (rns::isPowerOfTwoRing(ring)) return rns::PackOp::create(builder, ring, reducedLimbs(value));
  auto type = rns::ResiduesType::get(ring.getContext(), ring.getDegree(), rns::basisOf(ring),
                                     ntt ? rns::Form::Ntt : rns::Form::Coefficient);
  return rns::FromRowsOp::create(builder, ring, exactResidues(value, type));
}

Linear Lowering::linearize(Value root) {
  Linear sum;
  SmallVector<std::pair<Value, BigInt>> pending = {{root, 1}};
  while (!pending.empty()) {
    auto [value, factor] = pending.pop_back_val();
    Operation *op = isShared(value, root) ? nullptr : value.getDefiningOp();
    if (isa_and_present<poly::AddOp, poly::SubOp>(op)) {
      pending.emplace_back(op->getOperand(1), isa<poly::SubOp>(op) ? -factor : factor);
      pending.emplace_back(op->getOperand(0), factor);
    } else if (auto scale = dyn_cast_if_present<poly::ScaleOp>(op)) {
      pending.emplace_back(scale.getInput(), factor * scale.getFactor());
    } else {
      sum[value] += factor;
    }
  }
  return sum;
}

} // namespace poly_to_rns

namespace {

struct PolyToRNS : impl::PolyToRNSBase<PolyToRNS> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation()))
      if (failed(poly_to_rns::Lowering(function).run())) return signalPassFailure();
  }
};

} // namespace
} // namespace hec
