// The product by Kronecker substitution at two points. With x = 2^(32 * width), the
// products a(x) b(x) and a(-x) b(-x) are half as long as a single one would be, and run on two
// threads. Their sum and difference hold the even and the odd coefficients, `width` limbs apart.
#include "bigint/slots.h"

// About what GMP spends on each limb of a long product.
enum { PRODUCTS_PER_LIMB = 100 };

static size_t widest_bits(const hec_big_poly *poly) {
  size_t widest = 0;
  for (int64_t i = 0; i < poly->degree; ++i) {
    size_t bits = mpz_sizeinbase(poly->coefficients[i], 2);
    if (bits > widest) widest = bits;
  }
  return widest;
}

static mp_bitcnt_t log_x(mp_size_t width) { return (mp_bitcnt_t)width * GMP_NUMB_BITS / 2; }

// The magnitudes of the coefficients of one parity and one sign, `width` limbs apart.
static void pack_sign(mpz_ptr packed, const hec_big_poly *poly, mp_size_t width, int parity,
                      int sign) {
  int64_t count = poly->degree / 2;
  while (count > 0 && mpz_sgn(poly->coefficients[2 * count - 2 + parity]) != sign) --count;
  if (count == 0) return;
  mp_limb_t *limbs = mpz_limbs_write(packed, count * width);
  mpn_zero(limbs, count * width);
  for (int64_t i = 0; i < count; ++i) {
    mpz_srcptr value = poly->coefficients[2 * i + parity];
    if (mpz_sgn(value) == sign)
      mpn_copyi(limbs + i * width, mpz_limbs_read(value), (mp_size_t)mpz_size(value));
  }
  mpz_limbs_finish(packed, count * width);
}

// (u, v) becomes (u + v, u - v).
static void butterfly(mpz_t pair[2]) {
  mpz_add(pair[0], pair[0], pair[1]);
  mpz_mul_si(pair[1], pair[1], -2);
  mpz_add(pair[1], pair[1], pair[0]);
}

// The polynomial's values at x and -x.
static void evaluate(mpz_t values[2], const hec_big_poly *poly, mp_size_t width) {
  for (int parity = 0; parity < 2; ++parity) {
    mpz_t negative;
    mpz_init(negative);
    pack_sign(values[parity], poly, width, parity, 1);
    pack_sign(negative, poly, width, parity, -1);
    mpz_sub(values[parity], values[parity], negative);
    mpz_clear(negative);
  }
  mpz_mul_2exp(values[1], values[1], log_x(width));
  butterfly(values);
}

// The signed digits of `packed` are the product's terms of one parity. X^N is -1, or 1 if `cyclic`.
static void unpack(hec_big_poly *out, mpz_srcptr packed, mp_size_t width, int parity, bool cyclic) {
  mp_bitcnt_t bits = (mp_bitcnt_t)width * GMP_NUMB_BITS;
  mp_size_t size = (mp_size_t)mpz_size(packed);
  mpz_t digit, radix, view;
  mpz_inits(digit, radix, NULL);
  mpz_setbit(radix, bits);
  bool carry = false;
  for (int64_t i = 0; i < out->degree; ++i) {
    mpz_set_ui(digit, carry);
    mp_size_t left = size - i * width;
    if (left > 0) {
      mpz_roinit_n(view, mpz_limbs_read(packed) + i * width, left < width ? left : width);
      mpz_add(digit, digit, view);
    }
    carry = mpz_sizeinbase(digit, 2) >= bits;
    if (carry) mpz_sub(digit, digit, radix);
    int64_t power = 2 * i + parity;
    mpz_ptr sum = out->coefficients[power % out->degree];
    bool negated = (!cyclic && power >= out->degree) != (mpz_sgn(packed) < 0);
    (negated ? mpz_sub : mpz_add)(sum, sum, digit);
  }
  mpz_clears(digit, radix, NULL);
}

static void multiply(const hec_argument *arguments, int64_t first, int64_t last, void *local) {
  (void)local;
  mpz_t *left = arguments[0].pointer, *right = arguments[1].pointer;
  for (int64_t i = first; i < last; ++i) mpz_mul(left[i], left[i], right[i]);
}

static void product(hec_context *context, int64_t result, int64_t lhs, int64_t rhs, bool cyclic) {
  const hec_big_poly *a = hec_big_get(context, lhs), *b = hec_big_get(context, rhs);
  hec_big_poly *out = hec_big_new_like(context, result, a);
  if (!out) return;
  // A term of the product is a sum of N products, and its digit keeps the top bit for the sign.
  size_t bits = widest_bits(a) + widest_bits(b) + (size_t)__builtin_ctzll((uint64_t)a->degree);
  mp_size_t width = (mp_size_t)(bits / GMP_NUMB_BITS + 1);
  mpz_t left[2], right[2];
  mpz_inits(left[0], left[1], right[0], right[1], NULL);
  evaluate(left, a, width);
  if (a != b) evaluate(right, b, width);
  hec_argument factors[] = {{.pointer = left}, {.pointer = a == b ? left : right}};
  hec_launch(context, multiply, -1, 2, PRODUCTS_PER_LIMB * width * a->degree, factors);
  mpz_clears(right[0], right[1], NULL);
  butterfly(left);
  for (int parity = 0; parity < 2; ++parity) {
    mpz_tdiv_q_2exp(left[parity], left[parity], parity ? 1 + log_x(width) : 1);
    unpack(out, left[parity], width, parity, cyclic);
    mpz_clear(left[parity]);
  }
}

void hec_big_mul(hec_context *context, int64_t result, int64_t lhs, int64_t rhs) {
  product(context, result, lhs, rhs, false);
}

void hec_big_mul_cyclic(hec_context *context, int64_t result, int64_t lhs, int64_t rhs) {
  product(context, result, lhs, rhs, true);
}
