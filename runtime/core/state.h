// The inside of a context. Not for callers.
#ifndef HEC_CORE_STATE_H
#define HEC_CORE_STATE_H

#include "core/context.h"
#include "core/device.h"
#include "core/pool.h"

#include <stdatomic.h>

typedef struct hec_shared_tables {
  atomic_size_t references;
  void *bytes;
} hec_shared_tables;

struct hec_context {
  const hec_variant *variant;
  hec_shared_tables *tables;
  hec_pool *pool;
  size_t threads;
  // Null on the CPU. Otherwise the tables, workspace, staging area and keys are in its memory.
  const hec_device *device;
  void *device_state;

  // How many items of a batch have a workspace and staging area, and how many `run` now runs.
  size_t slots, items;
  void *workspace;
  // Each thread's scratch, `local_stride` bytes apart.
  char *locals;
  size_t local_stride;
  // Room for copies of all operands of any one function: `staging_bytes` for each slot.
  void *staging;
  size_t staging_bytes;
  // What `run` receives.
  void **arguments;

  atomic_bool busy;
  _Atomic hec_status status;
  // Whether any launch has left the calling thread since the context was acquired.
  bool used_workers;
  void *attached;
  void (*release_attached)(void *state);

  bool profiling;
  hec_kernel_profile *profile;
};

// Fails if another thread has the context.
static inline bool hec_acquire(hec_context *context) {
  if (atomic_exchange_explicit(&context->busy, true, memory_order_acquire)) return false;
  atomic_store_explicit(&context->status, HEC_OK, memory_order_relaxed);
  context->used_workers = false;
  return true;
}

// Returns the first failure since the context was acquired.
static inline hec_status hec_release(hec_context *context) {
  if (context->attached) context->release_attached(context->attached);
  context->attached = NULL;
  hec_status status = atomic_load_explicit(&context->status, memory_order_relaxed);
  atomic_store_explicit(&context->busy, false, memory_order_release);
  return status;
}

// Wipes the workspace, and the scratch and stack of each thread that may have run a kernel.
void hec_wipe_scratch(hec_context *context, const hec_function *function);

#endif
