// The types of the vector paths, and the primitives that plain C spells well. C's operators work on
// all of them. A path's header first defines HEC_LANES, the 64-bit words in a register.
#ifndef HEC_CORE_WORD_VECTOR_H
#define HEC_CORE_WORD_VECTOR_H

#include "core/word.h"

#define hec_vec_shuffle __builtin_shufflevector

// gcc would read the words again for each use, and a contraction waits for its loads.
#if defined(__clang__) || defined(HEC_EMULATED)
#define HEC_KEEP_IN_REGISTER(x)
#else
#define HEC_KEEP_IN_REGISTER(x) __asm__("" : "+v"(x))
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEC_DEFINE_VECTOR(vector, word, lanes)                                                     \
  typedef word vector __attribute__((vector_size(sizeof(word) * (lanes))));                        \
  typedef vector vector##_unaligned __attribute__((aligned(sizeof(word)), may_alias));             \
  HEC_INLINE vector vector##_splat(word x) { return x - (vector){0}; }                             \
  HEC_INLINE vector vector##_load(const word *at) {                                                \
    vector x = *(const vector##_unaligned *)at;                                                    \
    HEC_KEEP_IN_REGISTER(x);                                                                       \
    return x;                                                                                      \
  }                                                                                                \
  HEC_INLINE void vector##_store(word *at, vector x) { *(vector##_unaligned *)at = x; }            \
  HEC_INLINE vector vector##_gather(const word *at, int64_t stride) {                              \
    vector x = {0};                                                                                \
    for (int lane = 0; lane < (lanes); ++lane) x[lane] = at[lane * stride];                        \
    return x;                                                                                      \
  }                                                                                                \
  HEC_INLINE void vector##_scatter(word *at, int64_t stride, vector x) {                           \
    for (int lane = 0; lane < (lanes); ++lane) at[lane * stride] = x[lane];                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEC_DEFINE_VECTOR(hec_vec, uint64_t, HEC_LANES)
HEC_DEFINE_VECTOR(hec_vec_f64, double, HEC_LANES)
typedef int64_t hec_vec_signed __attribute__((vector_size(sizeof(hec_vec))));

// 32-bit words: a register of them, and one for each lane of a `hec_vec`.
HEC_DEFINE_VECTOR(hec_vec32x8, uint32_t, 8)
#if HEC_LANES == 8
HEC_DEFINE_VECTOR(hec_vec32x16, uint32_t, 16)
typedef hec_vec32x16 hec_vec32;
typedef hec_vec32x8 hec_vec32_half;
#else
HEC_DEFINE_VECTOR(hec_vec32x4, uint32_t, 4)
typedef hec_vec32x8 hec_vec32;
typedef hec_vec32x4 hec_vec32_half;
#endif

#define HEC_LOW52 ((UINT64_C(1) << 52) - 1)

// low + high * 2^52. The halves are summed apart, so nothing carries, and each is signed. A product
// of doubles also adds the bits of two constants, which `biases` counts. Unless it is packed, clang
// copies its padding through the stack in nested loops.
typedef struct __attribute__((packed)) hec_vec_wide52 {
  hec_vec low, high;
  uint64_t biases;
} hec_vec_wide52;

// low + high * 2^64.
typedef struct hec_vec_wide64 {
  hec_vec low, high;
} hec_vec_wide64;

#endif
