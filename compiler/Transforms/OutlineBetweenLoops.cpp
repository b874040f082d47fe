#include "compiler/Transforms/OutlineBetweenLoops.h"

#include "compiler/Analysis/Functions.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace hec {
namespace {

using poly::PolyDialect;

bool staysOnHost(Operation *op) {
  return !op || isa<poly::LoopOp, poly::DataOp, poly::FallbackOp>(op);
}

bool wantsNttForm(OpOperand &use) {
  const unsigned number = use.getOperandNumber();
  if (func::FuncOp body = calleeOf(use.getOwner()))
    return body.getArgAttr(number, PolyDialect::kNtt) != nullptr;
  return use.getOwner()->getParentOfType<func::FuncOp>().getResultAttr(number, PolyDialect::kNtt) !=
         nullptr;
}

/// Work that two users share is done for each, so no integer polynomial has to cross.
void outlineOperands(Operation *user, SymbolTable &symbols) {
  SmallVector<OpOperand *> uses;
  SetVector<Value> needed;
  for (OpOperand &use : user->getOpOperands())
    if (!liesInMemory(use.get()) || arrivesInNttForm(use.get()) != wantsNttForm(use)) {
      uses.push_back(&use);
      needed.insert(use.get());
    }
  if (uses.empty()) return;
  SmallVector<Value> inputs;
  for (size_t index = 0; index < needed.size(); ++index)
    if (Operation *op = needed[index].getDefiningOp(); staysOnHost(op))
      inputs.push_back(needed[index]);
    else
      needed.insert_range(op->getOperands());

  OpBuilder builder(user);
  const Location loc = user->getLoc();
  auto types = llvm::map_to_vector(uses, [](OpOperand *use) { return use->get().getType(); });
  auto callee =
      func::FuncOp::create(loc, (user->getParentOfType<func::FuncOp>().getName() + "_gmp").str(),
                           builder.getFunctionType(ValueRange(inputs).getTypes(), types));
  callee.setPrivate();
  callee->setAttr(PolyDialect::kBigint, builder.getUnitAttr());
  symbols.insert(callee);
  OpBuilder inside = OpBuilder::atBlockEnd(callee.addEntryBlock());
  IRMapping copies;
  copies.map(inputs, callee.getArguments());
  for (auto [number, input] : llvm::enumerate(inputs))
    if (arrivesInNttForm(input))
      callee.setArgAttr(number, PolyDialect::kNtt, builder.getUnitAttr());
  for (Operation &op : user->getBlock()->without_terminator())
    if (!staysOnHost(&op) && needed.contains(op.getResult(0))) inside.clone(op, copies);
  func::ReturnOp::create(inside, loc, llvm::map_to_vector(uses, [&](OpOperand *use) {
                           return copies.lookup(use->get());
                         }));

  auto call = poly::FallbackOp::create(builder, loc, types, callee.getName(), inputs);
  for (auto [number, use] : llvm::enumerate(uses)) {
    if (wantsNttForm(*use)) callee.setResultAttr(number, PolyDialect::kNtt, builder.getUnitAttr());
    use->set(call.getResult(number));
  }
}

} // namespace

bool outlineBetweenLoops(func::FuncOp function, SymbolTable &symbols) {
  if (llvm::none_of(function.front(), llvm::IsaPred<poly::LoopOp, poly::DataOp>)) return false;
  for (Operation &op : function.front())
    if (isa<poly::LoopOp, func::ReturnOp>(op)) outlineOperands(&op, symbols);
  return true;
}

} // namespace hec
