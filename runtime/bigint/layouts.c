// Between integer polynomials and the boundary layouts: limbs, residues, and residues in NTT form.
#include "bigint/slots.h"

#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

static wide modulus_of(uint64_t word) { return word ? word : (wide)1 << 64; }

static uint64_t add_mod(uint64_t a, uint64_t b, uint64_t prime) {
  return a >= prime - b ? a - (prime - b) : a + b;
}

static uint64_t sub_mod(uint64_t a, uint64_t b, uint64_t prime) {
  return a >= b ? a - b : a + (prime - b);
}

static uint64_t mul_mod(uint64_t a, uint64_t b, uint64_t modulus) {
  return (uint64_t)((wide)a * b % modulus_of(modulus));
}

static uint64_t pow_mod(uint64_t base, uint64_t exponent, uint64_t prime) {
  uint64_t power = 1;
  for (; exponent; exponent /= 2, base = mul_mod(base, base, prime))
    if (exponent % 2) power = mul_mod(power, base, prime);
  return power;
}

// Entry i is root^bitreverse(i). The caller frees it.
static uint64_t *reversed_powers(hec_context *context, uint64_t root, int64_t degree,
                                 uint64_t prime) {
  uint64_t *powers = hec_big_allocate(context, degree, sizeof(uint64_t));
  if (!powers) return NULL;
  powers[0] = 1;
  for (int64_t known = 1; known < degree; known *= 2) {
    uint64_t step = pow_mod(root, (uint64_t)(degree / (2 * known)), prime);
    for (int64_t i = 0; i < known; ++i) powers[known + i] = mul_mod(powers[i], step, prime);
  }
  return powers;
}

// The factors of X^N - 1 are powers of a root of order N, and each level takes them from the start.
static bool is_cyclic(uint64_t root, int64_t degree, uint64_t prime) {
  return pow_mod(root, (uint64_t)degree, prime) == 1;
}

// Splits X^2h - w^2 into X^h - w and X^h + w, until the factors are linear.
static void evaluate(hec_context *context, uint64_t *row, int64_t degree, uint64_t prime,
                     uint64_t root) {
  const bool cyclic = is_cyclic(root, degree, prime);
  uint64_t *powers = reversed_powers(context, root, degree >> cyclic, prime);
  for (int64_t half = degree / 2; powers && half >= 1; half /= 2) {
    for (int64_t start = 0; start < degree; start += 2 * half) {
      uint64_t w = powers[((cyclic ? 0 : degree) + start) / (2 * half)];
      for (int64_t i = start; i < start + half; ++i) {
        uint64_t product = mul_mod(row[i + half], w, prime);
        row[i + half] = sub_mod(row[i], product, prime);
        row[i] = add_mod(row[i], product, prime);
      }
    }
  }
  free(powers);
}

static void interpolate(hec_context *context, uint64_t *row, int64_t degree, uint64_t prime,
                        uint64_t root) {
  const bool cyclic = is_cyclic(root, degree, prime);
  uint64_t *powers =
      reversed_powers(context, pow_mod(root, prime - 2, prime), degree >> cyclic, prime);
  for (int64_t half = 1; powers && half < degree; half *= 2) {
    for (int64_t start = 0; start < degree; start += 2 * half) {
      uint64_t w = powers[((cyclic ? 0 : degree) + start) / (2 * half)];
      for (int64_t i = start; i < start + half; ++i) {
        uint64_t difference = sub_mod(row[i], row[i + half], prime);
        row[i] = add_mod(row[i], row[i + half], prime);
        row[i + half] = mul_mod(difference, w, prime);
      }
    }
  }
  free(powers);
  uint64_t inverse = pow_mod((uint64_t)degree, prime - 2, prime);
  for (int64_t i = 0; i < degree; ++i) row[i] = mul_mod(row[i], inverse, prime);
}

static void set_modulus(mpz_ptr modulus, uint64_t word) {
  mpz_set_ui(modulus, word);
  if (word == 0) mpz_setbit(modulus, 64);
}

// Adds the CRT sum of `rows` to `out`, and reduces it modulo the basis if `reduced`.
static void combine(hec_big_poly *out, const uint64_t *rows, const uint64_t *moduli, int64_t count,
                    bool reduced) {
  mpz_t product, modulus, cofactor, inverse;
  mpz_inits(product, modulus, cofactor, inverse, NULL);
  mpz_set_ui(product, 1);
  for (int64_t row = 0; row < count; ++row) {
    set_modulus(modulus, moduli[row]);
    mpz_mul(product, product, modulus);
  }
  for (int64_t row = 0; row < count; ++row) {
    set_modulus(modulus, moduli[row]);
    mpz_divexact(cofactor, product, modulus);
    mpz_invert(inverse, cofactor, modulus);
    for (int64_t i = 0; i < out->degree; ++i) {
      uint64_t digit = mul_mod(rows[row * out->degree + i], mpz_get_ui(inverse), moduli[row]);
      mpz_addmul_ui(out->coefficients[i], cofactor, digit);
    }
  }
  for (int64_t i = 0; reduced && i < out->degree; ++i)
    mpz_mod(out->coefficients[i], out->coefficients[i], product);
  mpz_clears(product, modulus, cofactor, inverse, NULL);
}

void hec_big_load_limbs(hec_context *context, int64_t result, const uint64_t *words, int64_t offset,
                        int64_t degree, int64_t limbs) {
  mpz_t view;
  hec_big_poly *out = hec_big_new(context, result, degree);
  for (int64_t i = 0; out && i < degree; ++i)
    mpz_set(out->coefficients[i], mpz_roinit_n(view, words + offset + i * limbs, limbs));
}

void hec_big_store_limbs(hec_context *context, int64_t input, uint64_t *words, int64_t offset,
                         int64_t limbs) {
  const hec_big_poly *poly = hec_big_get(context, input);
  for (int64_t i = 0; poly && i < poly->degree; ++i)
    for (int64_t limb = 0; limb < limbs; ++limb)
      words[offset + i * limbs + limb] = mpz_getlimbn(poly->coefficients[i], limb);
}

void hec_big_load_rows(hec_context *context, int64_t result, const uint64_t *words, int64_t offset,
                       int64_t degree, const uint64_t *moduli, int64_t count) {
  hec_big_poly *out = hec_big_new(context, result, degree);
  if (out) combine(out, words + offset, moduli, count, true);
}

void hec_big_store_rows(hec_context *context, int64_t input, uint64_t *words, int64_t offset,
                        const uint64_t *moduli, int64_t count) {
  const hec_big_poly *poly = hec_big_get(context, input);
  for (int64_t i = 0; poly && i < poly->degree; ++i) {
    mpz_srcptr value = poly->coefficients[i];
    for (int64_t row = 0; row < count; ++row)
      words[offset + row * poly->degree + i] =
          moduli[row] ? mpz_fdiv_ui(value, moduli[row]) : mpz_getlimbn(value, 0);
  }
}

void hec_big_load_ntt(hec_context *context, int64_t result, const uint64_t *words, int64_t offset,
                      int64_t degree, const uint64_t *moduli, int64_t count,
                      const uint64_t *roots) {
  if (hec_failed(context)) return;
  uint64_t *rows = hec_big_allocate(context, count * degree, sizeof(uint64_t));
  if (!rows) return;
  memcpy(rows, words + offset, (size_t)(count * degree) * sizeof(uint64_t));
  for (int64_t row = 0; row < count; ++row)
    interpolate(context, rows + row * degree, degree, moduli[row], roots[row]);
  hec_big_load_rows(context, result, rows, 0, degree, moduli, count);
  free(rows);
}

void hec_big_store_ntt(hec_context *context, int64_t input, uint64_t *words, int64_t offset,
                       const uint64_t *moduli, int64_t count, const uint64_t *roots) {
  const hec_big_poly *poly = hec_big_get(context, input);
  hec_big_store_rows(context, input, words, offset, moduli, count);
  for (int64_t row = 0; poly && row < count; ++row)
    evaluate(context, words + offset + row * poly->degree, poly->degree, moduli[row], roots[row]);
}

// These two go through rows of uint64_t. `roots` is null unless the rows are in NTT form.
static void load_narrow(hec_context *context, int64_t result, const uint32_t *words, int64_t degree,
                        const uint64_t *moduli, int64_t count, const uint64_t *roots) {
  if (hec_failed(context)) return;
  uint64_t *rows = hec_big_allocate(context, count * degree, sizeof(uint64_t));
  if (!rows) return;
  for (int64_t i = 0; i < count * degree; ++i) rows[i] = words[i];
  if (roots)
    hec_big_load_ntt(context, result, rows, 0, degree, moduli, count, roots);
  else
    hec_big_load_rows(context, result, rows, 0, degree, moduli, count);
  free(rows);
}

static void store_narrow(hec_context *context, int64_t input, uint32_t *words,
                         const uint64_t *moduli, int64_t count, const uint64_t *roots) {
  const hec_big_poly *poly = hec_big_get(context, input);
  uint64_t *rows = poly ? hec_big_allocate(context, count * poly->degree, sizeof(uint64_t)) : NULL;
  if (!rows) return;
  if (roots)
    hec_big_store_ntt(context, input, rows, 0, moduli, count, roots);
  else
    hec_big_store_rows(context, input, rows, 0, moduli, count);
  for (int64_t i = 0; i < count * poly->degree; ++i) words[i] = (uint32_t)rows[i];
  free(rows);
}

void hec_big_load_rows32(hec_context *context, int64_t result, const void *words, int64_t offset,
                         int64_t degree, const uint64_t *moduli, int64_t count) {
  load_narrow(context, result, (const uint32_t *)words + offset, degree, moduli, count, NULL);
}

void hec_big_store_rows32(hec_context *context, int64_t input, void *words, int64_t offset,
                          const uint64_t *moduli, int64_t count) {
  store_narrow(context, input, (uint32_t *)words + offset, moduli, count, NULL);
}

void hec_big_load_ntt32(hec_context *context, int64_t result, const void *words, int64_t offset,
                        int64_t degree, const uint64_t *moduli, int64_t count,
                        const uint64_t *roots) {
  load_narrow(context, result, (const uint32_t *)words + offset, degree, moduli, count, roots);
}

void hec_big_store_ntt32(hec_context *context, int64_t input, void *words, int64_t offset,
                         const uint64_t *moduli, int64_t count, const uint64_t *roots) {
  store_narrow(context, input, (uint32_t *)words + offset, moduli, count, roots);
}

void hec_big_store_word(hec_context *context, uint64_t value, uint64_t *words, int64_t offset) {
  if (!hec_failed(context)) words[offset] = value;
}

void hec_big_fast_lift(hec_context *context, int64_t result, int64_t input, const uint64_t *moduli,
                       int64_t count) {
  hec_big_poly *out = hec_big_new_like(context, result, hec_big_get(context, input));
  uint64_t *rows = out ? hec_big_allocate(context, count * out->degree, sizeof(uint64_t)) : NULL;
  if (!rows) return;
  hec_big_store_rows(context, input, rows, 0, moduli, count);
  combine(out, rows, moduli, count, false);
  free(rows);
}
