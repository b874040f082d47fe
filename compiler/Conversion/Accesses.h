// What a host function reads and writes, and from that, which results may lie over which operands.
#pragma once

#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"

namespace hec {

class Accesses {
public:
  struct Read {
    int64_t first, bytes;
    /// The results of the same launch that each task writes only after it has read its share.
    uint64_t before = 0;
    /// Whether that share is a row, or else some coefficients of every row.
    bool byRow = false;
  };

  struct Write {
    int64_t first, bytes;
    /// Which result of its launch this is.
    unsigned number = 0;
    /// A buffer that has the same words in the same place, as after a copy from it.
    mlir::Value twin = nullptr;
  };

  /// What is recorded between two calls happens at once.
  void advance() { ++now; }
  void read(mlir::Value buffer, Read access) { reads[buffer].emplace_back(access, now); }
  void write(mlir::Value buffer, Write access) { writes[buffer].emplace_back(access, now); }

  /// Whether the two may start at one address. `sameType` is the type of both, or else null.
  bool mayOverwrite(mlir::Value operand, mlir::Value result, mlir::Type sameType) const;

private:
  unsigned now = 0;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<std::pair<Read, unsigned>>> reads;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<std::pair<Write, unsigned>>> writes;
};

} // namespace hec
