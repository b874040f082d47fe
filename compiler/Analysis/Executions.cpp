#include "compiler/Analysis/Executions.h"

#include "dialects/Kernel/Kernel.h"
#include "dialects/Poly/Poly.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace hec {

void Executions::walk(func::FuncOp function, Visitor visitor) {
  visit = visitor;
  walk(function.front(), 1);
}

Value Executions::actual(Value value) const {
  while (Value outer = passed.lookup(value)) value = outer;
  return value;
}

int64_t Executions::count(Value value) const {
  IntegerAttr number = evaluate(value);
  return number ? number.getValue().getSExtValue() : 0;
}

IntegerAttr Executions::evaluate(Value value) const {
  value = actual(value);
  if (auto known = indexValues.find(value); known != indexValues.end())
    return IntegerAttr::get(value.getType(), known->second);
  Operation *op = value.getDefiningOp();
  if (!op || !value.getType().isIntOrIndex()) return nullptr;
  if (isa<arith::ArithDialect>(op->getDialect())) {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) -> Attribute { return evaluate(operand); });
    SmallVector<OpFoldResult> folded;
    if (succeeded(op->fold(operands, folded)) && folded.size() == 1) {
      if (auto same = dyn_cast<Value>(folded[0])) return evaluate(same);
      return dyn_cast<IntegerAttr>(cast<Attribute>(folded[0]));
    }
  }
  return value.getType().isInteger(1) ? IntegerAttr::get(value.getType(), 0) : nullptr;
}

func::FuncOp Executions::calleeOf(Operation *op) {
  if (!isa<kernel::LaunchOp, poly::LoopOp, func::CallOp>(op)) return nullptr;
  auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
      op, op->getAttrOfType<FlatSymbolRefAttr>("callee"));
  return callee.isExternal() ? nullptr : callee;
}

bool Executions::steers(Value value) {
  if (!value.getType().isIntOrIndex()) return false;
  if (auto known = steering.find(value); known != steering.end()) return known->second;
  const bool answer = llvm::any_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (func::FuncOp callee = calleeOf(user))
      return steers(callee.getArgument(use.getOperandNumber()));
    if (isa<scf::ForOp, scf::IfOp, kernel::Step>(user)) return true;
    return isa<arith::ArithDialect>(user->getDialect()) && steers(user->getResult(0));
  });
  return steering[value] = answer;
}

void Executions::walk(Block &block, int64_t times) {
  for (Operation &op : block) {
    if (auto launch = dyn_cast<kernel::LaunchOp>(op); launch && launch.getConditional()) continue;
    visit(&op, times);
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      walkLoop(loop, times);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      for (Block &taken : branch->getRegion(count(branch.getCondition()) ? 0 : 1))
        walk(taken, times);
    } else if (func::FuncOp callee = calleeOf(&op)) {
      auto repeated = dyn_cast<poly::LoopOp>(op);
      walkCallee(&op, callee, times * static_cast<int64_t>(repeated ? repeated.getCount() : 1));
    }
  }
}

void Executions::walkLoop(scf::ForOp loop, int64_t times) {
  int64_t first = count(loop.getLowerBound());
  const int64_t end = count(loop.getUpperBound()), step = count(loop.getStep());
  // A carried condition is known in the first iteration, and depends on data after that.
  if (llvm::any_of(loop.getResultTypes(), [](Type type) { return type.isInteger(1); })) {
    for (auto [carried, initial] : llvm::zip(loop.getRegionIterArgs(), loop.getInitArgs()))
      passed[carried] = initial;
    walkIterations(*loop.getBody(), loop.getInductionVar(), first, std::min(end, first + step),
                   step, times);
    for (Value carried : loop.getRegionIterArgs()) passed.erase(carried);
    first += step;
  }
  walkIterations(*loop.getBody(), loop.getInductionVar(), first, end, step, times);
}

/// Iterations that differ only in their addresses are walked as one.
void Executions::walkIterations(Block &body, ValueRange indices, int64_t first, int64_t end,
                                int64_t step, int64_t times) {
  if (first >= end || step <= 0) return;
  if (llvm::none_of(indices, [&](Value index) { return steers(index); }))
    return walk(body, times * llvm::divideCeilSigned(end - first, step));
  for (int64_t number = first; number < end; number += step) {
    for (Value index : indices) indexValues[index] = number;
    walk(body, times);
  }
}

void Executions::walkCallee(Operation *op, func::FuncOp callee, int64_t times) {
  for (auto [argument, operand] : llvm::zip(callee.getArguments(), op->getOperands()))
    passed[argument] = operand;
  // Until a kernel has loops, each of its steps stands for all the tasks.
  SmallVector<Value> tasks;
  callee.walk([&](kernel::TaskOp task) { tasks.push_back(task); });
  if (tasks.empty()) return walk(callee.front(), times);
  walkIterations(callee.front(), tasks, 0,
                 static_cast<int64_t>(cast<kernel::LaunchOp>(op).getTasks()), 1, times);
}

} // namespace hec
