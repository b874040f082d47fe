// A GPU as the device of a context, and the work that calls queue on its stream.
#include "cuda/queue.h"

#include "core/state.h"
#include "core/tables.h"
#include "cuda/cudart.h"
#include "cuda/device.h"

#include <stdlib.h>

enum {
  // Most of the L2 cache of an A100 or H100, so that one kernel's output is there for the next.
  SLOT_BUDGET = 24 << 20,
  MOST_SLOTS = 4096,
  // The limit of gridDim.y.
  MOST_ITEMS = 65535,
  // What any kernel may have without asking.
  DEFAULT_SHARED_BYTES = 48 << 10,
  MOST_TIMERS = 256,
};

typedef struct timer {
  cudaEvent_t start, stop;
  int kernel;
} timer;

typedef struct queue {
  int gpu;
  cudaStream_t stream;
  // Timed launches are read in bulk: a wait after each would add the launch's latency to its time.
  size_t running_timers;
  timer timers[MOST_TIMERS];
} queue;

static queue *queue_of(const hec_context *context) { return context->device_state; }

static bool succeeds(hec_context *context, cudaError_t error) {
  if (error != cudaSuccess) hec_fail(context, hec_cuda_status(error));
  return error == cudaSuccess;
}

static hec_status open_queue(hec_context *context, const hec_context *source) {
  int gpu = 0;
  cudaError_t error = cudaGetDevice(&gpu);
  if (error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver ||
      error == cudaErrorStubLibrary)
    return HEC_ERROR_NO_GPU;
  if (error != cudaSuccess) return hec_cuda_status(error);
  if (source && queue_of(source)->gpu != gpu) return HEC_ERROR_WRONG_GPU;
  context->device_state = calloc(1, sizeof(queue));
  if (!context->device_state) return HEC_ERROR_OUT_OF_MEMORY;
  queue_of(context)->gpu = gpu;
  return HEC_OK;
}

static void close_queue(hec_context *context) {
  queue *own = queue_of(context);
  for (size_t i = 0; own && i < MOST_TIMERS; ++i) {
    if (own->timers[i].start) cudaEventDestroy(own->timers[i].start);
    if (own->timers[i].stop) cudaEventDestroy(own->timers[i].stop);
  }
  free(own);
}

static void free_block(void *block, size_t bytes, bool secret) {
  if (secret)
    hec_cuda_wipe_and_free(block, bytes);
  else
    hec_cuda_free(block);
}

// A kernel that touches the wrong memory ends all use of the GPU by the process.
static hec_status check_buffer(const hec_context *context, const void *buffer) {
  struct cudaPointerAttributes place;
  int current = 0, own = queue_of(context)->gpu;
  cudaError_t error = cudaGetDevice(&current);
  if (error == cudaSuccess) error = cudaPointerGetAttributes(&place, buffer);
  if (error != cudaSuccess) return hec_cuda_status(error);
  if (place.type == cudaMemoryTypeUnregistered) return HEC_ERROR_HOST_MEMORY;
  bool elsewhere = place.type == cudaMemoryTypeDevice && place.device != own;
  return current != own || elsewhere ? HEC_ERROR_WRONG_GPU : HEC_OK;
}

static void copy_block(hec_context *context, void *to, const void *from, size_t bytes) {
  if (bytes && !hec_failed(context))
    succeeds(context,
             cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue_of(context)->stream));
}

// Even after a failure, since the launches before it may have left secrets.
static void wipe_block(hec_context *context, void *block, size_t bytes) {
  if (bytes) succeeds(context, cudaMemsetAsync(block, 0, bytes, queue_of(context)->stream));
}

static void finish(hec_context *context) {
  succeeds(context, cudaStreamSynchronize(queue_of(context)->stream));
}

static void collect_times(hec_context *context) {
  queue *own = queue_of(context);
  for (const timer *each = own->timers; each < own->timers + own->running_timers; ++each) {
    float milliseconds = 0;
    if (!succeeds(context, cudaEventSynchronize(each->stop)) ||
        !succeeds(context, cudaEventElapsedTime(&milliseconds, each->start, each->stop)))
      break;
    context->profile[each->kernel].nanoseconds += (uint64_t)(milliseconds * 1e6);
    ++context->profile[each->kernel].launches;
  }
  own->running_timers = 0;
}

static const hec_device GPU = {.slot_budget = SLOT_BUDGET,
                               .most_slots = MOST_SLOTS,
                               .most_items = MOST_ITEMS,
                               .open = open_queue,
                               .close = close_queue,
                               .allocate = hec_cuda_allocate,
                               .free = free_block,
                               .check = check_buffer,
                               .copy = copy_block,
                               .wipe = wipe_block,
                               .finish = finish,
                               .collect_times = collect_times};

hec_status hec_cuda_create(const hec_variant *variant, hec_context **context) {
  return hec_context_create_on(&GPU, variant, context);
}

hec_status hec_cuda_set_stream(hec_context *context, hec_stream stream) {
  if (!context) return HEC_ERROR_NULL_POINTER;
  if (context->device != &GPU) return HEC_ERROR_WRONG_CONTEXT;
  if (!hec_acquire(context)) return HEC_ERROR_BUSY;
  queue_of(context)->stream = stream;
  return hec_release(context);
}

static timer *start_timer(hec_context *context, int kernel) {
  queue *own = queue_of(context);
  if (own->running_timers == MOST_TIMERS) collect_times(context);
  timer *next = &own->timers[own->running_timers];
  next->kernel = kernel;
  bool started = (next->start || succeeds(context, cudaEventCreate(&next->start))) &&
                 (next->stop || succeeds(context, cudaEventCreate(&next->stop))) &&
                 succeeds(context, cudaEventRecord(next->start, own->stream));
  return started ? next : NULL;
}

void hec_cuda_enqueue(hec_context *context, const void *kernel, int index, hec_shape shape,
                      void **arguments) {
  queue *own = queue_of(context);
  if (shape.blocks == 0) return;
  timer *timed = context->profiling ? start_timer(context, index) : NULL;
  if (hec_failed(context)) return;
  const dim3 grid = {(unsigned)shape.blocks, (unsigned)context->items, 1};
  const dim3 block = {(unsigned)shape.threads, 1, 1};
  cudaError_t error =
      cudaLaunchKernel(kernel, grid, block, arguments, (size_t)shape.shared_bytes, own->stream);
  if (succeeds(context, error) && timed &&
      succeeds(context, cudaEventRecord(timed->stop, own->stream)))
    ++own->running_timers;
}

void hec_cuda_copy(hec_context *context, hec_span to, hec_span from, int64_t bytes) {
  if (to.base == from.base || hec_failed(context)) return;
  // A key or table has no stride, which one strided copy cannot express.
  if (context->items > 1 && from.stride >= bytes && from.stride <= INT32_MAX &&
      to.stride <= INT32_MAX) {
    succeeds(context, cudaMemcpy2DAsync((void *)to.base, (size_t)to.stride, from.base,
                                        (size_t)from.stride, (size_t)bytes, context->items,
                                        cudaMemcpyDefault, queue_of(context)->stream));
    return;
  }
  for (int64_t item = 0; item < (int64_t)context->items; ++item)
    copy_block(context, (char *)to.base + item * to.stride,
               (const char *)from.base + item * from.stride, (size_t)bytes);
}

void hec_cuda_require_odd(hec_context *context, hec_span exponents) {
  for (int64_t item = 0; item < (int64_t)context->items && !hec_failed(context); ++item) {
    uint64_t exponent = 1;
    hec_fail(context, hec_cuda_transfer(queue_of(context)->stream, &exponent,
                                        (const char *)exponents.base + item * exponents.stride,
                                        sizeof exponent));
    hec_require_odd(context, &exponent);
  }
}

void hec_cuda_load(hec_context *context, const void *kernel, int shared_bytes) {
  int limit = shared_bytes > DEFAULT_SHARED_BYTES ? shared_bytes : DEFAULT_SHARED_BYTES;
  succeeds(context,
           cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, limit));
}
