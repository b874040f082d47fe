// What the emulator offers beyond CUDA's own functions.
#ifndef HEC_CUDA_EMULATOR_CONTROL_H
#define HEC_CUDA_EMULATOR_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A sector is an aligned run of 32 bytes. Each instruction of a warp counts each sector once.
typedef struct hec_access_counts {
  const char *kernel;
  uint64_t launches;
  // Of global memory, tables aside. The fewest are what the same words would fill if packed.
  uint64_t sectors_read, sectors_written, fewest_sectors;
  uint64_t table_sectors;
  // The shared-memory accesses of warps, and the further turns that they take at a busy bank.
  uint64_t shared_accesses, bank_conflicts;
} hec_access_counts;

// Starts counting from zero, or stops and keeps the counts. Counted launches are also checked for
// races in shared memory, and for global accesses outside every allocation.
void hec_emulator_count(bool enabled);

// The counts of each kernel that ran, in turn; false after the last. Call it after waiting for the
// work. The name lives as long as the kernel's program.
bool hec_emulator_counts(size_t index, hec_access_counts *counts);

// After `calls` more calls to CUDA's functions, the next one does nothing and returns `error`, a
// cudaError_t. Returns whether the previous such failure was still to come; an `error` of 0 only
// cancels it.
bool hec_emulator_fail(size_t calls, int error);

// The blocks of device memory that have not been freed.
size_t hec_emulator_allocations(void);

#ifdef __cplusplus
}
#endif

#endif
