// Aligned allocation, and wiping.
#ifndef HEC_CORE_MEMORY_H
#define HEC_CORE_MEMORY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HEC_ALIGNMENT = 64 };

static inline size_t hec_round_up(size_t bytes, size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

// Zeros on a 64-byte boundary, or null. A large block takes no memory until it is touched.
void *hec_allocate(size_t bytes);

// `bytes` is what was asked for. Accepts null.
void hec_free(void *block, size_t bytes);

// Writes zeros that the compiler may not drop.
void hec_wipe(void *block, size_t bytes);
void hec_wipe_and_free(void *block, size_t bytes);

// Wipes the stack below the caller's frame, where the functions that it called spilled registers.
void hec_wipe_stack(void);

#ifdef __cplusplus
}
#endif

#endif
