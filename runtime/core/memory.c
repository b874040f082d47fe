#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "core/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  // A multiple of every system's page size. Smaller blocks come from the heap.
  MAPPING_UNIT = 64 << 10,
  HUGE_PAGE = 2 << 20,
  // A kernel's frame is at most 256 KB; the rest is for `run` and the runtime's own frames.
  WIPED_STACK = 320 << 10,
};

static char *map(size_t bytes) {
  void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block == MAP_FAILED ? NULL : block;
}

static void *map_huge(size_t bytes) {
  char *padded = map(bytes + HUGE_PAGE);
  if (!padded) return NULL;
  size_t lead = -(uintptr_t)padded % HUGE_PAGE;
  if (lead) munmap(padded, lead);
  munmap(padded + lead + bytes, HUGE_PAGE - lead);
  madvise(padded + lead, bytes, MADV_HUGEPAGE);
  return padded + lead;
}

void *hec_allocate(size_t bytes) {
  if (bytes > PTRDIFF_MAX) return NULL;
  if (bytes >= HUGE_PAGE) return map_huge(hec_round_up(bytes, MAPPING_UNIT));
  if (bytes >= MAPPING_UNIT) return map(hec_round_up(bytes, MAPPING_UNIT));
  size_t rounded = bytes ? hec_round_up(bytes, HEC_ALIGNMENT) : HEC_ALIGNMENT;
  void *block = aligned_alloc(HEC_ALIGNMENT, rounded);
  return block ? memset(block, 0, rounded) : NULL;
}

void hec_free(void *block, size_t bytes) {
  if (bytes < MAPPING_UNIT)
    free(block);
  else if (block)
    munmap(block, hec_round_up(bytes, MAPPING_UNIT));
}

void hec_wipe(void *block, size_t bytes) { explicit_bzero(block, bytes); }

void hec_wipe_and_free(void *block, size_t bytes) {
  if (block) hec_wipe(block, bytes);
  hec_free(block, bytes);
}

__attribute__((noinline, no_sanitize_address)) void hec_wipe_stack(void) {
  char stretch[WIPED_STACK];
  hec_wipe(stretch, sizeof stretch);
}
