// What callers of a program compiled for CUDA need beyond core/context.h. It is plain C, and needs
// no CUDA header.
#ifndef HEC_CUDA_DEVICE_H
#define HEC_CUDA_DEVICE_H

#include "core/context.h"

#ifdef __cplusplus
extern "C" {
#endif

// The same type as cudaStream_t. Null is the default stream.
typedef struct CUstream_st *hec_stream;

// A context on the current GPU. It waits for its tables to arrive, so that the first call may come
// on any stream, or during a capture.
hec_status hec_cuda_create(const hec_variant *variant, hec_context **context);

// Later calls queue their work on `stream`; a new context or clone uses the default stream. All
// calls of a context share its scratch memory, so order the new stream behind the old one's work,
// or give each stream a clone.
hec_status hec_cuda_set_stream(hec_context *context, hec_stream stream);

// The cudaError_t behind a status, or 0 if the failure was not CUDA's.
int hec_cuda_error(hec_status status);

// `hec_status_message`, with CUDA's own text for its errors.
const char *hec_cuda_message(hec_status status);

// The rest is for callers that do not use CUDA themselves. Memory and streams from CUDA's own
// functions serve as well.

// The number of this thread's current GPU.
hec_status hec_cuda_current(int *gpu);

// On failure `*block` is null.
hec_status hec_cuda_allocate(size_t bytes, void **block);
// Waits for the GPU. Accepts null.
hec_status hec_cuda_free(void *block);
// The same, after writing zeros over the first `bytes`.
hec_status hec_cuda_wipe_and_free(void *block, size_t bytes);

// Copies to, from or within the GPU after the work on `stream`, and waits.
hec_status hec_cuda_transfer(hec_stream stream, void *to, const void *from, size_t bytes);

// The stream does not synchronise with the default stream.
hec_status hec_cuda_stream_create(hec_stream *stream);
hec_status hec_cuda_stream_destroy(hec_stream stream);
// Waits for the work on `stream`. A fault within a kernel shows here.
hec_status hec_cuda_synchronize(hec_stream stream);

#ifdef __cplusplus
}
#endif

#endif
