// The innermost loops of a contraction: the wide sums of a tile of rows and columns.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

/// What the high half of a sum starts at, if `map-floats` keeps the sum in doubles.
IntegerAttr floatStartOf(kernel::ContractOp op) {
  return op->getAttrOfType<IntegerAttr>(kernel::KernelDialect::kFloats);
}

/// A word plus an entry must still fit the multiplier.
bool canPair(kernel::ContractOp op) {
  if (floatStartOf(op)) return false;
  const BigInt factor = cast<kernel::ArrayType>(op.getInputs()[0].getType()).getLimit() +
                        op.getType().withBelow(1).getLimit();
  return op.getPaired() && !op.getChunk() && factor <= powerOfTwo(op.getSumType().getWidth());
}

/// A word of the input or of the matrix, as the number that it holds.
Value factorIn(ImplicitLocOpBuilder &builder, kernel::ContractOp op, Value word) {
  if (!op->hasAttr(kernel::KernelDialect::kFloats)) return word;
  return arith::BitcastOp::create(builder, builder.getF64Type(), word);
}

} // namespace

/// The entry for row `row + step`. With a step, `row` starts a group of the matrix.
Value LoopBuilder::matrixEntry(kernel::ContractOp op, Value row, int64_t step, Value term) {
  const int64_t height = machine.matrixRows;
  auto chunks = op.getTerms().getDefiningOp<kernel::ChunksOp>();
  Value terms = captures.lookup(chunks ? chunks.getEach() : op.getTerms());
  if (op.getPaired()) terms = add(terms, index(kernel::kPairedWords));
  if (height == 1)
    return lookup(op.getMatrix(),
                  add(arith::MulIOp::create(*this, add(row, index(step)), terms), term));
  Value column = mul(add(arith::MulIOp::create(*this, div(row, height), terms), term), height);
  return lookup(
      op.getMatrix(),
      add(column, op.getTile() ? index(step) : arith::RemSIOp::create(*this, row, index(height))));
}

LoopBuilder::Values LoopBuilder::loadTerm(kernel::ContractOp op, ArrayRef<Position> columns,
                                          Value term) {
  const Place &input = places.at(op.getInputs()[0]);
  const Type type = mod::wordFor(getContext(), op.getSumType().getWidth());
  Values words;
  for (const Position &column : columns)
    words.push_back(factorIn(*this, op, load(input, address(input, term, column), type)));
  return words;
}

/// Adds to the sums of `height` rows, row by row and within a row column by column.
LoopBuilder::Values LoopBuilder::sumTerms(kernel::ContractOp op, ArrayRef<Position> columns,
                                          Value row, int64_t height, Value first, Value last,
                                          ValueRange initial) {
  Values starts = initial;
  if (IntegerAttr high = floatStartOf(op))
    starts.assign(starts.size(), mod::JoinOp::create(*this, op.getSumType(), zero(high.getType()),
                                                     word(high.getType(), high.getInt())));
  return loop("term", first, last, 1, starts, [&](Value term, ValueRange sums) {
    Values next, words = loadTerm(op, columns, term);
    for (int64_t step : llvm::seq(height)) {
      Value entry = factorIn(*this, op, matrixEntry(op, row, step, term));
      for (Value word : words)
        next.push_back(mod::MacOp::create(*this, sums[next.size()], word, entry));
    }
    return next;
  });
}

Value LoopBuilder::evenTerms(kernel::ContractOp op) {
  return arith::AndIOp::create(*this, captures.lookup(op.getTerms()), index(-2));
}

/// For each column, minus the products of its pairs of words. Empty if the terms are not paired.
LoopBuilder::Values LoopBuilder::crossTerms(kernel::ContractOp op, ArrayRef<Position> columns) {
  if (!canPair(op)) return {};
  Value none = zero(op.getSumType());
  Values crossed = loop("pair", index(0), evenTerms(op), 2, Values(columns.size(), none),
                        [&](Value term, ValueRange sums) {
                          Values next, even = loadTerm(op, columns, term),
                                       odd = loadTerm(op, columns, add(term, index(1)));
                          for (auto [sum, x0, x1] : llvm::zip(sums, even, odd))
                            next.push_back(mod::MacOp::create(*this, sum, x0, x1));
                          return next;
                        });
  for (Value &sum : crossed) sum = mod::WideSubOp::create(*this, none, sum);
  return crossed;
}

/// The same sums as `sumTerms` gives for all terms, by the identity in ReorderLoops.cpp.
LoopBuilder::Values LoopBuilder::sumPairs(kernel::ContractOp op, ArrayRef<Position> columns,
                                          Value row, int64_t height, ValueRange crossed) {
  Value terms = captures.lookup(op.getTerms());
  auto twoEntries = [&](int64_t step, Value term) {
    Value first = matrixEntry(op, row, step, term);
    return std::pair(first, matrixEntry(op, row, step, add(term, index(1))));
  };
  Values sums;
  for (int64_t step : llvm::seq(height)) {
    auto [low, high] = twoEntries(step, terms);
    Value own = mod::JoinOp::create(*this, op.getSumType(), low, high);
    for (Value shared : crossed) sums.push_back(mod::WideSubOp::create(*this, shared, own));
  }
  auto plus = [&](Value factor, Value entry) -> Value {
    if (!factor.getType().isF64()) return add(factor, entry);
    return arith::AddFOp::create(*this, factor, factorIn(*this, op, entry));
  };
  sums = loop("pair", index(0), evenTerms(op), 2, sums, [&](Value term, ValueRange partial) {
    Values next, even = loadTerm(op, columns, term),
                 odd = loadTerm(op, columns, add(term, index(1)));
    for (int64_t step : llvm::seq(height)) {
      auto [m0, m1] = twoEntries(step, term);
      for (auto [x0, x1] : llvm::zip(even, odd)) {
        Value left = plus(x0, m1);
        next.push_back(mod::MacOp::create(*this, partial[next.size()], left, plus(x1, m0)));
      }
    }
    return next;
  });
  return sumTerms(op, columns, row, height, evenTerms(op), terms, sums);
}

} // namespace hec::kernel_to_loops
