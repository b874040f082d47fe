// The file that `hec tune` saves.
#pragma once

#include "tools/hec/Command/Request.h"

namespace hec {

inline constexpr llvm::StringLiteral kTuneHeading =
    "Written by hec tune; --schedule-file reads it.";

std::string tunedPath(const Request &request);

/// None if there is no such file. Fails if `hec tune` did not write it.
llvm::Expected<Settings> readTuned(llvm::StringRef path);

Schedule scheduleOf(const Settings &settings);

} // namespace hec
