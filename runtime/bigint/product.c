// The negacyclic product by Kronecker substitution: one product of two long integers.
#include "bigint/slots.h"

static size_t widest_bits(const hec_big_poly *poly) {
  size_t widest = 0;
  for (int64_t i = 0; i < poly->degree; ++i) {
    size_t bits = mpz_sizeinbase(poly->coefficients[i], 2);
    if (bits > widest) widest = bits;
  }
  return widest;
}

// The magnitudes of the coefficients of one sign, `width` limbs apart.
static void pack_sign(mpz_ptr packed, const hec_big_poly *poly, mp_size_t width, int sign) {
  int64_t count = poly->degree;
  while (count > 0 && mpz_sgn(poly->coefficients[count - 1]) != sign) --count;
  if (count == 0) return;
  mp_limb_t *limbs = mpz_limbs_write(packed, count * width);
  mpn_zero(limbs, count * width);
  for (int64_t i = 0; i < count; ++i) {
    mpz_srcptr value = poly->coefficients[i];
    if (mpz_sgn(value) == sign)
      mpn_copyi(limbs + i * width, mpz_limbs_read(value), (mp_size_t)mpz_size(value));
  }
  mpz_limbs_finish(packed, count * width);
}

// The polynomial's value at 2^(64 * width).
static void pack(mpz_ptr packed, const hec_big_poly *poly, mp_size_t width) {
  mpz_t negative;
  mpz_init(negative);
  pack_sign(packed, poly, width, 1);
  pack_sign(negative, poly, width, -1);
  mpz_sub(packed, packed, negative);
  mpz_clear(negative);
}

// Reads the signed digits of `packed`, and subtracts those from N on, since X^N = -1.
static void unpack(hec_big_poly *out, mpz_srcptr packed, mp_size_t width) {
  mp_bitcnt_t bits = (mp_bitcnt_t)width * GMP_NUMB_BITS;
  mp_size_t size = (mp_size_t)mpz_size(packed);
  mpz_t digit, radix, view;
  mpz_inits(digit, radix, NULL);
  mpz_setbit(radix, bits);
  bool carry = false;
  for (int64_t i = 0; i < 2 * out->degree; ++i) {
    mpz_set_ui(digit, carry);
    mp_size_t left = size - i * width;
    if (left > 0) {
      mpz_roinit_n(view, mpz_limbs_read(packed) + i * width, left < width ? left : width);
      mpz_add(digit, digit, view);
    }
    carry = mpz_sizeinbase(digit, 2) >= bits;
    if (carry) mpz_sub(digit, digit, radix);
    mpz_ptr sum = out->coefficients[i % out->degree];
    bool negated = (i >= out->degree) != (mpz_sgn(packed) < 0);
    (negated ? mpz_sub : mpz_add)(sum, sum, digit);
  }
  mpz_clears(digit, radix, NULL);
}

void hec_big_mul(hec_context *context, int64_t result, int64_t lhs, int64_t rhs) {
  const hec_big_poly *a = hec_big_get(context, lhs), *b = hec_big_get(context, rhs);
  hec_big_poly *out = hec_big_new_like(context, result, a);
  if (!out) return;
  // A digit of the product is a sum of N products, and keeps its top bit for the sign.
  size_t bits = widest_bits(a) + widest_bits(b) + (size_t)__builtin_ctzll((uint64_t)a->degree);
  mp_size_t width = (mp_size_t)(bits / GMP_NUMB_BITS + 1);
  mpz_t left, right, product;
  mpz_inits(left, right, product, NULL);
  pack(left, a, width);
  if (a != b) pack(right, b, width);
  mpz_mul(product, left, a == b ? left : right);
  mpz_clears(left, right, NULL);
  unpack(out, product, width);
  mpz_clear(product);
}
