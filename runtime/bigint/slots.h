// The polynomials of a running call. Not for callers.
#ifndef HEC_BIGINT_SLOTS_H
#define HEC_BIGINT_SLOTS_H

#include "bigint/bigint.h"

#include <gmp.h>

_Static_assert(_Generic((mp_limb_t)0, uint64_t: 1, default: 0), "a limb must be a uint64_t");

typedef struct hec_big_poly {
  int64_t degree;
  mpz_t coefficients[];
} hec_big_poly;

// These three return null once the call has failed. A new polynomial is zero.
const hec_big_poly *hec_big_get(hec_context *context, int64_t slot);
hec_big_poly *hec_big_new(hec_context *context, int64_t slot, int64_t degree);
hec_big_poly *hec_big_new_like(hec_context *context, int64_t slot, const hec_big_poly *model);

// Zeros for `free`. Fails the call if memory has run out.
void *hec_big_allocate(hec_context *context, int64_t count, size_t size);

#endif
