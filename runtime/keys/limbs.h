// The boundary layout of Ring(N, 2^log_modulus): uint64_t[N][limbs].
#ifndef HEC_KEYS_LIMBS_H
#define HEC_KEYS_LIMBS_H

#include <stddef.h>
#include <stdint.h>

static inline size_t hec_limbs(size_t log_modulus) { return (log_modulus + 63) / 64; }

static inline uint64_t hec_top_limb_mask(size_t log_modulus) {
  return UINT64_MAX >> (-log_modulus % 64);
}

#endif
