// The twins of the device functions in cuda/launch.h. No standard C++ header or library is used, so
// that a program compiles quickly and links like C.
#ifndef HEC_CUDA_EMULATOR_KERNEL_H
#define HEC_CUDA_EMULATOR_KERNEL_H

#include "core/memory.h"
#include "cuda/emulator/thread.h"
#include "cuda/queue.h"

#define __global__
#define __device__
#define __forceinline__ inline __attribute__((always_inline, unused))
#define __launch_bounds__(...)

HEC_DEVICE int hec_thread() { return hec_here.thread; }
HEC_DEVICE int hec_block() { return hec_here.block; }
HEC_DEVICE int hec_batch_item() { return hec_here.item; }
HEC_DEVICE char *hec_shared() { return hec_here.shared; }

// The promise that nvcc is given is checked here.
HEC_DEVICE char *hec_table(hec_span span) {
  if ((uintptr_t)span.base % HEC_ALIGNMENT) hec_emulator_fault("a table is misaligned");
  return (char *)span.base;
}

template <hec_access access, class T> HEC_DEVICE T *hec_reach(T *word, int site) {
  bool watched = access < HEC_SHARED_LOAD
                     ? hec_here.counting
                     : (uintptr_t)word - (uintptr_t)hec_here.shared >= hec_here.unwatched_bytes;
  if (__builtin_expect(watched, false)) hec_emulator_access(word, sizeof(T), access, site);
  return word;
}

#define hec_barrier() ((void)hec_emulator_barrier(false, __COUNTER__))
#define hec_barrier_any(vote) hec_emulator_barrier(vote, __COUNTER__)
#define hec_load_global(word) (*hec_reach<HEC_GLOBAL_LOAD>(word, __COUNTER__))
#define hec_load_shared(word) (*hec_reach<HEC_SHARED_LOAD>(word, __COUNTER__))
#define hec_lookup(word) (*hec_reach<HEC_TABLE_LOAD>(word, __COUNTER__))
#define hec_store_global(word, x) ((void)(*hec_reach<HEC_GLOBAL_STORE>(word, __COUNTER__) = (x)))
#define hec_store_shared(word, x) ((void)(*hec_reach<HEC_SHARED_STORE>(word, __COUNTER__) = (x)))

template <class T> static T hec_take(const hec_slot *&slots) {
  static_assert(sizeof(T) <= sizeof(hec_slot));
  T value;
  __builtin_memcpy(&value, slots++, sizeof value);
  return value;
}

template <class... Parameters>
static void hec_call_kernel(const void *kernel, const hec_slot *slots) {
  // Only within braces are arguments evaluated in order.
  struct call {
    call(const void *kernel, Parameters... arguments) {
      ((void (*)(Parameters...))kernel)(arguments...);
    }
  };
  (void)call{kernel, hec_take<Parameters>(slots)...};
}

template <class... Parameters>
static const void *hec_handle(void (*kernel)(Parameters...), const char *name) {
  static constexpr size_t sizes[] = {sizeof(Parameters)..., 0};
  static constexpr hec_signature signature = {sizeof...(Parameters), sizes,
                                              hec_call_kernel<Parameters...>};
  hec_emulator_register((const void *)kernel, &signature, name);
  return (const void *)kernel;
}

#endif
