// What a kernel's thread sees of the emulator.
#ifndef HEC_CUDA_EMULATOR_THREAD_H
#define HEC_CUDA_EMULATOR_THREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hec_place {
  int thread, block, item;
  bool counting;
  char *shared;
  // Shared memory below this offset is reached without a call: all of it, or none while counting.
  size_t unwatched_bytes;
} hec_place;

// The thread that this core is running.
extern __thread hec_place hec_here __attribute__((tls_model("initial-exec")));

typedef enum hec_access {
  HEC_GLOBAL_LOAD,
  HEC_GLOBAL_STORE,
  HEC_TABLE_LOAD,
  HEC_SHARED_LOAD,
  HEC_SHARED_STORE,
} hec_access;

// Ends the launch with an error.
__attribute__((noreturn)) void hec_emulator_fault(const char *problem);

// A site is one access or barrier in the source. Sites have small, distinct numbers.
void hec_emulator_access(const void *address, int bytes, hec_access access, int site);
// Returns whether any thread of the block voted.
bool hec_emulator_barrier(bool vote, int site);

typedef struct hec_slot {
  uint64_t words[2];
} hec_slot;

// How to copy a kernel's arguments, each to a slot, and how to call it on them.
typedef struct hec_signature {
  size_t count;
  const size_t *sizes;
  void (*call)(const void *kernel, const hec_slot *arguments);
} hec_signature;

// What nvcc's start-up code does for each kernel. `name` may be null.
void hec_emulator_register(const void *kernel, const hec_signature *signature, const char *name);

#ifdef __cplusplus
}
#endif

#endif
