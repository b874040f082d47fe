// What this machine has for CUDA.
#pragma once

#include "llvm/Support/Error.h"

namespace hec {

/// The compute capabilities of the GPUs that can run the target, such as 90, each once. It is an
/// error if there is none.
llvm::Expected<std::vector<int>> findGpuArchitectures();

/// The path of nvcc: from the path, NVIDIA's wheels in a Python environment, or /usr/local/cuda.
llvm::Expected<std::string> findNvcc();

} // namespace hec
