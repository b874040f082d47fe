// The kernels that the emulator knows, their launches and their counts.
#include "cuda/emulator/machine.h"

#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming)

enum { DEFAULT_SHARED_BYTES = 48 << 10, MOST_GRID_ROWS = 65535 };

typedef struct kernel_entry {
  const void *kernel;
  const hec_signature *signature;
  int shared_limit;
  hec_access_counts counts;
} kernel_entry;

static kernel_entry *kernels;
static size_t kernel_count;
static bool counting;

static kernel_entry *find(const void *kernel) {
  for (size_t i = kernel_count; i-- > 0;)
    if (kernels[i].kernel == kernel) return &kernels[i];
  return NULL;
}

void hec_emulator_register(const void *kernel, const hec_signature *signature, const char *name) {
  hec_emulator_lock();
  kernel_entry *entry = find(kernel);
  if (!entry) {
    kernels = hec_emulator_resize(kernels, kernel_count * sizeof *kernels,
                                  (kernel_count + 1) * sizeof *kernels);
    entry = &kernels[kernel_count++];
    *entry = (kernel_entry){.kernel = kernel, .shared_limit = DEFAULT_SHARED_BYTES};
  }
  // The address may once have been a kernel of a program that is now unloaded.
  entry->signature = signature;
  if (name) entry->counts.kernel = name;
  hec_emulator_leave(cudaSuccess);
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
  (void)attribute;
  cudaError_t error = hec_emulator_enter(true);
  kernel_entry *entry = find(kernel);
  if (!entry) error = cudaErrorInvalidDeviceFunction;
  if (value < 0 || value > HEC_MOST_SHARED_BYTES) error = cudaErrorInvalidValue;
  if (!error) entry->shared_limit = value;
  return hec_emulator_leave(error);
}

typedef struct launch {
  hec_work work;
  hec_grid grid;
  hec_slot arguments[];
} launch;

static cudaError_t run(const hec_work *work) {
  const launch *task = (const launch *)work;
  hec_grid grid = task->grid;
  grid.arguments = task->arguments;
  if (counting) {
    grid.counts = &find(grid.kernel)->counts;
    ++grid.counts->launches;
  }
  return hec_emulator_run(&grid);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  cudaError_t error = hec_emulator_enter(true);
  const kernel_entry *entry = find(kernel);
  if (!entry)
    error = cudaErrorInvalidDeviceFunction;
  else if (grid.x == 0 || grid.x > INT32_MAX || grid.y == 0 || grid.y > MOST_GRID_ROWS ||
           grid.z != 1 || block.x == 0 || block.x > HEC_MOST_THREADS || block.y != 1 ||
           block.z != 1)
    error = cudaErrorInvalidConfiguration;
  else if (shared_bytes > (size_t)entry->shared_limit)
    error = cudaErrorInvalidValue;
  if (error) return hec_emulator_leave(error);

  const hec_signature *signature = entry->signature;
  size_t size = sizeof(launch) + signature->count * sizeof(hec_slot);
  launch *task = hec_emulator_resize(NULL, 0, size);
  task->work = (hec_work){.size = size, .run = run};
  task->grid = (hec_grid){.kernel = kernel,
                          .signature = signature,
                          .name = entry->counts.kernel,
                          .blocks = (int)grid.x,
                          .items = (int)grid.y,
                          .threads = (int)block.x,
                          .shared_bytes = shared_bytes};
  for (size_t i = 0; i < signature->count; ++i)
    memcpy(&task->arguments[i], arguments[i], signature->sizes[i]);
  error = hec_emulator_submit(stream, &task->work);
  free(task);
  return hec_emulator_leave(error);
}

void hec_emulator_count(bool enabled) {
  hec_emulator_lock();
  hec_emulator_drain_all();
  counting = enabled;
  for (size_t i = 0; enabled && i < kernel_count; ++i)
    kernels[i].counts = (hec_access_counts){.kernel = kernels[i].counts.kernel};
  hec_emulator_leave(cudaSuccess);
}

bool hec_emulator_counts(size_t index, hec_access_counts *counts) {
  hec_emulator_lock();
  size_t at = 0;
  while (at < kernel_count && (kernels[at].counts.launches == 0 || index-- > 0)) ++at;
  bool found = at < kernel_count;
  if (found) *counts = kernels[at].counts;
  hec_emulator_leave(cudaSuccess);
  return found;
}

// NOLINTEND(readability-identifier-naming)
