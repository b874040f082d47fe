// The loops of a contraction, in the order that its schedule names.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace hec::kernel_to_loops {

void LoopBuilder::emitContract(kernel::ContractOp op, const Position &tile, const Bits &inside) {
  if (machine.hasThreads() && (op.getTile() || !op.carries()))
    return untilExact(op, [&](Value first) { return emitRowsOnWarps(op, tile, inside, first); });
  const int64_t vectors = op.getTile() ? op.getTileAttr()[1] : 1;
  // Only a loop that covers the whole tile runs once for each tile to fetch.
  if (vectors * machine.lanes != machine.tile) toPrefetch.clear();
  forEachVectors(tile, inside, vectors, [&](ArrayRef<Position> columns) {
    untilExact(op, [&](Value first) {
      emitRows(op, columns, first);
      return op.getFirst() ? skippedCarryMatters(op, columns, first) : nullptr;
    });
  });
  toPrefetch.clear();
}

/// At most two attempts: from `first`, and from the bottom if that one says so.
void LoopBuilder::untilExact(kernel::ContractOp op, function_ref<Value(Value)> attempt) {
  if (!op.getFirst()) {
    attempt(index(0));
    return;
  }
  Value needed = arith::ConstantIntOp::create(*this, 1, 1);
  loop("attempt", index(0), index(2), 1, needed, [&](Value number, ValueRange again) -> Values {
    auto branch = scf::IfOp::create(*this, getI1Type(), again[0], /*withElseRegion=*/true);
    InsertionGuard guard(*this);
    setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(*this, again[0]);
    setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(*this, attempt(arith::MulIOp::create(*this, captures.lookup(op.getFirst()),
                                                              sub(index(1), number))));
    return branch.getResults();
  });
}

/// Each warp takes a group of rows, and carries within it. What the groups carry out follows in a
/// second, short step. Returns whether the skipped rows are needed after all.
Value LoopBuilder::emitRowsOnWarps(kernel::ContractOp op, const Position &tile, const Bits &inside,
                                   Value first) {
  const int64_t height = op.getTile() ? op.getTileAttr()[0] : 1,
                vectors = op.getTile() ? op.getTileAttr()[1] : 1;
  const Type type = op.getType().getWord();
  Value firstGroup = div(first, height);
  Value groups = div(add(captures.lookup(op.getRows()), index(height - 1)), height);
  forEachVectors(
      tile, inside, vectors,
      [&](ArrayRef<Position> columns) {
        Value group = add(firstGroup, columns[0].row);
        Values initial;
        if (op.carries()) initial.assign(columns.size(), zero(op.getSumType()));
        for (auto [carry, column] :
             llvm::zip(emitRowTile(op, columns, mul(group, height), height, initial), columns)) {
          Value upper = mod::WideShiftOp::create(*this, carry, type.getIntOrFloatBitWidth());
          store(mod::LowOp::create(*this, type, carry), carries,
                address(carries, mul(group, 2), column));
          store(mod::LowOp::create(*this, type, upper), carries,
                address(carries, add(mul(group, 2), index(1)), column));
        }
      },
      sub(groups, firstGroup));
  if (!op.carries()) return nullptr;
  kernel::BarrierOp::create(*this);
  forEachVectors(tile, inside, 1,
                 [&](ArrayRef<Position> columns) { propagateCarries(op, columns[0], firstGroup); });
  if (!op.getFirst()) return nullptr;
  kernel::BarrierOp::create(*this);
  Position lanes = tile;
  lanes.fields.push_back({lane, Bits(inside.begin(), inside.begin() + machine.laneBits())});
  SmallVector<Position, 2> columns;
  for (int64_t start = 0; start < machine.tile; start += machine.lanes)
    columns.push_back(lanes.plus(start));
  return kernel::VoteOp::create(*this, getI1Type(), skippedCarryMatters(op, columns, first));
}

void LoopBuilder::propagateCarries(kernel::ContractOp op, const Position &column,
                                   Value firstGroup) {
  const int64_t height = op.getTileAttr()[0];
  const Type type = op.getType().getWord();
  const Place &result = places.at(op);
  Value rows = captures.lookup(op.getRows());
  auto widen = [&](Value low) {
    return mod::WidenOp::create(*this, op.getSumType(), low).getResult();
  };
  Value groups = div(add(rows, index(height - 1)), height);
  loop(
      "group", add(firstGroup, index(1)), groups, 1, zero(op.getSumType()),
      [&](Value group, ValueRange carried) {
        auto half = [&](int64_t part) {
          return load(carries, address(carries, add(mul(group, 2), index(part - 2)), column), type);
        };
        // The upper word's weight is twice what a factor can hold.
        Value upper = half(1),
              weight = word(type, uint64_t{1} << (type.getIntOrFloatBitWidth() - 1));
        Value sum = mod::WideAddOp::create(*this, carried[0], widen(half(0)));
        sum =
            mod::MacOp::create(*this, mod::MacOp::create(*this, sum, upper, weight), upper, weight);
        Value start = mul(group, height);
        return loop("row", start, min(add(start, index(height)), rows), 1, sum,
                    [&](Value row, ValueRange carry) -> Values {
                      Value at = address(result, row, column);
                      Values yielded = inlineBody(op, row, column, [&](unsigned argument) {
                        return argument ? carry[0] : widen(load(result, at, type));
                      });
                      store(yielded[0], result, at);
                      return {yielded[1]};
                    });
      });
}

/// The carry out of the skipped rows is below the sum of the input's words, so it dies within two
/// limbs unless the upper one is nearly all ones.
Value LoopBuilder::skippedCarryMatters(kernel::ContractOp op, ArrayRef<Position> columns,
                                       Value first) {
  const unsigned limb = op.getType().getLimb();
  const BigInt carry =
      cast<kernel::ArrayType>(op.getInputs()[0].getType()).getLimit() * op.getMaxTerms();
  const Type type = op.getType().getWord();
  const Place &result = places.at(op);
  Value nearlyFull = word(type, BigInt(powerOfTwo(limb) - (carry >> limb) - 1).get_ui());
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
  Value rows = captures.lookup(op.getRows());
  Values crossed = crossTerms(op, columns);
  if (op.getGap().empty()) return emitRowRange(op, columns, first, rows, crossed);
  loop("side", index(0), index(2), 1, {}, [&](Value side, ValueRange) {
    Value before = captures.lookup(op.getGap()[0]), after = captures.lookup(op.getGap()[1]);
    Value end = add(before, arith::MulIOp::create(*this, side, sub(rows, before)));
    emitRowRange(op, columns, arith::MulIOp::create(*this, side, after), end, crossed);
    return Values();
  });
}

void LoopBuilder::emitRowRange(kernel::ContractOp op, ArrayRef<Position> columns, Value first,
                               Value rows, ValueRange crossed) {
  const int64_t height = op.getTile() ? op.getTileAttr()[0] : 1;
  Value tiles = createOrFold<arith::DivSIOp>(sub(rows, first), index(height));
  Value tiledEnd = add(first, mul(tiles, height));
  Values carries;
  if (op.carries()) carries.assign(columns.size(), zero(op.getSumType()));
  const Values shares = sharesOf(tiles);
  carries = loop("row", first, tiledEnd, height, carries, [&](Value row, ValueRange carried) {
    prefetchNextTile(createOrFold<arith::DivSIOp>(sub(row, first), index(height)), shares);
    return emitRowTile(op, columns, row, height, carried, crossed);
  });
  if (height > 1)
    loop("row", tiledEnd, rows, 1, carries, [&](Value row, ValueRange carried) {
      return emitRowTile(op, columns, row, 1, carried, crossed);
    });
}

void LoopBuilder::fetchToWrite(kernel::Step step) {
  const Place &place = places.at(step.getOutput());
  if (machine.hasVectors() && !runsByResidue(step) && step.getOutputType().getLimb() &&
      !place.local && !place.streamed)
    toPrefetch.emplace_back(place, captures.lookup(step.getRows()));
}

/// The rows that each of so many parts fetches from each array.
LoopBuilder::Values LoopBuilder::sharesOf(Value parts) {
  Values shares;
  for (Value fetched : llvm::make_second_range(toPrefetch))
    shares.push_back(
        add(arith::DivSIOp::create(*this, fetched, arith::MaxSIOp::create(*this, parts, index(1))),
            index(1)));
  return shares;
}

/// Spreads the fetches for the next task over this one's multiplications, which hide them.
void LoopBuilder::prefetchNextTile(Value part, ValueRange shares) {
  for (auto [fetched, share] : llvm::zip(toPrefetch, shares)) {
    const auto &[place, rows] = fetched;
    const unsigned tileBits = llvm::Log2_64(machine.tile);
    Position next = {.fields = {{add(task, index(1)), llvm::to_vector<20>(llvm::seq<unsigned>(
                                                          tileBits, place.strides.size()))}}};
    Value start = address(place, index(0), next, rows);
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

/// `crossed` is empty unless the terms are paired.
LoopBuilder::Values LoopBuilder::emitRowTile(kernel::ContractOp op, ArrayRef<Position> columns,
                                             Value row, int64_t height, ValueRange carries,
                                             ValueRange crossed) {
  const size_t width = columns.size();
  Value terms = captures.lookup(op.getTerms());
  Values carried = carries;
  // Warps run whole groups. Rows past the end borrow the last row's constants, and are not stored.
  const bool overruns = machine.hasThreads() && height > 1;
  Value rows = captures.lookup(op.getRows());
  auto rowOf = [&](size_t number) { return add(row, index(static_cast<int64_t>(number / width))); };
  auto constantsOf = [&](size_t number) {
    return overruns ? min(rowOf(number), sub(rows, index(1))) : rowOf(number);
  };
  auto finish = [&](Value first, Value last, ValueRange partial) {
    Values words, sums = op.getReach()     ? sumOverlaps(op, columns, row, height)
                         : crossed.empty() ? sumTerms(op, columns, row, height, first, last,
                                                      Values(height * width, zero(op.getSumType())))
                                           : sumPairs(op, columns, row, height, crossed);
    for (auto [number, sum] : llvm::enumerate(sums)) {
      Values yielded =
          inlineBody(op, constantsOf(number), columns[number % width], [&](unsigned argument) {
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
  for (size_t first = 0; first < words.size(); first += width) {
    InsertionGuard guard(*this);
    if (overruns && first) {
      Value exists = arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, rowOf(first), rows);
      setInsertionPointToStart(
          scf::IfOp::create(*this, exists, /*withElseRegion=*/false).thenBlock());
    }
    for (auto [number, column] : llvm::enumerate(columns))
      store(words[first + number], result, address(result, rowOf(first), column));
  }
  return carried;
}

void LoopBuilder::emitTermByTerm(kernel::ContractOp op, const Position &column, Value first) {
  const Place &input = places.at(op.getInputs()[0]);
  const Type type = op.getType().getWord();
  Place result = places.at(op);
  result.streamed = false;
  if (op.getPrivateSum() && machine.hasThreads())
    result = {.buffer = memref::AllocaOp::create(
                  *this, MemRefType::get(launches.largest(op.getRows()), type)),
              .strides = Strides(result.strides.size()),
              .pitch = 1};
  Value rows = captures.lookup(op.getRows()), terms = captures.lookup(op.getTerms());
  loop("row", first, rows, 1, {}, [&](Value row, ValueRange) {
    store(zero(type), result, address(result, row, column));
    return Values();
  });
  loop("term", index(0), terms, 1, {}, [&](Value term, ValueRange) {
    Value word = load(input, address(input, term, column), type);
    loop("row", first, rows, 1, zero(op.getSumType()), [&](Value row, ValueRange carry) -> Values {
      Value at = address(result, row, column);
      Value entry = matrixEntry(op, row, 0, term);
      Value sum = mod::MacOp::create(
          *this, mod::WidenOp::create(*this, op.getSumType(), load(result, at, type)), word, entry);
      Values yielded =
          inlineBody(op, row, column, [&](unsigned argument) { return argument ? carry[0] : sum; });
      store(yielded[0], result, at);
      return {yielded[1]};
    });
    return Values();
  });
  if (const Place &home = places.at(op); home.buffer != result.buffer)
    loop("row", first, rows, 1, {}, [&](Value row, ValueRange) {
      store(load(result, row, type), home, address(home, row, column));
      return Values();
    });
}

} // namespace hec::kernel_to_loops
