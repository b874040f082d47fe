// The CUDA runtime's C interface, or the emulator's stand-in for it. Not for callers.
#ifndef HEC_CUDA_CUDART_H
#define HEC_CUDA_CUDART_H

#include "core/status.h"

#ifdef HEC_EMULATE_CUDA
#include "cuda/emulator/cudart.h"
#else
#include <cuda_runtime_api.h>
#endif

static inline hec_status hec_cuda_status(cudaError_t error) {
  return error == cudaSuccess ? HEC_OK : (hec_status)(HEC_ERROR_CUDA + (int)error);
}

#endif
