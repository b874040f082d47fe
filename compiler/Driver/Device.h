// The GPU that a loaded program runs on, real or emulated.
#pragma once

#include "compiler/Driver/Library.h"

#include "cuda/device.h"
#include "cuda/emulator/control.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace hec {

/// It keeps the code that made it loaded, and serves every program of the process that runs on
/// the same GPU, or every program on the emulator.
using DeviceMemory = std::shared_ptr<void>;

/// cuda/device.h has the rules. A null stream is the default one.
class Device {
public:
  static llvm::Expected<Device> of(Library program, bool emulated);

  /// The number of this thread's current GPU.
  llvm::Expected<int> current() const;

  /// The bytes are not cleared. Those of a `secret` are wiped when it is freed.
  llvm::Expected<DeviceMemory> allocate(size_t bytes, bool secret = false) const;
  /// Copies to, from or within the GPU after the work on `stream`, and waits.
  llvm::Error transfer(void *to, const void *from, size_t bytes, hec_stream stream = nullptr) const;

  /// Waits for the work on `stream`. A fault within a kernel shows here.
  llvm::Error synchronize(hec_stream stream = nullptr) const;

  /// The memory accesses of each kernel that `work` launches. Only the emulator counts them.
  llvm::Expected<std::vector<hec_access_counts>>
  countAccesses(llvm::function_ref<llvm::Error()> work) const;

  /// With CUDA's own text for its errors.
  llvm::Error toError(hec_status status) const;

private:
  friend class Context;

  Library library;
  decltype(&hec_cuda_create) contextCreate = nullptr;
  decltype(&hec_cuda_message) message = nullptr;
  decltype(&hec_cuda_current) currentGpu = nullptr;
  decltype(&hec_cuda_allocate) memoryAllocate = nullptr;
  decltype(&hec_cuda_free) memoryFree = nullptr;
  decltype(&hec_cuda_wipe_and_free) memoryWipeAndFree = nullptr;
  decltype(&hec_cuda_transfer) memoryTransfer = nullptr;
  decltype(&hec_cuda_synchronize) streamSynchronize = nullptr;
  decltype(&hec_emulator_count) countsEnable = nullptr;
  decltype(&hec_emulator_counts) countsRead = nullptr;
};

} // namespace hec
