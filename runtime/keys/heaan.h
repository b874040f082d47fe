// HEAAN's keys and encryption. These functions only draw the randomness: the arithmetic is the
// export that they are given by name, as examples/heaan.he declares it. An export that is missing
// or has other parameters, as it does under --word=32, is refused with HEC_ERROR_WRONG_EXPORT.
#ifndef HEC_KEYS_HEAAN_H
#define HEC_KEYS_HEAAN_H

#include "core/context.h"
#include "keys/sample.h"

#ifdef __cplusplus
extern "C" {
#endif

// Errors are drawn in Ring(N, 2^8), the standard library's `Noise`.
enum { HEC_HEAAN_LOG_NOISE_MODULUS = 8 };

// In boundary layout: the secret in Ring(N, 3), the public key modulo Q, the evaluation key modulo
// Q^2. A pair (a, b) decrypts to a * s + b.
typedef struct hec_heaan_keys {
  size_t degree, log_modulus;
  uint64_t *secret, *public_a, *public_b, *evaluation_a, *evaluation_b;
} hec_heaan_keys;

// Makes all three keys. `log_modulus` must be the log Q that the program was compiled with. On
// failure `*keys` is null.
//   (s: secret Ternary, u0: R, e0: secret Noise, u1: K, e1: secret Noise)
//       -> (Ciphertext(R), Ciphertext(K))
hec_status hec_heaan_keygen(hec_context *context, const char *export_name, hec_seed *seed,
                            size_t log_modulus, hec_heaan_keys **keys);

// Wipes the secret. Accepts null.
void hec_heaan_keys_destroy(hec_heaan_keys *keys);

// Encrypts `plaintext` into (a, b) under a public key, whose halves are prepared apart.
//   (m: secret R, pk: key Ciphertext(R), v: secret Ternary, e0: secret Noise, e1: secret Noise)
//       -> Ciphertext(R)
hec_status hec_heaan_encrypt(hec_context *context, const char *export_name, hec_seed *seed,
                             uint64_t *a, uint64_t *b, const uint64_t *plaintext,
                             const hec_key *public_a, const hec_key *public_b);

#ifdef __cplusplus
}
#endif

#endif
