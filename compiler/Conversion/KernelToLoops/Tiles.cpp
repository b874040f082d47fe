#include "compiler/Conversion/KernelToLoops/Tiles.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

/// Eight 32-bit words fill a sector of a GPU's memory; its shared memory has 128 bytes of banks.
constexpr unsigned kSectorBits = 3, kBankBytes = 128;

/// A set of lanes meets no bank twice if its bits' strides have 0, 1, 2, ... trailing zeros. The
/// writer's lanes take the lowest strides. Each bit that only the reader's lanes have goes on top,
/// padded to the trailing zeros of a bit that only the writer's have.
Strides conflictFreeStrides(const Bits &inside, ArrayRef<unsigned> writers,
                            ArrayRef<unsigned> readers, unsigned indexBits) {
  Strides strides(indexBits);
  SmallVector<int64_t> vacant;
  int64_t extent = 1;
  auto place = [&](unsigned bit, int64_t stride) {
    strides[bit] = stride;
    extent += stride;
  };
  for (unsigned bit : writers) {
    if (!llvm::is_contained(readers, bit)) vacant.push_back(extent);
    place(bit, extent);
  }
  for (unsigned bit : inside)
    if (!strides[bit] && !llvm::is_contained(readers, bit)) place(bit, extent);
  for (unsigned bit : readers)
    if (!strides[bit]) {
      const int64_t lowest = vacant.pop_back_val();
      place(bit, static_cast<int64_t>(llvm::alignTo(extent, 2 * lowest, lowest)));
    }
  return strides;
}

} // namespace

Bits bitsBetween(unsigned low, unsigned high) { return llvm::to_vector<20>(llvm::seq(low, high)); }

Bits without(const Bits &bits, unsigned low, unsigned count) {
  return llvm::filter_to_vector<20>(bits,
                                    [&](unsigned bit) { return bit < low || bit >= low + count; });
}

SmallVector<Bits, 2> plannedLoopsOf(kernel::MapOp map, const Bits &inside) {
  SmallVector<Bits, 2> loops;
  if (auto planned = map->getAttrOfType<ArrayAttr>(kernel::KernelDialect::kLoops))
    for (auto loop : planned.getAsRange<DenseI32ArrayAttr>())
      llvm::copy_if(loop.asArrayRef(), std::back_inserter(loops.emplace_back()),
                    [&](unsigned bit) { return llvm::is_contained(inside, bit); });
  return loops;
}

Bits sharedLoopOf(kernel::Step step) {
  auto bits = step->getAttrOfType<DenseI32ArrayAttr>(kernel::KernelDialect::kSharedLoop);
  return bits ? llvm::to_vector_of<unsigned, 20>(bits.asArrayRef()) : Bits();
}

Bits itemBitsOf(const Machine &machine, kernel::MapOp map, const Bits &inside) {
  if (SmallVector<Bits, 2> loops = plannedLoopsOf(map, inside); !loops.empty()) {
    Bits bits;
    for (const Bits &loop : loops) bits.append(loop);
    return bits;
  }
  if (map.getSpan()) return without(inside, map.getLow(), map.getSpan());
  // The arrays of an element-wise step share one order, which the lanes follow.
  return llvm::filter_to_vector<20>(bitOrder(machine, map.getType()),
                                    [&](unsigned bit) { return llvm::is_contained(inside, bit); });
}

size_t bitsOfSquare(const Machine &machine, kernel::Step step) {
  auto map = dyn_cast<kernel::MapOp>(*step);
  const bool square = map && map.getLow() == 0 && map.getSpan() == machine.laneBits();
  return square && machine.hasVectors() ? 2 * map.getSpan() : 0;
}

Bits tileBitsOfBlock(const Machine &machine, ArrayRef<kernel::Step> maps) {
  const unsigned indexBits = kernel::Step(maps.front()).getOutputType().getIndexBits();
  unsigned low = indexBits, high = 0, widest = machine.innerStages;
  for (kernel::Step step : maps)
    if (auto map = dyn_cast<kernel::MapOp>(*step); map && map.getSpan()) {
      low = std::min(low, map.getLow());
      high = std::max(high, map.getLow() + map.getSpan());
      widest = std::max(widest, map.getSpan());
    }
  low = std::min(low, high);
  const unsigned threadBits = machine.laneBits() + llvm::Log2_32(machine.warps);
  if (auto first = dyn_cast<kernel::MapOp>(*maps.front());
      first && first->hasAttr(kernel::KernelDialect::kLoops)) {
    // The threads follow the plan's order.
    Bits bits = bitsBetween(low, high);
    for (unsigned bit : itemBitsOf(machine, first, bitsBetween(0, indexBits)))
      if (bits.size() < widest + threadBits && !llvm::is_contained(bits, bit)) bits.push_back(bit);
    return bits;
  }
  const unsigned size =
      std::min(indexBits, std::max(widest + threadBits, high - low + std::min(low, kSectorBits)));
  const unsigned columns = std::min(low, size - (high - low));
  Bits bits = bitsBetween(0, columns);
  bits.append(bitsBetween(low, low + size - columns));
  return bits;
}

Strides localStridesOf(const Machine &machine, kernel::Step step, const Bits &inside) {
  kernel::ArrayType type = step.getOutputType();
  auto map = dyn_cast<kernel::MapOp>(*step);
  if (!map || !machine.hasThreads()) {
    Strides strides = stridesOf(machine, type);
    std::fill(strides.begin() + std::ssize(inside), strides.end(), 0);
    return strides;
  }
  const size_t bits = std::min(machine.laneBits(), llvm::Log2_64(kBankBytes / type.getWordBytes()));
  const Bits writers = itemBitsOf(machine, map, inside);
  Bits readers = writers;
  for (Operation *user : map->getUsers())
    if (Bits own = itemBitsOf(machine, cast<kernel::MapOp>(user), inside); own != writers)
      readers = own;
  return conflictFreeStrides(inside, ArrayRef(writers).take_front(bits),
                             ArrayRef(readers).take_front(bits), type.getIndexBits());
}

} // namespace hec::kernel_to_loops
