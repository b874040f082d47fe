#pragma once

#include "frontends/builder/Builder.h"

namespace hec::he {

/// The list that `load` gives for a file of numbers, which brackets may group into lists.
builder::Value parseData(builder::Builder &builder, llvm::StringRef text, llvm::StringRef path);

} // namespace hec::he
