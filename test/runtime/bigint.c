// RUN: %build %runtime/bigint/*.c -lgmp && "%t"
// The GMP operations against known values and the schoolbook product.
#include "bigint/bigint.h"
#include "Inputs/check.h"
#include "core/context.h"

#include <gmp.h>
#include <string.h>

enum { N = 16, LIMBS = 5 };

static void expect_row(hec_context *context, int64_t slot, uint64_t modulus, const uint64_t *start,
                       size_t count) {
  uint64_t row[N];
  hec_big_store_rows(context, slot, row, 0, &modulus, 1);
  EXPECT(memcmp(row, start, count * sizeof *row) == 0);
}

static void expect_integers(hec_context *context, int64_t slot, const int64_t start[4]) {
  enum { MODULUS = 1000003 };
  uint64_t residues[4];
  for (int i = 0; i < 4; ++i) residues[i] = (uint64_t)(start[i] + MODULUS) % MODULUS;
  expect_row(context, slot, MODULUS, residues, 4);
}

static void test_ntt(hec_context *context, void *const *arguments) {
  (void)arguments;
  const uint64_t x[N] = {0, 1}, prime = 97, roots[] = {19, 28};
  const uint64_t starts[][4] = {{19, 78, 67, 30}, {28, 69, 34, 63}};
  hec_big_load_rows(context, 0, x, 0, N, &prime, 1);
  for (int i = 0; i < 2; ++i) {
    uint64_t row[N];
    hec_big_store_ntt(context, 0, row, 0, &prime, 1, &roots[i]);
    EXPECT(memcmp(row, starts[i], sizeof starts[i]) == 0);
    hec_big_load_ntt(context, 1 + i, row, 0, N, &prime, 1, &roots[i]);
    expect_row(context, 1 + i, prime, x, N);
  }

  // Modulo 2^64 - 2^32 + 1, the fourth root of unity 2^48 takes -1 - X to -1 - 2^48 and -1 + 2^48.
  const uint64_t wide = 0xffffffff00000001, root = UINT64_C(1) << 48;
  uint64_t pair[] = {wide - 1 - root, root - 1};
  hec_big_load_ntt(context, 3, pair, 0, 2, &wide, 1, &root);
  expect_row(context, 3, wide, (uint64_t[]){wide - 1, wide - 1}, 2);
  hec_big_store_ntt(context, 3, pair, 0, &wide, 1, &root);
  EXPECT(pair[0] == wide - 1 - root && pair[1] == root - 1);
}

static void test_lifts_and_rounding(hec_context *context, void *const *arguments) {
  (void)arguments;
  // 5, 6, 11 and 1, modulo 3 and 4.
  const uint64_t rows[] = {2, 0, 2, 1, 1, 2, 3, 1}, basis[] = {3, 4};
  hec_big_load_rows(context, 0, rows, 0, 4, basis, 2);
  expect_integers(context, 0, (int64_t[]){5, 6, 11, 1});
  hec_big_fast_lift(context, 1, 0, basis, 2);
  expect_integers(context, 1, (int64_t[]){17, 6, 11, 13});
  hec_big_centered(context, 2, 0, (uint64_t[]){12}, 1);
  expect_integers(context, 2, (int64_t[]){5, -6, -1, 1});
  hec_big_round_div(context, 3, 2, (uint64_t[]){2}, 1);
  expect_integers(context, 3, (int64_t[]){3, -3, 0, 1});
  hec_big_round_div(context, 4, 2, (uint64_t[]){11}, 1);
  expect_integers(context, 4, (int64_t[]){0, -1, 0, 0});
  hec_big_floor_div(context, 5, 2, (uint64_t[]){5}, 1);
  expect_integers(context, 5, (int64_t[]){1, -2, -1, 0});
  hec_big_automorphism(context, 6, 0, (uint64_t)-1);
  expect_integers(context, 6, (int64_t[]){5, -1, -11, -6});
  hec_big_shift(context, 7, 0, (uint64_t)-1);
  expect_integers(context, 7, (int64_t[]){6, 11, 1, -5});
  hec_big_scalar(context, 8, 4, (uint64_t)-2);
  hec_big_constant(context, 9, 4, (uint64_t[]){7}, -1);
  hec_big_sub(context, 10, 8, 9);
  hec_big_add(context, 11, 10, 0);
  hec_big_scale(context, 12, 11, (uint64_t[]){3}, -1);
  hec_big_reduce(context, 100, 12, (uint64_t[]){7}, 1);
  expect_integers(context, 100, (int64_t[]){5, 3, 2, 4});
}

static void test_word_product(hec_context *context, void *const *arguments) {
  (void)arguments;
  const uint64_t words[] = {3780255914740878, 0, 3724197286470134, 0}, modulus = 4503599627370486;
  hec_big_load_rows(context, 0, words, 0, 2, &modulus, 1);
  hec_big_load_rows(context, 1, words, 2, 2, &modulus, 1);
  hec_big_mul(context, 2, 0, 1);
  expect_row(context, 2, modulus, (uint64_t[]){229641522601752, 0}, 2);

  const uint64_t top[] = {UINT64_MAX, 0}, two_to_the_64 = 0;
  hec_big_load_rows(context, 3, top, 0, 2, &two_to_the_64, 1);
  hec_big_mul(context, 4, 3, 3);
  expect_row(context, 4, two_to_the_64, (uint64_t[]){1, 0}, 2);
}

// The factors are centered modulo 2^bits. Their product is compared in LIMBS limbs.
static void expect_schoolbook(hec_context *context, mpz_t factors[2][N], mp_bitcnt_t bits) {
  uint64_t words[N][LIMBS], modulus[LIMBS + 1] = {0};
  modulus[bits / 64] = UINT64_C(1) << bits % 64;
  mpz_t sum, view;
  mpz_init(sum);
  for (int64_t side = 0; side < 2; ++side) {
    for (int i = 0; i < N; ++i) {
      mpz_fdiv_r_2exp(sum, factors[side][i], bits);
      for (int limb = 0; limb < LIMBS; ++limb) words[i][limb] = mpz_getlimbn(sum, limb);
    }
    hec_big_load_limbs(context, 2 * side, *words, 0, N, LIMBS);
    hec_big_centered(context, 2 * side + 1, 2 * side, modulus, LIMBS);
  }
  hec_big_mul(context, 4, 1, 3);
  hec_big_reduce(context, 5, 4, (uint64_t[LIMBS + 1]){[LIMBS] = 1}, LIMBS + 1);
  hec_big_store_limbs(context, 5, *words, 0, LIMBS);
  for (int k = 0; k < N; ++k) {
    mpz_set_ui(sum, 0);
    for (int i = 0; i < N; ++i)
      (i <= k ? mpz_addmul : mpz_submul)(sum, factors[0][i], factors[1][(N + k - i) % N]);
    mpz_fdiv_r_2exp(sum, sum, (mp_bitcnt_t)64 * LIMBS);
    EXPECT(mpz_cmp(sum, mpz_roinit_n(view, words[k], LIMBS)) == 0);
  }
  mpz_clear(sum);
  for (int slot = 0; slot <= 5; ++slot) hec_big_free(context, slot);
}

static void test_signed_products(hec_context *context, void *const *arguments) {
  (void)arguments;
  gmp_randstate_t random;
  gmp_randinit_default(random);
  mpz_t factors[2][N];
  for (int i = 0; i < 2 * N; ++i) mpz_init(factors[i / N][i % N]);
  for (mp_bitcnt_t bits = 2; bits <= 150; ++bits) {
    // Random signs, then the largest magnitudes with each pair of signs.
    for (int pattern = -1; pattern < 4; ++pattern) {
      for (int i = 0; i < 2 * N; ++i) {
        mpz_ptr value = factors[i / N][i % N];
        mpz_rrandomb(value, random, bits - 1);
        if (pattern >= 0) {
          mpz_ui_pow_ui(value, 2, bits - 1);
          mpz_sub_ui(value, value, 1);
        }
        if (pattern < 0 ? gmp_urandomb_ui(random, 1) != 0 : (pattern >> i / N & 1) != 0)
          mpz_com(value, value);
      }
      expect_schoolbook(context, factors, bits);
    }
  }
  for (int i = 0; i < 2 * N; ++i) mpz_clear(factors[i / N][i % N]);
  gmp_randclear(random);
}

static void test_even_automorphism(hec_context *context, void *const *arguments) {
  (void)arguments;
  hec_big_scalar(context, 0, 4, 1);
  hec_big_automorphism(context, 1, 0, 2);
  hec_big_mul(context, 2, 1, 1);
  hec_big_free(context, 1);
  uint64_t words[4] = {7};
  hec_big_store_limbs(context, 2, words, 0, 1);
  EXPECT(words[0] == 7);
}

int main(void) {
  const hec_function tests[] = {{.run = test_even_automorphism},
                                {.run = test_ntt},
                                {.run = test_lifts_and_rounding},
                                {.run = test_word_product},
                                {.run = test_signed_products}};
  const hec_variant variant = {.function_count = COUNT(tests), .functions = tests};
  hec_context *context = NULL;
  EXPECT_OK(hec_context_create(&variant, 1, &context));
  for (size_t i = 0; i < COUNT(tests); ++i) {
    hec_status status = hec_call(context, i, (const void *[]){NULL});
    EXPECT(status == (i == 0 ? HEC_ERROR_EVEN_AUTOMORPHISM : HEC_OK));
    EXPECT(!hec_attached(context));
  }
  hec_context_destroy(context);
}
