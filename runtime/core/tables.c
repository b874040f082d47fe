#include "core/tables.h"

#include "core/word.h"

#include <string.h>

static void put(void *table, int64_t word_bits, int64_t index, uint64_t value) {
  if (word_bits == 32)
    ((uint32_t *)table)[index] = (uint32_t)value;
  else
    ((uint64_t *)table)[index] = value;
}

static uint64_t get(const void *table, int64_t word_bits, int64_t index) {
  return word_bits == 32 ? ((const uint32_t *)table)[index] : ((const uint64_t *)table)[index];
}

static uint64_t shift_mod(uint64_t x, int64_t bits, uint64_t modulus) {
  return (uint64_t)(((hec_wide64)x << bits) % modulus);
}

static uint64_t mul_mod(uint64_t a, uint64_t b, uint64_t modulus) {
  return (uint64_t)((hec_wide64)a * b % modulus);
}

// Modulo 2^64. An odd number is its own inverse modulo 8, and each step doubles the bits.
static uint64_t invert(uint64_t odd) {
  uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

void hec_table_words(hec_context *context, void *table, const uint64_t *data, int64_t count,
                     int64_t row_words, int64_t word_bits) {
  (void)context, (void)row_words;
  for (int64_t i = 0; i < count; ++i) put(table, word_bits, i, data[i]);
}

static int64_t entry_at(int64_t row, int64_t column, int64_t columns, int64_t height) {
  return (row / height * columns + column) * height + row % height;
}

void hec_table_powers(hec_context *context, void *table, const uint64_t *moduli, int64_t count,
                      int64_t row_words, int64_t word_bits, int64_t limb_bits, int64_t shift,
                      int64_t height) {
  (void)context;
  const int64_t columns = row_words / height;
  for (int64_t row = 0; row < count; ++row) {
    uint64_t power = shift_mod(1, shift, moduli[row]);
    for (int64_t k = 0; k < columns; ++k, power = shift_mod(power, limb_bits, moduli[row]))
      put(table, word_bits, entry_at(row, k, columns, height), power);
  }
}

void hec_table_cofactors(hec_context *context, void *table, const uint64_t *primes, int64_t count,
                         int64_t row_words, int64_t word_bits, int64_t limb_bits, int64_t height) {
  (void)context;
  const uint64_t mask = (UINT64_C(1) << limb_bits) - 1;
  const int64_t columns = count + 1, rows = row_words / columns;
  // The last column grows from -1 to -P.
  for (int64_t k = 0; k < rows; ++k)
    put(table, word_bits, entry_at(k, count, columns, height), mask);
  for (int64_t j = 0; j < count; ++j) {
    hec_wide64 carry = 0;
    for (int64_t k = 0; k < rows; ++k, carry >>= limb_bits) {
      const int64_t at = entry_at(k, count, columns, height);
      carry = hec_mac64(carry, get(table, word_bits, at), primes[j]);
      put(table, word_bits, at, (uint64_t)carry & mask);
    }
  }
  // An exact division runs from the low limb up: each limb of P / p cancels one of -P.
  for (int64_t j = 0; j < count; ++j) {
    const uint64_t inverse = invert(primes[j]);
    hec_wide64 carry = 0;
    for (int64_t k = 0; k < rows; ++k, carry >>= limb_bits) {
      carry += get(table, word_bits, entry_at(k, count, columns, height));
      uint64_t limb = (0 - (uint64_t)carry) * inverse & mask;
      put(table, word_bits, entry_at(k, j, columns, height), limb);
      carry = hec_mac64(carry, limb, primes[j]);
    }
  }
}

void hec_table_pair_terms(hec_context *context, void *table, int64_t rows, int64_t terms,
                          int64_t width) {
  (void)context;
  uint64_t *words = table;
  for (int64_t row = rows - 1; row >= 0; --row) {
    uint64_t *moved = words + row * (terms + 2);
    memmove(moved, words + row * terms, (size_t)terms * sizeof *words);
    hec_wide64 sum = 0;
    for (int64_t k = 0; k + 1 < terms; k += 2) sum = hec_mac64(sum, moved[k], moved[k + 1]);
    moved[terms] = (uint64_t)sum & UINT64_MAX >> (64 - width);
    moved[terms + 1] = (uint64_t)(sum >> width);
  }
}

enum {
  HEC_LOW_BITS = 8,
  HEC_LOW_ENTRIES = 1 << HEC_LOW_BITS,
  HEC_HIGH_ENTRIES = 1 << (17 - HEC_LOW_BITS)
};

// Reversed bits add, so entry i is low[i % 256] * high[i / 256], and nothing needs a division.
typedef struct twiddle_source {
  uint64_t prime, inverse;
  // Times 2^width, beside their 64-bit companions.
  uint64_t low[HEC_LOW_ENTRIES], low_companions[HEC_LOW_ENTRIES];
  uint64_t high[HEC_HIGH_ENTRIES];
} twiddle_source;

static void prepare_source(twiddle_source *source, uint64_t prime, uint64_t root,
                           int64_t index_bits, int64_t width) {
  source->prime = prime;
  source->inverse = invert(prime);
  uint64_t of_bit[17];
  for (int64_t bit = index_bits - 1; bit >= 0; --bit, root = mul_mod(root, root, prime))
    of_bit[bit] = root;
  source->low[0] = shift_mod(1, width, prime);
  source->high[0] = 1;
  for (int64_t bit = 0; bit < index_bits; ++bit) {
    uint64_t *part = bit < HEC_LOW_BITS ? source->low : source->high;
    const int64_t half = INT64_C(1) << (bit < HEC_LOW_BITS ? bit : bit - HEC_LOW_BITS);
    for (int64_t i = 0; i < half; ++i) part[half + i] = mul_mod(part[i], of_bit[bit], prime);
  }
  for (int64_t i = 0; i < hec_min(HEC_LOW_ENTRIES, INT64_C(1) << index_bits); ++i)
    source->low_companions[i] = (uint64_t)(((hec_wide64)source->low[i] << 64) / prime);
}

// entry * 2^width = companion * p + remainder, so the companion is -remainder / p modulo 2^width.
HEC_INLINE uint64_t companion_of(const twiddle_source *source, int64_t index, int64_t width) {
  const uint64_t high = source->high[index >> HEC_LOW_BITS];
  const int64_t low = index & (HEC_LOW_ENTRIES - 1);
  uint64_t remainder =
      high * source->low[low] - hec_mul_hi64(0, high, source->low_companions[low]) * source->prime;
  return (0 - hec_sub_if_above64(remainder, source->prime)) * source->inverse &
         UINT64_MAX >> (64 - width);
}

// Entry `index` of the subtree whose entry 1 is entry `top` of the whole tree.
HEC_INLINE int64_t entry_under(int64_t top, int64_t index) {
  return index + ((top - 1) << (63 - __builtin_clzll((uint64_t)index | 1)));
}

static void put_pairs(void *table, int64_t word_bits, int64_t at, const twiddle_source *source,
                      int64_t top, int64_t count, int64_t width) {
  for (int64_t i = 0; i < count; ++i) {
    uint64_t companion = companion_of(source, entry_under(top, i), width);
    put(table, word_bits, at++, (uint64_t)((hec_wide64)companion * source->prime >> width) + 1);
    put(table, word_bits, at++, companion);
  }
}

void hec_table_twiddles(hec_context *context, void *table, const uint64_t *data, int64_t count,
                        int64_t row_words, int64_t word_bits, int64_t index_bits, int64_t width,
                        int64_t last_stages, int64_t lanes, int64_t block_bits) {
  (void)context;
  const int64_t blocks = INT64_C(1) << (index_bits - block_bits);
  const int64_t paired = INT64_C(1) << (block_bits - last_stages);
  twiddle_source source;
  for (int64_t row = 0; row < count / 2; ++row) {
    prepare_source(&source, data[2 * row], data[2 * row + 1], index_bits, width);
    put_pairs(table, word_bits, row * row_words, &source, 1, blocks, width);
    int64_t at = (row + 1) * row_words - blocks * (paired + (paired << last_stages));
    for (int64_t top = blocks; top < 2 * blocks; ++top) {
      put_pairs(table, word_bits, at, &source, top, paired, width);
      at += 2 * paired;
      for (int64_t vector = top * paired; vector < (top + 1) * paired; vector += lanes)
        for (int64_t stage = 0; stage < last_stages; ++stage)
          for (int64_t group = 0; group < INT64_C(1) << stage; ++group)
            for (int64_t lane = 0; lane < lanes; ++lane)
              put(table, word_bits, at++,
                  companion_of(&source, ((vector + lane) << stage) + group, width));
    }
  }
}

enum { HEC_FACTOR_DATA = 5, HEC_DIGIT_BITS = 9, HEC_DIGITS = 1 << HEC_DIGIT_BITS };

void hec_table_factors(hec_context *context, void *table, const uint64_t *data, int64_t count,
                       int64_t row_words, int64_t word_bits, int64_t index_bits, int64_t width,
                       const uint64_t *recipe) {
  (void)context;
  for (int64_t row = 0; row < count / HEC_FACTOR_DATA; ++row, data += HEC_FACTOR_DATA) {
    const uint64_t prime = data[0];
    // An exponent has two digits.
    uint64_t low[HEC_DIGITS + 1] = {1}, high[HEC_DIGITS] = {data[2]};
    for (int i = 1; i <= HEC_DIGITS; ++i) low[i] = mul_mod(low[i - 1], data[1], prime);
    for (int i = 1; i < HEC_DIGITS; ++i) high[i] = mul_mod(high[i - 1], low[HEC_DIGITS], prime);
    put(table, word_bits, row * row_words, data[3]);
    put(table, word_bits, row * row_words + 1, data[4]);
    const uint64_t *section = recipe + 1;
    for (uint64_t left = recipe[0]; left > 0; --left, section += 5 + 2 * section[2]) {
      const int64_t first = row * row_words + (int64_t)section[0], size = INT64_C(1) << section[2];
      for (int64_t i = 0; i < size; ++i) {
        uint64_t time = section[3], frequency = section[4];
        for (uint64_t bits = (uint64_t)i; bits; bits &= bits - 1) {
          time += section[5 + 2 * __builtin_ctzll(bits)];
          frequency += section[6 + 2 * __builtin_ctzll(bits)];
        }
        const uint64_t exponent = time * frequency % (UINT64_C(2) << index_bits);
        uint64_t entry = mul_mod(low[exponent % HEC_DIGITS], high[exponent / HEC_DIGITS], prime);
        if (section[1]) entry = (entry + entry % 2 * prime) / 2;
        put(table, word_bits, first + i, entry);
        if (width)
          put(table, word_bits, first + size + i, (uint64_t)(((hec_wide64)entry << width) / prime));
      }
    }
  }
}

void hec_require_odd(hec_context *context, const uint64_t *exponent) {
  if (*exponent % 2 == 0) hec_fail(context, HEC_ERROR_EVEN_AUTOMORPHISM);
}

void hec_copy(hec_context *context, void *to, const void *from, int64_t bytes) {
  (void)context;
  if (to != from) memmove(to, from, (size_t)bytes);
}
