// The bytes that the values of a host function take, once their layouts are chosen.
#pragma once

#include "dialects/Kernel/Kernel.h"
#include "dialects/Poly/Poly.h"

namespace hec {

/// False for residues and limbs, whose sizes follow from the steps that make them.
bool hasBoundaryLayout(mlir::Value value);

int64_t rowBytes(mlir::Operation *scope, kernel::ArrayType type);

/// An argument must have a boundary layout.
int64_t bytesOf(mlir::Value value);

/// From what one step of a loop gives for a result to what the next does.
int64_t stepBytes(poly::LoopOp loop, unsigned number);

/// Whether a value is what a loop carries.
bool isCarried(mlir::Value value);

/// Twice the bytes of what is carried: each step reads one half, and writes the other.
int64_t roomFor(mlir::Value value);

} // namespace hec
