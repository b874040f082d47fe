// What a host function reads and writes, and from that, which results may lie over which operands.
#pragma once

#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"

namespace hec {

class Accesses {
public:
  /// What each task of a launch has read before it writes the same place of a result.
  enum class Task { Nothing, Row, Coefficients };

  struct Span {
    int64_t first, bytes;
  };

  /// What is recorded between two calls happens at once.
  void advance() { ++now; }
  void read(mlir::Value buffer, Span span, Task task = Task::Nothing);
  /// `twin` is a buffer that has the same words in the same span, as after a copy from it.
  void write(mlir::Value buffer, Span span, mlir::Value twin = nullptr);

  /// Whether the two may start at one address. `sameType` is the type of both, or else null.
  bool mayOverwrite(mlir::Value operand, mlir::Value result, mlir::Type sameType) const;

private:
  struct Access {
    Span span;
    unsigned time;
    Task task;
    mlir::Value twin;
  };

  unsigned now = 0;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<Access>> reads, writes;
};

} // namespace hec
