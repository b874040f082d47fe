#include "compiler/Transforms/PreparedArrays.h"

using namespace mlir;

namespace hec {
namespace {

/// The array that this one is the start of.
Value wholeOf(Value array) {
  auto run = array.getDefiningOp<poly::ExtractOp>();
  return run && run.getIndex() == 0 ? wholeOf(run.getArray()) : array;
}

/// What a loop steps through, and how far in each step.
SmallVector<std::pair<Value, int64_t>> stridesOf(poly::LoopOp loop) {
  return llvm::map_to_vector(loop.getArrays(), [&](Value array) {
    return std::pair(wholeOf(array),
                     poly::itemCountOf(array.getType()) / loop.getCountAttr().getInt());
  });
}

/// `narrow` had the type `type`; it may be `wide` itself, an argument that has been retyped.
void replaceWithWider(Value narrow, Type type, Value wide) {
  if (type == wide.getType()) return narrow.replaceAllUsesWith(wide);
  OpBuilder builder = OpBuilder::atBlockBegin(wide.getParentBlock());
  Value selected;
  for (OpOperand *use : llvm::to_vector(llvm::make_pointer_range(narrow.getUses()))) {
    auto loop = dyn_cast<poly::LoopOp>(use->getOwner());
    if (!loop || loop.carries(use->getOperandNumber())) {
      if (!selected) selected = rns::SelectOp::create(builder, narrow.getLoc(), type, wide);
      use->set(selected);
      continue;
    }
    use->set(wide);
    func::FuncOp body = calleeOf(loop);
    BlockArgument argument = body.getArgument(use->getOperandNumber());
    Type old = argument.getType(), item = poly::itemTypeOf(wide.getType());
    argument.setType(isa<poly::ArrayType>(old) ? poly::repeated(item, poly::itemCountOf(old))
                                               : item);
    body.setType(builder.getFunctionType(body.front().getArgumentTypes(), body.getResultTypes()));
    replaceWithWider(argument, old, argument);
  }
}

} // namespace

bool isOnlyStored(poly::LoopOp loop) {
  return loop.getInitial().empty() && llvm::all_of(loop->getUsers(), llvm::IsaPred<func::ReturnOp>);
}

void lengthenLoops(func::FuncOp preparer) {
  SmallVector<poly::LoopOp> loops =
      llvm::filter_to_vector(preparer.getOps<poly::LoopOp>(), isOnlyStored);
  for (poly::LoopOp loop : loops) {
    int64_t count = loop.getCountAttr().getInt();
    for (poly::LoopOp other : loops)
      if (!loop.getArrays().empty() && stridesOf(other) == stridesOf(loop))
        count = std::max(count, other.getCountAttr().getInt());
    OpBuilder builder(loop);
    for (auto [use, stride] : llvm::zip(loop.getArraysMutable(), stridesOf(loop))) {
      Value whole = stride.first;
      Type run = poly::repeated(poly::itemTypeOf(whole.getType()), stride.second * count);
      use.set(run == whole.getType()
                  ? whole
                  : poly::ExtractOp::create(builder, loop.getLoc(), run, whole, 0));
    }
    for (auto [result, item] : llvm::zip(loop.getResults(), calleeOf(loop).getResultTypes()))
      result.setType(poly::repeated(item, count));
    loop.setCount(count);
  }
}

void replaceWithPrepared(Value demand, BlockArgument prepared) {
  Value part = prepared;
  if (int64_t count = poly::itemCountOf(demand.getType());
      count != poly::itemCountOf(part.getType())) {
    OpBuilder builder = OpBuilder::atBlockBegin(prepared.getOwner());
    part = poly::ExtractOp::create(
        builder, demand.getLoc(), poly::repeated(poly::itemTypeOf(part.getType()), count), part, 0);
  }
  replaceWithWider(demand, demand.getType(), part);
}

} // namespace hec
