#include "compiler/Targets/Layouts.h"

namespace hec {
namespace {

/// Shorter rows do not fill the sets of a cache.
constexpr int64_t kLeastPaddedDegree = 256;

int64_t gapOf(const Machine &machine, kernel::ArrayType type) {
  return type.getPadded() && type.getDegree() >= kLeastPaddedDegree ? machine.gap : 0;
}

} // namespace

llvm::SmallVector<unsigned, 20> bitOrder(const Machine &machine, kernel::ArrayType type) {
  if (type.getOrder()) return llvm::to_vector_of<unsigned, 20>(type.getOrder().asArrayRef());
  auto order = llvm::to_vector<20>(llvm::seq(type.getIndexBits()));
  if (type.getInterleaved())
    std::rotate(order.begin(), order.begin() + machine.lastStages,
                order.begin() + machine.lastStages + machine.laneBits());
  return order;
}

Strides stridesOf(const Machine &machine, kernel::ArrayType type) {
  Strides strides(type.getIndexBits());
  for (auto [rank, bit] : llvm::enumerate(bitOrder(machine, type))) {
    strides[bit] = int64_t{1} << rank;
    if (rank >= machine.blockBits)
      strides[bit] += gapOf(machine, type) << (rank - machine.blockBits);
  }
  return strides;
}

int64_t pitchOf(const Machine &machine, kernel::ArrayType type) {
  // An odd number of gaps makes successive rows visit every set.
  return type.getDegree() + gapOf(machine, type) * (type.getDegree() >> machine.blockBits | 1);
}

TwiddleLayout TwiddleLayout::of(const Machine &machine, unsigned indexBits, unsigned stage) {
  const unsigned last = machine.lastStages, inner = blockBits(machine, indexBits);
  const unsigned top = stage < inner ? inner : indexBits;
  const int64_t lanes = machine.lanes, block = blockWords(machine, indexBits);
  TwiddleLayout layout = {.first = 0, .strides = Strides(indexBits), .hasFactor = stage >= last};
  if (stage < inner) layout.first = rowWords(machine, indexBits) - (block << (indexBits - inner));
  for (unsigned bit : llvm::seq(top, indexBits)) layout.strides[bit] = block << (bit - top);
  if (layout.hasFactor) {
    layout.first += int64_t{1} << (top - stage);
    for (unsigned bit : llvm::seq(stage + 1, top))
      layout.strides[bit] = int64_t{1} << (bit - stage);
    return layout;
  }
  layout.first += (int64_t{2} << (top - last)) + (lanes << (last - 1 - stage)) - lanes;
  for (unsigned bit : llvm::seq(stage + 1, top))
    if (bit < last)
      layout.strides[bit] = lanes << (bit - stage - 1);
    else if (bit < last + machine.laneBits())
      layout.strides[bit] = int64_t{1} << (bit - last);
    else
      layout.strides[bit] = ((int64_t{1} << last) - 1) << (bit - last);
  return layout;
}

int64_t TwiddleLayout::blockWords(const Machine &machine, unsigned indexBits) {
  const int64_t block = int64_t{1} << blockBits(machine, indexBits);
  return block + (block >> machine.lastStages);
}

int64_t TwiddleLayout::rowWords(const Machine &machine, unsigned indexBits) {
  const int64_t blocks = int64_t{1} << (indexBits - blockBits(machine, indexBits));
  // The first heap fills whole vectors, so that the others are aligned.
  const int64_t outer = blocks == 1 ? 0 : std::max<int64_t>(2 * blocks, machine.lanes);
  return outer + blocks * blockWords(machine, indexBits);
}

} // namespace hec
