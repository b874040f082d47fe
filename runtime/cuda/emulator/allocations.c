// The emulated GPU's memory, and copies.
#include "cuda/emulator/machine.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming)

enum { ALLOCATION_ALIGNMENT = 256 };

typedef struct range {
  uintptr_t first, end;
} range;

// A search tree of disjoint ranges.
static void *allocations;
static size_t allocation_count;

// Ranges that overlap are equal.
static int compare(const void *left, const void *right) {
  const range *a = left, *b = right;
  return a->end <= b->first ? -1 : b->end <= a->first;
}

static range *allocation_at(const void *pointer) {
  range byte = {(uintptr_t)pointer, (uintptr_t)pointer + 1};
  range **found = (range **)tfind(&byte, &allocations, compare);
  return found ? *found : NULL;
}

bool hec_emulator_owns(const void *start, size_t bytes) {
  const range *allocation = allocation_at(start);
  return allocation && bytes <= allocation->end - (uintptr_t)start;
}

size_t hec_emulator_allocations(void) {
  hec_emulator_lock();
  size_t count = allocation_count;
  hec_emulator_leave(cudaSuccess);
  return count;
}

cudaError_t cudaMalloc(void **block, size_t bytes) {
  cudaError_t error = hec_emulator_enter(false);
  if (error) return hec_emulator_leave(error);
  *block = NULL;
  if (bytes == 0) return hec_emulator_leave(cudaSuccess);
  // The padding keeps one block's end from being the start of the next.
  if (bytes <= PTRDIFF_MAX)
    *block = aligned_alloc(ALLOCATION_ALIGNMENT,
                           (bytes / ALLOCATION_ALIGNMENT + 1) * ALLOCATION_ALIGNMENT);
  if (!*block) return hec_emulator_leave(cudaErrorMemoryAllocation);
  memset(*block, HEC_POISON, bytes);
  range *allocation = hec_emulator_resize(NULL, 0, sizeof(range));
  *allocation = (range){(uintptr_t)*block, (uintptr_t)*block + bytes};
  if (!tsearch(allocation, &allocations, compare)) abort();
  ++allocation_count;
  return hec_emulator_leave(cudaSuccess);
}

cudaError_t cudaFree(void *block) {
  cudaError_t error = hec_emulator_enter(false);
  if (error || !block) return hec_emulator_leave(error);
  range *allocation = allocation_at(block);
  if (!allocation || allocation->first != (uintptr_t)block)
    return hec_emulator_leave(cudaErrorInvalidValue);
  hec_emulator_drain_all();
  tdelete(allocation, &allocations, compare);
  --allocation_count;
  free(allocation);
  free(block);
  return hec_emulator_leave(cudaSuccess);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *place, const void *pointer) {
  cudaError_t error = hec_emulator_enter(true);
  *place = (struct cudaPointerAttributes){
      .type = allocation_at(pointer) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered};
  return hec_emulator_leave(error);
}

// With no `from`, a fill. Where the source is the host's, its bytes follow.
typedef struct transfer {
  hec_work work;
  char *to;
  const char *from;
  size_t to_pitch, from_pitch, bytes, rows;
  int value;
} transfer;

static cudaError_t fill(const hec_work *work) {
  const transfer *task = (const transfer *)work;
  memset(task->to, task->value, task->bytes);
  return cudaSuccess;
}

static cudaError_t copy(const hec_work *work) {
  const transfer *task = (const transfer *)work;
  const char *from = task->from ? task->from : (const char *)(task + 1);
  for (size_t row = 0; row < task->rows; ++row)
    memcpy(task->to + row * task->to_pitch, from + row * task->from_pitch, task->bytes);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *block, int value, size_t bytes, cudaStream_t stream) {
  cudaError_t error = hec_emulator_enter(true);
  if (!error && !hec_emulator_owns(block, bytes)) error = cudaErrorInvalidValue;
  transfer task = {{.size = sizeof task, .run = fill}, .to = block, .bytes = bytes, .value = value};
  return hec_emulator_leave(error ? error : hec_emulator_submit(stream, &task.work));
}

// As in CUDA, the host's bytes are taken at once but arrive later.
static cudaError_t upload(const transfer *task, size_t extent, cudaStream_t stream) {
  transfer *whole = hec_emulator_resize(NULL, 0, sizeof *task + extent);
  *whole = *task;
  whole->work.size += extent;
  whole->from = NULL;
  memcpy(whole + 1, task->from, extent);
  cudaError_t error = hec_emulator_submit(stream, &whole->work);
  free(whole);
  return error;
}

static cudaError_t start(const transfer *task, cudaStream_t stream) {
  if (task->bytes > task->to_pitch || task->bytes > task->from_pitch)
    return cudaErrorInvalidPitchValue;
  if (task->bytes == 0 || task->rows == 0) return cudaSuccess;
  size_t to_extent = (task->rows - 1) * task->to_pitch + task->bytes;
  size_t from_extent = (task->rows - 1) * task->from_pitch + task->bytes;
  bool to_device = allocation_at(task->to), from_device = allocation_at(task->from);
  if ((to_device && !hec_emulator_owns(task->to, to_extent)) ||
      (from_device && !hec_emulator_owns(task->from, from_extent)))
    return cudaErrorInvalidValue;
  if (to_device && !from_device) return upload(task, from_extent, stream);
  cudaError_t error = hec_emulator_submit(stream, &task->work);
  if (!to_device) hec_emulator_drain(stream);
  return error;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t bytes, size_t rows, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  (void)kind;
  hec_emulator_lock();
  bool within_device = allocation_at(to) && allocation_at(from);
  hec_emulator_leave(cudaSuccess);
  cudaError_t error = hec_emulator_enter(within_device);
  transfer task = {
      {.size = sizeof task, .run = copy}, to, from, to_pitch, from_pitch, bytes, rows, 0};
  return hec_emulator_leave(error ? error : start(&task, stream));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

// NOLINTEND(readability-identifier-naming)
