// Tells a waiting user what is going on.
#pragma once

#include <atomic>
#include <future>
#include <string>

namespace hec {

/// While it lives, and once the work has taken a few seconds, reports it on standard error.
class Progress {
public:
  explicit Progress(std::string activity);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { close(); }

  void close();
  void set(size_t done, size_t total) { percent = static_cast<int>(100 * done / total); }

private:
  void report(const std::string &activity, const std::future<void> &end) const;

  /// Negative while it is not known.
  std::atomic<int> percent = -1;
  std::promise<void> ended;
  std::thread reporter;
};

} // namespace hec
