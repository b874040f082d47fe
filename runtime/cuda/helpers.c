// Errors, memory and streams, for callers that do not use CUDA themselves.
#include "cuda/cudart.h"
#include "cuda/device.h"

int hec_cuda_error(hec_status status) {
  return status >= HEC_ERROR_CUDA ? (int)status - HEC_ERROR_CUDA : 0;
}

const char *hec_cuda_message(hec_status status) {
  int error = hec_cuda_error(status);
  return error ? cudaGetErrorString((cudaError_t)error) : hec_status_message(status);
}

hec_status hec_cuda_current(int *gpu) {
  return gpu ? hec_cuda_status(cudaGetDevice(gpu)) : HEC_ERROR_NULL_POINTER;
}

hec_status hec_cuda_allocate(size_t bytes, void **block) {
  if (!block) return HEC_ERROR_NULL_POINTER;
  // CUDA gives null for no bytes, which a call would refuse.
  cudaError_t error = cudaMalloc(block, bytes ? bytes : 1);
  if (error != cudaSuccess) *block = NULL;
  return hec_cuda_status(error);
}

hec_status hec_cuda_free(void *block) { return block ? hec_cuda_status(cudaFree(block)) : HEC_OK; }

// Work on any stream may still read the block, and the zeros must land before it is reused.
static cudaError_t wipe_on_current_gpu(void *block, size_t bytes) {
  cudaError_t error = cudaDeviceSynchronize();
  if (error == cudaSuccess) error = cudaMemsetAsync(block, 0, bytes, NULL);
  return error == cudaSuccess ? cudaStreamSynchronize(NULL) : error;
}

static cudaError_t wipe(void *block, size_t bytes) {
  struct cudaPointerAttributes place;
  int current = 0;
  cudaError_t error = cudaPointerGetAttributes(&place, block);
  if (error == cudaSuccess) error = cudaGetDevice(&current);
  if (error != cudaSuccess) return error;
  if (place.device == current) return wipe_on_current_gpu(block, bytes);
  error = cudaSetDevice(place.device);
  if (error == cudaSuccess) error = wipe_on_current_gpu(block, bytes);
  cudaError_t restored = cudaSetDevice(current);
  return error == cudaSuccess ? restored : error;
}

hec_status hec_cuda_wipe_and_free(void *block, size_t bytes) {
  if (!block) return HEC_OK;
  hec_status wiped = hec_cuda_status(wipe(block, bytes)), freed = hec_cuda_free(block);
  return wiped == HEC_OK ? freed : wiped;
}

hec_status hec_cuda_transfer(hec_stream stream, void *to, const void *from, size_t bytes) {
  if (!to || !from) return HEC_ERROR_NULL_POINTER;
  cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
  return error == cudaSuccess ? hec_cuda_synchronize(stream) : hec_cuda_status(error);
}

hec_status hec_cuda_stream_create(hec_stream *stream) {
  if (!stream) return HEC_ERROR_NULL_POINTER;
  return hec_cuda_status(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
}

hec_status hec_cuda_stream_destroy(hec_stream stream) {
  return stream ? hec_cuda_status(cudaStreamDestroy(stream)) : HEC_OK;
}

hec_status hec_cuda_synchronize(hec_stream stream) {
  return hec_cuda_status(cudaStreamSynchronize(stream));
}
