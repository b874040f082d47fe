// A row's work alternates between steps that wait for memory and passes that stay in the nearest
// cache. So those passes fetch what the other steps will need, a few lines with each item.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

/// A launch that touches no more than this finds its words in the second cache.
constexpr int64_t kCachedBytes = int64_t{2} << 20;

/// An item fetches two lines from each of its pass's places. More would outrun the memory, and the
/// CPU drops such fetches. Words for other phases get fewer, since they crowd the cache meanwhile.
constexpr int64_t kItemBytes = 2 * kLineBytes, kMostPlaces = 4, kMostEarlyPlaces = 2;

/// How far a pass across blocks looks ahead in each of them.
constexpr int64_t kLinesAhead = 4;

int64_t wordBytesOf(Value buffer) {
  return cast<MemRefType>(buffer.getType()).getElementTypeBitWidth() / 8;
}

} // namespace

/// The most urgent come first.
SmallVector<LoopBuilder::Stretch> LoopBuilder::stretchesOf(const PhaseSteps &steps) {
  SmallVector<Stretch> stretches;
  DenseSet<std::pair<Value, int>> seen;
  const unsigned indexBits = kernel::Step(steps.own.front()).getOutputType().getIndexBits();
  const int64_t blocks = int64_t{1} << (indexBits - machine.blockBits);
  auto addArrays = [&](kernel::Step step, std::optional<size_t> user, bool inNextTask) {
    for (Value array : llvm::concat<Value>(step.getInputs(), step->getResults())) {
      const Place &place = places.at(array);
      if (place.local || place.streamed || !place.strides.back()) continue;
      // What a step across blocks has touched is still near.
      if (user && llvm::any_of(steps.earlier, [&](kernel::Step earlier) {
            return places.at(earlier.getOutput()).buffer == place.buffer;
          }))
        continue;
      if (seen.insert({place.buffer, false}).second)
        stretches.push_back({.buffer = place.buffer,
                             .pitch = place.pitch,
                             .step = blocks > 1 ? place.strides[machine.blockBits] : 0,
                             .words = int64_t{1} << machine.blockBits,
                             .user = user,
                             .inNextTask = inNextTask});
    }
  };
  const int64_t heap = TwiddleLayout::blockWords(machine, indexBits);
  const int64_t pitch = TwiddleLayout::rowWords(machine, indexBits);
  for (size_t number : llvm::seq(steps.own.size())) {
    steps.own[number]->walk([&](kernel::TwiddleOp op) {
      const bool backwards = op.getMirrored() && blocks > 1;
      if (seen.insert({op.getTable(), backwards}).second)
        stretches.push_back({.buffer = captures.lookup(op.getTable()),
                             .pitch = pitch,
                             .first = pitch - heap * (backwards ? 1 : blocks),
                             .step = backwards ? -heap : heap,
                             .words = heap,
                             .user = number});
    });
    addArrays(steps.own[number], number, false);
  }
  for (kernel::Step step : steps.later) addArrays(step, std::nullopt, false);
  for (kernel::Step step : steps.earlier) addArrays(step, std::nullopt, true);
  return stretches;
}

void LoopBuilder::chooseToFetch(kernel::Step step) {
  if (!machine.hasVectors() || !isa<kernel::MapOp, kernel::ConvolveOp>(*step)) return;
  DenseSet<Value> arrays;
  for (const Place &place : llvm::make_second_range(places))
    if (!place.local && place.pitch > 1) arrays.insert(place.buffer);
  const kernel::ArrayType type = step.getOutputType();
  // The twiddles count as one more.
  const int64_t rows = (arrays.size() + 1) * launches.largest(step.getRows());
  looksAhead = rows * type.getDegree() * type.getWordBytes() > kCachedBytes;
}

void LoopBuilder::planFetches(const PhaseSteps &steps, const Position &tile) {
  if (!looksAhead) return;
  kernel::Step front = steps.own.front();
  const SmallVector<Stretch> stretches = stretchesOf(steps);
  const unsigned outerBits = front.getOutputType().getIndexBits() - machine.blockBits;
  int64_t left = 0, urgent = 0;
  for (const Stretch &stretch : stretches) {
    left += stretch.words * wordBytesOf(stretch.buffer);
    if (stretch.user) urgent = left;
  }

  Value lastTask = sub(captures.lookup(front.getRows()), index(1));
  auto startOf = [&](const Stretch &stretch, bool inNextBlock) {
    Value row = add(task, index(stretch.inNextTask)), block = tile.fields.front().value;
    if (inNextBlock) {
      block = add(block, index(1));
      row = add(row, createOrFold<arith::ShRSIOp>(block, index(outerBits)));
      block = arith::AndIOp::create(*this, block, index((int64_t{1} << outerBits) - 1));
    }
    return add(mul(min(row, lastTask), stretch.pitch), mul(block, stretch.step));
  };
  auto spanOf = [](kernel::Step step) { return cast<kernel::MapOp>(*step).getSpan(); };
  const Stretch *stretch = stretches.begin();
  int64_t done = 0, passesLeft = llvm::count_if(steps.own, spanOf);
  for (auto [number, pass] : llvm::enumerate(steps.own)) {
    if (!spanOf(pass)) continue;
    const int64_t piece = kItemBytes << (machine.blockBits - machine.laneBits() - spanOf(pass));
    auto shareOf = [&](int64_t bytes, int64_t most) {
      return std::min(llvm::divideCeilSigned(bytes, piece * passesLeft), most);
    };
    const int64_t share = std::max(shareOf(urgent, kMostPlaces), shareOf(left, kMostEarlyPlaces));
    for (int64_t count = 0; count < share && left; ++count) {
      const int64_t wordBytes = wordBytesOf(stretch->buffer);
      Value start = startOf(*stretch, stretch->user && *stretch->user <= number);
      fetches[pass].push_back(
          kernel::ItemOp::create(*this, stretch->buffer.getType(), stretch->buffer,
                                 add(start, index(stretch->first + done)), wordBytes));
      const int64_t words = std::min(piece / wordBytes, stretch->words - done);
      left -= words * wordBytes;
      urgent -= words * wordBytes;
      done += words;
      if (done == stretch->words) ++stretch, done = 0;
    }
    --passesLeft;
  }
}

void LoopBuilder::fetchShare(kernel::MapOp pass, const Position &item, const Bits &inside) {
  const Bits bits = itemBitsOf(machine, pass, inside);
  for (Value start : fetches.lookup(pass)) {
    Strides strides(pass.getType().getIndexBits());
    for (auto [rank, bit] : llvm::enumerate(ArrayRef(bits).drop_front(machine.laneBits())))
      strides[bit] = kItemBytes / wordBytesOf(start) << rank;
    for (int64_t byte = 0; byte < kItemBytes; byte += kLineBytes)
      prefetch(start, offset(item, strides, byte / wordBytesOf(start)));
  }
}

/// A pass across blocks follows more runs of words than the CPU's own prefetcher does.
void LoopBuilder::fetchAlong(kernel::MapOp op, Position item) {
  if (!looksAhead || op.getLow() < machine.blockBits || op->hasAttr(kernel::KernelDialect::kLoops))
    return;
  llvm::erase_if(item.fields, [&](const Position::Field &field) { return field.value == lane; });
  SetVector<Value> arrays(llvm::from_range, op.getInputs());
  arrays.insert(op);
  for (Value array : arrays) {
    const Place &place = places.at(array);
    if (place.streamed || place.strides[0] != 1) continue;
    const int64_t ahead = kLinesAhead * kLineBytes / wordBytesOf(place.buffer);
    for (uint64_t word : llvm::seq(uint64_t{1} << op.getSpan()))
      prefetch(place.buffer, address(place, task, item.plus(word << op.getLow() | ahead)));
  }
}

void LoopBuilder::fetchDuring(ArrayRef<kernel::Step> passes, Value buffer, Value start,
                              unsigned bits) {
  const int64_t words = int64_t{1} << bits, wordBytes = wordBytesOf(buffer);
  int64_t done = 0, due = 0;
  for (kernel::Step pass : passes) {
    const unsigned span = cast<kernel::MapOp>(*pass).getSpan();
    const int64_t piece = (words >> (machine.laneBits() + span)) * kItemBytes / wordBytes;
    for (due += words; span && done * std::ssize(passes) < due; done += piece)
      fetches[pass].push_back(kernel::ItemOp::create(*this, buffer.getType(), buffer,
                                                     add(start, index(done)), wordBytes));
  }
}

void LoopBuilder::prefetch(Value buffer, Value at) {
  memref::PrefetchOp::create(*this, buffer, at, /*isWrite=*/false, 3, /*isDataCache=*/true);
}

} // namespace hec::kernel_to_loops
