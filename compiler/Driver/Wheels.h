// Tools and headers that pip has installed.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace hec {

/// Where a wheel's file would be: in hec's own Python environment, then in those on the path.
std::vector<std::string> placesInWheels(llvm::StringRef file);

} // namespace hec
