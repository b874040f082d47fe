// The loops of the steps that couple chunks, or that take them one by one within a tile.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"
#include "compiler/Targets/FloatArithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

int64_t vectorsOf(const Machine &machine) {
  return std::min(machine.registerVectors, machine.tile / machine.lanes);
}

} // namespace

LoopBuilder::Chunks LoopBuilder::chunksIn(Value count) {
  auto op = count.getDefiningOp<kernel::ChunksOp>();
  Value size = captures.lookup(op.getSize()), each = captures.lookup(op.getEach());
  return {size, each, captures.lookup(op.getFirst()),
          arith::DivSIOp::create(*this, sub(add(size, each), index(1)), each)};
}

Value LoopBuilder::times(Value lhs, Value rhs) { return createOrFold<arith::MulIOp>(lhs, rhs); }

Place LoopBuilder::chunkOf(Place place, Value chunk, Value each) {
  place.start =
      place.chunkPitch ? mul(chunk, place.chunkPitch) : mul(times(chunk, each), place.pitch);
  return place;
}

void LoopBuilder::enterChunk(ArrayRef<kernel::Step> steps, Value chunk) {
  Value each = captures.lookup(chunksOf(steps.front()).getEach());
  firstRow = times(chunk, each);
  for (kernel::Step step : steps)
    for (Value array :
         llvm::concat<Value>(ValueRange(step.getInputs()), ValueRange(step->getResults())))
      places[array] = chunkOf(places[array], chunk, each);
}

void LoopBuilder::enterRowOfTask(ArrayRef<kernel::Step> steps) {
  const Chunks chunks = chunksIn(kernel::Step(steps.front()).getRows());
  Value chunk = arith::DivSIOp::create(*this, task, chunks.each);
  task = sub(task, times(chunk, chunks.each));
  enterChunk(steps, add(chunks.first, chunk));
}

/// The rows of one chunk, of which the last may be short.
Value LoopBuilder::rowsIn(const Chunks &chunks, Value chunk) {
  return min(chunks.each, sub(chunks.size, times(chunk, chunks.each)));
}

void LoopBuilder::emitChunkedScan(kernel::ScanOp op, const Position &tile, const Bits &inside) {
  const llvm::SaveAndRestore outer(places);
  const Chunks chunks = chunksIn(op.getRows());
  Value input = op.getInputs()[0], made = add(chunks.each, index(extraRows(op)));
  forEachVectors(
      tile, inside, vectorsOf(machine),
      [&](ArrayRef<Position> columns) {
        Value chunk = add(chunks.first, columns[0].row);
        places[input] = chunkOf(places[input], chunk, chunks.each);
        places[op] = chunkOf(places[op], chunk, made);
        const Type type = op.getType().getWord();
        Values sums =
            loop("row", index(0), rowsIn(chunks, chunk), 1,
                 op.getTail() ? Values(columns.size(), zero(type)) : Values(),
                 [&](Value row, ValueRange carried) { return scanRow(op, row, columns, carried); });
        if (!op.getTail()) return;
        for (auto [tail, column] : llvm::zip(tailOf(op, columns, sums), columns))
          store(sub(word(type, op.getTailFrom()), tail), places[op],
                address(places[op], chunks.each, column));
      },
      sub(chunks.end, chunks.first));
}

void LoopBuilder::emitChunkedContract(kernel::ContractOp op, const Position &tile,
                                      const Bits &inside) {
  if (op.getReach()) return emitOverlaps(op, tile, inside);
  const llvm::SaveAndRestore outerPlaces(places);
  const llvm::SaveAndRestore outerCounts(captures);
  const Chunks rows = chunksIn(op.getRows()), terms = chunksIn(op.getTerms());
  const int64_t height = op.getTile() ? op.getTileAttr()[0] : 1,
                vectors = op.getTile() ? op.getTileAttr()[1] : 1;
  auto enter = [&](Value chunk) {
    Value input = op.getInputs()[0];
    places[input] = chunkOf(places[input], chunk, terms.each);
    places[op] = chunkOf(places[op], chunk, rows.each);
    captures.map(op.getTerms(), rowsIn(terms, chunk));
    captures.map(op.getRows(), rows.each);
  };
  if (machine.hasThreads()) {
    Value groups = div(add(rows.each, index(height - 1)), height);
    return forEachVectors(
        tile, inside, vectors,
        [&](ArrayRef<Position> columns) {
          Value chunk = arith::DivSIOp::create(*this, columns[0].row, groups);
          enter(chunk);
          emitRowTile(op, columns, mul(sub(columns[0].row, times(chunk, groups)), height), height,
                      {});
        },
        times(rows.end, groups));
  }
  const auto fetched = std::exchange(toPrefetch, {});
  forEachVectors(
      tile, inside, vectors,
      [&](ArrayRef<Position> columns) {
        if (vectors * machine.lanes == machine.tile) {
          const llvm::SaveAndRestore none(toPrefetch, fetched);
          prefetchNextTile(columns[0].row, sharesOf(rows.end));
        }
        enter(columns[0].row);
        emitRows(op, columns, index(0));
      },
      rows.end);
}

void LoopBuilder::emitOverlaps(kernel::ContractOp op, const Position &tile, const Bits &inside) {
  const Chunks rows = chunksIn(op.getRows());
  Value first = times(rows.first, rows.each);
  const int64_t vectors = op.getTileAttr()[1];
  auto checkGuard = [&](ArrayRef<Position> columns) {
    const Place &result = places.at(op);
    const Type type = op.getType().getWord();
    Value full = word(type, llvm::maskTrailingOnes<uint64_t>(op.getType().getLimb())), any;
    for (const Position &column : columns) {
      Value limb = load(result, address(result, captures.lookup(op.getGuard()), column), type);
      Value here = mod::AnyAboveOp::create(*this, limb, full);
      any = any ? arith::OrIOp::create(*this, any, here) : here;
    }
    Value skips = arith::CmpIOp::create(*this, arith::CmpIPredicate::sgt, first, index(0));
    auto branch = scf::IfOp::create(*this, arith::AndIOp::create(*this, any, skips),
                                    /*withElseRegion=*/false);
    InsertionGuard guard(*this);
    setInsertionPointToStart(branch.thenBlock());
    kernel::RaiseOp::create(*this, captures.lookup(op.getFlag()));
  };
  if (machine.hasThreads()) {
    emitRowsOnWarps(op, tile, inside, first);
    if (!op.getFlag()) return;
    kernel::BarrierOp::create(*this);
    return forEachVectors(tile, inside, 1, checkGuard);
  }
  if (vectors * machine.lanes != machine.tile) toPrefetch.clear();
  forEachVectors(tile, inside, vectors, [&](ArrayRef<Position> columns) {
    emitRows(op, columns, first);
    if (op.getFlag()) checkGuard(columns);
  });
  toPrefetch.clear();
}

/// The sums of `height` rows within one chunk, over the chunks that reach them, from the top down.
LoopBuilder::Values LoopBuilder::sumOverlaps(kernel::ContractOp op, ArrayRef<Position> columns,
                                             Value row, int64_t height) {
  const llvm::SaveAndRestore outer(places);
  const Chunks terms = chunksIn(op.getTerms());
  Value each = captures.lookup(chunksOf(op).getEach()), input = op.getInputs()[0];
  Values initial;
  for (int64_t step : llvm::seq(height))
    initial.append(columns.size(),
                   mod::WidenOp::create(*this, op.getSumType(),
                                        lookup(op.getAddends(), add(row, index(step)))));
  Value end = min(terms.end, add(arith::DivSIOp::create(*this, row, each), index(1)));
  // The chunks that end at or below this row.
  Value past = sub(add(row, each), min(add(row, each), captures.lookup(op.getReach())));
  Value passed = arith::DivSIOp::create(*this, past, each);
  Value start = sub(add(passed, terms.first), min(passed, terms.first));
  return loop("chunk", start, end, 1, initial, [&](Value chunk, ValueRange sums) {
    places[input] = chunkOf(places[input], chunk, terms.each);
    return sumTerms(op, columns, sub(row, times(chunk, each)), height, index(0), terms.each, sums);
  });
}

/// The words of one chunk of a convolution.
LoopBuilder::Values LoopBuilder::convolveChunk(kernel::ConvolveOp op, ArrayRef<Place> inputs,
                                               ArrayRef<Position> columns, Value chunk) {
  const Type type = op.getType().getMod().getWordType();
  Value each = captures.lookup(chunksOf(op).getEach());
  const Values none(columns.size(), zero(op.getBody()->getArgument(0).getType()));
  auto finish = [&](ValueRange sums, ValueRange partial) {
    Values words;
    for (size_t number : llvm::seq(columns.size()))
      words.append(inlineBody(op, task, columns[number], [&](unsigned argument) {
        return argument ? partial[number] : sums[number];
      }));
    return words;
  };
  auto factorAt = [&](const Place &place, const Position &column) {
    Value word = load(place, address(place, task, column), type);
    if (!op->hasAttr(kernel::KernelDialect::kFloats)) return word;
    return map_floats::FloatArithmetic(getLoc(), *this).fromWord(word, /*isClean=*/true);
  };
  Values total = op.getRun() ? Values(columns.size(), zero(type)) : none;
  for (auto [pair, place] : llvm::enumerate(op.getPlaces())) {
    Value own = sub(chunk, captures.lookup(place)), count = add(own, index(1));
    auto addProducts = [&, pair = pair](Value first, Value last, ValueRange initial) {
      return loop("term", first, last, 1, initial, [&](Value term, ValueRange sums) {
        const Place x = chunkOf(inputs[2 * pair], term, each),
                    y = chunkOf(inputs[2 * pair + 1], sub(own, term), each);
        Values next;
        for (auto [sum, column] : llvm::zip(sums, columns)) {
          Value lhs = factorAt(x, column);
          next.push_back(mod::MacOp::create(*this, sum, lhs, factorAt(y, column)));
        }
        return next;
      });
    };
    Value first = sub(count, min(count, captures.lookup(op.getSizes()[2 * pair + 1])));
    Value last = min(count, captures.lookup(op.getSizes()[2 * pair]));
    if (std::optional<uint32_t> run = op.getRun())
      total = loop("run", first, last, *run, total, [&](Value start, ValueRange partial) {
        return finish(addProducts(start, min(add(start, index(*run)), last), none), partial);
      });
    else
      total = addProducts(first, last, total);
  }
  return op.getRun() ? total : finish(total, {});
}

void LoopBuilder::emitConvolve(kernel::ConvolveOp op, const Position &tile, const Bits &inside) {
  // All its arrays have one order, so it takes their words as they lie.
  auto inOrder = [&](Value array) {
    Place place = places.at(array);
    std::sort(place.strides.begin(), llvm::find(place.strides, 0));
    return place;
  };
  const auto inputs = llvm::map_to_vector<1>(op.getInputs(), inOrder);
  const Chunks chunks = chunksIn(op.getRows());
  auto emitChunk = [&](ArrayRef<Position> columns, Value chunk) {
    const Place result = chunkOf(inOrder(op), chunk, chunks.each);
    for (auto [word, column] : llvm::zip(convolveChunk(op, inputs, columns, chunk), columns))
      store(word, result, address(result, task, column));
  };
  if (machine.hasThreads())
    return forEachVectors(
        tile, inside, vectorsOf(machine),
        [&](ArrayRef<Position> columns) { emitChunk(columns, add(chunks.first, columns[0].row)); },
        sub(chunks.end, chunks.first));
  forEachVectors(tile, inside, vectorsOf(machine), [&](ArrayRef<Position> columns) {
    loop("chunk", chunks.first, chunks.end, 1, {}, [&](Value chunk, ValueRange) {
      fetchColumns(op, inputs, columns, chunk);
      emitChunk(columns, chunk);
      return Values();
    });
  });
}

} // namespace hec::kernel_to_loops
