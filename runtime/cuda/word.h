// Word primitives of a GPU thread. None of them branches on its data. Each use of PTX has a plain
// twin, which the emulator runs.
#ifndef HEC_CUDA_WORD_H
#define HEC_CUDA_WORD_H

#include "cuda/launch.h"

#include <stdint.h>
#include <string.h>

#ifdef __CUDA_ARCH__
#define HEC_PRAGMA(text) _Pragma(#text)
#define HEC_UNROLL(count) HEC_PRAGMA(unroll count)
#define HEC_LOOP HEC_UNROLL(1)
#else
#define HEC_UNROLL(count)
#define HEC_LOOP
#endif

typedef uint64_t hec_wide32;
typedef unsigned __int128 hec_wide64;

// low + top * 2^64.
typedef struct hec_wide32x3 {
  uint64_t low;
  uint32_t top;
} hec_wide32x3;

template <class Word, int kCount> struct alignas(kCount * sizeof(Word)) hec_run {
  Word at[kCount];
};

// One load of 8 or 16 aligned bytes.
template <int kCount, class Word>
HEC_DEVICE hec_run<Word, kCount> hec_lookup_run(const Word *first) {
  hec_run<Word, kCount> run;
#ifndef HEC_EMULATE_CUDA
  if constexpr (sizeof run == 16) {
    const uint4 bytes = __ldg((const uint4 *)first);
    memcpy(&run, &bytes, sizeof run);
  } else {
    const uint2 bytes = __ldg((const uint2 *)first);
    memcpy(&run, &bytes, sizeof run);
  }
#else
  // The instruction faults too.
  if ((uintptr_t)first % sizeof run) hec_emulator_fault("a run of table entries is misaligned");
  run = hec_lookup((decltype(&run))first);
#endif
  return run;
}

HEC_DEVICE int hec_lesser(int a, int b) { return a < b ? a : b; }

HEC_DEVICE void hec_raise(uint32_t *flag) { hec_store_global(flag, 1); }

HEC_DEVICE uint32_t hec_mul_lo32(uint32_t sum, uint32_t a, uint32_t b) { return sum + a * b; }
HEC_DEVICE uint64_t hec_mul_lo64(uint64_t sum, uint64_t a, uint64_t b) { return sum + a * b; }

HEC_DEVICE uint32_t hec_mul_hi32(uint32_t sum, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
  return sum + __umulhi(a, b);
#else
  return sum + (uint32_t)((uint64_t)a * b >> 32);
#endif
}

HEC_DEVICE uint64_t hec_mul_hi64(uint64_t sum, uint64_t a, uint64_t b) {
#ifdef __CUDA_ARCH__
  return sum + __umul64hi(a, b);
#else
  return sum + (uint64_t)((hec_wide64)a * b >> 64);
#endif
}

// The only primitives whose time depends on their data.
HEC_DEVICE uint32_t hec_mul_rem32(uint32_t a, uint32_t b, uint32_t divisor) {
  return (uint32_t)((uint64_t)a * b % divisor);
}
HEC_DEVICE uint64_t hec_mul_rem64(uint64_t a, uint64_t b, uint64_t divisor) {
  return (uint64_t)((hec_wide64)a * b % divisor);
}

// Below the bound, the difference wraps round to a larger word.
template <class Word> HEC_DEVICE Word hec_sub_if_above(Word x, Word bound) {
#ifdef __CUDA_ARCH__
  return min(x, x - bound);
#else
  return x < x - bound ? x : x - bound;
#endif
}
#define hec_sub_if_above32 hec_sub_if_above<uint32_t>
#define hec_sub_if_above64 hec_sub_if_above<uint64_t>

HEC_DEVICE bool hec_any_above32(uint32_t x, uint32_t bound) { return x >= bound; }
HEC_DEVICE bool hec_any_above64(uint64_t x, uint64_t bound) { return x >= bound; }

HEC_DEVICE hec_wide32 hec_widen32(uint32_t x) { return x; }
HEC_DEVICE hec_wide32 hec_mac32(hec_wide32 sum, uint32_t a, uint32_t b) {
  return sum + (uint64_t)a * b;
}
HEC_DEVICE hec_wide32 hec_wide_add32(hec_wide32 a, hec_wide32 b) { return a + b; }
HEC_DEVICE hec_wide32 hec_wide_shift32(hec_wide32 x, int bits) { return x >> bits; }
HEC_DEVICE uint32_t hec_low32(hec_wide32 x) { return (uint32_t)x; }

HEC_DEVICE hec_wide32x3 hec_widen32x3(uint32_t x) { return hec_wide32x3{x, 0}; }

HEC_DEVICE hec_wide32x3 hec_wide_add32x3(hec_wide32x3 a, hec_wide32x3 b) {
  const uint64_t low = a.low + b.low;
  return hec_wide32x3{low, a.top + b.top + (low < a.low)};
}

HEC_DEVICE hec_wide32x3 hec_mac32x3(hec_wide32x3 sum, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
  uint32_t low = (uint32_t)sum.low, middle = (uint32_t)(sum.low >> 32);
  asm("mad.lo.cc.u32 %0, %3, %4, %0;\n\tmadc.hi.cc.u32 %1, %3, %4, %1;\n\taddc.u32 %2, %2, 0;"
      : "+r"(low), "+r"(middle), "+r"(sum.top)
      : "r"(a), "r"(b));
  return hec_wide32x3{(uint64_t)middle << 32 | low, sum.top};
#else
  return hec_wide_add32x3(sum, hec_wide32x3{(uint64_t)a * b, 0});
#endif
}

HEC_DEVICE hec_wide32x3 hec_wide_shift32x3(hec_wide32x3 x, int bits) {
  return hec_wide32x3{x.low >> bits | (uint64_t)x.top << (64 - bits),
                      (uint32_t)((uint64_t)x.top >> bits)};
}

HEC_DEVICE uint32_t hec_low32x3(hec_wide32x3 x) { return (uint32_t)x.low; }

HEC_DEVICE hec_wide64 hec_widen64(uint64_t x) { return x; }
HEC_DEVICE hec_wide64 hec_mac64(hec_wide64 sum, uint64_t a, uint64_t b) {
  return sum + (hec_wide64)a * b;
}
HEC_DEVICE hec_wide64 hec_wide_shift64(hec_wide64 x, int bits) { return x >> bits; }
HEC_DEVICE uint64_t hec_low64(hec_wide64 x) { return (uint64_t)x; }

#endif
