// Calls the folder that `hec compile examples/polymul.he --target=cuda` writes. docs/cuda.md shows
// how to build it.
#include "polymul.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRODUCTS = 3, WORDS = POLYMUL_POLYMUL_A_WORDS };

static uint64_t values[PRODUCTS][WORDS];

static void check(hec_status status) {
  if (status == HEC_OK) return;
  fprintf(stderr, "%s\n", hec_cuda_message(status));
  exit(EXIT_FAILURE);
}

int main(void) {
  // Item i is 1 + (i + 1) X.
  for (size_t i = 0; i < PRODUCTS; ++i) {
    values[i][0] = 1;
    values[i][1] = i + 1;
  }

  hec_context *context = NULL;
  hec_stream stream = NULL;
  void *x = NULL;
  check(polymul_create(&context));
  check(hec_cuda_stream_create(&stream));
  check(hec_cuda_set_stream(context, stream));
  check(hec_cuda_allocate(sizeof values, &x));
  check(hec_cuda_transfer(stream, x, values, sizeof values));

  // Squares each item twice, in place. Nothing waits until the transfer.
  check(polymul_polymul_batch(context, PRODUCTS, x, x, x));
  check(polymul_polymul_batch(context, PRODUCTS, x, x, x));
  check(hec_cuda_transfer(stream, values, x, sizeof values));

  for (size_t i = 0; i < PRODUCTS; ++i)
    printf("1 + %" PRIu64 " X + ... + %" PRIu64 " X^4\n", values[i][1], values[i][4]);
  check(hec_cuda_free(x));
  polymul_destroy(context);
  check(hec_cuda_stream_destroy(stream));
}
