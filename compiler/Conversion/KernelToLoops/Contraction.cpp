// The loops of a contraction, in the order that its schedule names.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace hec::kernel_to_loops {

void LoopBuilder::emitContract(kernel::ContractOp op, const Position &tile, const Bits &inside) {
  const int64_t vectors = op.getTile() ? op.getTileAttr()[1] : 1;
  // Only a loop that covers the whole tile runs once for each tile to fetch.
  if (vectors * machine.lanes != machine.tile) toPrefetch.clear();
  forEachVectors(tile, inside, vectors, [&](ArrayRef<Position> columns) {
    if (!op.getFirst()) return emitRows(op, columns, index(0));
    // At most two attempts: from `first`, and from the bottom if the skipped carry could matter.
    Value needed = arith::ConstantIntOp::create(*this, 1, 1);
    loop("attempt", index(0), index(2), 1, needed, [&](Value attempt, ValueRange again) -> Values {
      auto branch = scf::IfOp::create(*this, getI1Type(), again[0], /*withElseRegion=*/true);
      InsertionGuard guard(*this);
      setInsertionPointToEnd(branch.elseBlock());
      scf::YieldOp::create(*this, again[0]);
      setInsertionPointToEnd(branch.thenBlock());
      Value first =
          arith::MulIOp::create(*this, captures.lookup(op.getFirst()), sub(index(1), attempt));
      emitRows(op, columns, first);
      scf::YieldOp::create(*this, skippedCarryMatters(op, columns, first));
      return branch.getResults();
    });
  });
  toPrefetch.clear();
}

/// The carry out of the skipped rows is below `kMaxCarryingTerms` words, so it dies within two
/// limbs unless the upper one is nearly all ones.
Value LoopBuilder::skippedCarryMatters(kernel::ContractOp op, ArrayRef<Position> columns,
                                       Value first) {
  const unsigned limb = op.getType().getLimb();
  const unsigned carryBits = op.getSumType().getWidth() + llvm::Log2_64(kernel::kMaxCarryingTerms);
  const Type type = op.getType().getWord();
  const Place &result = places.at(op);
  Value nearlyFull = word(type, (uint64_t{1} << limb) - (uint64_t{1} << (carryBits - limb)));
  Value upper = min(add(first, index(1)), sub(captures.lookup(op.getRows()), index(1)));
  Value any;
  for (const Position &column : columns) {
    Value here = mod::AnyAboveOp::create(*this, load(result, address(result, upper, column), type),
                                         nearlyFull);
    any = any ? arith::OrIOp::create(*this, any, here) : here;
  }
  return arith::AndIOp::create(
      *this, any, arith::CmpIOp::create(*this, arith::CmpIPredicate::sgt, first, index(0)));
}

void LoopBuilder::emitRows(kernel::ContractOp op, ArrayRef<Position> columns, Value first) {
  if (op.carries() && !op.getTile()) return emitTermByTerm(op, columns[0], first);
  const int64_t height = op.getTile() ? op.getTileAttr()[0] : 1;
  Value rows = captures.lookup(op.getRows());
  Value tiles = createOrFold<arith::DivSIOp>(sub(rows, first), index(height));
  Value tiledEnd = add(first, mul(tiles, height));
  Values carries;
  if (op.carries()) carries.assign(columns.size(), zero(op.getSumType()));
  carries = loop("row", first, tiledEnd, height, carries, [&](Value row, ValueRange carried) {
    prefetchNextTile(createOrFold<arith::DivSIOp>(sub(row, first), index(height)), tiles);
    return emitRowTile(op, columns, row, height, carried);
  });
  if (height > 1)
    loop("row", tiledEnd, rows, 1, carries,
         [&](Value row, ValueRange carried) { return emitRowTile(op, columns, row, 1, carried); });
}

/// Spreads the fetches for the next task over this one's multiplications, which hide them.
void LoopBuilder::prefetchNextTile(Value part, Value parts) {
  constexpr int64_t kLineBytes = 64;
  for (const auto &[place, rows] : toPrefetch) {
    const unsigned tileBits = llvm::Log2_64(machine.tile);
    Position next = {.fields = {{add(task, index(1)), llvm::to_vector<20>(llvm::seq<unsigned>(
                                                          tileBits, place.strides.size()))}}};
    Value start = address(place, index(0), next, rows);
    Value share =
        add(arith::DivSIOp::create(*this, rows, arith::MaxSIOp::create(*this, parts, index(1))),
            index(1));
    Value first = arith::MulIOp::create(*this, part, share);
    const int64_t line =
        kLineBytes * 8 / cast<MemRefType>(place.buffer.getType()).getElementTypeBitWidth();
    loop("ahead", first, min(add(first, share), rows), 1, {}, [&](Value row, ValueRange) {
      Value at = add(start, mul(row, place.packed ? machine.tile : place.pitch));
      for (int64_t word = 0; word < machine.tile; word += line)
        memref::PrefetchOp::create(*this, place.buffer, add(at, index(word)), /*isWrite=*/false, 2,
                                   /*isDataCache=*/true);
      return Values();
    });
  }
}

/// The sums of `height` rows, row by row and within a row column by column.
LoopBuilder::Values LoopBuilder::sumTerms(kernel::ContractOp op, ArrayRef<Position> columns,
                                          Value row, int64_t height, Value first, Value last) {
  const Place &input = places.at(op.getInputs()[0]);
  const Type type = mod::wordFor(getContext(), op.getSumType().getWidth());
  Values starts;
  for (int64_t step : llvm::seq(height))
    starts.push_back(
        arith::MulIOp::create(*this, add(row, index(step)), captures.lookup(op.getTerms())));
  return loop("term", first, last, 1, Values(height * columns.size(), zero(op.getSumType())),
              [&](Value term, ValueRange sums) {
                Values words, next;
                for (const Position &column : columns)
                  words.push_back(load(input, address(input, term, column), type));
                for (Value start : starts) {
                  Value entry = lookup(op.getMatrix(), add(start, term));
                  for (Value word : words)
                    next.push_back(mod::MacOp::create(*this, sums[next.size()], word, entry));
                }
                return next;
              });
}

LoopBuilder::Values LoopBuilder::emitRowTile(kernel::ContractOp op, ArrayRef<Position> columns,
                                             Value row, int64_t height, ValueRange carries) {
  const size_t width = columns.size();
  Value terms = captures.lookup(op.getTerms());
  Values carried = carries;
  auto rowOf = [&](size_t number) { return add(row, index(static_cast<int64_t>(number / width))); };
  auto finish = [&](Value first, Value last, ValueRange partial) {
    Values words, sums = sumTerms(op, columns, row, height, first, last);
    for (auto [number, sum] : llvm::enumerate(sums)) {
      Values yielded =
          inlineBody(op, rowOf(number), columns[number % width], [&](unsigned argument) {
            return argument == 0 ? sum : op.carries() ? carried[number % width] : partial[number];
          });
      words.push_back(yielded[0]);
      if (op.carries()) carried[number % width] = yielded[1];
    }
    return words;
  };

  Values words;
  if (std::optional<uint32_t> chunk = op.getChunk())
    words = loop("chunk", index(0), terms, *chunk,
                 Values(height * width, zero(op.getBody()->getArgument(1).getType())),
                 [&](Value first, ValueRange partial) {
                   return finish(first, min(add(first, index(*chunk)), terms), partial);
                 });
  else
    words = finish(index(0), terms, {});
  const Place &result = places.at(op);
  for (auto [number, word] : llvm::enumerate(words))
    store(word, result, address(result, rowOf(number), columns[number % width]));
  return carried;
}

void LoopBuilder::emitTermByTerm(kernel::ContractOp op, const Position &column, Value first) {
  const Place &input = places.at(op.getInputs()[0]);
  Place result = places.at(op);
  result.streamed = false;
  const Type type = op.getType().getWord();
  Value rows = captures.lookup(op.getRows()), terms = captures.lookup(op.getTerms());
  loop("row", first, rows, 1, {}, [&](Value row, ValueRange) {
    store(zero(type), result, address(result, row, column));
    return Values();
  });
  loop("term", index(0), terms, 1, {}, [&](Value term, ValueRange) {
    Value word = load(input, address(input, term, column), type);
    loop("row", first, rows, 1, zero(op.getSumType()), [&](Value row, ValueRange carry) -> Values {
      Value at = address(result, row, column);
      Value entry = lookup(op.getMatrix(), add(arith::MulIOp::create(*this, row, terms), term));
      Value sum = mod::MacOp::create(
          *this, mod::WidenOp::create(*this, op.getSumType(), load(result, at, type)), word, entry);
      Values yielded =
          inlineBody(op, row, column, [&](unsigned argument) { return argument ? carry[0] : sum; });
      store(yielded[0], result, at);
      return {yielded[1]};
    });
    return Values();
  });
}

} // namespace hec::kernel_to_loops
