// Word primitives on eight 64-bit lanes: AVX-512 F, DQ and IFMA. C's operators work on `hec_vec`.
// With HEC_EMULATE_AVX512 each instruction has a plain twin, so that any CPU can test this path.
#ifndef HEC_CORE_WORD_AVX512_H
#define HEC_CORE_WORD_AVX512_H

#include "core/word.h"

typedef uint64_t hec_vec __attribute__((vector_size(64)));
typedef uint64_t hec_vec_unaligned __attribute__((vector_size(64), aligned(8), may_alias));
typedef int64_t hec_vec_signed __attribute__((vector_size(64)));
typedef uint8_t hec_mask;

#define hec_vec_shuffle __builtin_shufflevector

HEC_INLINE hec_vec hec_vec_splat(uint64_t x) { return (hec_vec){x, x, x, x, x, x, x, x}; }
HEC_INLINE hec_vec hec_vec_load(const uint64_t *at) {
  hec_vec x = *(const hec_vec_unaligned *)at;
#if !defined(__clang__) && !defined(HEC_EMULATE_AVX512)
  // Or gcc reads the words again for each use, and a contraction waits for its loads.
  __asm__("" : "+v"(x));
#endif
  return x;
}
HEC_INLINE void hec_vec_store(uint64_t *at, hec_vec x) { *(hec_vec_unaligned *)at = x; }
HEC_INLINE hec_mask hec_mask_first(int64_t count) { return (hec_mask)((1U << count) - 1); }

// Eight words of a row of uint32_t. They are only moved: arithmetic is on 64-bit lanes.
typedef uint32_t hec_vec32 __attribute__((vector_size(32)));
typedef uint32_t hec_vec32_unaligned __attribute__((vector_size(32), aligned(4), may_alias));

HEC_INLINE hec_vec32 hec_vec32_splat(uint32_t x) { return (hec_vec32){x, x, x, x, x, x, x, x}; }
HEC_INLINE hec_vec32 hec_vec32_load(const uint32_t *at) { return *(const hec_vec32_unaligned *)at; }
HEC_INLINE void hec_vec32_store(uint32_t *at, hec_vec32 x) { *(hec_vec32_unaligned *)at = x; }

#ifdef HEC_EMULATE_AVX512
#include "core/word_avx512_twins.h"
#else
#include <immintrin.h>

HEC_INLINE hec_vec hec_vec_mul_lo52(hec_vec sum, hec_vec a, hec_vec b) {
  return (hec_vec)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

HEC_INLINE hec_vec hec_vec_mul_hi52(hec_vec sum, hec_vec a, hec_vec b) {
  return (hec_vec)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

// The product of the low halves.
HEC_INLINE hec_vec hec_vec_mul32(hec_vec a, hec_vec b) {
  return (hec_vec)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

HEC_INLINE hec_vec hec_vec_min(hec_vec a, hec_vec b) {
  return (hec_vec)_mm512_min_epu64((__m512i)a, (__m512i)b);
}

HEC_INLINE bool hec_vec_any_above64(hec_vec x, hec_vec bound) {
  return _mm512_cmpge_epu64_mask((__m512i)x, (__m512i)bound) != 0;
}

// Past the cache, to a 64-byte boundary.
HEC_INLINE void hec_vec_stream(uint64_t *at, hec_vec x) {
  _mm512_stream_si512((__m512i *)at, (__m512i)x);
}

HEC_INLINE hec_vec hec_vec_load_masked(const uint64_t *at, hec_mask mask, hec_vec otherwise) {
  return (hec_vec)_mm512_mask_loadu_epi64((__m512i)otherwise, mask, at);
}

HEC_INLINE void hec_vec_store_masked(uint64_t *at, hec_mask mask, hec_vec x) {
  _mm512_mask_storeu_epi64(at, mask, (__m512i)x);
}

HEC_INLINE __m512i hec_vec_steps(int64_t stride) {
  return (__m512i)((hec_vec){0, 1, 2, 3, 4, 5, 6, 7} * (uint64_t)stride);
}

HEC_INLINE hec_vec hec_vec_gather(const uint64_t *at, int64_t stride) {
  return (hec_vec)_mm512_i64gather_epi64(hec_vec_steps(stride), at, 8);
}

HEC_INLINE void hec_vec_scatter(uint64_t *at, int64_t stride, hec_vec x) {
  _mm512_i64scatter_epi64(at, hec_vec_steps(stride), (__m512i)x, 8);
}

HEC_INLINE hec_vec hec_vec_convert(hec_vec32 x) {
  return (hec_vec)_mm512_cvtepu32_epi64((__m256i)x);
}
HEC_INLINE hec_vec32 hec_vec32_convert(hec_vec x) {
  return (hec_vec32)_mm512_cvtepi64_epi32((__m512i)x);
}

HEC_INLINE hec_vec32 hec_vec32_gather(const uint32_t *at, int64_t stride) {
  return (hec_vec32)_mm512_i64gather_epi32(hec_vec_steps(stride), at, 4);
}

HEC_INLINE void hec_vec32_scatter(uint32_t *at, int64_t stride, hec_vec32 x) {
  _mm512_i64scatter_epi32(at, hec_vec_steps(stride), (__m256i)x, 4);
}
#endif

HEC_INLINE hec_vec hec_vec_sub_if_above64(hec_vec x, hec_vec bound) {
  return hec_vec_min(x, x - bound);
}

// low + high * 2^52. The halves are summed apart, so nothing carries, and each is signed.
typedef struct hec_vec_wide52 {
  hec_vec low, high;
} hec_vec_wide52;

HEC_INLINE hec_vec_wide52 hec_vec_widen52(hec_vec x) {
  return (hec_vec_wide52){x, hec_vec_splat(0)};
}

HEC_INLINE hec_vec_wide52 hec_vec_join52(hec_vec low, hec_vec high) {
  return (hec_vec_wide52){low, high};
}

HEC_INLINE hec_vec_wide52 hec_vec_mac52(hec_vec_wide52 sum, hec_vec a, hec_vec b) {
  return (hec_vec_wide52){hec_vec_mul_lo52(sum.low, a, b), hec_vec_mul_hi52(sum.high, a, b)};
}

HEC_INLINE hec_vec_wide52 hec_vec_wide_add52(hec_vec_wide52 a, hec_vec_wide52 b) {
  return (hec_vec_wide52){a.low + b.low, a.high + b.high};
}

HEC_INLINE hec_vec_wide52 hec_vec_wide_sub52(hec_vec_wide52 a, hec_vec_wide52 b) {
  return (hec_vec_wide52){a.low - b.low, a.high - b.high};
}

HEC_INLINE hec_vec_wide52 hec_vec_wide_shift52(hec_vec_wide52 x, int bits) {
  return hec_vec_widen52((hec_vec)((hec_vec_signed)x.low >> bits) + (x.high << (52 - bits)));
}

HEC_INLINE hec_vec hec_vec_low52(hec_vec_wide52 x) { return x.low; }

// The full multiplier, for moduli over 50 bits.

HEC_INLINE hec_vec hec_vec_mul_lo64(hec_vec sum, hec_vec a, hec_vec b) { return sum + a * b; }

HEC_INLINE hec_vec hec_vec_mul_hi64(hec_vec sum, hec_vec a, hec_vec b) {
  hec_vec first = hec_vec_mul32(a >> 32, b) + (hec_vec_mul32(a, b) >> 32);
  hec_vec second = hec_vec_mul32(a, b >> 32) + (first & UINT32_MAX);
  return sum + hec_vec_mul32(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
}

// low + high * 2^64.
typedef struct hec_vec_wide64 {
  hec_vec low, high;
} hec_vec_wide64;

HEC_INLINE hec_vec_wide64 hec_vec_widen64(hec_vec x) {
  return (hec_vec_wide64){x, hec_vec_splat(0)};
}

HEC_INLINE hec_vec_wide64 hec_vec_mac64(hec_vec_wide64 sum, hec_vec a, hec_vec b) {
  hec_vec low = sum.low + a * b;
  // A comparison is -1 where it holds.
  return (hec_vec_wide64){low, hec_vec_mul_hi64(sum.high, a, b) - (hec_vec)(low < sum.low)};
}

HEC_INLINE hec_vec_wide64 hec_vec_wide_shift64(hec_vec_wide64 x, int bits) {
  return (hec_vec_wide64){x.low >> 1 >> (bits - 1) | x.high << (64 - bits),
                          x.high >> 1 >> (bits - 1)};
}

HEC_INLINE hec_vec hec_vec_low64(hec_vec_wide64 x) { return x.low; }

#endif
