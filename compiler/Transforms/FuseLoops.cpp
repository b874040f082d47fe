// An array that is only summed, or only read by the next loop, is never stored. A sum is found in
// the additions themselves, however the program wrote them.

#include "compiler/Passes.h"
#include "compiler/Transforms/LoopEditor.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_FUSELOOPS
#include "compiler/Passes.h.inc"

namespace {

/// The item of a loop's array that a term is, or holds as an integer polynomial.
poly::ExtractOp mappedItemOf(Value term) {
  if (auto held = term.getDefiningOp<poly::CenteredOp>();
      held && held->hasAttr(poly::PolyDialect::kRange))
    term = held.getInput();
  auto item = term.getDefiningOp<poly::ExtractOp>();
  auto loop = item ? item.getArray().getDefiningOp<poly::LoopOp>() : nullptr;
  return loop && !loop.carries(cast<OpResult>(item.getArray()).getResultNumber()) ? item : nullptr;
}

/// The terms that one loop makes at one place of its body's result, by step.
struct Column {
  OpResult array;
  int64_t place;
  std::map<int64_t, Value> terms = {};
};

std::optional<Column> findWholeColumn(ArrayRef<Value> terms) {
  DenseMap<std::pair<Value, int64_t>, Column> columns;
  for (Value term : terms) {
    poly::ExtractOp item = mappedItemOf(term);
    if (!item) continue;
    auto array = cast<OpResult>(Value(item.getArray()));
    const int64_t count = cast<poly::LoopOp>(array.getOwner()).getCountAttr().getInt();
    auto [step, place] =
        std::div(item.getIndexAttr().getInt(), poly::itemCountOf(array.getType()) / count);
    Column &column = columns.try_emplace({array, place}, Column{array, place}).first->second;
    column.terms[step] = term;
    if (count > 1 && std::ssize(column.terms) == count) return std::move(column);
  }
  return std::nullopt;
}

Value partOf(OpBuilder &builder, Value item, int64_t place) {
  if (!isa<poly::ArrayType>(item.getType())) return item;
  if (auto pack = item.getDefiningOp<poly::PackOp>()) return pack.getOperand(place);
  return poly::ExtractOp::create(builder, item.getLoc(), item, place);
}

/// Has the loop carry a column of `sum`. Returns what adds the other terms, if there are any.
poly::AddOp sumInLoop(const Column &column, poly::AddOp sum) {
  auto loop = cast<poly::LoopOp>(column.array.getOwner());
  const Location loc = sum.getLoc();
  LoopEditor editor(loop);
  OpBuilder inside = editor.inside(), outside(loop);
  Value term =
      partOf(inside, editor.block().getTerminator()->getOperand(column.array.getResultNumber()),
             column.place);
  std::optional<Interval> range;
  if (auto integers = dyn_cast<poly::IntType>(sum.getType())) {
    const Interval each = CoefficientBounds().of(column.terms.at(0));
    range = {each.low * loop.getCount(), each.high * loop.getCount()};
    auto held = term.getDefiningOp<poly::ReduceOp>();
    term = poly::ReduceOp::create(
        inside, loc, ringToHold(loc.getContext(), integers.getDegree(), *range),
        held && held.getInput().getType() == integers ? held.getInput()
                                                      : heldInteger(inside, loc, term, each));
  }
  LoopEditor::Carried &total =
      editor.carry(poly::DataOp::create(outside, loc, term.getType(), ArrayRef<int64_t>()));
  total.next = poly::AddOp::create(inside, loc, term, total.argument);
  outside.setInsertionPoint(sum);
  Value result = range ? heldInteger(outside, loc, total.result, *range) : total.result;

  DenseSet<Value> summed(llvm::from_range, llvm::make_second_range(column.terms));
  for (Value other : termsOf(sum))
    if (!summed.erase(other)) result = poly::AddOp::create(outside, loc, result, other);
  auto rest = result.getDefiningOp<poly::AddOp>();
  sum.replaceAllUsesWith(result);
  editor.commit();
  return rest;
}

void carrySums(func::FuncOp function) {
  if (function.getOps<poly::LoopOp>().empty()) return;
  auto sums = llvm::filter_to_vector(function.getOps<poly::AddOp>(), [](poly::AddOp add) {
    return !add->use_empty() && !isPartialSum(add);
  });
  for (poly::AddOp sum : sums)
    while (std::optional<Column> column = sum ? findWholeColumn(termsOf(sum)) : std::nullopt)
      sum = sumInLoop(*column, sum);
  eraseUnused(function);
}

void fuseWithin(func::FuncOp function) {
  carrySums(function);
  fuseLoops(function, [](poly::LoopOp first, poly::LoopOp second) {
    return llvm::any_of(second.getArrays(), [&](Value array) {
      return array.getDefiningOp() == first && llvm::all_equal(array.getUsers());
    });
  });
  // From the last to the first, since each may drop its use of an earlier one.
  for (poly::LoopOp loop : llvm::reverse(llvm::to_vector(function.getOps<poly::LoopOp>()))) {
    poly::LoopOp needed = LoopEditor(loop).commit();
    if (!needed) continue;
    fuseWithin(calleeOf(needed));
    LoopEditor(needed).commit();
  }
  eraseUnused(function);
}

struct FuseLoops : impl::FuseLoopsBase<FuseLoops> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation()))
      if (!isLoopBody(function)) fuseWithin(function);
    eraseUnusedBodies(getOperation());
  }
};

} // namespace
} // namespace hec
