// A program that is loaded into this process, and calls to it.
#pragma once

#include "compiler/Analysis/Interface.h"
#include "compiler/Driver/Device.h"
#include "compiler/Driver/Jit.h"

#include "core/context.h"

namespace hec {

/// Contexts and keys keep the code that made them loaded.
using PreparedKey = std::shared_ptr<hec_key>;

class Executable {
public:
  /// Compiles `program`, or finds it in the cache. Remarks and errors in the program go to its
  /// context's diagnostic handler.
  static llvm::Expected<std::shared_ptr<const Executable>>
  load(mlir::ModuleOp program, const CompileOptions &options, bool emulate = false);

  const hec_variant &variant() const { return *loaded; }
  bool isEmulated() const { return emulated; }
  bool wasCached() const { return cached; }
  /// Null on the CPU. Otherwise results, operands and keys to prepare are in its memory.
  const Device *device() const { return gpu ? &*gpu : nullptr; }

private:
  friend class Context;

  llvm::Error toError(hec_status status) const;

  Library library;
  std::optional<Device> gpu;
  const hec_variant *loaded = nullptr;
  bool emulated = false, cached = false;

  /// The library's own copy of the runtime.
  decltype(&hec_context_create) contextCreate = nullptr;
  decltype(&hec_context_clone) contextClone = nullptr;
  decltype(&hec_context_destroy) contextDestroy = nullptr;
  decltype(&hec_context_threads) contextThreads = nullptr;
  decltype(&hec_key_prepare) keyPrepare = nullptr;
  decltype(&hec_key_destroy) keyDestroy = nullptr;
  decltype(&hec_call_batch) callBatch = nullptr;
  decltype(&hec_profile_enable) profileEnable = nullptr;
  decltype(&hec_profile_read) profileRead = nullptr;
};

/// Tables, scratch memory and threads. It runs one call at a time; core/context.h has the rules.
/// Functions and key groups are numbered as in the program's `Interface`.
class Context {
public:
  /// With `threads` 0, the count is HEC_NUM_THREADS or else the CPUs.
  static llvm::Expected<Context> create(const std::shared_ptr<const Executable> &code,
                                        size_t threads = 0);
  /// Another context that shares this one's tables.
  llvm::Expected<Context> clone() const;

  hec_context *get() const { return handle.get(); }
  size_t threads() const { return code->contextThreads(handle.get()); }

  const Device *device() const { return code->device(); }
  Library library() const { return code->library; }

  llvm::Expected<PreparedKey> prepare(size_t group, llvm::ArrayRef<const void *> keys);

  /// `arguments` are the results, the operands and then the prepared keys. A call to a device
  /// returns once its work is queued.
  llvm::Error call(size_t function, llvm::ArrayRef<const void *> arguments, size_t batch = 1);

  /// The time that each kernel takes during `work`.
  llvm::Expected<std::vector<hec_kernel_profile>> profile(llvm::function_ref<llvm::Error()> work);

private:
  Context(const std::shared_ptr<const Executable> &code, hec_context *context)
      : code(code), handle(context, [code](hec_context *used) { code->contextDestroy(used); }) {}

  std::shared_ptr<const Executable> code;
  std::shared_ptr<hec_context> handle;
};

} // namespace hec
