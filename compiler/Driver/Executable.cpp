#include "compiler/Driver/Executable.h"

#include "compiler/Driver/Support.h"

#include <dlfcn.h>

using namespace llvm;

namespace hec {

static Error toError(hec_status status) {
  return status == HEC_OK ? Error::success() : createStringError(hec_status_message(status));
}

Expected<std::shared_ptr<const Executable>>
Executable::load(mlir::ModuleOp program, const CompileOptions &options, bool emulate) {
  auto host = HostPath::choose(*options.target, emulate);
  if (!host) return host.takeError();
  auto object = buildSharedObject(program, *host, options.schedule);
  if (!object) return object.takeError();

  // LLVM's loader would make the symbols global, and all programs use the same names.
  void *library = dlopen(object->path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) return makeError("cannot load the compiled program: {0}", dlerror());
  auto code = std::make_shared<Executable>();
  code->library = {library, dlclose};
  code->emulated = host->emulated;
  code->cached = object->wasCached;

  const char *missing = nullptr;
  auto bind = [&]<typename T>(T *&pointer, const char *name) {
    pointer = reinterpret_cast<T *>(dlsym(library, name));
    if (!pointer) missing = name;
  };
  bind(code->loaded, kJitSymbol.data());
  bind(code->contextCreate, "hec_context_create");
  bind(code->contextClone, "hec_context_clone");
  bind(code->contextDestroy, "hec_context_destroy");
  bind(code->contextThreads, "hec_context_threads");
  bind(code->keyPrepare, "hec_key_prepare");
  bind(code->keyDestroy, "hec_key_destroy");
  bind(code->callBatch, "hec_call_batch");
  bind(code->profileEnable, "hec_profile_enable");
  bind(code->profileRead, "hec_profile_read");
  if (missing) return makeError("the compiled program does not export '{0}'", missing);
  return code;
}

Expected<Context> Context::create(const std::shared_ptr<const Executable> &code, size_t threads) {
  hec_context *context = nullptr;
  if (Error error = toError(code->contextCreate(code->loaded, threads, &context))) return error;
  return Context(code, context);
}

Expected<Context> Context::clone() const {
  hec_context *context = nullptr;
  if (Error error = toError(code->contextClone(handle.get(), 0, &context))) return error;
  return Context(code, context);
}

Expected<PreparedKey> Context::prepare(size_t group, ArrayRef<const void *> keys) {
  assert(keys.size() + 1 == code->loaded->preparers[group].parameter_count);
  hec_key *key = nullptr;
  if (Error error = toError(code->keyPrepare(handle.get(), group, keys.data(), &key))) return error;
  return PreparedKey(key, [code = code](hec_key *used) { code->keyDestroy(used); });
}

Error Context::call(size_t function, ArrayRef<const void *> arguments, size_t batch) {
  assert(arguments.size() == code->loaded->functions[function].parameter_count);
  return toError(code->callBatch(handle.get(), function, batch, arguments.data()));
}

Expected<std::vector<hec_kernel_profile>> Context::profile(function_ref<Error()> work) {
  if (Error error = toError(code->profileEnable(handle.get(), true))) return error;
  Error outcome = work();
  outcome = joinErrors(std::move(outcome), toError(code->profileEnable(handle.get(), false)));
  if (outcome) return outcome;
  std::vector<hec_kernel_profile> kernels(code->loaded->kernel_count);
  for (auto [index, kernel] : enumerate(kernels))
    if (Error error = toError(code->profileRead(handle.get(), index, &kernel))) return error;
  return kernels;
}

} // namespace hec
