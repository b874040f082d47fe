#include "compiler/Driver/CudaHost.h"

#include "compiler/Driver/Library.h"
#include "compiler/Driver/Support.h"
#include "compiler/Driver/Wheels.h"

#include "llvm/Support/Program.h"

#include <set>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hec {
namespace {

constexpr int kOldestArchitecture = 80;

Error noGpu(const Twine &cause) {
  return makeError("the target 'cuda' needs an NVIDIA GPU, but {0}; use --emulate to run the same "
                   "code slowly on the CPU",
                   cause.str());
}

} // namespace

// The driver is asked directly, so that nothing is compiled for a machine that cannot run it.
Expected<std::vector<int>> findGpuArchitectures() {
  constexpr int kMajorAttribute = 75, kMinorAttribute = 76, kNoDevice = 100;
  // Once it is initialised, the driver stays loaded.
  static auto *const kDriver = new std::optional(expectedToOptional(Library::open("libcuda.so.1")));
  if (!*kDriver) return noGpu("this machine has no driver for one (libcuda.so.1)");
  Library driver = **kDriver;
  int (*initialise)(unsigned) = nullptr, (*getCount)(int *) = nullptr;
  int (*getDevice)(int *, int) = nullptr, (*getAttribute)(int *, int, int) = nullptr;
  driver.bind(initialise, "cuInit");
  driver.bind(getCount, "cuDeviceGetCount");
  driver.bind(getDevice, "cuDeviceGet");
  driver.bind(getAttribute, "cuDeviceGetAttribute");
  if (Error error = driver.check()) return error;

  int count = 0, status = initialise(0);
  if (status == 0) status = getCount(&count);
  std::set<int> found;
  for (int index = 0; index < count && status == 0; ++index) {
    int device = 0, major = 0, minor = 0;
    status = getDevice(&device, index);
    if (status == 0) status = getAttribute(&major, kMajorAttribute, device);
    if (status == 0) status = getAttribute(&minor, kMinorAttribute, device);
    found.insert(10 * major + minor);
  }
  if (status != 0 && status != kNoDevice) return noGpu("its driver gives error " + Twine(status));
  if (found.empty()) return noGpu("its driver finds none");
  if (int newest = *found.rbegin(); newest < kOldestArchitecture)
    return noGpu(formatv("this one is sm_{0}, older than sm_{1}", newest, kOldestArchitecture));
  return std::vector(found.lower_bound(kOldestArchitecture), found.end());
}

Expected<std::string> findNvcc() {
  if (auto path = sys::findProgramByName("nvcc")) return *path;
  std::vector<std::string> candidates = placesInWheels("nvidia/cu13/bin/nvcc");
  candidates.emplace_back("/usr/local/cuda/bin/nvcc");
  for (const std::string &path : candidates)
    if (fs::can_execute(path)) return path;
  return makeError("nvcc was not found; put it on the path, name it in CUDACXX, or run "
                   "pip install 'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.*'");
}

} // namespace hec
