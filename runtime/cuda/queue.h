// How generated code queues its work on the context's stream. Failures go to `hec_fail`, and
// nothing is queued after one.
#ifndef HEC_CUDA_QUEUE_H
#define HEC_CUDA_QUEUE_H

#include "core/context.h"

#ifdef __cplusplus
extern "C" {
#endif

// Device memory in which item i of a batch starts at `base + i * stride` bytes.
typedef struct hec_span {
  const void *base;
  int64_t stride;
} hec_span;

// The blocks of one item, the threads of a block, and its dynamic shared memory.
typedef struct hec_shape {
  int blocks, threads, shared_bytes;
} hec_shape;

// Launches `kernel` for each item of the batch's current chunk. `index` is its place in the
// variant's `kernel_names`.
void hec_cuda_enqueue(hec_context *context, const void *kernel, int index, hec_shape shape,
                      void **arguments);

// Copies `bytes` of each item of the current chunk.
void hec_cuda_copy(hec_context *context, hec_span to, hec_span from, int64_t bytes);

// Fails the call unless each item's exponent is odd. It waits for the stream to read them.
void hec_cuda_require_odd(hec_context *context, hec_span exponents);

// Loads `kernel` on the GPU, and lets its blocks have that much shared memory.
void hec_cuda_load(hec_context *context, const void *kernel, int shared_bytes);

#ifdef __cplusplus
}
#endif

#endif
