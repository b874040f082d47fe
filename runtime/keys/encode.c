// Every 5^j is 1 modulo 4, so the slots' points are the roots of X^(N/2) - i. Modulo that
// polynomial m is the sum of (m[k] + i m[k + N/2]) X^k, and one FFT of N / 2 points evaluates it.
//
// Plaintexts are secret: only the verdict, accepted or refused, is branched on.
#include "keys/encode.h"

#include "core/memory.h"
#include "keys/vectorise.h"
#include "keys/verdict.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_DEGREE = 1 << 17, FRACTION_BITS = 52, EXPONENT_MASK = 0x7ff, EXPONENT_BIAS = 1075 };

struct hec_encoder {
  size_t slots;
  // The twiddle of block b, at the level with m blocks, is entry m + b.
  double *cosines, *sines;
  // Where the FFT leaves each slot.
  uint32_t *positions;
};

static size_t bit_reverse(size_t index, size_t count) {
  size_t reversed = 0;
  for (; count > 1; count /= 2, index /= 2) reversed = 2 * reversed + index % 2;
  return reversed;
}

static void fill_tables(hec_encoder *encoder) {
  const long double pi = acosl(-1);
  for (size_t blocks = 1; blocks < encoder->slots; blocks *= 2) {
    for (size_t block = 0; block < blocks; ++block) {
      long double angle = pi * (1 + 4 * bit_reverse(block, blocks)) / (4 * blocks);
      encoder->cosines[blocks + block] = (double)cosl(angle);
      encoder->sines[blocks + block] = (double)sinl(angle);
    }
  }
  for (size_t slot = 0, power = 1; slot < encoder->slots; ++slot) {
    encoder->positions[slot] = (uint32_t)bit_reverse(power / 4, encoder->slots);
    power = 5 * power % (4 * encoder->slots);
  }
}

hec_status hec_encoder_create(size_t degree, hec_encoder **encoder) {
  if (!encoder) return HEC_ERROR_NULL_POINTER;
  *encoder = NULL;
  if (degree < 2 || degree > LARGEST_DEGREE || (degree & (degree - 1)))
    return HEC_ERROR_INVALID_ARGUMENT;
  hec_encoder *made = malloc(sizeof(hec_encoder));
  if (!made) return HEC_ERROR_OUT_OF_MEMORY;
  made->slots = degree / 2;
  made->cosines = calloc(made->slots, sizeof(double));
  made->sines = calloc(made->slots, sizeof(double));
  made->positions = calloc(made->slots, sizeof(uint32_t));
  if (!made->cosines || !made->sines || !made->positions) {
    hec_encoder_destroy(made);
    return HEC_ERROR_OUT_OF_MEMORY;
  }
  fill_tables(made);
  *encoder = made;
  return HEC_OK;
}

void hec_encoder_destroy(hec_encoder *encoder) {
  if (!encoder) return;
  free(encoder->cosines);
  free(encoder->sines);
  free(encoder->positions);
  free(encoder);
}

// `points` holds the real parts and then the imaginary ones, which is the order of the
// coefficients.
static HEC_INLINE void butterflies(double *restrict re, double *restrict im,
                                   const double *restrict cosines, const double *restrict sines,
                                   size_t blocks, size_t half, bool forward) {
  for (size_t block = 0; block < blocks; ++block) {
    double c = cosines[blocks + block], s = sines[blocks + block];
    for (size_t i = 0; i < half; ++i) {
      size_t low = 2 * half * block + i, high = low + half;
      double a = re[low], b = im[low], x = re[high], y = im[high];
      if (forward) {
        double u = x * c - y * s, v = x * s + y * c;
        re[low] = a + u, im[low] = b + v;
        re[high] = a - u, im[high] = b - v;
      } else {
        double u = a - x, v = b - y;
        re[low] = a + x, im[low] = b + y;
        re[high] = u * c + v * s, im[high] = v * c - u * s;
      }
    }
  }
}

// Short blocks get loops of their own, whose lanes run across the blocks.
static HEC_INLINE void stage(const hec_encoder *encoder, double *points, size_t half,
                             bool forward) {
  double *re = points, *im = points + encoder->slots;
  const double *c = encoder->cosines, *s = encoder->sines;
  size_t blocks = encoder->slots / 2 / half;
  switch (half) {
  case 1: butterflies(re, im, c, s, blocks, 1, forward); break;
  case 2: butterflies(re, im, c, s, blocks, 2, forward); break;
  case 4: butterflies(re, im, c, s, blocks, 4, forward); break;
  case 8: butterflies(re, im, c, s, blocks, 8, forward); break;
  default: butterflies(re, im, c, s, blocks, half, forward);
  }
}

HEC_VECTORISE static void evaluate(const hec_encoder *encoder, double *points) {
  for (size_t half = encoder->slots / 2; half >= 1; half /= 2) stage(encoder, points, half, true);
}

// The inverse of `evaluate`, times the number of slots.
HEC_VECTORISE static void interpolate(const hec_encoder *encoder, double *points) {
  for (size_t half = 1; half < encoder->slots; half *= 2) stage(encoder, points, half, false);
}

// All ones if `value` is negative. The empty asm keeps compilers from turning its uses to branches.
static uint64_t negative_mask(int64_t value) {
  uint64_t mask = -((uint64_t)value >> 63);
  __asm__("" : "+r"(mask));
  return mask;
}

static uint64_t at_least_zero(int64_t value) { return (uint64_t)value & ~negative_mask(value); }

static uint64_t clamp_shift(int64_t shift) {
  return (at_least_zero(shift) | negative_mask(63 - shift)) % 64;
}

static uint64_t bits_of(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static int64_t exponent_field(double value) {
  return (int64_t)(bits_of(value) >> FRACTION_BITS & EXPONENT_MASK);
}

HEC_VECTORISE static bool all_finite(const double *values, size_t count) {
  int64_t carries = 0;
  for (size_t i = 0; i < count; ++i) carries |= exponent_field(values[i]) + 1;
  return (carries & (EXPONENT_MASK + 1)) == 0;
}

// A scale as mantissa * 2^exponent, so that no scaled value overflows a double.
typedef struct scaling {
  double mantissa;
  int exponent;
} scaling;

static scaling split(double scale) {
  scaling parts;
  parts.mantissa = frexp(scale, &parts.exponent);
  return parts;
}

// The integer magnitude * 2^shift, negated if `sign` is all ones.
typedef struct integer {
  uint64_t magnitude, shift, sign;
} integer;

static inline integer round_scaled(double value, scaling scale) {
  value *= scale.mantissa;
  uint64_t hidden = UINT64_C(1) << FRACTION_BITS;
  uint64_t subnormal = negative_mask(exponent_field(value) - 1);
  uint64_t significand = bits_of(value) % hidden | (hidden & ~subnormal);
  int64_t shift = exponent_field(value) + (int64_t)(subnormal & 1) - EXPONENT_BIAS + scale.exponent;
  uint64_t dropped = clamp_shift(-shift);
  return (integer){.magnitude = ((2 * significand >> dropped) + 1) / 2,
                   .shift = at_least_zero(shift),
                   .sign = negative_mask((int64_t)bits_of(value))};
}

// Zero if `value` is below q / 2 in magnitude.
static uint64_t excess(integer value, size_t log_modulus) {
  return value.magnitude >> clamp_shift((int64_t)log_modulus - 1 - (int64_t)value.shift);
}

static void write_limbs(integer value, size_t log_modulus, uint64_t *limbs) {
  uint64_t low = (value.magnitude ^ value.sign) - value.sign, fill = negative_mask((int64_t)low);
  uint64_t bit = value.shift % 64;
  uint64_t first = low << bit, second = (low >> 1 >> (63 - bit)) | (fill << bit);
  // Each mask is all ones from its limb on.
  uint64_t from_second = 0, from_third = 0;
  for (size_t i = 0; i < hec_limbs(log_modulus); ++i) {
    uint64_t from_first = negative_mask((int64_t)(value.shift / 64) - (int64_t)i - 1);
    limbs[i] =
        (first & from_first) ^ ((first ^ second) & from_second) ^ ((second ^ fill) & from_third);
    from_third = from_second;
    from_second = from_first;
  }
  limbs[hec_limbs(log_modulus) - 1] &= hec_top_limb_mask(log_modulus);
}

static hec_status write_plaintext(const double *points, size_t degree, scaling scale,
                                  size_t log_modulus, uint64_t *plaintext) {
  uint64_t overflow = !all_finite(points, degree);
  for (size_t i = 0; i < degree; ++i)
    overflow |= excess(round_scaled(points[i], scale), log_modulus);
  if (hec_verdict(overflow)) return HEC_ERROR_VALUE_TOO_LARGE;
  for (size_t i = 0; i < degree; ++i)
    write_limbs(round_scaled(points[i], scale), log_modulus,
                plaintext + i * hec_limbs(log_modulus));
  return HEC_OK;
}

// The same for one limb, in vectors. Adding `rounder` leaves the nearest integer in a double's low
// bits.
HEC_VECTORISE static hec_status write_words(const double *restrict points, size_t degree,
                                            double scale, size_t log_modulus,
                                            uint64_t *restrict plaintext) {
  const double rounder = 0x1.8p52, limit = ldexp(0.5, (int)log_modulus) - 0.5;
  uint64_t overflow = 0;
  for (size_t i = 0; i < degree; ++i) overflow |= !(fabs(points[i] * scale) < limit);
  if (hec_verdict(overflow)) return HEC_ERROR_VALUE_TOO_LARGE;
  for (size_t i = 0; i < degree; ++i) {
    double magnitude = fabs(points[i] * scale), high = magnitude * 0x1p-32 + rounder;
    double rest = magnitude - (high - rounder) * 0x1p32, low = rest + rounder;
    uint64_t tie = rest - (low - rounder) == 0.5, sign = -(bits_of(points[i]) >> 63);
    uint64_t word = (bits_of(high) << 32) + bits_of(low) - bits_of(rounder) + tie;
    plaintext[i] = ((word ^ sign) - sign) & hec_top_limb_mask(log_modulus);
  }
  return HEC_OK;
}

// By halves, since converting a whole unsigned word branches on its top bit.
static double to_double(uint64_t word) {
  return (double)(int64_t)(word >> 32) * 0x1p32 + (double)(int64_t)(word & UINT32_MAX);
}

// A centered coefficient times `unit`. Bits that are worth more than any double go to `overflow`.
static double read_limbs(const uint64_t *limbs, size_t log_modulus, double unit,
                         uint64_t *overflow) {
  size_t last = hec_limbs(log_modulus) - 1;
  uint64_t sign = negative_mask((int64_t)(limbs[last] << (-log_modulus % 64)));
  // A negative value's magnitude is its complement plus one.
  double magnitude = to_double(sign & 1) * unit, weight = unit;
  for (size_t i = 0; i <= last; ++i) {
    uint64_t limb = (limbs[i] ^ sign) & (i == last ? hec_top_limb_mask(log_modulus) : UINT64_MAX);
    if (weight <= DBL_MAX) {
      magnitude += to_double(limb) * weight;
      weight *= 0x1p64;
    } else {
      *overflow |= limb;
    }
  }
  return magnitude * (double)(int64_t)(sign | 1);
}

static hec_status read_slots(const hec_encoder *encoder, const uint64_t *plaintext,
                             size_t log_modulus, double scale, double *points) {
  size_t degree = 2 * encoder->slots, limbs = hec_limbs(log_modulus);
  uint64_t overflow = 0;
  for (size_t i = 0; i < degree; ++i)
    points[i] = read_limbs(plaintext + i * limbs, log_modulus, 1 / scale, &overflow);
  evaluate(encoder, points);
  overflow |= !all_finite(points, degree);
  return hec_verdict(overflow) ? HEC_ERROR_VALUE_TOO_LARGE : HEC_OK;
}

static hec_status check(const hec_encoder *encoder, const hec_complex *values, size_t count,
                        double scale, size_t log_modulus, const uint64_t *plaintext) {
  if (!encoder || !plaintext || (count && !values)) return HEC_ERROR_NULL_POINTER;
  bool valid = count <= encoder->slots && log_modulus > 0 && isnormal(scale) && scale > 0;
  return valid ? HEC_OK : HEC_ERROR_INVALID_ARGUMENT;
}

static void discard(const hec_encoder *encoder, double *points) {
  hec_wipe(points, encoder->slots * sizeof(hec_complex));
  free(points);
}

hec_status hec_encode(const hec_encoder *encoder, const hec_complex *values, size_t count,
                      double scale, size_t log_modulus, uint64_t *plaintext) {
  hec_status status = check(encoder, values, count, scale, log_modulus, plaintext);
  if (status != HEC_OK) return status;
  if (!hec_verdict(all_finite((const double *)values, 2 * count))) return HEC_ERROR_NOT_FINITE;
  double *points = calloc(encoder->slots, sizeof(hec_complex));
  if (!points) return HEC_ERROR_OUT_OF_MEMORY;
  double share = 1 / (double)encoder->slots;
  for (size_t i = 0; i < count; ++i) {
    points[encoder->positions[i]] = values[i].re * share;
    points[encoder->slots + encoder->positions[i]] = values[i].im * share;
  }
  interpolate(encoder, points);
  size_t degree = 2 * encoder->slots;
  status = hec_limbs(log_modulus) == 1
               ? write_words(points, degree, scale, log_modulus, plaintext)
               : write_plaintext(points, degree, split(scale), log_modulus, plaintext);
  discard(encoder, points);
  return status;
}

hec_status hec_decode(const hec_encoder *encoder, const uint64_t *plaintext, size_t log_modulus,
                      double scale, hec_complex *values, size_t count) {
  hec_status status = check(encoder, values, count, scale, log_modulus, plaintext);
  if (status != HEC_OK) return status;
  double *points = calloc(encoder->slots, sizeof(hec_complex));
  if (!points) return HEC_ERROR_OUT_OF_MEMORY;
  status = read_slots(encoder, plaintext, log_modulus, scale, points);
  for (size_t i = 0; status == HEC_OK && i < count; ++i)
    values[i] = (hec_complex){points[encoder->positions[i]],
                              points[encoder->slots + encoder->positions[i]]};
  discard(encoder, points);
  return status;
}

// The NTT's first half is in the order of the FFT, and its second half mirrors that.
static size_t ntt_position(const hec_encoder *encoder, size_t slot) {
  size_t half = encoder->slots;
  return slot < half ? encoder->positions[slot] : 2 * half - 1 - encoder->positions[slot - half];
}

static hec_status check_integers(const hec_encoder *encoder, const uint64_t *values, size_t count,
                                 const uint64_t *plaintext) {
  if (!encoder || !plaintext || (count && !values)) return HEC_ERROR_NULL_POINTER;
  bool valid = count <= 2 * encoder->slots && values != plaintext;
  return valid ? HEC_OK : HEC_ERROR_INVALID_ARGUMENT;
}

hec_status hec_encode_integers(const hec_encoder *encoder, const uint64_t *values, size_t count,
                               uint64_t modulus, uint64_t *plaintext) {
  hec_status status = check_integers(encoder, values, count, plaintext);
  if (status != HEC_OK) return status;
  uint64_t overflow = 0;
  for (size_t i = 0; i < count; ++i) overflow |= values[i] >= modulus;
  if (hec_verdict(overflow)) return HEC_ERROR_VALUE_TOO_LARGE;
  for (size_t i = 0; i < 2 * encoder->slots; ++i)
    plaintext[ntt_position(encoder, i)] = i < count ? values[i] : 0;
  return HEC_OK;
}

hec_status hec_decode_integers(const hec_encoder *encoder, const uint64_t *plaintext,
                               uint64_t *values, size_t count) {
  hec_status status = check_integers(encoder, values, count, plaintext);
  for (size_t i = 0; status == HEC_OK && i < count; ++i)
    values[i] = plaintext[ntt_position(encoder, i)];
  return status;
}
