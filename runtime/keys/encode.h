// Between slots and plaintexts.
//
// CKKS has N / 2 complex slots in Ring(N, 2^log_modulus). Slot j is m(zeta^(5^j)) / scale, where
// zeta = exp(i pi / N) and m has centered coefficients. So the automorphism by 5 moves slot j + 1
// to slot j, and the one by -1 conjugates.
//
// BFV has N integer slots in `ntt Ring(N, t)`. Slot j is m(psi^(5^j)) and slot N / 2 + j is
// m(psi^(-5^j)). So the automorphism by 5 turns both halves, and the one by -1 swaps them.
#ifndef HEC_KEYS_ENCODE_H
#define HEC_KEYS_ENCODE_H

#include "core/status.h"
#include "keys/limbs.h"

#ifdef __cplusplus
extern "C" {
#endif

// Laid out as C's `double complex`, C++'s `std::complex<double>` and NumPy's `complex128`.
typedef struct hec_complex {
  double re, im;
} hec_complex;

// Read-only tables for one degree, which any number of threads may share.
typedef struct hec_encoder hec_encoder;

// `degree` is a power of two from 2 to 2^17. On failure `*encoder` is null.
hec_status hec_encoder_create(size_t degree, hec_encoder **encoder);

// Accepts null.
void hec_encoder_destroy(hec_encoder *encoder);

// Fills the first `count` of the N / 2 slots, and the rest with zero. `scale` is any positive
// double. Refuses NaN, infinity and coefficients that reach q / 2, and then writes nothing.
hec_status hec_encode(const hec_encoder *encoder, const hec_complex *values, size_t count,
                      double scale, size_t log_modulus, uint64_t *plaintext);

// Reads the first `count` slots. Refuses what no double holds, and then writes nothing.
hec_status hec_decode(const hec_encoder *encoder, const uint64_t *plaintext, size_t log_modulus,
                      double scale, hec_complex *values, size_t count);

// Fills the first `count` of the N slots, and the rest with zero. Refuses values that reach the
// modulus t, and then writes nothing. `values` and `plaintext` must not overlap.
hec_status hec_encode_integers(const hec_encoder *encoder, const uint64_t *values, size_t count,
                               uint64_t modulus, uint64_t *plaintext);

// Reads the first `count` slots. `plaintext` and `values` must not overlap.
hec_status hec_decode_integers(const hec_encoder *encoder, const uint64_t *plaintext,
                               uint64_t *values, size_t count);

#ifdef __cplusplus
}
#endif

#endif
