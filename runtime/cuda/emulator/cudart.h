// Stands in for the part of <cuda_runtime_api.h> that hec and its checks use. Names, values and
// signatures are CUDA's. The symbols are not, so a process can hold the real runtime too.
#ifndef HEC_CUDA_EMULATOR_CUDART_H
#define HEC_CUDA_EMULATOR_CUDART_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInvalidPitchValue = 12,
  cudaErrorStubLibrary = 34,
  cudaErrorInsufficientDriver = 35,
  cudaErrorInvalidDeviceFunction = 98,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorIllegalState = 401,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchFailure = 719,
  cudaErrorStreamCaptureUnsupported = 900,
  cudaErrorStreamCaptureInvalidated = 901,
} cudaError_t;

enum cudaMemcpyKind { cudaMemcpyDefault = 4 };
enum cudaMemoryType { cudaMemoryTypeUnregistered = 0, cudaMemoryTypeDevice = 2 };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal = 0 };
enum { cudaStreamNonBlocking = 1 };

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t, *cudaGraphExec_t;

typedef struct dim3 {
  unsigned x, y, z;
} dim3;

struct cudaPointerAttributes {
  enum cudaMemoryType type;
  int device;
};

// NOLINTBEGIN(readability-identifier-naming)
#define HEC_STAND_IN(name, ...) cudaError_t name(__VA_ARGS__) __asm__("hec_emulated_" #name)

const char *cudaGetErrorString(cudaError_t error) __asm__("hec_emulated_cudaGetErrorString");

HEC_STAND_IN(cudaGetDevice, int *device);
HEC_STAND_IN(cudaSetDevice, int device);
HEC_STAND_IN(cudaDeviceSynchronize, void);

HEC_STAND_IN(cudaMalloc, void **block, size_t bytes);
HEC_STAND_IN(cudaFree, void *block);
HEC_STAND_IN(cudaPointerGetAttributes, struct cudaPointerAttributes *place, const void *pointer);
HEC_STAND_IN(cudaMemsetAsync, void *block, int value, size_t bytes, cudaStream_t stream);
HEC_STAND_IN(cudaMemcpyAsync, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
             cudaStream_t stream);
HEC_STAND_IN(cudaMemcpy2DAsync, void *to, size_t to_pitch, const void *from, size_t from_pitch,
             size_t bytes, size_t rows, enum cudaMemcpyKind kind, cudaStream_t stream);

HEC_STAND_IN(cudaFuncSetAttribute, const void *kernel, enum cudaFuncAttribute attribute, int value);
HEC_STAND_IN(cudaLaunchKernel, const void *kernel, dim3 grid, dim3 block, void **arguments,
             size_t shared_bytes, cudaStream_t stream);

HEC_STAND_IN(cudaStreamCreateWithFlags, cudaStream_t *stream, unsigned flags);
HEC_STAND_IN(cudaStreamDestroy, cudaStream_t stream);
HEC_STAND_IN(cudaStreamSynchronize, cudaStream_t stream);

HEC_STAND_IN(cudaEventCreate, cudaEvent_t *event);
HEC_STAND_IN(cudaEventDestroy, cudaEvent_t event);
HEC_STAND_IN(cudaEventRecord, cudaEvent_t event, cudaStream_t stream);
HEC_STAND_IN(cudaEventSynchronize, cudaEvent_t event);
HEC_STAND_IN(cudaEventElapsedTime, float *milliseconds, cudaEvent_t start, cudaEvent_t stop);

HEC_STAND_IN(cudaStreamBeginCapture, cudaStream_t stream, enum cudaStreamCaptureMode mode);
HEC_STAND_IN(cudaStreamEndCapture, cudaStream_t stream, cudaGraph_t *graph);
HEC_STAND_IN(cudaGraphInstantiateWithFlags, cudaGraphExec_t *runnable, cudaGraph_t graph,
             unsigned long long flags);
HEC_STAND_IN(cudaGraphLaunch, cudaGraphExec_t runnable, cudaStream_t stream);
HEC_STAND_IN(cudaGraphDestroy, cudaGraph_t graph);
HEC_STAND_IN(cudaGraphExecDestroy, cudaGraphExec_t runnable);
// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif
