// What the parts of the emulator share. One lock guards it all, and is held while kernels run.
#ifndef HEC_CUDA_EMULATOR_MACHINE_H
#define HEC_CUDA_EMULATOR_MACHINE_H

#include "cuda/emulator/control.h"
#include "cuda/emulator/cudart.h"
#include "cuda/emulator/thread.h"

enum {
  HEC_WARP = 32,
  HEC_MOST_THREADS = 256,
  // The least that any GPU from sm_80 on gives a block.
  HEC_MOST_SHARED_BYTES = 99 << 10,
  // Fills memory that has not been written.
  HEC_POISON = 0xdb,
};

// Takes the lock. Returns the injected failure that is due, or the fault of an earlier kernel. A
// call that is not `capturable` fails during a capture, and spoils it.
cudaError_t hec_emulator_enter(bool capturable);
// Drops the lock, and returns `error` or else a kernel's fault.
cudaError_t hec_emulator_leave(cudaError_t error);
// Takes the lock for what is not one of CUDA's functions.
void hec_emulator_lock(void);

// Zeros. The emulator aborts if its own bookkeeping finds no memory.
void *hec_emulator_resize(void *block, size_t old_bytes, size_t new_bytes);

// One step of a stream. It heads a block of `size` bytes, which is copied as it is.
typedef struct hec_work {
  struct hec_work *next;
  size_t size;
  cudaError_t (*run)(const struct hec_work *work);
} hec_work;

// Queues a copy. As late as CUDA's rules allow, it runs: when something waits for it.
cudaError_t hec_emulator_submit(cudaStream_t stream, const hec_work *work);
void hec_emulator_drain(cudaStream_t stream);
void hec_emulator_drain_all(void);

// Whether one allocation holds all of these bytes.
bool hec_emulator_owns(const void *start, size_t bytes);

typedef struct hec_grid {
  const void *kernel;
  const hec_signature *signature;
  const char *name;
  int blocks, items, threads;
  size_t shared_bytes;
  const hec_slot *arguments;
  // Null unless the launch is counted.
  hec_access_counts *counts;
} hec_grid;

// Describes any fault on standard error.
cudaError_t hec_emulator_run(const hec_grid *grid);

// The accesses of one block between two barriers.
typedef struct hec_trace hec_trace;

hec_trace *hec_trace_create(void);
// Returns what is wrong with the access, or null. Each thread's accesses come together.
const char *hec_trace_add(hec_trace *trace, const void *address, int bytes, hec_access access,
                          int site);
// Adds to `counts`, which other cores may share, and empties the trace.
void hec_trace_flush(hec_trace *trace, int threads, hec_access_counts *counts);

#endif
