#include "tools/hec/Command/Timing.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hec {

Expected<CallTime> timeCalls(Call &call, bool onDevice, double seconds) {
  constexpr size_t kFewestSamples = 3;
  // Waiting for a device takes far longer than reading the clock.
  const double shortestSample = onDevice ? 5e-3 : 50e-6;
  // The first call touches the workspace and the results, so it is left out.
  if (Error error = call.run()) return error;

  // Short calls are timed in groups, so that reading the clock does not count.
  CallTime time;
  size_t group = 1;
  std::vector<double> samples;
  for (Stopwatch total; samples.size() < kFewestSamples || total.seconds() < seconds;) {
    Stopwatch watch;
    if (Error error = call.run(group)) return error;
    double elapsed = watch.seconds();
    if (elapsed < shortestSample) {
      group *= 2;
      continue;
    }
    samples.push_back(elapsed / static_cast<double>(group));
    time.calls += group;
  }
  sort(samples);
  time.minimum = samples.front();
  time.median = (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
  return time;
}

std::string duration(double seconds) {
  if (seconds >= 1) return formatv("{0:f2} s", seconds);
  if (seconds >= 1e-3) return formatv("{0:f2} ms", seconds * 1e3);
  return formatv("{0:f2} us", seconds * 1e6);
}

} // namespace hec
