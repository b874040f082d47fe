// Word primitives for AVX-512 F, DQ and IFMA.
#ifndef HEC_CORE_WORD_AVX512_H
#define HEC_CORE_WORD_AVX512_H

#include "core/word_avx512_common.h"
#include "core/word_narrow.h"
#include "core/word_wide.h"

#ifdef HEC_EMULATED
HEC_TWIN hec_vec hec_vec_mul_lo52(hec_vec sum, hec_vec a, hec_vec b) {
  return sum + (a * b & HEC_LOW52);
}

HEC_TWIN hec_vec hec_vec_mul_hi52(hec_vec sum, hec_vec a, hec_vec b) {
  HEC_EACH_LANE sum[lane] = hec_mul_hi64(sum[lane], a[lane] << 12, b[lane] & HEC_LOW52);
  return sum;
}
#else
HEC_INLINE hec_vec hec_vec_mul_lo52(hec_vec sum, hec_vec a, hec_vec b) {
  return (hec_vec)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

HEC_INLINE hec_vec hec_vec_mul_hi52(hec_vec sum, hec_vec a, hec_vec b) {
  return (hec_vec)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}
#endif

HEC_INLINE hec_vec_wide52 hec_vec_mac52(hec_vec_wide52 sum, hec_vec a, hec_vec b) {
  return hec_vec_join52(hec_vec_mul_lo52(sum.low, a, b), hec_vec_mul_hi52(sum.high, a, b));
}

#endif
