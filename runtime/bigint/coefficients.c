// The operations that treat each coefficient alone, or only move it.
#include "bigint/slots.h"

typedef void operation(mpz_ptr result, mpz_srcptr lhs, mpz_srcptr rhs);

static void zip(hec_context *context, int64_t result, int64_t lhs, int64_t rhs, operation *apply) {
  const hec_big_poly *a = hec_big_get(context, lhs), *b = hec_big_get(context, rhs);
  hec_big_poly *out = hec_big_new_like(context, result, a);
  for (int64_t i = 0; out && i < out->degree; ++i)
    apply(out->coefficients[i], a->coefficients[i], b->coefficients[i]);
}

static void map(hec_context *context, int64_t result, int64_t input, mpz_srcptr constant,
                operation *apply) {
  const hec_big_poly *a = hec_big_get(context, input);
  hec_big_poly *out = hec_big_new_like(context, result, a);
  for (int64_t i = 0; out && i < out->degree; ++i)
    apply(out->coefficients[i], a->coefficients[i], constant);
}

// The exponent of a positive power of two, or else 0. GMP's division does not look for one.
static mp_bitcnt_t exponent_of(mpz_srcptr value) {
  mp_bitcnt_t zeros = mpz_scan1(value, 0);
  return zeros + 1 == mpz_sizeinbase(value, 2) ? zeros : 0;
}

static void floor_div(mpz_ptr result, mpz_srcptr value, mpz_srcptr divisor) {
  mp_bitcnt_t exponent = exponent_of(divisor);
  if (exponent)
    mpz_fdiv_q_2exp(result, value, exponent);
  else
    mpz_fdiv_q(result, value, divisor);
}

static void reduce(mpz_ptr result, mpz_srcptr value, mpz_srcptr modulus) {
  mp_bitcnt_t exponent = exponent_of(modulus);
  if (exponent)
    mpz_fdiv_r_2exp(result, value, exponent);
  else
    mpz_fdiv_r(result, value, modulus);
}

// floor((2c + d) / 2d) is floor((c + floor(d / 2)) / d), for an odd d too.
static void round_div(mpz_ptr result, mpz_srcptr value, mpz_srcptr divisor) {
  mpz_fdiv_q_2exp(result, divisor, 1);
  mpz_add(result, result, value);
  floor_div(result, result, divisor);
}

static void center(mpz_ptr result, mpz_srcptr value, mpz_srcptr modulus) {
  round_div(result, value, modulus);
  mpz_mul(result, result, modulus);
  mpz_sub(result, value, result);
}

// Moves coefficient i to the power i * stride + offset, with X^N = -1.
static void scatter(hec_context *context, int64_t result, int64_t input, uint64_t stride,
                    uint64_t offset) {
  const hec_big_poly *a = hec_big_get(context, input);
  hec_big_poly *out = hec_big_new_like(context, result, a);
  if (!out) return;
  uint64_t degree = (uint64_t)out->degree;
  for (uint64_t i = 0; i < degree; ++i) {
    // 2N divides 2^64, so wrapping around is harmless.
    uint64_t power = (i * stride + offset) % (2 * degree);
    mpz_mul_si(out->coefficients[power % degree], a->coefficients[i], power < degree ? 1 : -1);
  }
}

void hec_big_constant(hec_context *context, int64_t result, int64_t degree, const uint64_t *value,
                      int64_t size) {
  mpz_t view;
  hec_big_poly *out = hec_big_new(context, result, degree);
  if (out) mpz_set(out->coefficients[0], mpz_roinit_n(view, value, size));
}

void hec_big_scalar(hec_context *context, int64_t result, int64_t degree, uint64_t value) {
  hec_big_poly *out = hec_big_new(context, result, degree);
  if (out) mpz_set_si(out->coefficients[0], (int64_t)value);
}

void hec_big_add(hec_context *context, int64_t result, int64_t lhs, int64_t rhs) {
  zip(context, result, lhs, rhs, mpz_add);
}

void hec_big_sub(hec_context *context, int64_t result, int64_t lhs, int64_t rhs) {
  zip(context, result, lhs, rhs, mpz_sub);
}

void hec_big_scale(hec_context *context, int64_t result, int64_t input, const uint64_t *factor,
                   int64_t size) {
  mpz_t view;
  map(context, result, input, mpz_roinit_n(view, factor, size), mpz_mul);
}

void hec_big_floor_div(hec_context *context, int64_t result, int64_t input, const uint64_t *divisor,
                       int64_t size) {
  mpz_t view;
  map(context, result, input, mpz_roinit_n(view, divisor, size), floor_div);
}

void hec_big_round_div(hec_context *context, int64_t result, int64_t input, const uint64_t *divisor,
                       int64_t size) {
  mpz_t view;
  map(context, result, input, mpz_roinit_n(view, divisor, size), round_div);
}

void hec_big_reduce(hec_context *context, int64_t result, int64_t input, const uint64_t *modulus,
                    int64_t size) {
  mpz_t view;
  map(context, result, input, mpz_roinit_n(view, modulus, size), reduce);
}

void hec_big_centered(hec_context *context, int64_t result, int64_t input, const uint64_t *modulus,
                      int64_t size) {
  mpz_t view;
  map(context, result, input, mpz_roinit_n(view, modulus, size), center);
}

void hec_big_automorphism(hec_context *context, int64_t result, int64_t input, uint64_t g) {
  if (g % 2 == 0) hec_fail(context, HEC_ERROR_EVEN_AUTOMORPHISM);
  scatter(context, result, input, g, 0);
}

void hec_big_shift(hec_context *context, int64_t result, int64_t input, uint64_t k) {
  scatter(context, result, input, 1, k);
}
