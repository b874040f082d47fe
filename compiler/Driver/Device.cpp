#include "compiler/Driver/Device.h"

using namespace llvm;

namespace hec {

Expected<Device> Device::of(Library program, bool emulated) {
  Device device;
  program.bind(device.contextCreate, "hec_cuda_create");
  program.bind(device.message, "hec_cuda_message");
  program.bind(device.currentGpu, "hec_cuda_current");
  program.bind(device.memoryAllocate, "hec_cuda_allocate");
  program.bind(device.memoryFree, "hec_cuda_free");
  program.bind(device.memoryWipeAndFree, "hec_cuda_wipe_and_free");
  program.bind(device.memoryTransfer, "hec_cuda_transfer");
  program.bind(device.streamSynchronize, "hec_cuda_synchronize");
  if (emulated) {
    program.bind(device.countsEnable, "hec_emulator_count");
    program.bind(device.countsRead, "hec_emulator_counts");
  }
  if (Error error = program.check()) return error;
  device.library = std::move(program);
  return device;
}

Error Device::toError(hec_status status) const {
  if (status == HEC_OK) return Error::success();
  if (status < HEC_ERROR_CUDA) return createStringError(message(status));
  return createStringError("CUDA error %d: %s", status - HEC_ERROR_CUDA, message(status));
}

Expected<int> Device::current() const {
  int gpu = 0;
  if (Error error = toError(currentGpu(&gpu))) return error;
  return gpu;
}

Expected<DeviceMemory> Device::allocate(size_t bytes, bool secret) const {
  void *block = nullptr;
  if (Error error = toError(memoryAllocate(bytes, &block))) return error;
  return DeviceMemory(block, [device = *this, bytes, secret](void *used) {
    secret ? device.memoryWipeAndFree(used, bytes) : device.memoryFree(used);
  });
}

Error Device::transfer(void *to, const void *from, size_t bytes, hec_stream stream) const {
  return toError(memoryTransfer(stream, to, from, bytes));
}

Error Device::synchronize(hec_stream stream) const { return toError(streamSynchronize(stream)); }

Expected<std::vector<hec_access_counts>> Device::countAccesses(function_ref<Error()> work) const {
  assert(countsEnable && "only the emulator counts");
  countsEnable(true);
  Error outcome = work();
  countsEnable(false);
  if (outcome) return outcome;
  std::vector<hec_access_counts> kernels;
  for (hec_access_counts next; countsRead(kernels.size(), &next);) kernels.push_back(next);
  return kernels;
}

} // namespace hec
