// Word primitives in portable C. None of them branches on its data.
#ifndef HEC_CORE_WORD_H
#define HEC_CORE_WORD_H

#include <stdbool.h>
#include <stdint.h>

#define HEC_INLINE static inline __attribute__((always_inline, unused))

// The passes have already unrolled what fits the registers.
#define HEC_LOOP _Pragma("GCC unroll 1")

#ifdef __clang__
#define HEC_UNOPTIMISED __attribute__((optnone))
#else
#define HEC_UNOPTIMISED __attribute__((optimize("O0")))
#endif

__extension__ typedef unsigned __int128 hec_wide64;

HEC_INLINE int64_t hec_min(int64_t a, int64_t b) { return a < b ? a : b; }
HEC_INLINE int64_t hec_max(int64_t a, int64_t b) { return a > b ? a : b; }

// The word may lie past the end of the array, so its address is computed as a number.
#define hec_prefetch(words, index)                                                                 \
  __builtin_prefetch((const void *)((uintptr_t)(words) + (uintptr_t)(index) * sizeof *(words)), 0, \
                     2)

HEC_INLINE void hec_raise(uint32_t *flag) { __atomic_store_n(flag, 1, __ATOMIC_RELAXED); }

HEC_INLINE uint64_t hec_mul_lo64(uint64_t sum, uint64_t a, uint64_t b) { return sum + a * b; }

HEC_INLINE uint64_t hec_mul_hi64(uint64_t sum, uint64_t a, uint64_t b) {
  return sum + (uint64_t)((hec_wide64)a * b >> 64);
}

// The one primitive whose time depends on its data.
HEC_INLINE uint64_t hec_mul_rem64(uint64_t a, uint64_t b, uint64_t divisor) {
  return (uint64_t)((hec_wide64)a * b % divisor);
}

// For a bound up to 2^63 and x below twice that.
HEC_INLINE uint64_t hec_sub_if_above64(uint64_t x, uint64_t bound) {
  uint64_t negative = 0 - ((x - bound) >> 63);
  // Hides that this is a mask, or the compiler may turn it back into a branch.
  __asm__("" : "+r"(negative));
  return x - bound + (bound & negative);
}

HEC_INLINE bool hec_any_above64(uint64_t x, uint64_t bound) { return x >= bound; }

HEC_INLINE hec_wide64 hec_widen64(uint64_t x) { return x; }
HEC_INLINE hec_wide64 hec_join64(uint64_t low, uint64_t high) {
  return (hec_wide64)high << 64 | low;
}
HEC_INLINE hec_wide64 hec_mac64(hec_wide64 sum, uint64_t a, uint64_t b) {
  return sum + (hec_wide64)a * b;
}
HEC_INLINE hec_wide64 hec_wide_add64(hec_wide64 a, hec_wide64 b) { return a + b; }
HEC_INLINE hec_wide64 hec_wide_sub64(hec_wide64 a, hec_wide64 b) { return a - b; }
HEC_INLINE hec_wide64 hec_wide_shift64(hec_wide64 x, int bits) { return x >> bits; }
HEC_INLINE uint64_t hec_low64(hec_wide64 x) { return (uint64_t)x; }

#endif
