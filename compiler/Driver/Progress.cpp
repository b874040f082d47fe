#include "compiler/Driver/Progress.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstdio>
#include <unistd.h>

using namespace std::chrono_literals;

namespace hec {

Progress::Progress(std::string activity)
    : reporter(&Progress::report, this, std::move(activity), ended.get_future()) {}

void Progress::close() {
  if (!reporter.joinable()) return;
  ended.set_value();
  reporter.join();
}

/// A terminal has one line that changes and is then erased. A log gets a few lines.
void Progress::report(const std::string &activity, const std::future<void> &end) const {
  const bool isTerminal = isatty(STDERR_FILENO) != 0;
  const std::chrono::seconds first = isTerminal ? 1s : 3s, next = isTerminal ? 1s : 10s;
  std::chrono::seconds waited = 0s;
  for (auto wait = first; end.wait_for(wait) == std::future_status::timeout; wait = next) {
    waited += wait;
    const int known = percent;
    const std::string line = llvm::formatv("hec: {0}, {1}{2} s{3}", activity,
                                           known < 0 ? "" : std::to_string(known) + "% after ",
                                           waited.count(), isTerminal ? "\033[K\r" : "\n");
    (void)std::fputs(line.c_str(), stderr);
  }
  if (isTerminal && waited > 0s) (void)std::fputs("\033[K", stderr);
}

} // namespace hec
