// Calls to the variant of reversals.cu.
#ifndef HEC_TEST_REVERSALS_H
#define HEC_TEST_REVERSALS_H

#include "check.h"
#include "cuda/device.h"

enum { WORDS = 64, BYTES = WORDS * sizeof(uint32_t), REVERSE = 0, SECRET_REVERSE, PAIR };

extern const hec_variant REVERSALS;

// Rows on the GPU whose word i is i.
static inline uint32_t *count_up(size_t rows) {
  uint32_t *host = malloc(rows * BYTES);
  for (uint32_t i = 0; i < rows * WORDS; ++i) host[i] = i;
  void *device = NULL;
  EXPECT_OK(hec_cuda_allocate(rows * BYTES, &device));
  EXPECT_OK(hec_cuda_transfer(NULL, device, host, rows * BYTES));
  free(host);
  return device;
}

// Whether the rows are what `reverse` makes of those of `count_up` from `first` on, with the first
// as its key.
static inline bool are_reversed(hec_stream stream, const uint32_t *device, size_t first,
                                size_t rows) {
  uint32_t *host = malloc(rows * BYTES);
  EXPECT_OK(hec_cuda_transfer(stream, host, device, rows * BYTES));
  bool right = true;
  for (size_t row = 0; row < rows; ++row)
    for (size_t i = 0; i < WORDS; ++i)
      right &= host[row * WORDS + i] == (first + row + 1) * WORDS - 1 + i * i;
  free(host);
  return right;
}

static inline hec_key *prepare(hec_context *context) {
  uint32_t *row = count_up(1);
  hec_key *key = NULL;
  EXPECT_OK(hec_key_prepare(context, 0, (const void *[]){row}, &key));
  EXPECT_OK(hec_cuda_free(row));
  return key;
}

#endif
