#include "compiler/Targets/HLS/Circuit.h"

#include "compiler/Emit/BodyPrinter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

#include <set>

using namespace mlir;

namespace hec::hls {

func::FuncOp Circuit::function(StringRef name, ArrayRef<std::pair<StringRef, Type>> arguments) {
  setInsertionPointToEnd(module.getBody());
  auto made = func::FuncOp::create(
      *this, name, getFunctionType(llvm::to_vector(llvm::make_second_range(arguments)), {}));
  // A function of instructions may have any name.
  while (llvm::count_if(module.getOps<func::FuncOp>(),
                        [&](func::FuncOp other) { return other.getName() == made.getName(); }) > 1)
    made.setName((made.getName() + "_").str());
  setInsertionPointToEnd(made.addEntryBlock());
  for (auto [argument, given] : llvm::zip(made.getArguments(), arguments))
    argument.setLoc(NameLoc::get(getStringAttr(given.first)));
  setInsertionPoint(func::ReturnOp::create(*this));
  return made;
}

Value Circuit::at(int64_t number) { return arith::ConstantIndexOp::create(*this, number); }

Value Circuit::bits(unsigned width, uint64_t number) {
  return arith::ConstantOp::create(*this,
                                   getIntegerAttr(getIntegerType(width), APInt(width, number)));
}

Value Circuit::fit(Value value, unsigned width) {
  const Type type = getIntegerType(width);
  if (value.getType().isIndex()) return createOrFold<arith::IndexCastUIOp>(type, value);
  if (widthOf(value) == width) return value;
  return widthOf(value) < width ? createOrFold<arith::ExtUIOp>(type, value)
                                : createOrFold<arith::TruncIOp>(type, value);
}

Value Circuit::toIndex(Value word) {
  return createOrFold<arith::IndexCastUIOp>(getIndexType(), word);
}

Value Circuit::named(StringRef name, Value value) {
  if (Operation *op = value.getDefiningOp(); op && !isa<arith::ConstantOp>(op))
    op->setAttr(kResultName, getStringAttr(name));
  return value;
}

Value Circuit::slice(Value word, unsigned low, unsigned width) {
  return fit(apply<arith::ShRUIOp>(word, low), width);
}

Value Circuit::is(Value index, int64_t number) { return isEqual(index, at(number)); }

Value Circuit::isEqual(Value lhs, Value rhs) {
  return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, rhs);
}

Value Circuit::isBelow(Value lhs, Value rhs) {
  const unsigned width = std::max(widthOf(lhs), widthOf(rhs));
  Value left = fit(lhs, width);
  return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, left, fit(rhs, width));
}

Value Circuit::choose(Value condition, Value yes, Value no) {
  return createOrFold<arith::SelectOp>(condition, yes, no);
}

Value Circuit::select(Value index, ArrayRef<uint64_t> possible,
                      function_ref<Value(uint64_t)> option) {
  Value chosen;
  for (uint64_t number : std::set(possible.begin(), possible.end())) {
    Value next = option(number);
    chosen = chosen ? choose(is(index, number), next, chosen) : next;
  }
  return chosen;
}

/// Bits that move by the same distance share a shift.
Value Circuit::linear(Value index, ArrayRef<int32_t> columns) {
  std::map<int64_t, int64_t> masks;
  for (auto [from, column] : llvm::enumerate(columns))
    for (int64_t to = 0; column >> to; ++to)
      if (column >> to & 1) masks[to - static_cast<int64_t>(from)] |= int64_t{1} << from;
  Value sum = at(0);
  for (auto [distance, mask] : masks) {
    Value part = apply<arith::AndIOp>(index, mask);
    sum = apply<arith::XOrIOp>(sum, distance < 0 ? apply<arith::ShRUIOp>(part, -distance)
                                                 : apply<arith::ShLIOp>(part, distance));
  }
  return sum;
}

Value Circuit::registers(StringRef name, int64_t count, Type type) {
  return named(name, memref::AllocaOp::create(*this, MemRefType::get({count}, type)));
}

Value Circuit::get(Value memory, ValueRange indices) {
  return memref::LoadOp::create(*this, memory, indices);
}

void Circuit::set(Value memory, ValueRange indices, Value value) {
  memref::StoreOp::create(*this, value, memory, indices);
}

memref::GlobalOp Circuit::table(const Twine &name, ArrayRef<int64_t> shape,
                                ArrayRef<uint64_t> entries, unsigned width) {
  if (!width) width = std::max(1, llvm::bit_width(*llvm::max_element(entries)));
  const Type word = getIntegerType(width);
  Attribute data = getUnitAttr();
  if (!entries.empty())
    data = DenseElementsAttr::get(
        RankedTensorType::get(shape, word),
        llvm::map_to_vector(entries, [&](uint64_t entry) { return APInt(width, entry); }));
  std::string symbol = name.str();
  for (int copy = 1; module.lookupSymbol(symbol); ++copy) symbol = (name + "_" + Twine(copy)).str();
  const InsertionGuard guard(*this);
  setInsertionPointToStart(module.getBody());
  return memref::GlobalOp::create(*this, symbol, getStringAttr("private"),
                                  MemRefType::get(shape, word), data,
                                  /*constant=*/!entries.empty(), nullptr);
}

Value Circuit::open(memref::GlobalOp global) {
  return memref::GetGlobalOp::create(*this, global.getType(), global.getName());
}

Value Circuit::lookUp(const Twine &name, ArrayRef<uint64_t> entries, Value index) {
  return lookUp(name, Numbers(entries), nullptr, index);
}

Value Circuit::lookUp(const Twine &name, ArrayRef<Numbers> tables, Value unit, Value index) {
  Numbers entries;
  for (const Numbers &part : tables) entries.append(part);
  if (entries.empty()) return bits(1, 0);
  if (llvm::all_equal(entries)) return bits(std::max(1, llvm::bit_width(entries[0])), entries[0]);
  Value entry = tables.size() == 1
                    ? get(open(table(name, std::ssize(entries), entries)), index)
                    : get(open(table(name, {std::ssize(tables), std::ssize(tables[0])}, entries)),
                          {unit, index});
  return named(name.str(), entry);
}

scf::ForOp Circuit::makeLoop(StringRef counter, Value first, Value last, Body body) {
  auto made = scf::ForOp::create(*this, first, last, at(1));
  made.getInductionVar().setLoc(NameLoc::get(getStringAttr(counter)));
  const InsertionGuard guard(*this);
  setInsertionPoint(made.getBody()->getTerminator());
  body(made.getInductionVar());
  return made;
}

void Circuit::loop(StringRef counter, Value first, Value last, Body body) {
  makeLoop(counter, first, last, body);
}

void Circuit::unrolled(StringRef counter, int64_t count, Body body) {
  if (count == 1) return body(at(0));
  Value first = at(0);
  makeLoop(counter, first, at(count), body)->setAttr(HLSDialect::kUnrolled, getUnitAttr());
}

scf::ForOp Circuit::pipelined(StringRef name, Value count, Body body) {
  scf::ForOp made = makeLoop("iteration", at(0), count, body);
  made->setAttr(HLSDialect::kPipeline, getStringAttr(name));
  return made;
}

void Circuit::when(Value condition, function_ref<void()> body) {
  if (matchPattern(condition, m_Zero())) return;
  if (matchPattern(condition, m_One())) return body();
  auto branch = scf::IfOp::create(*this, condition, /*withElseRegion=*/false);
  const InsertionGuard guard(*this);
  setInsertionPoint(branch.thenYield());
  body();
}

void Circuit::sweep() {
  auto isDead = [](Operation *op) {
    if (auto store = dyn_cast<memref::StoreOp>(op))
      return store.getMemRef().getDefiningOp<memref::AllocaOp>() &&
             llvm::all_of(store.getMemRef().getUsers(), llvm::IsaPred<memref::StoreOp>);
    return isa<scf::ForOp, scf::IfOp>(op) ? op->getRegion(0).front().without_terminator().empty()
                                          : op->getNumResults() && isOpTriviallyDead(op);
  };
  for (bool again = true; std::exchange(again, false);)
    module.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (!isDead(op)) return;
      op->erase();
      again = true;
    });
  DenseSet<StringAttr> used;
  module.walk([&](Operation *op) {
    op->getAttrDictionary().walk([&](FlatSymbolRefAttr symbol) { used.insert(symbol.getAttr()); });
  });
  for (auto global : llvm::make_early_inc_range(module.getOps<memref::GlobalOp>()))
    if (!used.contains(global.getNameAttr())) global.erase();
}

} // namespace hec::hls
