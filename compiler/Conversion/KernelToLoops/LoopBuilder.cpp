// Loops, addresses and scalar bodies: what the loops of every step are made of.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace hec::kernel_to_loops {

LoopBuilder::LoopBuilder(func::FuncOp kernel, const Machine &machine, const Launches &launches)
    : ImplicitLocOpBuilder(kernel.getLoc(), &kernel.front(), kernel.front().end()),
      machine(machine), task(kernel::TaskOp::create(*this)), launches(launches),
      lane(kernel::LaneOp::create(*this)) {}

void LoopBuilder::emit(kernel::Step step, const Position &tile, const Bits &inside) {
  setLoc(step.getLoc());
  Operation *previous =
      getInsertionPoint() == getBlock()->begin() ? nullptr : &*std::prev(getInsertionPoint());
  llvm::TypeSwitch<Operation *>(step)
      .Case([&](kernel::MapOp op) { emitMap(op, tile, inside); })
      .Case([&](kernel::ScanOp op) {
        chunksOf(op) ? emitChunkedScan(op, tile, inside) : emitScan(op, tile, inside);
      })
      .Case([&](kernel::ContractOp op) {
        chunksOf(op) ? emitChunkedContract(op, tile, inside) : emitContract(op, tile, inside);
      })
      .Case([&](kernel::ConvolveOp op) { emitConvolve(op, tile, inside); })
      .Case([&](kernel::PermuteOp op) { emitPermute(op, tile, inside); })
      .Case([&](kernel::TransposeOp op) { emitTranspose(op, tile, inside); });
  // The printer makes a comment of it.
  auto emitted = llvm::make_range(
      previous ? std::next(previous->getIterator()) : getBlock()->begin(), getInsertionPoint());
  llvm::find_if(emitted, [](Operation &op) {
    return op.getNumRegions();
  })->setAttr(kernel::KernelDialect::kStepRole, getStringAttr(step.getRole()));
}

Value LoopBuilder::index(int64_t value) { return arith::ConstantIndexOp::create(*this, value); }
Value LoopBuilder::add(Value lhs, Value rhs) { return createOrFold<arith::AddIOp>(lhs, rhs); }
Value LoopBuilder::sub(Value lhs, Value rhs) { return createOrFold<arith::SubIOp>(lhs, rhs); }
Value LoopBuilder::mul(Value lhs, int64_t rhs) {
  return createOrFold<arith::MulIOp>(lhs, index(rhs));
}
Value LoopBuilder::div(Value lhs, int64_t rhs) {
  return createOrFold<arith::DivSIOp>(lhs, index(rhs));
}
Value LoopBuilder::min(Value lhs, Value rhs) { return createOrFold<arith::MinSIOp>(lhs, rhs); }

Value LoopBuilder::zero(Type type) {
  auto wide = dyn_cast<mod::WideType>(type);
  if (!wide) return word(type, 0);
  return mod::WidenOp::create(*this, wide, word(mod::wordFor(getContext(), wide.getWidth()), 0));
}

Value LoopBuilder::toWord(Value value, Type type) {
  if (value.getType() == type) return value;
  if (value.getType().isIndex()) return createOrFold<arith::IndexCastOp>(type, value);
  if (value.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtUIOp::create(*this, type, value);
  return arith::TruncIOp::create(*this, type, value);
}

LoopBuilder::Values LoopBuilder::loop(StringRef name, Value first, Value last, int64_t step,
                                      ValueRange initial, LoopBody body) {
  auto op = scf::ForOp::create(*this, first, last, index(step), initial, [](auto &&...) {});
  op.getInductionVar().setLoc(NameLoc::get(getStringAttr(name)));
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBody());
  scf::YieldOp::create(*this, body(op.getInductionVar(), op.getRegionIterArgs()));
  return op.getResults();
}

void LoopBuilder::forEach(StringRef over, const Position &outer, const Bits &bits,
                          function_ref<void(const Position &)> body, Value rows) {
  SmallVector<Bits, 2> runs;
  for (unsigned bit : bits) {
    if (runs.empty() || runs.back().back() + 1 != bit) runs.emplace_back();
    runs.back().push_back(bit);
  }
  forEachRun(over, outer, runs, body, rows);
}

void LoopBuilder::forEachRun(StringRef over, const Position &outer, SmallVector<Bits, 2> runs,
                             function_ref<void(const Position &)> body, Value rows) {
  if (runs.empty()) runs.emplace_back();
  std::ranges::reverse(runs);
  Values counts;
  if (rows) counts.push_back(rows);
  for (const Bits &run : runs) counts.push_back(index(int64_t{1} << run.size()));
  Value first = index(0);
  auto op = scf::ParallelOp::create(*this, Values(counts.size(), first), counts,
                                    Values(counts.size(), index(1)));
  op->setAttr(kernel::KernelDialect::kOver, getStringAttr(over));
  Position inner = outer;
  const Values indices = op.getInductionVars();
  if (rows) inner.row = indices.front();
  for (auto [value, run] : llvm::zip(ArrayRef(indices).take_back(runs.size()), runs))
    inner.fields.push_back({value, run});
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.getBody());
  body(inner);
}

void LoopBuilder::forEachItem(const Position &tile, Bits bits,
                              function_ref<void(const Position &)> body, Value rows) {
  Bits laneBits(bits.begin(), bits.begin() + machine.laneBits());
  bits.erase(bits.begin(), bits.begin() + machine.laneBits());
  llvm::sort(bits);
  forEach(
      "items", tile, bits,
      [&](Position item) {
        item.fields.push_back({lane, laneBits});
        body(item);
      },
      rows);
}

void LoopBuilder::forEachItemOf(kernel::MapOp map, const Position &tile, const Bits &inside,
                                function_ref<void(const Position &)> body) {
  Bits bits = itemBitsOf(machine, map, inside);
  SmallVector<Bits, 2> loops = plannedLoopsOf(map, inside);
  if (loops.empty()) return forEachItem(tile, bits, body);
  bits.truncate(machine.laneBits());
  for (Bits &loop : loops)
    llvm::erase_if(loop, [&](unsigned bit) { return llvm::is_contained(bits, bit); });
  llvm::erase(loops, Bits());
  forEachRun("items", tile, loops, [&](Position item) {
    item.fields.push_back({lane, bits});
    body(item);
  });
}

Value LoopBuilder::offset(const Position &position, const Strides &strides, int64_t first) {
  Value sum = index(0);
  for (const auto &[value, bits] : position.fields)
    for (size_t start = 0, end = 1; start < bits.size(); start = end++) {
      // One term serves the bits whose strides keep doubling.
      while (end < bits.size() && strides[bits[end]] == 2 * strides[bits[end - 1]]) ++end;
      if (strides[bits[start]] == 0) continue;
      Value part = createOrFold<arith::ShRSIOp>(value, index(static_cast<int64_t>(start)));
      if (end < bits.size())
        part = arith::AndIOp::create(*this, part, index((int64_t{1} << (end - start)) - 1));
      sum = add(sum, mul(part, strides[bits[start]]));
    }
  for (auto [bit, stride] : llvm::enumerate(strides))
    if (position.fixed >> bit & 1) first += stride;
  return add(sum, index(first));
}

Value LoopBuilder::address(const Place &place, Value row, const Position &position, Value rows) {
  if (place.packed) {
    Value coefficient = offset(position, place.strides);
    Value at = add(row, arith::MulIOp::create(*this, coefficient, rows));
    if (!place.local) return at;
    return add(at, arith::ShRSIOp::create(*this,
                                          arith::MulIOp::create(*this, coefficient, skewOf(rows)),
                                          index(machine.laneBits())));
  }
  Value start = mul(row, place.pitch);
  if (place.start) start = add(start, place.start);
  Value shared = add(start, offset({position.fields}, place.strides));
  return add(shared, offset({.fields = {}, .fixed = position.fixed}, place.strides));
}

Value LoopBuilder::load(const Place &place, Value address, Type type) {
  return toWord(memref::LoadOp::create(*this, place.buffer, address), type);
}

void LoopBuilder::store(Value value, const Place &place, Value address) {
  Type stored = cast<MemRefType>(place.buffer.getType()).getElementType();
  memref::StoreOp::create(*this, toWord(value, stored), place.buffer, address, place.streamed);
}

Value LoopBuilder::lookup(Value table, Value at) {
  table = captures.lookup(table);
  return kernel::LookupOp::create(*this, cast<MemRefType>(table.getType()).getElementType(), table,
                                  at);
}

/// Arguments are fetched where they are first used, which keeps few of them in registers.
LoopBuilder::Values LoopBuilder::inlineBody(kernel::Step step, Value row, const Position &position,
                                            function_ref<Value(unsigned)> argument) {
  Block &body = step->getRegion(0).front();
  IRMapping mapping;
  for (Operation &op : body) {
    for (Value operand : op.getOperands())
      if (auto own = dyn_cast<BlockArgument>(operand);
          own && own.getOwner() == &body && !mapping.contains(own))
        mapping.map(own, argument(own.getArgNumber()));
    if (!isa<kernel::YieldOp>(op))
      mapping.map(op.getResults(), lowerBodyOp(&op, mapping, row, position));
  }
  return llvm::map_to_vector(body.getTerminator()->getOperands(),
                             [&](Value v) { return mapping.lookup(v); });
}

LoopBuilder::Values LoopBuilder::lowerBodyOp(Operation *operation, IRMapping &mapping, Value row,
                                             const Position &position) {
  return llvm::TypeSwitch<Operation *, Values>(operation)
      .Case([&](kernel::ModulusOp op) -> Values {
        Values words;
        for (int64_t column : llvm::seq(kernel::kModulusWords))
          words.push_back(
              lookup(op.getTable(), add(mul(row, kernel::kModulusWords), index(column))));
        return {mod::ModulusOp::create(*this, op.getType(), words)};
      })
      .Case([&](kernel::RowConstantOp op) -> Values {
        if (op.getPerChunk()) row = add(row, firstRow);
        return {lookup(op.getTable(), add(mul(row, op.getColumns()), index(op.getColumn())))};
      })
      .Case([&](kernel::LimbMaskOp op) -> Values {
        return {limbMask(cast<kernel::Step>(op->getParentOp()), op.getBits(), row, op.getType())};
      })
      .Case([&](kernel::ChooseOp op) -> Values {
        return {arith::SelectOp::create(*this, isOutside(op), mapping.lookup(op.getOutside()),
                                        mapping.lookup(op.getInside()))};
      })
      .Case([&](kernel::FactorOp op) -> Values {
        const Strides strides(op.getStrides());
        const unsigned low = cast<kernel::MapOp>(op->getParentOp()).getLow();
        Value shared =
            add(mul(row, static_cast<int64_t>(op.getPitch())), offset({position.fields}, strides));
        Value own = offset({.fields = {}, .fixed = uint64_t{op.getWord()} << low}, strides,
                           static_cast<int64_t>(op.getFirst()));
        return {lookup(op.getTable(), add(shared, own))};
      })
      .Case([&](kernel::TwiddleOp op) {
        return twiddle(op, mapping.lookup(op.getModulus()), position);
      })
      .Default([&](Operation *op) -> Values { return clone(*op, mapping)->getResults(); });
}

Value LoopBuilder::limbMask(kernel::Step step, Value bits, Value row, Type type) {
  const int64_t limb = step.getOutputType().getLimb();
  const unsigned width = type.getIntOrFloatBitWidth();
  Value kept = min(sub(captures.lookup(bits), mul(row, limb)), index(limb));
  Value ones = word(type, llvm::maskTrailingOnes<uint64_t>(width));
  return arith::ShRUIOp::create(*this, ones, toWord(sub(index(width), kept), type));
}

/// Below the first row, the difference wraps round.
Value LoopBuilder::isOutside(kernel::ChooseOp choice) {
  Value first = captures.lookup(choice.getFirst());
  Value highest = sub(sub(captures.lookup(choice.getLast()), first), index(1));
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, highest, sub(task, first));
}

LoopBuilder::Values LoopBuilder::twiddle(kernel::TwiddleOp op, Value modulus,
                                         const Position &position) {
  auto map = cast<kernel::MapOp>(op->getParentOp());
  const unsigned indexBits = map.getType().getIndexBits();
  TwiddleLayout layout = TwiddleLayout::of(machine, indexBits, op.getStage());
  // The mirror image of an entry has every index bit complemented.
  if (op.getMirrored())
    for (int64_t &stride : layout.strides) layout.first += std::exchange(stride, -stride);
  Value shared = add(mul(task, TwiddleLayout::rowWords(machine, indexBits)),
                     offset({position.fields}, layout.strides));
  Position own = {.fields = {}, .fixed = uint64_t{op.getWord()} << map.getLow()};
  auto entry = [&](int64_t column) {
    return lookup(op.getTable(), add(shared, offset(own, layout.strides, layout.first + column)));
  };
  Value first = entry(0);
  if (layout.hasFactor) return {first, entry(1)};
  return {mod::FromCompanionOp::create(*this, first, modulus), first};
}

} // namespace hec::kernel_to_loops
