// Schedules in files, as `hec tune` saves them: lines of `name = value`, and `#` comments.
#pragma once

#include "llvm/Support/Error.h"

#include <map>

namespace hec {

/// Values for `Schedule::set`, by name.
using Settings = std::map<std::string, std::string>;

/// Every setting is one that `Schedule::set` takes. An error names the line.
llvm::Expected<Settings> readScheduleFile(llvm::StringRef path);

llvm::Error writeScheduleFile(llvm::StringRef path, llvm::ArrayRef<std::string> comments,
                              const Settings &settings);

} // namespace hec
