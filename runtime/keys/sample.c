#include "keys/sample.h"

#include "core/memory.h"
#include "keys/vectorise.h"

#include <sodium.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

enum {
  BLOCK_WORDS = 8,
  BUFFER_WORDS = 512,
  CIPHER_STACK_BYTES = 4096,
  SMALLEST_GAUSSIAN_LOG_MODULUS = 6
};

// Entry k is round(2^63 * P(|x| > k)), where P(x) is proportional to exp(-x^2 / (2 * 3.19^2)).
static const uint64_t GAUSSIAN_TAILS[] = {
    0x6ffe065e4d356b98, 0x51830c10f87c934a, 0x3735817a27cb5a86, 0x22a2ae887089f77f,
    0x140caa67aafbde50, 0x0aad236f7f84412a, 0x05377dfa9e5b368b, 0x02559a69adb48003,
    0x00f47eeb445b1347, 0x005b5603a15a8b17, 0x001f1ef88510c6e6, 0x0009a9c07ef0ea30,
    0x0002bb6f66643a6b, 0x0000b3f7fb32c792, 0x00002a1e718025e8, 0x000008f639863d12,
    0x000001bba386f094, 0x0000004df0855ab6, 0x0000000c6fc2dca3, 0x00000001cd4f92e3,
    0x000000003caeda34, 0x00000000073ee89b, 0x0000000000c901cd, 0x000000000013c408,
    0x000000000001c375, 0x000000000000248b, 0x00000000000002af, 0x000000000000002e,
    0x0000000000000003,
};

// The ChaCha20 stream of one draw.
typedef struct stream {
  uint8_t key[crypto_stream_chacha20_KEYBYTES];
  uint64_t nonce, block;
  size_t used;
  uint64_t buffer[BUFFER_WORDS];
} stream;

static hec_status open_stream(stream *random, hec_seed *seed) {
  if (sodium_init() < 0) return HEC_ERROR_NO_RANDOMNESS;
  random->nonce = seed ? seed->draws++ : 0;
  random->block = 0;
  random->used = BUFFER_WORDS;
  if (seed)
    memcpy(random->key, seed->bytes, sizeof random->key);
  else
    randombytes_buf(random->key, sizeof random->key);
  return HEC_OK;
}

static hec_status close_stream(stream *random) {
  hec_wipe(random, sizeof *random);
  sodium_stackzero(CIPHER_STACK_BYTES);
  return HEC_OK;
}

static void refill(stream *random) {
  uint8_t *bytes = memset(random->buffer, 0, sizeof random->buffer);
  crypto_stream_chacha20_xor_ic(bytes, bytes, sizeof random->buffer,
                                (const uint8_t *)&random->nonce, random->block, random->key);
  random->block += BUFFER_WORDS / BLOCK_WORDS;
  random->used = 0;
}

static inline uint64_t next_word(stream *random) {
  if (random->used == BUFFER_WORDS) refill(random);
  return random->buffer[random->used++];
}

// The modulus times a 128-bit fraction, rounded down: there is no rejection to branch on.
static uint64_t next_below(stream *random, uint64_t modulus) {
  wide low = (wide)next_word(random) * modulus;
  wide high = (wide)next_word(random) * modulus;
  return (uint64_t)((high + (low >> 64)) >> 64);
}

HEC_VECTORISE static void to_gaussians(const uint64_t *restrict words, size_t count, uint64_t mask,
                                       uint64_t *restrict samples) {
  for (size_t i = 0; i < count; ++i) {
    uint64_t fraction = words[i] >> 1, sign = -(words[i] & 1), magnitude = 0;
#pragma GCC unroll 32
    for (size_t k = 0; k < sizeof GAUSSIAN_TAILS / sizeof *GAUSSIAN_TAILS; ++k)
      magnitude += (fraction - GAUSSIAN_TAILS[k]) >> 63;
    samples[i] = ((magnitude ^ sign) - sign) & mask;
  }
}

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

typedef union real {
  double value;
  uint64_t bits;
} real;

// Strictly between 0 and 1.
static double next_fraction(stream *random) {
  return ((double)(int64_t)(next_word(random) >> (64 - FRACTION_BITS)) + 0.5) * 0x1p-52;
}

// These three stand in for the C library's, which branch on their arguments.
static double logarithm(double x) {
  enum { LAST_POWER = 35 };
  const double log_of_two = 0.6931471805599453;
  // It is a power of two times a mantissa in [1/2, 1), so that nothing cancels near 1.
  real mantissa = {x};
  int64_t exponent = (int64_t)(mantissa.bits >> FRACTION_BITS) - (EXPONENT_BIAS - 1);
  mantissa.bits -= (uint64_t)exponent << FRACTION_BITS;
  double z = (mantissa.value - 1) / (mantissa.value + 1), sum = 0;
  for (int power = LAST_POWER; power > 0; power -= 2) sum = sum * z * z + 1.0 / power;
  return 2 * z * sum + (double)exponent * log_of_two;
}

static double square_root(double x) {
  enum { NEWTON_STEPS = 4 };
  real root = {x};
  root.bits = (root.bits + ((uint64_t)EXPONENT_BIAS << FRACTION_BITS)) / 2;
  for (int step = 0; step < NEWTON_STEPS; ++step) root.value = (root.value + x / root.value) / 2;
  return root.value;
}

// For |x| up to pi / 2.
static double sine(double x) {
  enum { LAST_POWER = 21 };
  double sum = 1;
  for (int power = LAST_POWER; power > 1; power -= 2)
    sum = 1 - sum * x * x * (1.0 / (power * (power - 1)));
  return x * sum;
}

// By the method of Box and Muller.
static double next_normal(stream *random) {
  const double pi = 3.141592653589793, radius = square_root(-2 * logarithm(next_fraction(random)));
  return radius * sine(pi * (next_fraction(random) - 0.5));
}

hec_status hec_sample_uniform(hec_seed *seed, size_t degree, size_t log_modulus,
                              uint64_t *element) {
  if (!element) return HEC_ERROR_NULL_POINTER;
  if (log_modulus == 0) return HEC_ERROR_INVALID_ARGUMENT;
  stream random;
  hec_status status = open_stream(&random, seed);
  if (status != HEC_OK) return status;
  for (size_t i = 0; i < degree; ++i) {
    for (size_t limb = 1; limb < hec_limbs(log_modulus); ++limb) *element++ = next_word(&random);
    *element++ = next_word(&random) & hec_top_limb_mask(log_modulus);
  }
  return close_stream(&random);
}

hec_status hec_sample_uniform_rns(hec_seed *seed, size_t degree, const uint64_t *moduli,
                                  size_t count, uint64_t *element) {
  if (!moduli || !element) return HEC_ERROR_NULL_POINTER;
  stream random;
  hec_status status = open_stream(&random, seed);
  if (status != HEC_OK) return status;
  for (size_t row = 0; row < count; ++row)
    for (size_t i = 0; i < degree; ++i)
      *element++ = moduli[row] ? next_below(&random, moduli[row]) : next_word(&random);
  return close_stream(&random);
}

hec_status hec_sample_ternary(hec_seed *seed, size_t degree, uint64_t *element) {
  const uint64_t three = 3;
  return hec_sample_uniform_rns(seed, degree, &three, 1, element);
}

hec_status hec_sample_gaussian(hec_seed *seed, size_t degree, size_t log_modulus,
                               uint64_t *element) {
  if (!element) return HEC_ERROR_NULL_POINTER;
  if (log_modulus < SMALLEST_GAUSSIAN_LOG_MODULUS || log_modulus > 64)
    return HEC_ERROR_INVALID_ARGUMENT;
  stream random;
  hec_status status = open_stream(&random, seed);
  if (status != HEC_OK) return status;
  for (size_t i = 0; i < degree; i += BUFFER_WORDS) {
    refill(&random);
    to_gaussians(random.buffer, degree - i < BUFFER_WORDS ? degree - i : BUFFER_WORDS,
                 hec_top_limb_mask(log_modulus), element + i);
  }
  return close_stream(&random);
}

hec_status hec_sample_normal(hec_seed *seed, size_t count, double *values) {
  if (!values) return HEC_ERROR_NULL_POINTER;
  stream random;
  hec_status status = open_stream(&random, seed);
  if (status != HEC_OK) return status;
  for (size_t i = 0; i < count; ++i) values[i] = next_normal(&random);
  return close_stream(&random);
}
