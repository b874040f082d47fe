// The loops of maps, scans and transpositions.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

/// Shares a scan's index arithmetic among this many vectors.
constexpr int64_t kScanVectors = 4;

/// Rows added to a window's position and taken off again, so that it is never negative.
constexpr int64_t kWindowBias = int64_t{1} << 23;

} // namespace

void LoopBuilder::emitMap(kernel::MapOp op, const Position &tile, const Bits &inside) {
  const unsigned low = op.getLow(), span = op.getSpan(), held = 1U << span;
  const Type type = op.getType().getMod().getWordType();
  // An item's words are neighbours, so the lanes' words are not.
  auto movesRuns = [&](const Place &place) {
    return machine.hasVectors() && span && place.strides[low] == 1;
  };

  forEachItemOf(op, tile, inside, [&](const Position &item) {
    auto at = [&](const Place &place, uint64_t word) {
      return address(place, task, item.plus(word << low));
    };
    fetchShare(op, item, inside);
    fetchAlong(op, item);
    DenseMap<unsigned, kernel::LoadRunOp> runs;
    Values words = inlineBody(op, task, item, [&](unsigned argument) -> Value {
      const Place &place = places.at(op.getInputs()[argument / held]);
      if (!movesRuns(place)) return load(place, at(place, argument % held), type);
      kernel::LoadRunOp &run = runs[argument / held];
      Type stored = cast<MemRefType>(place.buffer.getType()).getElementType();
      if (!run)
        run = kernel::LoadRunOp::create(*this, SmallVector<Type>(held, stored), place.buffer,
                                        at(place, 0), nullptr);
      return toWord(run.getResult(argument % held), type);
    });
    const Place &result = places.at(op);
    if (!movesRuns(result)) {
      for (auto [number, word] : llvm::enumerate(words)) store(word, result, at(result, number));
      return;
    }
    for (Value &word : words) word = toWord(word, op.getType().getWord());
    kernel::StoreRunOp::create(*this, words, result.buffer, at(result, 0), nullptr);
  });
}

void LoopBuilder::forEachVectors(const Position &tile, const Bits &inside, int64_t vectors,
                                 function_ref<void(ArrayRef<Position>)> body, Value rows) {
  forEachItem(
      tile, without(inside, machine.laneBits(), llvm::Log2_64(vectors)),
      [&](const Position &item) {
        SmallVector<Position, 4> columns;
        for (int64_t vector : llvm::seq(vectors))
          columns.push_back(item.plus(vector * machine.lanes));
        body(columns);
      },
      rows);
}

/// Limb `row` of a scan's input, as the scan's shift and limbs cut it.
Value LoopBuilder::window(kernel::ScanOp op, unsigned input, Value row, const Position &position) {
  auto source = cast<kernel::ArrayType>(op.getInputs()[input].getType());
  const Place &place = places.at(op.getInputs()[input]);
  const int64_t from = source.getRowBits(), to = op.getType().getLimb();
  const IntegerType result = op.getType().getWord();
  const Type type = source.getWord().getWidth() > result.getWidth() ? source.getWord() : result;
  Value size = captures.lookup(op.getSizes()[input]);
  Value start =
      add(add(mul(row, to), captures.lookup(op.getShifts()[input])), index(kWindowBias * from));
  Value firstRow = sub(arith::DivSIOp::create(*this, start, index(from)), index(kWindowBias));
  Value skipped = arith::RemSIOp::create(*this, start, index(from));

  Value limb;
  for (int64_t piece : llvm::seq(llvm::divideCeilSigned(to + from - 1, from))) {
    Value sourceRow = add(firstRow, index(piece));
    Value shift = piece ? sub(index(piece * from), skipped) : skipped;
    Value used = arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, sourceRow, size);
    if (piece)
      used = arith::AndIOp::create(
          *this, used, arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, shift, index(to)));
    auto ifUsed = [&](Value value, Value otherwise) {
      return arith::SelectOp::create(*this, used, value, otherwise).getResult();
    };
    Value loaded = load(place, address(place, ifUsed(sourceRow, index(0)), position, size), type);
    Value amount = toWord(ifUsed(shift, index(0)), type);
    Value moved = piece ? Value(arith::ShLIOp::create(*this, loaded, amount))
                        : arith::ShRUIOp::create(*this, loaded, amount);
    Value part = arith::AndIOp::create(
        *this, moved, ifUsed(word(type, llvm::maskTrailingOnes<uint64_t>(to)), word(type, 0)));
    limb = limb ? arith::OrIOp::create(*this, limb, part) : part;
  }
  return toWord(limb, result);
}

/// Returns the next carries.
LoopBuilder::Values LoopBuilder::scanRow(kernel::ScanOp op, Value row, ArrayRef<Position> columns,
                                         ValueRange carried) {
  const Place &result = places.at(op);
  Value rows = captures.lookup(op.getRows());
  Values next;
  for (auto [number, column] : llvm::enumerate(columns)) {
    Values yielded = inlineBody(op, row, column, [&](unsigned argument) {
      if (argument == op.getInputs().size()) return carried[number];
      if (!op.getShifts().empty()) return window(op, argument, row, column);
      const Place &place = places.at(op.getInputs()[argument]);
      return load(place, address(place, row, column, rows),
                  op.getBody()->getArgument(argument).getType());
    });
    store(yielded[0], result, address(result, row, column, rows));
    next.append(yielded.begin() + 1, yielded.end());
  }
  return next;
}

void LoopBuilder::emitScan(kernel::ScanOp op, const Position &tile, const Bits &inside) {
  const Place result = places.at(op);
  const bool carries = op.getBody()->getNumArguments() > op.getInputs().size();
  const int64_t vectors = std::min(kScanVectors, machine.tile / machine.lanes);
  Value rows = captures.lookup(op.getRows());
  if (machine.hasThreads() && !carries)
    return forEachVectors(
        tile, inside, vectors,
        [&](ArrayRef<Position> columns) { scanRow(op, columns[0].row, columns, {}); }, rows);

  Value fetched = op.getTail() && !places.at(op.getInputs()[0]).local ? op.getInputs()[0] : nullptr;
  const Place source = places.lookup(fetched);
  if (fetched && !machine.hasThreads()) toPrefetch.emplace_back(source, rows);
  if (machine.hasVectors())
    for (auto [input, size] : llvm::zip(op.getInputs(), op.getSizes()))
      if (const Place &place = places.at(input); !place.local && place.pitch > 1)
        toPrefetch.emplace_back(place, captures.lookup(size));
  // With no contraction to hide its fetches, a kernel spreads them over its scans.
  const bool fetches = vectors * machine.lanes == machine.tile && machine.hasVectors() &&
                       op->getBlock()->getOps<kernel::ContractOp>().empty();
  const Values shares = fetches ? sharesOf(rows) : Values();
  if (fetched && machine.hasThreads()) {
    // All the warps fetch the rows, and the few that walk up them find them in the result's place.
    forEachVectors(
        tile, inside, vectors,
        [&](ArrayRef<Position> columns) {
          for (const Position &column : columns)
            store(load(source, address(source, column.row, column), op.getType().getWord()), result,
                  address(result, column.row, column));
        },
        rows);
    kernel::BarrierOp::create(*this);
    places[fetched] = result;
  }
  forEachVectors(tile, inside, machine.hasThreads() ? 1 : vectors, [&](ArrayRef<Position> columns) {
    Values initial;
    if (carries)
      initial.assign(columns.size(), zero(op.getBody()->getArguments().back().getType()));
    Values last = loop("row", index(0), rows, 1, initial, [&](Value row, ValueRange carried) {
      prefetchNextTile(row, shares);
      return scanRow(op, row, columns, carried);
    });
    if (op.getTail())
      for (auto [word, column] : llvm::zip(tailOf(op, columns, last), columns))
        store(word, result, address(result, rows, column));
  });
  if (fetches) toPrefetch.clear();
  if (fetched) places[fetched] = source;
}

/// Lanes that read one word of each coefficient of a packed tile would meet in gcd(rows, lanes)
/// places of each bank. So the tile skips that many words over as many coefficients as there are
/// lanes.
Value LoopBuilder::skewOf(Value rows) {
  Value capped = arith::OrIOp::create(*this, rows, index(machine.lanes));
  return arith::AndIOp::create(*this, capped, sub(index(0), capped));
}

/// Threads move a packed tile in its own order, and leave the transposition to shared memory.
void LoopBuilder::copyPackedTile(kernel::TransposeOp op) {
  const Place &from = places.at(op.getInputs()[0]), &to = places.at(op);
  Value rows = captures.lookup(op.getRows());
  Value betweenSkips = arith::DivSIOp::create(*this, rows, skewOf(rows));
  forEach(
      "items", {}, {},
      [&](const Position &item) {
        Value at = add(mul(item.row, machine.lanes), lane);
        Value global = add(at, arith::MulIOp::create(*this, mul(task, machine.tile), rows));
        Value local = add(at, arith::DivSIOp::create(*this, item.row, betweenSkips));
        store(load(from, from.local ? local : global, op.getType().getWord()), to,
              to.local ? local : global);
      },
      mul(rows, machine.tile / machine.lanes));
}

/// A square of words at a time. The local array has room for the last square's spare rows.
void LoopBuilder::emitTranspose(kernel::TransposeOp op, const Position &tile, const Bits &inside) {
  if (machine.hasThreads()) return copyPackedTile(op);
  const Place &from = places.at(op.getInputs()[0]), &to = places.at(op);
  const Type type = op.getType().getWord();
  const int64_t side = machine.lanes;
  Value rows = captures.lookup(op.getRows());
  if (from.packed) toPrefetch.emplace_back(from, rows);
  forEachItem(tile, inside, [&](const Position &item) {
    loop("row", index(0), rows, side, {}, [&](Value row, ValueRange) {
      Value count = min(sub(rows, row), index(side));
      if (from.packed) {
        auto run = kernel::LoadRunOp::create(*this, SmallVector<Type>(side, type), from.buffer,
                                             address(from, row, item, rows), count);
        for (int64_t step : llvm::seq(side))
          store(run.getResult(step), to, address(to, add(row, index(step)), item));
        return Values();
      }
      Values words;
      for (int64_t step : llvm::seq(side))
        words.push_back(load(from, address(from, add(row, index(step)), item), type));
      kernel::StoreRunOp::create(*this, words, to.buffer, address(to, row, item, rows), count);
      return Values();
    });
  });
}

} // namespace hec::kernel_to_loops
