// How the commands time a call.
#pragma once

#include "tools/hec/Command/Workload.h"

namespace hec {

/// In seconds.
struct CallTime {
  size_t calls = 0;
  double minimum = 0, median = 0;
};

/// Calls for so many seconds, and at least three times.
llvm::Expected<CallTime> timeCalls(Call &call, bool onDevice, double seconds);

/// With its unit, such as "1.25 ms".
std::string duration(double seconds);

} // namespace hec
