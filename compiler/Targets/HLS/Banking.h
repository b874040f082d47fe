// Banks as linear maps on the bits of an address, over GF(2). Lanes collide exactly where the banks
// of their columns are dependent, whatever the iteration, so a rank proves a loop free of
// conflicts.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace hec::hls {

/// The image of each bit.
using Columns = llvm::SmallVector<int32_t, 20>;

int32_t applyTo(llvm::ArrayRef<int32_t> map, int64_t bits);

/// A word's bank is its low `bits` bits, XOR a column for each higher bit that is set. Its place in
/// the bank is the higher bits.
struct Banking {
  unsigned bits;
  Columns bankOf;

  /// Leaves the fewest turns to these lanes' columns, with as few gates as it finds.
  static Banking choose(unsigned bits, unsigned addressBits, llvm::ArrayRef<Columns> lanes);

  int64_t banks() const { return int64_t{1} << bits; }

  /// How many of the top lane bits must become iteration bits, so that the rest never collide.
  unsigned turnBits(llvm::ArrayRef<int32_t> lanes) const;

  /// For lanes that do not collide: from a bank, less the iteration's, to the lane that it serves.
  /// The bits from `laneBits` up are not all zero if it serves none.
  Columns laneOf(llvm::ArrayRef<int32_t> lanes, unsigned laneBits) const;
};

} // namespace hec::hls
