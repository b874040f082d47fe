// A convolution reads dozens of rows in less time than memory needs to deliver them, and a CPU
// drops the fetches that it has no room for. So the passes around it fetch its blocks, at a pace
// that memory can keep, and it only has to fetch them from the outer caches.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

using kernel::Step;

/// What memory delivers while the passes work on one block.
constexpr int64_t kMostBlocks = 2;

/// The groups of columns that a convolution looks ahead.
constexpr int64_t kGroupsAhead = 2;

/// Those of the passes' own arrays that they would wait for.
SmallVector<Value> awaitedBy(ArrayRef<Step> passes, const DenseMap<Value, Place> &places) {
  SmallVector<Value> arrays = {Step(passes.front()).getInputs()[0],
                               Step(passes.back()).getOutput()};
  llvm::erase_if(arrays,
                 [&](Value array) { return places.at(array).local || places.at(array).streamed; });
  return arrays;
}

int64_t computedChunksOf(Step step, const Launches &launches) {
  return std::max<int64_t>(1, launches.mostChunks(step.getRows()) -
                                  launches.largest(chunksOf(step).getFirst()));
}

} // namespace

/// Each factor in memory goes to the nest of passes that has room for it and comes last before it.
void LoopBuilder::planFactorFetches(ArrayRef<ArrayRef<Step>> nests) {
  auto loads = llvm::map_to_vector(nests, [&](ArrayRef<Step> nest) {
    return isa<kernel::MapOp>(*nest[0]) && nest.size() > 1 ? std::ssize(awaitedBy(nest, places))
                                                           : kMostBlocks;
  });
  DenseSet<Value> planned;
  for (auto [number, nest] : llvm::enumerate(nests)) {
    auto reader = dyn_cast<kernel::ConvolveOp>(*nest[0]);
    if (!reader) continue;
    for (auto [input, array] : llvm::enumerate(reader.getInputs())) {
      if (!isa<BlockArgument>(array) || !planned.insert(array).second) continue;
      for (size_t back : llvm::seq<size_t>(1, nests.size())) {
        const size_t host = (number + nests.size() - back) % nests.size();
        Step first = nests[host][0];
        const int64_t blocks =
            std::min(kMostBlocks, llvm::divideCeilSigned(launches.largest(reader.getSizes()[input]),
                                                         computedChunksOf(first, launches)));
        if (loads[host] + blocks > kMostBlocks) continue;
        loads[host] += blocks;
        factorFetches[first].push_back({reader, static_cast<unsigned>(input), blocks});
        break;
      }
    }
  }
}

/// The first chunk of an input that meets one of the other factor's within the result, and the end.
std::pair<Value, Value> LoopBuilder::chunksReadBy(kernel::ConvolveOp op, unsigned input) {
  const Chunks chunks = chunksIn(op.getRows());
  Value place = captures.lookup(op.getPlaces()[input / 2]), above = add(chunks.first, index(1));
  return {sub(above, min(above, add(place, captures.lookup(op.getSizes()[input ^ 1])))),
          min(captures.lookup(op.getSizes()[input]), sub(chunks.end, place))};
}

void LoopBuilder::fetchBlocks(ArrayRef<Step> passes, const Position &tile, unsigned bits,
                              Value chunk) {
  if (!looksAhead) return;
  Step front = passes.front();
  const Chunks chunks = chunksIn(front.getRows());
  Value block = index(int64_t{1} << bits);
  auto fetch = [&](Value array, Value number, Value further) {
    const Place place = chunkOf(places.at(array), number, chunks.each);
    fetchDuring(passes, place.buffer, add(address(place, task, tile), further), bits);
  };
  // After the last chunk comes the next task's first.
  Value next = add(chunk, index(1));
  Value stays = arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, next, chunks.end);
  for (Value array : awaitedBy(passes, places))
    fetch(array, arith::SelectOp::create(*this, stays, next, chunks.first),
          arith::SelectOp::create(*this, stays, index(0), block));
  for (auto [reader, input, blocks] : factorFetches.lookup(front)) {
    const auto [first, end] = chunksReadBy(reader, input);
    Value start = add(first, mul(sub(chunk, chunks.first), blocks));
    for (int64_t own : llvm::seq(blocks))
      fetch(reader.getInputs()[input], min(add(start, index(own)), sub(end, index(1))),
            front->isBeforeInBlock(reader) ? index(0) : block);
  }
}

/// Each chunk of the result fetches its share of the rows.
void LoopBuilder::fetchColumns(kernel::ConvolveOp op, ArrayRef<Place> inputs,
                               ArrayRef<Position> columns, Value chunk) {
  if (!looksAhead) return;
  const Chunks chunks = chunksIn(op.getRows());
  const int64_t words = std::ssize(columns) * machine.lanes;
  Position column = columns.front();
  llvm::erase_if(column.fields, [&](const Position::Field &field) { return field.value == lane; });
  for (auto [number, place] : llvm::enumerate(inputs)) {
    if (place.local) continue;
    const auto [first, end] = chunksReadBy(op, number);
    auto own = scf::ForOp::create(*this, add(first, sub(chunk, chunks.first)), end,
                                  sub(chunks.end, chunks.first));
    own.getInductionVar().setLoc(NameLoc::get(getStringAttr("ahead")));
    InsertionGuard guard(*this);
    setInsertionPointToStart(own.getBody());
    Value at = address(chunkOf(place, own.getInductionVar(), chunks.each), task, column);
    for (int64_t word = 0; word < words; word += kLineBytes / op.getType().getWordBytes())
      prefetch(place.buffer, add(at, index(kGroupsAhead * words + word)));
  }
}

} // namespace hec::kernel_to_loops
