#include "core/context.h"

bool hec_cpu_has_avx512(void) {
#ifdef __x86_64__
  // The compiler's test includes whether the system saves the ZMM registers.
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512ifma");
#else
  return false;
#endif
}
