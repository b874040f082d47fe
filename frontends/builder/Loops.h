// `map` and `fold`. In an export the function runs once, on values that stand for any step's, and
// becomes the body of a `poly.loop`. Elsewhere it runs for each item, at compile time.
#pragma once

#include "frontends/builder/Builder.h"

namespace hec::builder {

/// The arguments are the function and the arrays.
Value map(Builder &builder, llvm::ArrayRef<Value> arguments);

/// The arguments are the function, the first accumulator and the arrays.
Value fold(Builder &builder, llvm::ArrayRef<Value> arguments);

} // namespace hec::builder
