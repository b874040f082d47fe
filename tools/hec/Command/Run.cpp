// `hec run`.
#include "compiler/Analysis/Application.h"
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Hls.h"
#include "tools/hec/Command/Results.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace hec {
namespace {

using AccessCounts = std::vector<hec_access_counts>;

Expected<Context> start(mlir::ModuleOp program, const CompileOptions &options,
                        const Request &request) {
  auto code = Executable::load(program, options, request.emulate);
  if (!code) return code.takeError();
  return Context::create(*code, request.threads);
}

Expected<Results> evaluate(const Workload &workload, size_t function, Context &context,
                           AccessCounts *counts = nullptr, PortCounts *ports = nullptr) {
  Expected<Call> call = Call::create(workload, function, context);
  if (!call) return call.takeError();
  // Preparing the keys does not count.
  if (ports)
    if (Error error = PortCounts::take(context).takeError()) return error;
  auto run = [&] { return call->run(); };
  if (Error error = counts ? context.device()->countAccesses(run).moveInto(*counts) : run())
    return error;
  if (ports)
    if (Error error = PortCounts::take(context).moveInto(*ports)) return error;
  if (Error error = call->fetch()) return error;
  return std::move(call->results);
}

void printCounts(const AccessCounts &kernels) {
  constexpr uint64_t kSectorBytes = 32;
  constexpr const char *kRow = "{0,10} {1,12} {2,13} {3,10} {4,10} {5,13} {6,15} {7,14}  {8}\n";
  outs() << formatv(kRow, "launches", "bytes_read", "bytes_written", "sectors", "fewest",
                    "table_sectors", "shared_accesses", "bank_conflicts", "kernel");
  for (const hec_access_counts &each : kernels)
    outs() << formatv(kRow, each.launches, each.sectors_read * kSectorBytes,
                      each.sectors_written * kSectorBytes, each.sectors_read + each.sectors_written,
                      each.fewest_sectors, each.table_sectors, each.shared_accesses,
                      each.bank_conflicts, each.kernel);
}

StringRef bytesOf(const Buffer &buffer) { return {buffer.bytes().data(), buffer.bytes().size()}; }

std::string digest(const Results &results) {
  SHA256 hash;
  for (const Buffer &result : results) hash.update(bytesOf(result));
  return "sha256 " + toHex(hash.final(), /*LowerCase=*/true);
}

Error save(const Function &function, const Results &results, StringRef folder) {
  for (auto [result, buffer] : zip(function.results, results)) {
    std::string path = joinPath(folder, function.name + "." + result.name + ".bin");
    if (Error error = writeFile(path, bytesOf(buffer), handlesSecrets(function))) return error;
  }
  return Error::success();
}

} // namespace

Error runProgram(mlir::ModuleOp program, const Request &request) {
  if (!request.data.empty() && !applicationOf(program))
    return makeError("name one .he file, as in 'hec run prog.he'");
  if (!request.key.empty() || !request.data.empty() ||
      (applicationOf(program) && !request.check && request.functions.empty()))
    return runOnCiphertexts(program, request);
  Expected<Workload> workload = Workload::create(program, request);
  if (!workload) return workload.takeError();
  Expected<Context> context = start(program, request.options, request);
  if (!context) return context.takeError();
  std::optional<Context> oracle;
  if (request.check)
    if (Error error = start(program, {&Target::oracle(), {}}, request).moveInto(oracle))
      return error;

  // Files are written only once every function has succeeded.
  std::map<size_t, Results> kept;
  for (size_t index : workload->selected) {
    const Function &function = workload->interface.functions[index];
    const bool countsPorts = request.countAccesses && request.options.target->isHls(),
               countsSectors = request.countAccesses && !countsPorts;
    AccessCounts counts;
    PortCounts ports;
    Expected<Results> results =
        evaluate(*workload, index, *context, countsSectors ? &counts : nullptr,
                 countsPorts ? &ports : nullptr);
    if (!results) return results.takeError();
    if (oracle) {
      Expected<Results> expected = evaluate(*workload, index, *oracle);
      if (!expected) return expected.takeError();
      if (Error error = compare(function, *results, *expected)) return error;
    }
    // A digest would let its reader test guesses at the user's secret.
    outs() << function.name << ": "
           << (workload->readsSecretFile(function) ? "secret, so no digest" : digest(*results))
           << (oracle ? ", matches gmp\n" : "\n");
    if (countsSectors) printCounts(counts);
    if (countsPorts)
      if (Error error = ports.print()) return error;
    outs().flush();
    if (!request.output.empty()) kept[index] = std::move(*results);
  }
  for (const auto &[index, results] : kept)
    if (Error error = save(workload->interface.functions[index], results, request.output))
      return error;
  return Error::success();
}

} // namespace hec
