// Loops that the C compiler turns into vector code. Not for callers.
#ifndef HEC_KEYS_VECTORISE_H
#define HEC_KEYS_VECTORISE_H

#include <stdint.h>

// Compiles a function for AVX2 too, which the loader picks where it runs. Without FMA, both
// versions round alike.
#if defined(__x86_64__) && defined(__GLIBC__)
#define HEC_VECTORISE __attribute__((target_clones("avx2", "default")))
#else
#define HEC_VECTORISE
#endif

#define HEC_INLINE inline __attribute__((always_inline))

#endif
