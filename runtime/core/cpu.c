#include "core/context.h"

// The compiler's tests include whether the system saves the registers.
#ifdef __x86_64__
#define HEC_CPU_HAS(feature) (__builtin_cpu_init(), __builtin_cpu_supports(feature))
#else
#define HEC_CPU_HAS(feature) false
#endif

bool hec_cpu_has_avx2(void) { return HEC_CPU_HAS("avx2") && HEC_CPU_HAS("fma"); }

bool hec_cpu_has_avx512dq(void) {
  return hec_cpu_has_avx2() && HEC_CPU_HAS("avx512f") && HEC_CPU_HAS("avx512dq");
}

bool hec_cpu_has_avx512(void) { return hec_cpu_has_avx512dq() && HEC_CPU_HAS("avx512ifma"); }
