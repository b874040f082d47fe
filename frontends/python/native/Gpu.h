// The process's GPU. hec links no CUDA library, so it borrows these functions from the first
// program that it loads for `cuda`, and builds a small one if they are needed earlier.
#pragma once

#include "compiler/Driver/Executable.h"

namespace hec::python::gpu {

/// DLPack's number for CUDA's legacy default stream, on which all of hec's work goes.
constexpr int kStream = 1;

/// Raises unless `code` runs on the GPU of all earlier programs.
void adopt(const std::shared_ptr<const Executable> &code);

int ordinal();
/// It is wiped when it is freed.
DeviceMemory allocate(size_t bytes);
/// In any direction. It waits, without the GIL.
void transfer(void *to, const void *from, size_t bytes);

} // namespace hec::python::gpu
