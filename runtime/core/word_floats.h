// Doubles as the 52-bit multiplier. Every operation on them is exact or is meant to round, so the
// compiler must keep each as it is written.
#ifndef HEC_CORE_WORD_FLOATS_H
#define HEC_CORE_WORD_FLOATS_H

#include "core/word_wide.h"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#error "this file needs exact floating-point arithmetic: compile it with -fno-fast-math"
#endif
#ifdef __clang__
#pragma clang fp reassociate(off)
#endif

// A kernel rounds to nearest and traps nothing, and leaves its caller's mode and flags as they
// were.
#ifdef HEC_EMULATED
#include <fenv.h>

typedef fenv_t hec_float_state;

HEC_INLINE hec_float_state hec_enter_floats(void) {
  fenv_t caller;
  fegetenv(&caller);
  fesetenv(FE_DFL_ENV);
  return caller;
}

HEC_INLINE void hec_leave_floats(hec_float_state caller) { fesetenv(&caller); }
#else
typedef uint32_t hec_float_state;

HEC_INLINE void hec_leave_floats(hec_float_state caller) {
  __asm__ volatile("vldmxcsr %0" : : "m"(caller) : "memory");
}

HEC_INLINE hec_float_state hec_enter_floats(void) {
  hec_float_state caller = _mm_getcsr();
  hec_leave_floats(_MM_MASK_MASK);
  return caller;
}
#endif

typedef union hec_float_bits {
  uint64_t word;
  double real;
} hec_float_bits;

HEC_INLINE double hec_from_bits(uint64_t word) { return (hec_float_bits){.word = word}.real; }
HEC_INLINE uint64_t hec_to_bits(double real) { return (hec_float_bits){.real = real}.word; }

#define hec_fma __builtin_fma
#define hec_roundeven __builtin_rint

// For whole numbers whose product is below 2^104 - 2^53. The first step rounds the product to a
// multiple of 2^52, and the second finds the rest; each leaves its part in a double's low bits.
HEC_INLINE hec_vec_wide52 hec_vec_mac_floats52(hec_vec_wide52 sum, hec_vec_f64 a, hec_vec_f64 b) {
  hec_vec_f64 high = hec_vec_fma(a, b, hec_vec_f64_splat(0x1p104));
  hec_vec_f64 low = hec_vec_fma(a, b, (0x1p104 - 0x1.8p52) - high);
  return (hec_vec_wide52){sum.low - (hec_vec)low, sum.high + (hec_vec)high, sum.biases + 1};
}

// The halves are doubles. The high one stays within a power of two, and the low one gathers what
// that rounds away.
HEC_INLINE hec_vec_wide64 hec_vec_mac_floats64(hec_vec_wide64 sum, hec_vec_f64 a, hec_vec_f64 b) {
  hec_vec_f64 high = hec_vec_fma(a, b, (hec_vec_f64)sum.high);
  hec_vec_f64 error = hec_vec_fma(a, b, (hec_vec_f64)sum.high - high);
  return (hec_vec_wide64){(hec_vec)((hec_vec_f64)sum.low + error), (hec_vec)high};
}

// The next three serve the few products that `map-floats` leaves on words.

HEC_INLINE hec_vec_f64 hec_vec_low_bits_as_float(hec_vec x) {
  return (hec_vec_f64)((x & HEC_LOW52) | hec_to_bits(0x1p52)) - 0x1p52;
}

HEC_INLINE hec_vec_wide52 hec_vec_mac52(hec_vec_wide52 sum, hec_vec a, hec_vec b) {
  hec_vec_f64 x = hec_vec_low_bits_as_float(a), y = hec_vec_low_bits_as_float(b);
  hec_vec_f64 high = hec_vec_fma(x, y, hec_vec_f64_splat(0x1p104));
  hec_vec_f64 low = -0x1.8p52 - hec_vec_fma(x, y, 0x1p104 - high);
  return (hec_vec_wide52){sum.low + ((hec_vec)low - HEC_LOW_BIAS),
                          sum.high + ((hec_vec)high - HEC_HIGH_BIAS), sum.biases};
}

HEC_INLINE hec_vec hec_vec_mul_lo52(hec_vec sum, hec_vec a, hec_vec b) {
  return sum + (hec_vec_mac52(hec_vec_widen52(hec_vec_splat(0)), a, b).low & HEC_LOW52);
}

HEC_INLINE hec_vec hec_vec_mul_hi52(hec_vec sum, hec_vec a, hec_vec b) {
  hec_vec_wide52 product = hec_vec_mac52(hec_vec_join52(hec_vec_splat(0), sum), a, b);
  return product.high - (product.low >> 63);
}

#endif
