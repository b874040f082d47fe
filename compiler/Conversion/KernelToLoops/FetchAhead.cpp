// A kernel along rows takes turns: the passes of an NTT work in the nearest cache while memory
// idles, and then a product waits for its keys. So each pass fetches half a block that a later step
// needs. Any more would outrun the memory, and the CPU drops such fetches.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

/// A launch that touches no more than this finds its words in the second cache.
constexpr int64_t kCachedBytes = int64_t{2} << 20;

/// How far a pass across blocks looks ahead in each of them.
constexpr int64_t kLinesAhead = 4;

/// Rows in memory, and the first step that touches them.
struct Stream {
  Place place;
  int64_t first;
  size_t user;
  int64_t fetchedHalves = 0;
};

int64_t wordBytesOf(Value buffer) {
  return cast<MemRefType>(buffer.getType()).getElementTypeBitWidth() / 8;
}

/// The twiddles of an NTT's last pass, which are most of its table.
std::optional<Stream> twiddlesOf(kernel::Step step, size_t number, const LoopBuilder &builder) {
  const Machine &machine = builder.machine;
  const unsigned indexBits = step.getOutputType().getIndexBits();
  for (auto op : step->getRegion(0).getOps<kernel::TwiddleOp>()) {
    if (op.getStage() + 1 != machine.lastStages) continue;
    TwiddleLayout layout = TwiddleLayout::of(machine, indexBits, op.getStage());
    if (op.getMirrored())
      for (int64_t &stride : llvm::drop_begin(layout.strides, machine.blockBits))
        layout.first += std::exchange(stride, -stride);
    return Stream{{.buffer = builder.captures.lookup(op.getTable()),
                   .strides = layout.strides,
                   .pitch = TwiddleLayout::rowWords(machine, indexBits)},
                  layout.first,
                  number};
  }
  return std::nullopt;
}

SmallVector<Stream, 0> streamsOf(ArrayRef<kernel::Step> steps, const LoopBuilder &builder) {
  SmallVector<Stream, 0> streams;
  DenseSet<Value> seen;
  auto add = [&](const Stream &stream) {
    const Place &place = stream.place;
    if (!place.local && !place.streamed && place.pitch > 1 && seen.insert(place.buffer).second)
      streams.push_back(stream);
  };
  for (auto [number, entry] : llvm::enumerate(steps)) {
    kernel::Step step = entry;
    for (Value input : step.getInputs()) add({builder.places.at(input), 0, number});
    if (std::optional<Stream> twiddles = twiddlesOf(step, number, builder)) add(*twiddles);
    add({builder.places.at(step.getOutput()), 0, number});
  }
  return streams;
}

} // namespace

void LoopBuilder::planFetches(ArrayRef<kernel::Step> steps,
                              const DenseMap<Operation *, unsigned> &phases) {
  if (!machine.hasVectors() || !isa<kernel::MapOp>(*steps.front())) return;
  kernel::Step front = steps.front();
  SmallVector<Stream, 0> streams = streamsOf(steps, *this);
  const kernel::ArrayType type = front.getOutputType();
  looksAhead = std::ssize(streams) * launches.largest(front.getRows()) * type.getDegree() *
                   type.getWordBytes() >
               kCachedBytes;
  if (!looksAhead) return;

  const bool oneBlock = type.getIndexBits() == machine.blockBits;
  for (auto [number, step] : llvm::enumerate(steps)) {
    const unsigned phase = phases.lookup(step);
    if (phase % 2 == 0 || !cast<kernel::MapOp>(*step).getSpan()) continue;
    // This block's later steps come first, then the next block's, then the other phases'.
    auto urgency = [&](const Stream &stream) {
      return std::tuple(stream.fetchedHalves == 2, phases.lookup(steps[stream.user]) != phase,
                        stream.user <= number, stream.user);
    };
    Stream &next = *std::ranges::min_element(streams, {}, urgency);
    if (next.fetchedHalves == 2) return;
    int64_t first = next.first + (next.fetchedHalves++ << (machine.blockBits - 1));
    if (next.user <= number)
      first += oneBlock || phases.lookup(steps[next.user]) != phase
                   ? next.place.pitch
                   : next.place.strides[machine.blockBits];
    fetches[step] = {next.place, first};
  }
}

/// The first word of the half block that `op` fetches in this tile, or null.
Value LoopBuilder::startOfFetch(kernel::MapOp op, const Position &tile) {
  auto planned = fetches.find(op);
  if (planned == fetches.end()) return nullptr;
  const auto &[place, first] = planned->second;
  return add(offset(tile, place.strides, first), mul(task, place.pitch));
}

void LoopBuilder::fetchShare(kernel::MapOp op, Value start, const Position &item,
                             const Bits &inside) {
  Value buffer = fetches.at(op).first.buffer;
  const int64_t share = int64_t{machine.lanes} << (op.getSpan() - 1);
  Strides strides(op.getType().getIndexBits());
  const Bits bits = itemBitsOf(machine, op, inside);
  for (auto [rank, bit] : llvm::enumerate(ArrayRef(bits).drop_front(machine.laneBits())))
    strides[bit] = share << rank;
  Value own = add(start, offset(item, strides));
  for (int64_t word = 0; word < share; word += kLineBytes / wordBytesOf(buffer))
    prefetch(buffer, add(own, index(word)));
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

void LoopBuilder::prefetch(Value buffer, Value at) {
  memref::PrefetchOp::create(*this, buffer, at, /*isWrite=*/false, 3, /*isDataCache=*/true);
}

} // namespace hec::kernel_to_loops
