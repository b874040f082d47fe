// Turns tables of words into tables of doubles, in place. No conversion here rounds.
#include "core/tables.h"
#include "core/word.h"

#include <string.h>

static void put(uint64_t *at, int64_t number) {
  double real = (double)number;
  memcpy(at, &real, sizeof real);
}

void hec_table_float_words(hec_context *context, void *table, int64_t rows, int64_t words,
                           int64_t skipped) {
  (void)context;
  uint64_t *at = table;
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t i = row * (words + skipped), end = i + words; i < end; ++i)
      put(&at[i], (int64_t)at[i]);
}

void hec_table_float_factors(hec_context *context, void *table, const uint64_t *data, int64_t rows,
                             int64_t row_words, int64_t row_data) {
  (void)context;
  uint64_t *at = table;
  for (int64_t row = 0; row < rows; ++row) {
    const uint64_t prime = data[row * row_data];
    for (int64_t i = 0; i < row_words; ++i, ++at) {
      const uint64_t factor = hec_mul_hi64(1, *at << 12, prime);
      put(at, (int64_t)factor - (int64_t)(factor > prime / 2 ? prime : 0));
    }
  }
}
