// Prints the digests of one case, whose variant runs on the CPU.
#include "workload.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require(hec_status status) {
  if (status == HEC_OK) return;
  fprintf(stderr, "%s\n", hec_status_message(status));
  exit(1);
}

void *buffer_create(size_t bytes) {
  void *buffer = malloc(bytes);
  require(buffer ? HEC_OK : HEC_ERROR_OUT_OF_MEMORY);
  return buffer;
}

void buffer_destroy(void *buffer) { free(buffer); }
void buffer_copy(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }

int main(void) {
  hec_context *context = NULL;
  require(hec_context_create(CASES->variant, 0, &context));
  const size_t items = CASES->batch < DISTINCT_ITEMS ? CASES->batch : DISTINCT_ITEMS;
  for (workload work = workload_open(CASES, context, items); workload_next(&work);) {
    require(workload_call(&work, context));
    for (size_t item = 0; item < DISTINCT_ITEMS; ++item)
      printf("0x%016" PRIx64 "\n", workload_digest(&work, item % items));
  }
  hec_context_destroy(context);
}
