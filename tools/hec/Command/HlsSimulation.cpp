// The vectors of a design's test bench, and the counters of its simulation.
#include "compiler/Driver/Package.h"
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Hls.h"
#include "tools/hec/Command/Workload.h"

#include "hls/counters.h"

using namespace llvm;

namespace hec {

/// In the order that runtime/hls/testbench.h gives.
static Expected<std::string> vectorsOf(const Workload &workload, size_t index, Context &oracle) {
  Expected<Call> call = Call::create(workload, index, oracle);
  if (!call) return call.takeError();
  if (Error error = call->run()) return error;
  std::string bytes;
  auto append = [&](const Buffer &buffer) {
    bytes.append(buffer.bytes().begin(), buffer.bytes().end());
  };
  for_each(call->results, append);

  const Function &function = workload.interface.functions[index];
  auto arguments = filter_to_vector<0>(
      function.arguments, [](const Parameter &argument) { return !argument.keyGroup; });
  for (unsigned group : function.keyGroups)
    append_range(arguments, workload.interface.keyGroups[group].keys);
  for (const Parameter &argument : arguments) {
    Expected<Buffer> value = workload.valueOf(argument);
    if (!value) return value.takeError();
    append(*value);
  }
  return bytes;
}

Expected<FileSet> generateDesign(mlir::ModuleOp program, const Request &request) {
  auto files =
      generatePackage(program, request.options, programName(request.file), request.commandLine);
  if (!files) return files;
  Expected<Workload> workload = Workload::create(program, request);
  if (!workload) return workload.takeError();
  auto code = Executable::load(program, {&Target::oracle(), {}});
  if (!code) return code.takeError();
  Expected<Context> oracle = Context::create(*code);
  if (!oracle) return oracle.takeError();
  for (auto [index, function] : enumerate(workload->interface.functions))
    if (Error error = vectorsOf(*workload, index, *oracle)
                          .moveInto((*files)["vectors/" + function.name + ".bin"]))
      return error;
  return files;
}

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
