// The run-time checks of `assert_bounds=on`, which `assert-bounds` and `map-floats` both place.
#pragma once

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace hec {

/// Stops the program unless `word < bound` in every lane. The message names what defines `subject`,
/// which is a value of a step's body, and ends in `claim`.
void assertBelow(mlir::ImplicitLocOpBuilder &builder, mlir::Value word, mlir::Value bound,
                 mlir::Value subject, const llvm::Twine &claim);

/// Whether a `kernel.choose` drops it in some rows, where nothing need have written its source.
bool mayBeUnwritten(mlir::Value value);

} // namespace hec
