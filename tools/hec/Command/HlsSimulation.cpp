// The counters of a design's simulation.
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Hls.h"

#include "hls/counters.h"

using namespace llvm;

namespace hec {

Expected<PortCounts> PortCounts::take(const Context &context) {
  decltype(&hec_hls_take_counts) read = nullptr;
  Library library = context.library();
  library.bind(read, "hec_hls_take_counts");
  if (Error error = library.check()) return error;
  std::array<hec_hls_loop_counts, HEC_HLS_MOST_LOOPS> all = {};
  PortCounts counts;
  for (const hec_hls_loop_counts &loop : ArrayRef(all.data(), read(all.data())))
    counts.loops.push_back({loop.loop, loop.memory ? loop.memory : "", loop.iterations,
                            loop.accesses, loop.interval, loop.bank});
  return counts;
}

Error PortCounts::print() const {
  constexpr const char *kRow = "{0,12} {1,12} {2,8} {3,8}  {4}\n";
  outs() << formatv(kRow, "iterations", "accesses", "claimed", "counted", "loop");
  for (const Loop &loop : loops)
    outs() << formatv(kRow, loop.iterations, loop.accesses, 1, loop.interval, loop.name);
  for (const Loop &loop : loops)
    if (loop.interval > 1)
      return makeError("port conflict in {0}: bank {1} of {2} has {3} accesses in one iteration",
                       loop.name, loop.bank, loop.memory, loop.interval);
  return Error::success();
}

} // namespace hec
