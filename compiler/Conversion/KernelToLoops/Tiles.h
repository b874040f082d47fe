// Which index bits make a tile, which of them go to the lanes, and how a tile lies in local memory.
#pragma once

#include "compiler/Targets/Layouts.h"

namespace hec::kernel_to_loops {

using Bits = llvm::SmallVector<unsigned, 20>;

Bits bitsBetween(unsigned low, unsigned high);
Bits without(const Bits &bits, unsigned low, unsigned count);

/// The loops that an NTT's plan gives a map, from the innermost out; none if it leaves them open.
llvm::SmallVector<Bits, 2> plannedLoopsOf(kernel::MapOp map, const Bits &inside);

/// The bits of the loop that a step shares with its neighbours.
Bits sharedLoopOf(kernel::Step step);

/// The bits that tell a map's items in a tile apart, the lanes' first.
Bits itemBitsOf(const Machine &machine, kernel::MapOp map, const Bits &inside);

/// The low index bits that one item covers if it holds a whole square, whatever their order.
size_t bitsOfSquare(const Machine &machine, kernel::Step step);

/// The tile of a GPU block that runs these maps: the bits that they couple, and enough of the
/// lowest others to fill sectors of memory and to give each thread an item.
Bits tileBitsOfBlock(const Machine &machine, llvm::ArrayRef<kernel::Step> maps);

/// The strides of one row of a step's result that holds just a tile.
Strides localStridesOf(const Machine &machine, kernel::Step step, const Bits &inside);

} // namespace hec::kernel_to_loops
