// How one prepared array serves loops that need fewer of its rows, or fewer of its items.
#pragma once

#include "compiler/Analysis/Loops.h"

namespace hec {

/// Whether a preparer's loop only makes arrays for the prepared key.
bool isOnlyStored(poly::LoopOp loop);

/// Where a loop of a preparer runs over the first items of the keys of a longer one, runs it as
/// long, so that the two can be fused.
void lengthenLoops(mlir::func::FuncOp preparer);

/// Has the users of `demand` take their part of `prepared`. A loop's body selects its rows for
/// itself, so that nothing is copied.
void replaceWithPrepared(mlir::Value demand, mlir::BlockArgument prepared);

} // namespace hec
