// Sharing a kernel's tasks among threads, timing it, and wiping what it leaves behind.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "core/memory.h"
#include "core/state.h"

#include <string.h>
#include <time.h>

enum {
  // In multiplications: the least work that repays waking a thread, and claiming a chunk.
  THREAD_COST = 1 << 15,
  CHUNK_COST = 1 << 13,
  WIPED_BLOCK = 4096,
};

typedef struct launch {
  hec_context *context;
  hec_kernel *kernel;
  const hec_argument *arguments;
  int64_t tasks, threads, smallest_chunk;
  _Alignas(HEC_ALIGNMENT) _Atomic int64_t next;
} launch;

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

// Non-temporal stores are not ordered by the atomics that end a launch.
static void fence_stores(void) {
#ifdef __x86_64__
  __asm__ volatile("sfence" ::: "memory");
#endif
}

static void *local_of(hec_context *context, size_t thread) {
  return context->locals + thread * context->local_stride;
}

// Chunks shrink with the work that is left, so that threads finish together.
static void run_chunks(void *data, size_t thread) {
  launch *shared = data;
  void *local = local_of(shared->context, thread);
  int64_t first = atomic_load(&shared->next);
  while (first < shared->tasks) {
    int64_t chunk = (shared->tasks - first) / (4 * shared->threads);
    if (chunk < shared->smallest_chunk) chunk = shared->smallest_chunk;
    int64_t last = smaller(first + chunk, shared->tasks);
    if (!atomic_compare_exchange_weak(&shared->next, &first, last)) continue;
    shared->kernel(shared->arguments, first, last, local);
    first = atomic_load(&shared->next);
  }
  fence_stores();
}

static void share(hec_context *context, hec_kernel *kernel, int64_t tasks, int64_t cost,
                  const hec_argument *arguments) {
  if (tasks <= 0) return;
  int64_t threads = smaller(smaller((int64_t)context->threads, tasks), cost / THREAD_COST);
  if (threads <= 1) {
    kernel(arguments, 0, tasks, context->locals);
    fence_stores();
    return;
  }
  launch shared = {.context = context,
                   .kernel = kernel,
                   .arguments = arguments,
                   .tasks = tasks,
                   .threads = threads,
                   .smallest_chunk = 1 + tasks / (cost / CHUNK_COST + 1)};
  context->used_workers = true;
  hec_pool_offer(context->pool, run_chunks, &shared, (size_t)threads - 1);
}

static uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void hec_launch(hec_context *context, hec_kernel *kernel, int64_t index, int64_t tasks,
                int64_t cost, const hec_argument *arguments) {
  // What follows a failure would read values that were never written.
  if (hec_failed(context)) return;
  bool timed = context->profiling && index >= 0;
  uint64_t start = timed ? nanoseconds() : 0;
  share(context, kernel, tasks, cost, arguments);
  if (!timed) return;
  context->profile[index].nanoseconds += nanoseconds() - start;
  ++context->profile[index].launches;
}

hec_status hec_profile_enable(hec_context *context, bool enabled) {
  if (!context) return HEC_ERROR_NULL_POINTER;
  if (!hec_acquire(context)) return HEC_ERROR_BUSY;
  if (context->device) context->device->collect_times(context);
  context->profiling = enabled;
  if (enabled)
    memset(context->profile, 0, context->variant->kernel_count * sizeof(hec_kernel_profile));
  return hec_release(context);
}

hec_status hec_profile_read(hec_context *context, size_t kernel, hec_kernel_profile *profile) {
  if (!context || !profile) return HEC_ERROR_NULL_POINTER;
  if (kernel >= context->variant->kernel_count) return HEC_ERROR_INVALID_ARGUMENT;
  if (!hec_acquire(context)) return HEC_ERROR_BUSY;
  if (context->device) context->device->collect_times(context);
  *profile = context->profile[kernel];
  profile->name = context->variant->kernel_names[kernel];
  return hec_release(context);
}

static void wipe_blocks(const hec_argument *arguments, int64_t first, int64_t last, void *local) {
  (void)local;
  int64_t begin = first * WIPED_BLOCK, end = smaller(last * WIPED_BLOCK, arguments[1].number);
  hec_wipe((char *)arguments[0].pointer + begin, (size_t)(end - begin));
}

static void wipe_thread(void *data, size_t thread) {
  hec_context *context = data;
  hec_wipe(local_of(context, thread), context->local_stride);
  hec_wipe_stack();
}

void hec_wipe_scratch(hec_context *context, const hec_function *function) {
  bool everywhere = context->used_workers;
  int64_t bytes = (int64_t)(context->variant->workspace_bytes - function->spare_bytes);
  hec_argument workspace[] = {{.pointer = context->workspace}, {.number = bytes}};
  share(context, wipe_blocks, (bytes + WIPED_BLOCK - 1) / WIPED_BLOCK, bytes / 8, workspace);
  if (everywhere)
    hec_pool_broadcast(context->pool, wipe_thread, context);
  else
    wipe_thread(context, 0);
}
