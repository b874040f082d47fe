#include "hls/driver.h"

#include <pthread.h>
#include <string.h>

// One word of a row, and the bytes of a number at the boundary that hold its bits.
typedef struct word_place {
  size_t word, word_bytes;
  size_t first, bytes;
  unsigned shift;
} word_place;

static word_place place_of(int64_t row, int64_t index, int64_t degree, int64_t number_bytes,
                           int64_t limbs, int64_t width) {
  const int64_t bit = row % limbs * width, rest = number_bytes - bit / 8;
  const size_t word_bytes = width <= 32 ? sizeof(uint32_t) : sizeof(uint64_t);
  const int64_t spanned = (bit % 8 + width + 7) / 8;
  return (word_place){.word = (size_t)(row * degree + index) * word_bytes,
                      .word_bytes = word_bytes,
                      .first = (size_t)((row / limbs * degree + index) * number_bytes + bit / 8),
                      .bytes = (size_t)(spanned < rest ? spanned : rest),
                      .shift = (unsigned)(bit % 8)};
}

void hec_hls_gather(hec_context *context, void *rows, const void *boundary, int64_t count,
                    int64_t degree, int64_t number_bytes, int64_t limbs, int64_t width) {
  (void)context;
  for (int64_t row = 0; row < count * limbs; ++row)
    for (int64_t index = 0; index < degree; ++index) {
      const word_place place = place_of(row, index, degree, number_bytes, limbs, width);
      unsigned __int128 bits = 0;
      memcpy(&bits, (const char *)boundary + place.first, place.bytes);
      const uint64_t word = (uint64_t)(bits >> place.shift) & ((UINT64_C(1) << width) - 1);
      memcpy((char *)rows + place.word, &word, place.word_bytes);
    }
}

void hec_hls_scatter(hec_context *context, const void *rows, void *boundary, int64_t count,
                     int64_t degree, int64_t number_bytes, int64_t limbs, int64_t width) {
  if (hec_failed(context)) return;
  memset(boundary, 0, (size_t)(count * degree * number_bytes));
  for (int64_t row = 0; row < count * limbs; ++row)
    for (int64_t index = 0; index < degree; ++index) {
      const word_place place = place_of(row, index, degree, number_bytes, limbs, width);
      unsigned __int128 word = 0, bits = 0;
      memcpy(&word, (const char *)rows + place.word, place.word_bytes);
      memcpy(&bits, (char *)boundary + place.first, place.bytes);
      bits |= word << place.shift;
      memcpy((char *)boundary + place.first, &bits, place.bytes);
    }
}

void hec_hls_set_port(hec_context *context, void *ports, void *rows, int64_t index, int64_t bytes) {
  (void)context;
  ((hec_hls_port *)ports)[index] = (hec_hls_port){rows, (uint64_t)bytes};
}

// All contexts share the chip. A set bit stands for a coprocessor that is running.
static uint64_t busy;
static pthread_mutex_t busy_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;

void hec_hls_run(hec_context *context, const void *ports, int64_t count, int64_t program,
                 int64_t coprocessors) {
  const uint64_t all = UINT64_MAX >> (HEC_HLS_MOST_COPROCESSORS - coprocessors);
  pthread_mutex_lock(&busy_lock);
  while ((busy & all) == all) pthread_cond_wait(&freed, &busy_lock);
  const int mine = __builtin_ctzll(~busy);
  busy |= UINT64_C(1) << mine;
  pthread_mutex_unlock(&busy_lock);

  const hec_status status = hec_hls_launch(mine, (int)program, ports, (size_t)count);
  if (status != HEC_OK) hec_fail(context, status);

  pthread_mutex_lock(&busy_lock);
  busy &= ~(UINT64_C(1) << mine);
  pthread_cond_signal(&freed);
  pthread_mutex_unlock(&busy_lock);
}
