// Every layout is linear in the bits of a coefficient's index: each bit has a stride.
#pragma once

#include "compiler/Targets/Machine.h"
#include "dialects/Kernel/Kernel.h"

namespace hec {

/// In words, for each index bit.
using Strides = llvm::SmallVector<int64_t, 20>;

/// Where each bit ranks in memory, from the nearest neighbour up.
llvm::SmallVector<unsigned, 20> bitOrder(const Machine &machine, kernel::ArrayType type);

Strides stridesOf(const Machine &machine, kernel::ArrayType type);

/// The words from one row to the next, in an array that is not packed.
int64_t pitchOf(const Machine &machine, kernel::ArrayType type);

/// A row of twiddles is a heap for the stages across blocks, and then one for each block. In a heap
/// of n bits, the butterflies across bit s use the entries from 2^(n - s - 1) on. It holds each
/// factor beside its companion, except in the last pass. That part is most of the table, so it
/// holds companions alone, as [vector][twiddle][lane].
struct TwiddleLayout {
  int64_t first;
  Strides strides;
  bool hasFactor;

  static TwiddleLayout of(const Machine &machine, unsigned indexBits, unsigned stage);
  /// A GPU's blocks share one heap.
  static unsigned blockBits(const Machine &machine, unsigned indexBits) {
    return machine.hasThreads() ? indexBits : machine.blockBits;
  }
  static int64_t blockWords(const Machine &machine, unsigned indexBits);
  static int64_t rowWords(const Machine &machine, unsigned indexBits);
};

} // namespace hec
