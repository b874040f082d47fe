// Word primitives for AVX2 and FMA. With HEC_EMULATE_AVX2 each instruction has a plain twin.
#ifndef HEC_CORE_WORD_AVX2_H
#define HEC_CORE_WORD_AVX2_H

#define HEC_LANES 4

#ifdef HEC_EMULATE_AVX2
#include "core/word_twins.h"
#else
#include "core/word_vector.h"

#include <immintrin.h>

typedef hec_vec_signed hec_mask;

HEC_INLINE hec_mask hec_mask_first(int64_t count) { return (hec_mask){0, 1, 2, 3} < count; }

HEC_INLINE hec_vec hec_vec_load_masked(const uint64_t *at, hec_mask mask, hec_vec otherwise) {
  return (hec_vec)_mm256_maskload_epi64((const long long *)at, (__m256i)mask) |
         (otherwise & (hec_vec)~mask);
}

HEC_INLINE void hec_vec_store_masked(uint64_t *at, hec_mask mask, hec_vec x) {
  _mm256_maskstore_epi64((long long *)at, (__m256i)mask, (__m256i)x);
}

// Past the cache, to an aligned address.
HEC_INLINE void hec_vec_stream(uint64_t *at, hec_vec x) {
  _mm256_stream_si256((__m256i *)at, (__m256i)x);
}

HEC_INLINE hec_vec hec_vec_extend(hec_vec32_half x) {
  return (hec_vec)_mm256_cvtepu32_epi64((__m128i)x);
}

HEC_INLINE hec_vec32_half hec_vec_truncate(hec_vec x) {
  return __builtin_convertvector(x, hec_vec32_half);
}

HEC_INLINE hec_vec32 hec_vec32_min(hec_vec32 a, hec_vec32 b) {
  return (hec_vec32)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

HEC_INLINE hec_vec hec_vec_mul_even(hec_vec a, hec_vec b) {
  return (hec_vec)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

// For a bound up to 2^63 and x below twice that: the difference's sign chooses.
HEC_INLINE hec_vec hec_vec_sub_if_above64(hec_vec x, hec_vec bound) {
  __m256d difference = (__m256d)(x - bound);
  return (hec_vec)_mm256_blendv_pd(difference, (__m256d)x, difference);
}

HEC_INLINE bool hec_vec_any_above64(hec_vec x, hec_vec bound) {
  return _mm256_movemask_pd((__m256d)(x >= bound)) != 0;
}

#define hec_vec_fma _mm256_fmadd_pd
#define hec_vec_roundeven(x) _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#endif

#include "core/word_floats.h"
#include "core/word_narrow.h"

#ifndef HEC_EMULATED
// One multiplication of 32-bit lanes gives both middle terms.
HEC_INLINE hec_vec hec_vec_mul_lo64(hec_vec sum, hec_vec a, hec_vec b) {
  hec_vec middle = (hec_vec)((hec_vec32)a * (hec_vec32)_mm256_shuffle_epi32((__m256i)b, 0xb1));
  return sum + hec_vec_mul_halves64(a, b) + ((middle + (middle >> 32)) << 32);
}
#endif

#endif
