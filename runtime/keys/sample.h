// Random ring elements in boundary layout. No branch or address depends on what is drawn.
#ifndef HEC_KEYS_SAMPLE_H
#define HEC_KEYS_SAMPLE_H

#include "core/status.h"
#include "keys/limbs.h"

#ifdef __cplusplus
extern "C" {
#endif

// Pass null for `seed` to draw from the system: nothing is kept between calls, so threads and
// forked processes never repeat each other. A seed repeats its draws, which suits tests and public
// values only. Each draw advances `draws`, so a seed serves one thread at a time.
typedef struct hec_seed {
  uint8_t bytes[32];
  uint64_t draws;
} hec_seed;

// Uniform in Ring(degree, 2^log_modulus).
hec_status hec_sample_uniform(hec_seed *seed, size_t degree, size_t log_modulus, uint64_t *element);

// Uniform in Ring(degree, moduli), where 0 stands for 2^64. Each residue is within 2^-64 of
// uniform.
hec_status hec_sample_uniform_rns(hec_seed *seed, size_t degree, const uint64_t *moduli,
                                  size_t count, uint64_t *element);

// Uniform in Ring(degree, 3): `centered` makes it -1, 0 or 1.
hec_status hec_sample_ternary(hec_seed *seed, size_t degree, uint64_t *element);

// The discrete Gaussian of deviation 3.19 in Ring(degree, 2^log_modulus). No sample passes 29 in
// magnitude, so `centered` recovers it for any `log_modulus` from 6 to 64.
hec_status hec_sample_gaussian(hec_seed *seed, size_t degree, size_t log_modulus,
                               uint64_t *element);

// Reals of mean 0 and deviation 1.
hec_status hec_sample_normal(hec_seed *seed, size_t count, double *values);

#ifdef __cplusplus
}
#endif

#endif
