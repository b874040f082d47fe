// What each vector instruction does, lane by lane, so that any CPU can test a vector path.
#ifndef HEC_CORE_WORD_TWINS_H
#define HEC_CORE_WORD_TWINS_H

#define HEC_EMULATED

#include "core/word_vector.h"

#include <stdlib.h>

// Out of line, or a kernel would take minutes to compile.
#define HEC_TWIN static __attribute__((noinline, unused))
#define HEC_EACH_LANE for (int lane = 0; lane < HEC_LANES; ++lane)

// The number of lanes that it keeps.
typedef int64_t hec_mask;

HEC_INLINE hec_mask hec_mask_first(int64_t count) { return count; }

HEC_TWIN hec_vec hec_vec_load_masked(const uint64_t *at, hec_mask mask, hec_vec otherwise) {
  HEC_EACH_LANE if (lane < mask) otherwise[lane] = at[lane];
  return otherwise;
}

HEC_TWIN void hec_vec_store_masked(uint64_t *at, hec_mask mask, hec_vec x) {
  HEC_EACH_LANE if (lane < mask) at[lane] = x[lane];
}

HEC_TWIN void hec_vec_stream(uint64_t *at, hec_vec x) {
  // The instruction faults too.
  if ((uintptr_t)at % sizeof x) abort();
  hec_vec_store(at, x);
}

HEC_TWIN hec_vec hec_vec_extend(hec_vec32_half x) { return __builtin_convertvector(x, hec_vec); }

HEC_TWIN hec_vec32_half hec_vec_truncate(hec_vec x) {
  return __builtin_convertvector(x, hec_vec32_half);
}

HEC_TWIN hec_vec32 hec_vec32_min(hec_vec32 a, hec_vec32 b) {
  return b ^ ((a ^ b) & (hec_vec32)(a < b));
}

HEC_TWIN hec_vec hec_vec_mul_even(hec_vec a, hec_vec b) {
  return (a & UINT32_MAX) * (b & UINT32_MAX);
}

HEC_TWIN hec_vec hec_vec_mul_lo64(hec_vec sum, hec_vec a, hec_vec b) { return sum + a * b; }

HEC_TWIN hec_vec hec_vec_sub_if_above64(hec_vec x, hec_vec bound) {
  return x - (bound & (hec_vec)(x >= bound));
}

HEC_TWIN bool hec_vec_any_above64(hec_vec x, hec_vec bound) {
  bool any = false;
  HEC_EACH_LANE any |= x[lane] >= bound[lane];
  return any;
}

HEC_TWIN hec_vec_f64 hec_vec_fma(hec_vec_f64 a, hec_vec_f64 b, hec_vec_f64 sum) {
  HEC_EACH_LANE sum[lane] = __builtin_fma(a[lane], b[lane], sum[lane]);
  return sum;
}

HEC_TWIN hec_vec_f64 hec_vec_roundeven(hec_vec_f64 x) {
  HEC_EACH_LANE x[lane] = __builtin_rint(x[lane]);
  return x;
}

#endif
