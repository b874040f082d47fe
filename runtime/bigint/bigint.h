// Every `poly` operation on GMP's integers: the reference target, the oracle and the fallback.
//
// An integer polynomial lives in a numbered slot of the context; a ring element is one whose
// coefficients lie in [0, q). `result` names an empty slot. Once the call has failed these
// functions do nothing, and the slots are freed when it ends.
//
// A big constant is its limbs and their count, which is negated for a negative value. In `moduli`,
// 0 stands for 2^64. Offsets are in words.
#ifndef HEC_BIGINT_BIGINT_H
#define HEC_BIGINT_BIGINT_H

#include "core/program.h"

#ifdef __cplusplus
extern "C" {
#endif

// The layout uint64_t[degree][limbs].
void hec_big_load_limbs(hec_context *context, int64_t result, const uint64_t *words, int64_t offset,
                        int64_t degree, int64_t limbs);
void hec_big_store_limbs(hec_context *context, int64_t input, uint64_t *words, int64_t offset,
                         int64_t limbs);

// The layout uint64_t[count][degree].
void hec_big_load_rows(hec_context *context, int64_t result, const uint64_t *words, int64_t offset,
                       int64_t degree, const uint64_t *moduli, int64_t count);
void hec_big_store_rows(hec_context *context, int64_t input, uint64_t *words, int64_t offset,
                        const uint64_t *moduli, int64_t count);

// The same, with each row in NTT form. A root of order N, not 2N, is that of a cyclic ring.
void hec_big_load_ntt(hec_context *context, int64_t result, const uint64_t *words, int64_t offset,
                      int64_t degree, const uint64_t *moduli, int64_t count, const uint64_t *roots);
void hec_big_store_ntt(hec_context *context, int64_t input, uint64_t *words, int64_t offset,
                       const uint64_t *moduli, int64_t count, const uint64_t *roots);

// The last four, with rows of uint32_t.
void hec_big_load_rows32(hec_context *context, int64_t result, const void *words, int64_t offset,
                         int64_t degree, const uint64_t *moduli, int64_t count);
void hec_big_store_rows32(hec_context *context, int64_t input, void *words, int64_t offset,
                          const uint64_t *moduli, int64_t count);
void hec_big_load_ntt32(hec_context *context, int64_t result, const void *words, int64_t offset,
                        int64_t degree, const uint64_t *moduli, int64_t count,
                        const uint64_t *roots);
void hec_big_store_ntt32(hec_context *context, int64_t input, void *words, int64_t offset,
                         const uint64_t *moduli, int64_t count, const uint64_t *roots);

void hec_big_store_word(hec_context *context, uint64_t value, uint64_t *words, int64_t offset);

void hec_big_constant(hec_context *context, int64_t result, int64_t degree, const uint64_t *value,
                      int64_t size);
// `value`, like `g` and `k` below, is signed.
void hec_big_scalar(hec_context *context, int64_t result, int64_t degree, uint64_t value);

void hec_big_add(hec_context *context, int64_t result, int64_t lhs, int64_t rhs);
void hec_big_sub(hec_context *context, int64_t result, int64_t lhs, int64_t rhs);
void hec_big_mul(hec_context *context, int64_t result, int64_t lhs, int64_t rhs);

// Modulo X^N - 1.
void hec_big_mul_cyclic(hec_context *context, int64_t result, int64_t lhs, int64_t rhs);

void hec_big_scale(hec_context *context, int64_t result, int64_t input, const uint64_t *factor,
                   int64_t size);
void hec_big_floor_div(hec_context *context, int64_t result, int64_t input, const uint64_t *divisor,
                       int64_t size);
void hec_big_round_div(hec_context *context, int64_t result, int64_t input, const uint64_t *divisor,
                       int64_t size);
void hec_big_reduce(hec_context *context, int64_t result, int64_t input, const uint64_t *modulus,
                    int64_t size);
void hec_big_centered(hec_context *context, int64_t result, int64_t input, const uint64_t *modulus,
                      int64_t size);
void hec_big_fast_lift(hec_context *context, int64_t result, int64_t input, const uint64_t *moduli,
                       int64_t count);

// Fails the call if `g` is even.
void hec_big_automorphism(hec_context *context, int64_t result, int64_t input, uint64_t g);
void hec_big_shift(hec_context *context, int64_t result, int64_t input, uint64_t k);

void hec_big_free(hec_context *context, int64_t slot);

#ifdef __cplusplus
}
#endif

#endif
