// What each AVX-512 instruction of word_avx512.h does, lane by lane.
#ifndef HEC_CORE_WORD_AVX512_TWINS_H
#define HEC_CORE_WORD_AVX512_TWINS_H

#include <stdlib.h>

// Out of line, or a kernel would take minutes to compile.
#define HEC_TWIN static __attribute__((noinline, unused))
#define HEC_EACH_LANE for (int lane = 0; lane < 8; ++lane)
#define HEC_LOW52 ((UINT64_C(1) << 52) - 1)

HEC_TWIN hec_vec hec_vec_mul_lo52(hec_vec sum, hec_vec a, hec_vec b) {
  return sum + (a * b & HEC_LOW52);
}

HEC_TWIN hec_vec hec_vec_mul_hi52(hec_vec sum, hec_vec a, hec_vec b) {
  HEC_EACH_LANE sum[lane] = hec_mul_hi64(sum[lane], a[lane] << 12, b[lane] & HEC_LOW52);
  return sum;
}

HEC_TWIN hec_vec hec_vec_mul32(hec_vec a, hec_vec b) { return (a & UINT32_MAX) * (b & UINT32_MAX); }

HEC_TWIN hec_vec hec_vec_min(hec_vec a, hec_vec b) { return b ^ ((a ^ b) & (hec_vec)(a < b)); }

HEC_TWIN bool hec_vec_any_above64(hec_vec x, hec_vec bound) {
  bool any = false;
  HEC_EACH_LANE any |= x[lane] >= bound[lane];
  return any;
}

HEC_TWIN void hec_vec_stream(uint64_t *at, hec_vec x) {
  // The instruction faults too.
  if ((uintptr_t)at % sizeof x) abort();
  hec_vec_store(at, x);
}

HEC_TWIN hec_vec hec_vec_load_masked(const uint64_t *at, hec_mask mask, hec_vec otherwise) {
  HEC_EACH_LANE if (mask >> lane & 1) otherwise[lane] = at[lane];
  return otherwise;
}

HEC_TWIN void hec_vec_store_masked(uint64_t *at, hec_mask mask, hec_vec x) {
  HEC_EACH_LANE if (mask >> lane & 1) at[lane] = x[lane];
}

HEC_TWIN hec_vec hec_vec_gather(const uint64_t *at, int64_t stride) {
  hec_vec x = hec_vec_splat(0);
  HEC_EACH_LANE x[lane] = at[lane * stride];
  return x;
}

HEC_TWIN void hec_vec_scatter(uint64_t *at, int64_t stride, hec_vec x) {
  HEC_EACH_LANE at[lane * stride] = x[lane];
}

HEC_TWIN hec_vec hec_vec_convert(hec_vec32 x) { return __builtin_convertvector(x, hec_vec); }
HEC_TWIN hec_vec32 hec_vec32_convert(hec_vec x) { return __builtin_convertvector(x, hec_vec32); }

HEC_TWIN hec_vec32 hec_vec32_gather(const uint32_t *at, int64_t stride) {
  hec_vec32 x = hec_vec32_splat(0);
  HEC_EACH_LANE x[lane] = at[lane * stride];
  return x;
}

HEC_TWIN void hec_vec32_scatter(uint32_t *at, int64_t stride, hec_vec32 x) {
  HEC_EACH_LANE at[lane * stride] = x[lane];
}

#endif
