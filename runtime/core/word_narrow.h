// The 32-bit multiplier of the vector paths, for moduli up to 2^30.
#ifndef HEC_CORE_WORD_NARROW_H
#define HEC_CORE_WORD_NARROW_H

#include "core/word_vector.h"

// A full register. Its multiplier sees every second word, so the even and odd lanes go apart.

#if HEC_LANES == 8
#define HEC_NARROW(name) hec_vec32x16_##name
#define HEC_EACH_PAIR(a, b)                                                                        \
  (a), (b), (a) + 2, (b) + 2, (a) + 4, (b) + 4, (a) + 6, (b) + 6, (a) + 8, (b) + 8, (a) + 10,      \
      (b) + 10, (a) + 12, (b) + 12, (a) + 14, (b) + 14
#else
#define HEC_NARROW(name) hec_vec32x8_##name
#define HEC_EACH_PAIR(a, b) (a), (b), (a) + 2, (b) + 2, (a) + 4, (b) + 4, (a) + 6, (b) + 6
#endif

typedef struct hec_vec32_sums {
  hec_vec even, odd;
} hec_vec32_sums, HEC_NARROW(wide32);

HEC_INLINE hec_vec hec_vec32_odd(hec_vec32 x) {
  return (hec_vec)hec_vec_shuffle(x, x, HEC_EACH_PAIR(1, 1));
}

HEC_INLINE hec_vec32_sums HEC_NARROW(widen32)(hec_vec32 x) {
  return (hec_vec32_sums){(hec_vec)x & UINT32_MAX, (hec_vec)x >> 32};
}

HEC_INLINE hec_vec32_sums HEC_NARROW(mac32)(hec_vec32_sums sum, hec_vec32 a, hec_vec32 b) {
  return (hec_vec32_sums){sum.even + hec_vec_mul_even((hec_vec)a, (hec_vec)b),
                          sum.odd + hec_vec_mul_even(hec_vec32_odd(a), hec_vec32_odd(b))};
}

HEC_INLINE hec_vec32_sums HEC_NARROW(wide_add32)(hec_vec32_sums a, hec_vec32_sums b) {
  return (hec_vec32_sums){a.even + b.even, a.odd + b.odd};
}

HEC_INLINE hec_vec32_sums HEC_NARROW(wide_shift32)(hec_vec32_sums x, int bits) {
  return (hec_vec32_sums){x.even >> bits, x.odd >> bits};
}

HEC_INLINE hec_vec32 HEC_NARROW(low32)(hec_vec32_sums x) {
  return hec_vec_shuffle((hec_vec32)x.even, (hec_vec32)x.odd, HEC_EACH_PAIR(0, 2 * HEC_LANES));
}

HEC_INLINE hec_vec32 HEC_NARROW(mul_lo32)(hec_vec32 sum, hec_vec32 a, hec_vec32 b) {
  return sum + a * b;
}

HEC_INLINE hec_vec32 HEC_NARROW(mul_hi32)(hec_vec32 sum, hec_vec32 a, hec_vec32 b) {
  hec_vec32_sums x = HEC_NARROW(mac32)((hec_vec32_sums){{0}, {0}}, a, b);
  return sum +
         hec_vec_shuffle((hec_vec32)x.even, (hec_vec32)x.odd, HEC_EACH_PAIR(1, 2 * HEC_LANES + 1));
}

HEC_INLINE hec_vec32 HEC_NARROW(sub_if_above32)(hec_vec32 x, hec_vec32 bound) {
  return hec_vec32_min(x, x - bound);
}

HEC_INLINE bool HEC_NARROW(any_above32)(hec_vec32 x, hec_vec32 bound) {
  return hec_vec_any_above64((hec_vec)(x >= bound), hec_vec_splat(1));
}

// Half a register, beside 64-bit lanes in a kernel that couples residues.

#if HEC_LANES == 8
typedef hec_vec hec_vec32x8_wide32;

HEC_INLINE hec_vec hec_vec32x8_widen32(hec_vec32x8 x) { return hec_vec_extend(x); }

HEC_INLINE hec_vec hec_vec32x8_mac32(hec_vec sum, hec_vec32x8 a, hec_vec32x8 b) {
  return sum + hec_vec_mul_even(hec_vec_extend(a), hec_vec_extend(b));
}

HEC_INLINE hec_vec hec_vec32x8_wide_add32(hec_vec a, hec_vec b) { return a + b; }
HEC_INLINE hec_vec hec_vec32x8_wide_shift32(hec_vec x, int bits) { return x >> bits; }
HEC_INLINE hec_vec32x8 hec_vec32x8_low32(hec_vec x) { return hec_vec_truncate(x); }

HEC_INLINE hec_vec32x8 hec_vec32x8_mul_lo32(hec_vec32x8 sum, hec_vec32x8 a, hec_vec32x8 b) {
  return sum + a * b;
}

HEC_INLINE hec_vec32x8 hec_vec32x8_mul_hi32(hec_vec32x8 sum, hec_vec32x8 a, hec_vec32x8 b) {
  return sum + hec_vec_truncate(hec_vec32x8_mac32(hec_vec_splat(0), a, b) >> 32);
}

HEC_INLINE hec_vec32x8 hec_vec32x8_sub_if_above32(hec_vec32x8 x, hec_vec32x8 bound) {
  return x - (bound & (hec_vec32x8)(x >= bound));
}

HEC_INLINE bool hec_vec32x8_any_above32(hec_vec32x8 x, hec_vec32x8 bound) {
  return hec_vec_any_above64(hec_vec_extend(x), hec_vec_extend(bound));
}
#endif

#endif
