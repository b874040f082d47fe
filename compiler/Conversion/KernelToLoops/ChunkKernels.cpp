// Kernels whose task is a block or a column. Their steps fall into nests: neighbouring passes take
// each row in turn, and in a column, neighbouring conversions take each block's tile in turn. Only
// an array that leaves its nest needs room for the whole task.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

using kernel::Step;

bool shareNest(Step first, Step second) {
  if (!runsByResidue(first) && !runsByResidue(second)) return true;
  return isa<kernel::MapOp>(*first) && isa<kernel::MapOp>(*second) &&
         first.getRows() == second.getRows();
}

SmallVector<ArrayRef<Step>> nestsOf(ArrayRef<Step> steps) {
  SmallVector<ArrayRef<Step>> nests;
  for (size_t first = 0, end = 1; first < steps.size(); first = end++) {
    while (end < steps.size() && shareNest(steps[end - 1], steps[end])) ++end;
    nests.push_back(steps.slice(first, end - first));
  }
  return nests;
}

/// Arrays that lie on top of each other, and the steps from the first to write to the last to read.
struct Storage {
  SmallVector<Step> makers;
  size_t first, last;
  bool leavesNest = false;
  int64_t start = 0, bytes = 0;
};

class LocalPlanner {
public:
  LocalPlanner(LoopBuilder &builder, const Launches &launches, ArrayRef<Step> steps, Axis axis)
      : builder(builder), machine(builder.machine), launches(launches), steps(steps), axis(axis),
        blockBits(blockBitsOfChunks(machine, Step(steps[0]).getOutputType().getIndexBits())) {
    for (auto [number, step] : llvm::enumerate(steps)) numbers[step] = number;
    for (ArrayRef<Step> nest : nestsOf(steps)) nests.append(nest.size(), nests.size());
  }

  /// Returns the bytes of local memory.
  int64_t run() {
    for (Step step : steps)
      if (!builder.places.contains(step.getOutput())) store(step);
    int64_t used = 0;
    for (auto [number, storage] : llvm::enumerate(storages)) {
      if (storage.leavesNest) {
        storage.first = nests[storage.first];
        storage.last = llvm::upper_bound(nests, storage.last) - nests.begin() - 1;
      }
      for (Step step : storage.makers) storage.bytes = layOut(step, storage.leavesNest);
      findRoom(storage, ArrayRef(storages).take_front(number));
      for (Step step : storage.makers)
        builder.places[step.getOutput()].buffer =
            kernel::BufferOp::create(builder, kernel::bufferOf(step.getOutputType().getWord()),
                                     kernel::Space::Local, storage.start);
      used = std::max(used, storage.start + storage.bytes);
    }
    return used;
  }

private:
  /// A map works in the place of an input that nothing else needs.
  Storage *inheritedBy(Step step) {
    if (!isa<kernel::MapOp>(*step) || step.getInputs().size() != 1) return nullptr;
    Value input = step.getInputs()[0];
    const size_t shuffled = bitsOfSquare(machine, step);
    const Strides own = stridesOf(machine, step.getOutputType()),
                  given = stridesOf(machine, cast<kernel::ArrayType>(input.getType()));
    if (!input.hasOneUse() ||
        ArrayRef(own).drop_front(shuffled) != ArrayRef(given).drop_front(shuffled))
      return nullptr;
    Storage *found = llvm::find_if(
        storages, [&](Storage &storage) { return storage.makers.back().getOutput() == input; });
    return found == storages.end() ? nullptr : found;
  }

  void store(Step step) {
    const size_t number = numbers[step];
    Storage *storage = inheritedBy(step);
    if (!storage) storage = &storages.emplace_back(Storage{{}, number, number});
    storage->makers.push_back(step);
    for (Operation *user : step->getUsers()) storage->last = std::max(storage->last, numbers[user]);
    storage->leavesNest |= nests[storage->last] != nests[number];
  }

  /// Returns its bytes.
  int64_t layOut(Step step, bool leavesNest) {
    const kernel::ArrayType type = step.getOutputType();
    const bool inNestOfRows = runsByResidue(step) && !leavesNest;
    Place &place = builder.places[step.getOutput()] = {
        .buffer = nullptr, .strides = stridesOf(machine, type), .local = true};
    int64_t words = 1;
    for (auto [bit, stride] : llvm::enumerate(place.strides)) {
      if (axis == Axis::Block && bit >= blockBits) stride = 0;
      if (axis == Axis::Column && bit >= llvm::Log2_64(machine.tile))
        stride = bit >= blockBits && (leavesNest || inNestOfRows) ? words : 0;
      words += stride;
    }
    // The gap keeps rows out of each other's cache sets.
    if (words > machine.tile) words += machine.gap;
    if (axis == Axis::Block && leavesNest) {
      place.chunkPitch = words;
      words *= launches.mostChunks(step.getRows());
    } else if (!inNestOfRows) {
      place.pitch = words;
      words *= static_cast<int64_t>(llvm::alignTo(launches.mostRows(step), machine.lanes));
    }
    return static_cast<int64_t>(llvm::alignTo(words * type.getWordBytes(), 64));
  }

  /// First fit.
  static void findRoom(Storage &storage, ArrayRef<Storage> placed) {
    auto collides = [&](const Storage &other) {
      return other.first <= storage.last && storage.first <= other.last &&
             other.start < storage.start + storage.bytes &&
             storage.start < other.start + other.bytes;
    };
    for (const Storage *other; (other = llvm::find_if(placed, collides)) != placed.end();)
      storage.start = other->start + other->bytes;
  }

  LoopBuilder &builder;
  const Machine &machine;
  const Launches &launches;
  ArrayRef<Step> steps;
  const Axis axis;
  const unsigned blockBits;
  DenseMap<Operation *, size_t> numbers;
  /// For each step, the first of its nest.
  SmallVector<size_t> nests;
  SmallVector<Storage, 0> storages;
};

} // namespace

int64_t LoopBuilder::emitChunkKernel(ArrayRef<Step> steps, Axis axis) {
  const SmallVector<ArrayRef<Step>> nests = nestsOf(steps);
  const int64_t localBytes = LocalPlanner(*this, launches, steps, axis).run();
  const unsigned indexBits = Step(steps[0]).getOutputType().getIndexBits(),
                 blockBits = blockBitsOfChunks(machine, indexBits),
                 tileBits = llvm::Log2_64(machine.tile);
  const Bits across = bitsBetween(blockBits, indexBits);
  const Value own = task;
  Position tile = {.fields = {{own, bitsBetween(tileBits, blockBits)}}};
  Bits inside = bitsBetween(0, axis == Axis::Block ? blockBits : tileBits);
  if (axis == Axis::Block) {
    chooseToFetch(steps.front());
    planFactorFetches(nests);
    task = createOrFold<arith::ShRSIOp>(own, index(std::ssize(across)));
    tile.fields = {{sub(own, mul(task, int64_t{1} << across.size())), across}};
  } else {
    inside.append(across);
  }

  for (ArrayRef<Step> nest : nests) {
    if (isa<kernel::MapOp>(*nest[0])) {
      emitPasses(nest, axis, tile, inside);
    } else if (axis == Axis::Block) {
      emit(nest[0], tile, inside);
    } else {
      for (Step step : nest) fetchToWrite(step);
      forEach("tiles", tile, across, [&](const Position &part) {
        task = add(own, mul(part.fields.back().value, int64_t{1} << (blockBits - tileBits)));
        for (Step step : nest) emit(step, part, bitsBetween(0, tileBits));
      });
      toPrefetch.clear();
    }
  }
  return localBytes;
}

void LoopBuilder::emitPasses(ArrayRef<Step> nest, Axis axis, const Position &tile,
                             const Bits &inside) {
  const llvm::SaveAndRestore outer(places);
  const Chunks chunks = chunksIn(Step(nest[0]).getRows());
  auto emitRow = [&](Value row, ValueRange) {
    task = row;
    for (Step step : nest) emit(step, tile, inside);
    return Values();
  };
  loop("chunk", chunks.first, chunks.end, 1, {}, [&](Value chunk, ValueRange) {
    if (axis == Axis::Block) fetchBlocks(nest, tile, inside.size(), chunk);
    enterChunk(nest, chunk);
    return axis == Axis::Block ? emitRow(task, {})
                               : loop("row", index(0), chunks.each, 1, {}, emitRow);
  });
  Value input = Step(nest[0]).getInputs()[0];
  if (axis == Axis::Column && !places[input].local)
    toPrefetch.emplace_back(chunkOf(places[input], chunks.first, chunks.each),
                            sub(chunks.size, times(chunks.first, chunks.each)));
}

} // namespace hec::kernel_to_loops
