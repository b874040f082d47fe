// The primitives that every vector path pieces together from its instructions.
#ifndef HEC_CORE_WORD_WIDE_H
#define HEC_CORE_WORD_WIDE_H

#include "core/word_vector.h"

// The bits of the doubles 2^104 and -1.5 * 2^52.
#define HEC_HIGH_BIAS UINT64_C(0x4670000000000000)
#define HEC_LOW_BIAS UINT64_C(0xc338000000000000)

HEC_INLINE hec_vec_wide52 hec_vec_join52(hec_vec low, hec_vec high) {
  return (hec_vec_wide52){low, high, 0};
}

HEC_INLINE hec_vec_wide52 hec_vec_widen52(hec_vec x) { return hec_vec_join52(x, hec_vec_splat(0)); }

HEC_INLINE hec_vec_wide52 hec_vec_wide_add52(hec_vec_wide52 a, hec_vec_wide52 b) {
  return (hec_vec_wide52){a.low + b.low, a.high + b.high, a.biases + b.biases};
}

HEC_INLINE hec_vec_wide52 hec_vec_wide_sub52(hec_vec_wide52 a, hec_vec_wide52 b) {
  return (hec_vec_wide52){a.low - b.low, a.high - b.high, a.biases - b.biases};
}

HEC_INLINE hec_vec hec_vec_low52(hec_vec_wide52 x) { return x.low + x.biases * HEC_LOW_BIAS; }

HEC_INLINE hec_vec_wide52 hec_vec_wide_shift52(hec_vec_wide52 x, int bits) {
  hec_vec high = x.high - x.biases * HEC_HIGH_BIAS;
  return hec_vec_widen52((hec_vec)((hec_vec_signed)hec_vec_low52(x) >> bits) +
                         (high << (52 - bits)));
}

// The full multiplier, for moduli over 50 bits.

// Given the intrinsic, clang makes whole products of the pieces again, some in scalar registers.
HEC_INLINE hec_vec hec_vec_mul_halves64(hec_vec a, hec_vec b) {
#ifdef HEC_EMULATED
  return hec_vec_mul_even(a, b);
#else
  __asm__("vpmuludq {%2, %1, %0|%0, %1, %2}" : "=v"(a) : "v"(a), "v"(b));
  return a;
#endif
}

HEC_INLINE hec_vec_wide64 hec_vec_product64(hec_vec a, hec_vec b) {
  hec_vec low = hec_vec_mul_halves64(a, b);
  hec_vec first = hec_vec_mul_halves64(a >> 32, b) + (low >> 32);
  hec_vec second = hec_vec_mul_halves64(a, b >> 32) + (first & UINT32_MAX);
  return (hec_vec_wide64){second << 32 | (low & UINT32_MAX),
                          hec_vec_mul_halves64(a >> 32, b >> 32) + (first >> 32) + (second >> 32)};
}

HEC_INLINE hec_vec hec_vec_mul_hi64(hec_vec sum, hec_vec a, hec_vec b) {
  return sum + hec_vec_product64(a, b).high;
}

HEC_INLINE hec_vec_wide64 hec_vec_join64(hec_vec low, hec_vec high) {
  return (hec_vec_wide64){low, high};
}

HEC_INLINE hec_vec_wide64 hec_vec_widen64(hec_vec x) { return hec_vec_join64(x, hec_vec_splat(0)); }

// A comparison is -1 where it holds.
HEC_INLINE hec_vec_wide64 hec_vec_wide_add64(hec_vec_wide64 a, hec_vec_wide64 b) {
  hec_vec low = a.low + b.low;
  return (hec_vec_wide64){low, a.high + b.high - (hec_vec)(low < a.low)};
}

HEC_INLINE hec_vec_wide64 hec_vec_wide_sub64(hec_vec_wide64 a, hec_vec_wide64 b) {
  return (hec_vec_wide64){a.low - b.low, a.high - b.high + (hec_vec)(a.low < b.low)};
}

HEC_INLINE hec_vec_wide64 hec_vec_mac64(hec_vec_wide64 sum, hec_vec a, hec_vec b) {
  return hec_vec_wide_add64(sum, hec_vec_product64(a, b));
}

HEC_INLINE hec_vec_wide64 hec_vec_wide_shift64(hec_vec_wide64 x, int bits) {
  return (hec_vec_wide64){x.low >> 1 >> (bits - 1) | x.high << (64 - bits),
                          x.high >> 1 >> (bits - 1)};
}

HEC_INLINE hec_vec hec_vec_low64(hec_vec_wide64 x) { return x.low; }

#endif
