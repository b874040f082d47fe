// The instructions of AVX-512 F and DQ. With HEC_EMULATE_AVX512 each has a plain twin.
#ifndef HEC_CORE_WORD_AVX512_COMMON_H
#define HEC_CORE_WORD_AVX512_COMMON_H

#define HEC_LANES 8

#ifdef HEC_EMULATE_AVX512
#include "core/word_twins.h"
#else
#include "core/word_vector.h"

#include <immintrin.h>

typedef __mmask8 hec_mask;

HEC_INLINE hec_mask hec_mask_first(int64_t count) { return (hec_mask)((1U << count) - 1); }

HEC_INLINE hec_vec hec_vec_load_masked(const uint64_t *at, hec_mask mask, hec_vec otherwise) {
  return (hec_vec)_mm512_mask_loadu_epi64((__m512i)otherwise, mask, at);
}

HEC_INLINE void hec_vec_store_masked(uint64_t *at, hec_mask mask, hec_vec x) {
  _mm512_mask_storeu_epi64(at, mask, (__m512i)x);
}

// Past the cache, to an aligned address.
HEC_INLINE void hec_vec_stream(uint64_t *at, hec_vec x) {
  _mm512_stream_si512((__m512i *)at, (__m512i)x);
}

HEC_INLINE hec_vec hec_vec_extend(hec_vec32_half x) {
  return (hec_vec)_mm512_cvtepu32_epi64((__m256i)x);
}

HEC_INLINE hec_vec32_half hec_vec_truncate(hec_vec x) {
  return (hec_vec32_half)_mm512_cvtepi64_epi32((__m512i)x);
}

HEC_INLINE hec_vec32 hec_vec32_min(hec_vec32 a, hec_vec32 b) {
  return (hec_vec32)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

HEC_INLINE hec_vec hec_vec_mul_even(hec_vec a, hec_vec b) {
  return (hec_vec)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

HEC_INLINE hec_vec hec_vec_mul_lo64(hec_vec sum, hec_vec a, hec_vec b) { return sum + a * b; }

HEC_INLINE hec_vec hec_vec_sub_if_above64(hec_vec x, hec_vec bound) {
  return (hec_vec)_mm512_min_epu64((__m512i)x, (__m512i)(x - bound));
}

HEC_INLINE bool hec_vec_any_above64(hec_vec x, hec_vec bound) {
  return _mm512_cmpge_epu64_mask((__m512i)x, (__m512i)bound) != 0;
}

#define hec_vec_fma _mm512_fmadd_pd
#define hec_vec_roundeven(x) _mm512_roundscale_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#endif

#endif
