#pragma once

#include "dialects/Mod/Mod.h"

#include "mlir/IR/SymbolTable.h"

namespace hec::kernel {

/// See `!kernel.array`.
struct Layout {
  bool packed = false, padded = false, interleaved = false, streamed = false;
  mlir::DenseI32ArrayAttr order = nullptr;
};

} // namespace hec::kernel

#include "dialects/Kernel/KernelDialect.h.inc"
#include "dialects/Kernel/KernelEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Kernel/KernelTypes.h.inc"

#include "dialects/Kernel/KernelInterfaces.h.inc"
#define GET_OP_CLASSES
#include "dialects/Kernel/KernelOps.h.inc"

namespace hec::kernel {

/// The most terms of a contraction that carries.
constexpr int64_t kMaxCarryingTerms = 511;

/// The most terms of any other: the low halves of more 52-bit products could overflow their word.
constexpr unsigned kMaxSummedTerms = 1024;

/// The words of a row of the table that `kernel.modulus` reads, in `mod.modulus`'s order.
constexpr int64_t kModulusWords = 3;

/// The words that follow each row of a matrix whose terms are paired.
constexpr int64_t kPairedWords = 2;

/// The table that permutes evaluations reverses indices of this many bits, half of the most.
constexpr unsigned kReversedBits = 9;

mlir::MemRefType bufferOf(mlir::Type word);

} // namespace hec::kernel
