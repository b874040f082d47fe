// The demands that a function's results and fallbacks make, and what all demands share.

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/PolyToRNS/Lowering.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_POLYTORNS
#include "compiler/Passes.h.inc"

namespace poly_to_rns {

Linear alone(Value value) {
  Linear sum;
  sum[value] = 1;
  return sum;
}

bool isLift(Operation *op) {
  return isa_and_present<poly::UnsignedOp, poly::CenteredOp, poly::FastLiftOp>(op);
}

bool hasRows(Value element, rns::BasisAttr basis) {
  ArrayRef<poly::BigAttr> moduli = cast<poly::ElementType>(element.getType()).getModuli();
  return llvm::all_of(basis.getModuli(), [&](uint64_t modulus) {
    return llvm::any_of(moduli, [&](poly::BigAttr own) { return own.getValue() == modulus; });
  });
}

poly::FloorDivOp asExactDivision(Value value) {
  auto division = value.getDefiningOp<poly::FloorDivOp>();
  return division && division->hasAttr(rns::RNSDialect::kExact) ? division : nullptr;
}

Lowering::Lowering(func::FuncOp function, RowPlan &plan, std::map<int64_t, AuxiliaryPrimes> &chains,
                   bool traditional)
    : function(function), builder(function.getLoc(), function.front().getTerminator()), plan(plan),
      chains(chains), secret(hasSecrets(function)), traditional(traditional) {
  for (Value argument : function.getArguments()) positions.try_emplace(argument, positions.size());
  for (Operation &op : function.front())
    for (Value result : op.getResults()) {
      positions.try_emplace(result, positions.size());
      if (!result.hasOneUse()) shared.insert(result);
    }
}

FailureOr<SmallVector<Value>> Lowering::run() {
  SmallVector<Value> results;
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    results.push_back(
        inMemory(result.get(), function.getResultAttr(result.getOperandNumber(),
                                                      poly::PolyDialect::kNtt) != nullptr));
  if (tooWide) return failure();
  return results;
}

bool Lowering::isShared(Value leaf, Value root) const {
  return leaf != root && shared.contains(leaf);
}

AuxiliaryPrimes &Lowering::chainFor(Value value) {
  const int64_t degree = poly::degreeOf(value.getType());
  return chains.try_emplace(degree, Machine::of(function, degree), degree).first->second;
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
  if (rns::isLimbRing(ring)) return rns::PackOp::create(builder, ring, reducedLimbs(value));
  const rns::BasisAttr whole = rns::basisOf(ring);
  SmallVector<Value> parts;
  for (rns::BasisAttr run : plan.runsOf(ring)) {
    if (ntt) run = whole.slice(whole.findModuli(run).value_or(0), run.size());
    parts.push_back(exactResidues(
        value, rns::ResiduesType::get(ring.getContext(), ring.getDegree(), run,
                                      ntt ? rns::Form::Ntt : rns::Form::Coefficient)));
  }
  return rns::FromRowsOp::create(builder, ring, concat(parts));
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

/// More would only trim a few rows.
constexpr unsigned kMostRehearsals = 3;

struct PolyToRNS : impl::PolyToRNSBase<PolyToRNS> {
  using Base::Base;

  LogicalResult lower(func::FuncOp function, std::map<int64_t, AuxiliaryPrimes> &chains) {
    eraseUnused(function);
    poly_to_rns::RowPlan plan(function);
    auto build = [&] { return poly_to_rns::Lowering(function, plan, chains, traditional).run(); };
    for (unsigned round = 1;; ++round) {
      if (failed(build())) return failure();
      eraseUnused(function);
      if (!plan.endRehearsal(round == kMostRehearsals)) break;
    }
    FailureOr<SmallVector<Value>> results = build();
    if (failed(results)) return failure();
    function.front().getTerminator()->setOperands(*results);
    eraseUnused(function);
    poly_to_rns::absorbFactors(function);
    return success();
  }

  void runOnOperation() override {
    std::map<int64_t, AuxiliaryPrimes> chains;
    for (func::FuncOp function : hostFunctions(getOperation()))
      if (failed(lower(function, chains))) return signalPassFailure();
  }
};

} // namespace
} // namespace hec
