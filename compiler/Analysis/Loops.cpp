#include "compiler/Analysis/Loops.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace hec {

func::FuncOp createLoopBody(Location loc, StringRef name) {
  auto body = func::FuncOp::create(loc, name, FunctionType::get(loc.getContext(), {}, {}));
  body.setPrivate();
  body->setAttr(poly::PolyDialect::kBody, UnitAttr::get(loc.getContext()));
  body.addEntryBlock();
  return body;
}

void eraseUnusedBodies(ModuleOp module) {
  SymbolTable symbols(module);
  SetVector<Operation *> used;
  for (auto function : module.getOps<func::FuncOp>())
    if (!isLoopBody(function)) used.insert(function);
  for (size_t next = 0; next < used.size(); ++next)
    used[next]->walk([&](poly::LoopOp loop) { used.insert(symbols.lookup(loop.getCallee())); });
  for (auto function : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
    if (!used.contains(function)) function.erase();
}

bool isPartialSum(Value value) {
  return value.getDefiningOp<poly::AddOp>() && value.hasOneUse() &&
         isa<poly::AddOp>(*value.user_begin());
}

SmallVector<Value> termsOf(poly::AddOp sum) {
  SmallVector<Value> terms, pending = {sum.getRhs(), sum.getLhs()};
  while (!pending.empty())
    if (Value value = pending.pop_back_val(); isPartialSum(value))
      llvm::append_range(pending, llvm::reverse(value.getDefiningOp()->getOperands()));
    else
      terms.push_back(value);
  return terms;
}

poly::ElementType ringToHold(MLIRContext *context, int64_t degree, const Interval &range) {
  auto modulus = poly::BigAttr::get(context, powerOfTwo(bitLength(range.magnitude()) + 1));
  return poly::ElementType::get(context, degree, modulus, {});
}

Value heldInteger(OpBuilder &builder, Location loc, Value element, const Interval &range) {
  auto lifted = poly::CenteredOp::create(builder, loc, element);
  lifted->setAttr(poly::PolyDialect::kRange,
                  builder.getArrayAttr({poly::BigAttr::get(builder.getContext(), range.low),
                                        poly::BigAttr::get(builder.getContext(), range.high)}));
  return lifted;
}

} // namespace hec
