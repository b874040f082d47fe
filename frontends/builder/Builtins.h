// The names that every program sees.
#pragma once

#include "frontends/builder/Value.h"

namespace hec::builder {

std::map<llvm::StringRef, Value> makeBuiltins(mlir::MLIRContext *context);

} // namespace hec::builder
