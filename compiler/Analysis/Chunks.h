// Steps whose rows come in chunks, and the tasks that they make.
//
// A convolution needs one block of every chunk at once, and a conversion all the rows of a few
// coefficients. So on a CPU each NTT of chunks is cut in two: the stages across blocks join the
// conversion, and those within a block join the convolution.
#pragma once

#include "compiler/Analysis/Kernels.h"

namespace hec {

/// What one task of a kernel takes.
enum class Axis : uint8_t {
  /// All the rows of a tile of coefficients.
  Coefficient,
  /// One row.
  Residue,
  /// One block of one residue, in all chunks.
  Block,
  /// All the rows of one tile in each block.
  Column
};

llvm::StringRef nameOf(Axis axis);

/// Of a step that is not yet outlined.
Axis axisOf(mlir::Operation *step);
Axis axisOfKernel(mlir::func::FuncOp kernel);

/// Null for a step whose rows are not in chunks.
inline kernel::ChunksOp chunksOf(kernel::Step step) {
  return step.getRows().getDefiningOp<kernel::ChunksOp>();
}

/// The count itself, or the size of its chunks.
mlir::Value sizeOf(mlir::Value count);

/// The index bits of a block.
unsigned blockBitsOfChunks(const Machine &machine, unsigned indexBits);

/// The most terms that a contraction or a convolution sums before its body runs, if that runs more
/// than once for a word.
std::optional<uint32_t> runOf(mlir::Operation *step);

} // namespace hec
