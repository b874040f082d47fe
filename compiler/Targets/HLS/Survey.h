// What a program of `rns` operations asks of a coprocessor.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace hec::hls {

struct RowShape {
  int64_t degree;
  unsigned width;
};

/// Reports an error for what no unit can do.
mlir::FailureOr<RowShape> survey(mlir::ModuleOp module);

} // namespace hec::hls
