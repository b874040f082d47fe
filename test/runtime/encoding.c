// RUN: %build %runtime/keys/encode.c -lgmp -lm && "%t"
#include "Inputs/check.h"
#include "keys/encode.h"

#include <float.h>
#include <gmp.h>
#include <math.h>
#include <string.h>

enum { LARGEST = 1 << 17, WIDEST = 2400 };

static hec_complex values[LARGEST / 2], decoded[LARGEST / 2];
static uint64_t plaintext[2 * LARGEST];

static double distance(hec_complex a, hec_complex b) { return hypot(a.re - b.re, a.im - b.im); }

// The plaintext at zeta^exponent, term by term.
static hec_complex evaluate(size_t degree, size_t exponent, double scale) {
  hec_complex sum = {0, 0};
  for (size_t i = 0; i < degree; ++i) {
    double angle = M_PI * (double)(i * exponent % (2 * degree)) / (double)degree;
    sum.re += (double)(int64_t)plaintext[i] * cos(angle) / scale;
    sum.im += (double)(int64_t)plaintext[i] * sin(angle) / scale;
  }
  return sum;
}

static void test_embedding(size_t degree) {
  hec_encoder *encoder = NULL;
  EXPECT_OK(hec_encoder_create(degree, &encoder));
  size_t slots = degree / 2, count = slots - slots / 4;
  for (size_t i = 0; i < slots; ++i)
    values[i] =
        i < count ? (hec_complex){2 * drand48() - 1, 2 * drand48() - 1} : (hec_complex){0, 0};

  EXPECT_OK(hec_encode(encoder, values, count, 1e15, 64, plaintext));
  for (size_t slot = 0, power = 1; slot < slots && slot < 16;
       ++slot, power = 5 * power % (2 * degree))
    EXPECT(distance(evaluate(degree, power, 1e15), values[slot]) < 1e-11);

  EXPECT_OK(hec_encode(encoder, values, count, 3e25, 100, plaintext));
  EXPECT_OK(hec_decode(encoder, plaintext, 100, 3e25, decoded, slots));
  for (size_t i = 0; i < slots; ++i) EXPECT(distance(decoded[i], values[i]) < 1e-14);
  hec_encoder_destroy(encoder);
}

// At degree 2 the one slot is the two coefficients, so GMP knows the words.
static void expect_exact(const hec_encoder *encoder, double value, int log_scale,
                         size_t log_modulus) {
  mpz_t expected, view;
  mpz_init_set_d(expected, value);
  mpz_mul_2exp(expected, expected, (mp_bitcnt_t)log_scale);
  hec_complex slot = {value, -value}, back;
  double scale = ldexp(1, log_scale);
  hec_status status = hec_encode(encoder, &slot, 1, scale, log_modulus, plaintext);
  EXPECT(status ==
         (mpz_sizeinbase(expected, 2) < log_modulus ? HEC_OK : HEC_ERROR_VALUE_TOO_LARGE));
  mp_size_t limbs = (mp_size_t)hec_limbs(log_modulus);
  for (int i = 0; status == HEC_OK && i < 2; ++i, mpz_neg(expected, expected)) {
    mpz_fdiv_r_2exp(expected, expected, log_modulus);
    EXPECT(mpz_cmp(expected, mpz_roinit_n(view, plaintext + i * limbs, limbs)) == 0);
    EXPECT_OK(hec_decode(encoder, plaintext, log_modulus, scale, &back, 1));
    EXPECT(distance(back, slot) <= value * DBL_EPSILON);
  }
  mpz_clear(expected);
}

static void test_large_values(const hec_encoder *encoder) {
  const double integers[] = {1, 8193, 0x1p53 - 1, 0x1p63, 1e100, DBL_MAX / 4};
  const size_t widths[] = {1, 2, 53, 64, 65, 128, 129, 1200, WIDEST};
  for (size_t i = 0; i < COUNT(integers); ++i)
    for (size_t w = 0; w < COUNT(widths); ++w)
      for (int log_scale = 0; log_scale < DBL_MAX_EXP; ++log_scale)
        expect_exact(encoder, integers[i], log_scale, widths[w]);
}

static void test_rounding(const hec_encoder *encoder) {
  EXPECT_OK(hec_encode(encoder, &(hec_complex){2.4, -2.6}, 1, 1, 8, plaintext));
  EXPECT(plaintext[0] == 2 && plaintext[1] == 253);
  EXPECT_OK(hec_encode(encoder, &(hec_complex){-0.0, -1e-300}, 1, 0x1p40, 65, plaintext));
  EXPECT((plaintext[0] | plaintext[1] | plaintext[2] | plaintext[3]) == 0);
  EXPECT(hec_encode(encoder, &(hec_complex){127.6, 0}, 1, 1, 8, plaintext) ==
         HEC_ERROR_VALUE_TOO_LARGE);
}

static void test_refusals(const hec_encoder *encoder) {
  plaintext[0] = 7;
  const hec_complex bad[] = {{NAN, 0}, {0, NAN}, {INFINITY, 0}, {0, -INFINITY}}, one = {1, 1e30};
  for (size_t i = 0; i < COUNT(bad); ++i)
    EXPECT(hec_encode(encoder, &bad[i], 1, 0x1p50, 200, plaintext) == HEC_ERROR_NOT_FINITE);
  const double scales[] = {0, -1, NAN, INFINITY};
  for (size_t i = 0; i < COUNT(scales); ++i)
    EXPECT(hec_encode(encoder, &one, 1, scales[i], 200, plaintext) == HEC_ERROR_INVALID_ARGUMENT);
  EXPECT(hec_encode(encoder, values, 2, 1, 200, plaintext) == HEC_ERROR_INVALID_ARGUMENT);
  EXPECT(hec_encode(encoder, &one, 1, 1, 64, plaintext) == HEC_ERROR_VALUE_TOO_LARGE);
  EXPECT(plaintext[0] == 7);

  EXPECT_OK(hec_encode(encoder, &one, 1, 0x1p1000, WIDEST, plaintext));
  EXPECT(hec_decode(encoder, plaintext, WIDEST, 1, decoded, 1) == HEC_ERROR_VALUE_TOO_LARGE);
  hec_encoder *none = NULL;
  EXPECT(hec_encoder_create(16385, &none) == HEC_ERROR_INVALID_ARGUMENT && !none);
}

// Modulo 97, 19 is the smallest root of order 32, and the NTT of X lists its odd powers.
static void test_integers(void) {
  enum { DEGREE = 16, MODULUS = 97, ROOT = 19 };
  const uint64_t x[DEGREE] = {19, 78, 67, 30, 77, 20, 52, 45, 69, 28, 34, 63, 55, 42, 51, 46};
  uint64_t slots[DEGREE];
  hec_encoder *encoder = NULL;
  EXPECT_OK(hec_encoder_create(DEGREE, &encoder));
  EXPECT_OK(hec_decode_integers(encoder, x, slots, DEGREE));
  for (uint64_t j = 0, r = ROOT; j < DEGREE / 2; ++j, r = r * r * r * r * r % MODULUS)
    EXPECT(slots[j] == r && slots[DEGREE / 2 + j] * r % MODULUS == 1);
  EXPECT_OK(hec_encode_integers(encoder, slots, DEGREE, MODULUS, plaintext));
  EXPECT(memcmp(plaintext, x, sizeof x) == 0);

  EXPECT(hec_encode_integers(encoder, slots, 1, ROOT, plaintext) == HEC_ERROR_VALUE_TOO_LARGE);
  EXPECT(hec_encode_integers(encoder, slots, DEGREE + 1, MODULUS, plaintext) ==
         HEC_ERROR_INVALID_ARGUMENT);
  EXPECT(hec_decode_integers(encoder, plaintext, plaintext, 1) == HEC_ERROR_INVALID_ARGUMENT);
  EXPECT(memcmp(plaintext, x, sizeof x) == 0);
  EXPECT_OK(hec_encode_integers(encoder, slots, 1, MODULUS, plaintext));
  for (size_t i = 0; i < DEGREE; ++i) EXPECT(plaintext[i] == (i == 0 ? ROOT : 0));
  hec_encoder_destroy(encoder);
}

int main(void) {
  test_integers();
  for (size_t degree = 2; degree <= LARGEST; degree *= 2) test_embedding(degree);
  hec_encoder *encoder = NULL;
  EXPECT_OK(hec_encoder_create(2, &encoder));
  test_large_values(encoder);
  test_rounding(encoder);
  test_refusals(encoder);
  hec_encoder_destroy(encoder);
}
