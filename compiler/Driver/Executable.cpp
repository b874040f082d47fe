#include "compiler/Driver/Executable.h"

#include "compiler/Driver/HlsProject.h"

using namespace llvm;

namespace hec {

Error Executable::toError(hec_status status) const {
  if (gpu) return gpu->toError(status);
  return status == HEC_OK ? Error::success() : createStringError(hec_status_message(status));
}

Expected<std::shared_ptr<const Executable>>
Executable::load(mlir::ModuleOp program, const CompileOptions &options, bool emulate) {
  auto host = HostPath::choose(*options.target, emulate);
  if (!host) return host.takeError();
  if (host->variant == Variant::Hls) {
    host->emulated = true;
    if (Error error = simulationFlags(options.schedule.design).moveInto(host->flags)) return error;
  }
  auto object = buildSharedObject(program, *host, options.schedule);
  if (!object) return object.takeError();

  // The program holds the emulator from then on.
  std::optional<Library> emulator;
  if (!object->emulatorPath.empty())
    if (Error error = Library::open(object->emulatorPath).moveInto(emulator)) return error;
  auto code = std::make_shared<Executable>();
  Library &library = code->library;
  if (Error error = Library::open(object->path).moveInto(library)) return error;
  code->emulated = host->emulated;
  code->cached = object->wasCached;
  if (options.target->isCuda())
    if (Error error = Device::of(library, host->emulated).moveInto(code->gpu)) return error;

  library.bind(code->loaded, kJitSymbol.str().c_str());
  library.bind(code->contextCreate, "hec_context_create");
  library.bind(code->contextClone, "hec_context_clone");
  library.bind(code->contextDestroy, "hec_context_destroy");
  library.bind(code->contextThreads, "hec_context_threads");
  library.bind(code->keyPrepare, "hec_key_prepare");
  library.bind(code->keyDestroy, "hec_key_destroy");
  library.bind(code->callBatch, "hec_call_batch");
  library.bind(code->profileEnable, "hec_profile_enable");
  library.bind(code->profileRead, "hec_profile_read");
  if (Error error = library.check()) return error;
  return code;
}

Expected<Context> Context::create(const std::shared_ptr<const Executable> &code, size_t threads) {
  hec_context *context = nullptr;
  hec_status status = code->gpu ? code->gpu->contextCreate(code->loaded, &context)
                                : code->contextCreate(code->loaded, threads, &context);
  if (Error error = code->toError(status)) return error;
  return Context(code, context);
}

Expected<Context> Context::clone() const {
  hec_context *context = nullptr;
  if (Error error = code->toError(code->contextClone(handle.get(), 0, &context))) return error;
  return Context(code, context);
}

Expected<PreparedKey> Context::prepare(size_t group, ArrayRef<const void *> keys) {
  assert(keys.size() + 1 == code->loaded->preparers[group].parameter_count);
  hec_key *key = nullptr;
  if (Error error = code->toError(code->keyPrepare(handle.get(), group, keys.data(), &key)))
    return error;
  return PreparedKey(key, [code = code](hec_key *used) { code->keyDestroy(used); });
}

Error Context::call(size_t function, ArrayRef<const void *> arguments, size_t batch) {
  assert(arguments.size() == code->loaded->functions[function].parameter_count);
  return code->toError(code->callBatch(handle.get(), function, batch, arguments.data()));
}

Expected<std::vector<hec_kernel_profile>> Context::profile(function_ref<Error()> work) {
  if (Error error = code->toError(code->profileEnable(handle.get(), true))) return error;
  Error outcome = work();
  outcome = joinErrors(std::move(outcome), code->toError(code->profileEnable(handle.get(), false)));
  if (outcome) return outcome;
  std::vector<hec_kernel_profile> kernels(code->loaded->kernel_count);
  for (auto [index, kernel] : enumerate(kernels))
    if (Error error = code->toError(code->profileRead(handle.get(), index, &kernel))) return error;
  return kernels;
}

} // namespace hec
