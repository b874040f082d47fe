// What a generated CUDA file needs to place its threads, reach memory and launch its kernels. With
// HEC_EMULATE_CUDA, the same file is plain C++ that runs on the emulator.
#ifndef HEC_CUDA_LAUNCH_H
#define HEC_CUDA_LAUNCH_H

#include "cuda/queue.h"

// A parameter of this type takes no part in deduction, so its argument is converted.
template <class T> struct hec_exactly {
  using type = T;
};

#define HEC_DEVICE static __device__ __forceinline__

#ifdef HEC_EMULATE_CUDA
#include "cuda/emulator/kernel.h"
#else

HEC_DEVICE int hec_thread() { return (int)threadIdx.x; }
HEC_DEVICE int hec_block() { return (int)blockIdx.x; }
HEC_DEVICE int hec_batch_item() { return (int)blockIdx.y; }

HEC_DEVICE char *hec_shared() {
  extern __shared__ __align__(16) char hec_shared_bytes[];
  return hec_shared_bytes;
}

HEC_DEVICE char *hec_table(hec_span span) {
  return (char *)__builtin_assume_aligned(span.base, 64);
}

HEC_DEVICE void hec_barrier() { __syncthreads(); }
HEC_DEVICE bool hec_barrier_any(bool vote) { return __syncthreads_or(vote); }

template <class T> HEC_DEVICE T hec_load_global(const T *word) { return *word; }
template <class T> HEC_DEVICE T hec_load_shared(const T *word) { return *word; }
template <class T> HEC_DEVICE T hec_lookup(const T *word) { return __ldg(word); }
template <class T> HEC_DEVICE void hec_store_global(T *word, typename hec_exactly<T>::type x) {
  *word = x;
}
template <class T> HEC_DEVICE void hec_store_shared(T *word, typename hec_exactly<T>::type x) {
  *word = x;
}

template <class... Parameters>
static const void *hec_handle(void (*kernel)(Parameters...), const char * /*name*/) {
  return (const void *)kernel;
}

#endif

HEC_DEVICE char *hec_item(hec_span span) {
  return (char *)span.base + hec_batch_item() * span.stride;
}

// Inlined, hundreds of launches in one function take the host's compiler minutes.
template <class... Parameters>
__attribute__((noinline)) static void
hec_cuda_launch(hec_context *context, void (*kernel)(Parameters...), int index, hec_shape shape,
                typename hec_exactly<Parameters>::type... arguments) {
  void *addresses[] = {&arguments..., nullptr};
  const char *name = hec_context_variant(context)->kernel_names[index];
  hec_cuda_enqueue(context, hec_handle(kernel, name), index, shape, addresses);
}

template <class... Parameters>
static void hec_cuda_allow_shared(hec_context *context, void (*kernel)(Parameters...), int bytes) {
  hec_cuda_load(context, hec_handle(kernel, nullptr), bytes);
}

#endif
