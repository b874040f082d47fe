// How an NTT is cut into passes.
#pragma once

#include "compiler/Targets/Machine.h"
#include "dialects/Kernel/Kernel.h"

namespace hec {

struct BitRange {
  unsigned low, count;
};

struct NttPass {
  /// The index bits whose words an item holds, and those among them that it transforms.
  BitRange held, stages;
};

/// The stages of each pass from the lowest bits up, which is the order of the inverse transform. On
/// a GPU no pass reaches across the edge of a block.
llvm::SmallVector<int32_t> planStages(const Machine &machine, unsigned indexBits,
                                      llvm::ArrayRef<unsigned> radices);

llvm::SmallVector<NttPass> passesOf(const Machine &machine, unsigned low,
                                    llvm::ArrayRef<int32_t> stages);

/// The array between two successive passes of `transform`.
kernel::ArrayType typeBetween(kernel::TransformOp transform, const NttPass &first,
                              const NttPass &second);

} // namespace hec
