// `hec bench`.
#include "tools/hec/Command/Timing.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <sys/resource.h>

using namespace llvm;

namespace hec {
namespace {

/// For one call of its function.
struct KernelTime {
  std::string name;
  uint64_t launches;
  double seconds;
};

/// Times are in seconds.
struct FunctionTime : CallTime {
  std::string name;
  double prepare = 0;
  size_t keyBytes = 0;
  json::Object inputBytes;
  std::vector<KernelTime> kernels;
};

struct Report {
  const Executable &code;
  StringRef target;
  std::string schedule;
  size_t threads;
  double load, setUp;
  std::vector<FunctionTime> functions = {};
  int64_t peakBytes = 0;
};

/// In calls of their own, since timing each launch slows a call down.
Error timeKernels(Call &call, Context &context, FunctionTime &time) {
  size_t calls = divideCeil(time.calls, 4);
  auto kernels = context.profile([&] { return call.run(calls); });
  if (!kernels) return kernels.takeError();
  for (const hec_kernel_profile &kernel : *kernels) {
    double seconds = static_cast<double>(kernel.nanoseconds) * 1e-9 / static_cast<double>(calls);
    if (kernel.launches) time.kernels.push_back({kernel.name, kernel.launches / calls, seconds});
  }
  return Error::success();
}

int64_t peakBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

void printText(const Report &report, raw_ostream &os) {
  std::string threads = formatv(", {0} thread{1}", report.threads, report.threads == 1 ? "" : "s");
  os << formatv("{0}{1}{2}\n", report.code.variant().name,
                report.code.isEmulated() ? " (emulated: not the speed of real hardware)" : "",
                report.code.device() ? "" : threads)
     << formatv("{0} {1}, context set-up {2}, peak memory {3} MB\n",
                report.code.wasCached() ? "load from the cache" : "compile and load",
                duration(report.load), duration(report.setUp), report.peakBytes / 1'000'000);
  for (const FunctionTime &function : report.functions) {
    os << formatv("\n{0}: minimum {1}, median {2} over {3} calls", function.name,
                  duration(function.minimum), duration(function.median), function.calls);
    if (function.prepare > 0) os << "; keys prepared in " << duration(function.prepare);
    os << "\n";
    double total = 0;
    for (const KernelTime &kernel : function.kernels) total += kernel.seconds;
    for (const KernelTime &kernel : function.kernels)
      os << formatv("  {0,10} {1,6:p1} {2,4} x {3}\n", duration(kernel.seconds),
                    kernel.seconds / total, kernel.launches, kernel.name);
  }
}

void printJson(const Report &report, raw_ostream &os) {
  json::Array functions;
  for (const FunctionTime &function : report.functions) {
    json::Array kernels;
    for (const KernelTime &kernel : function.kernels)
      kernels.push_back(json::Object{
          {"name", kernel.name}, {"launches", kernel.launches}, {"mean_ms", kernel.seconds * 1e3}});
    functions.push_back(json::Object{{"name", function.name},
                                     {"calls", function.calls},
                                     {"min_ms", function.minimum * 1e3},
                                     {"median_ms", function.median * 1e3},
                                     {"prepare_ms", function.prepare * 1e3},
                                     {"key_bytes", function.keyBytes},
                                     {"input_bytes", json::Object(function.inputBytes)},
                                     {"kernels", std::move(kernels)}});
  }
  const hec_variant &variant = report.code.variant();
  json::Value all = json::Object{{"target", report.target},
                                 {"variant", variant.name},
                                 {"emulated", report.code.isEmulated()},
                                 {"schedule", report.schedule},
                                 {"threads", report.threads},
                                 {"cached", report.code.wasCached()},
                                 {"load_ms", report.load * 1e3},
                                 {"context_ms", report.setUp * 1e3},
                                 {"kernel_count", variant.kernel_count},
                                 {"table_bytes", variant.table_bytes},
                                 {"workspace_bytes", variant.workspace_bytes},
                                 {"peak_memory_bytes", report.peakBytes},
                                 {"functions", std::move(functions)}};
  os << formatv("{0:2}\n", all);
}

} // namespace

Error benchProgram(mlir::ModuleOp program, const Request &request) {
  Expected<Workload> workload = Workload::create(program, request);
  if (!workload) return workload.takeError();
  Stopwatch watch;
  auto code = Executable::load(program, request.options, request.emulate);
  if (!code) return code.takeError();
  double load = watch.seconds();
  Expected<Context> context = Context::create(*code, request.threads);
  if (!context) return context.takeError();
  Report report{.code = **code,
                .target = request.options.target->name,
                .schedule = request.options.schedule.str(),
                .threads = context->threads(),
                .load = load,
                .setUp = watch.seconds() - load};

  for (size_t index : workload->selected) {
    Expected<Call> call = Call::create(*workload, index, *context);
    if (!call) return call.takeError();
    FunctionTime &time = report.functions.emplace_back();
    time.name = workload->interface.functions[index].name;
    time.prepare = call->prepareSeconds;
    for (unsigned group : workload->interface.functions[index].keyGroups)
      time.keyBytes += report.code.variant().preparers[group].parameters[0].bytes;
    for (const Parameter &input :
         inputsOf(workload->interface.functions[index], workload->interface))
      time.inputBytes[input.name] = Layout(input.type).bytes();
    if (request.inPlace)
      if (Error error = call->workInPlace()) return error;
    if (Error error = timeCalls(*call, context->device() != nullptr, request.seconds)
                          .moveInto<CallTime>(time))
      return error;
    if (Error error = timeKernels(*call, *context, time)) return error;
  }
  report.peakBytes = peakBytes();
  (request.json ? printJson : printText)(report, outs());
  return Error::success();
}

} // namespace hec
