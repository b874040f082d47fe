#include "bigint/slots.h"

#include <stdlib.h>
#include <string.h>

typedef struct slots {
  int64_t count;
  hec_big_poly *polys[];
} slots;

static void free_poly(hec_big_poly *poly) {
  for (int64_t i = 0; poly && i < poly->degree; ++i) mpz_clear(poly->coefficients[i]);
  free(poly);
}

static void release_slots(void *state) {
  slots *all = state;
  for (int64_t i = 0; i < all->count; ++i) free_poly(all->polys[i]);
  free(all);
}

void *hec_big_allocate(hec_context *context, int64_t count, size_t size) {
  void *block = calloc((size_t)count, size);
  if (!block) hec_fail(context, HEC_ERROR_OUT_OF_MEMORY);
  return block;
}

static slots *slots_up_to(hec_context *context, int64_t slot) {
  slots *old = hec_attached(context);
  if (old && slot < old->count) return old;
  int64_t count = 2 * slot + 16;
  slots *grown = hec_big_allocate(context, 1, sizeof(slots) + (size_t)count * sizeof(void *));
  if (!grown) return NULL;
  if (old) memcpy(grown, old, sizeof(slots) + (size_t)old->count * sizeof(void *));
  free(old);
  grown->count = count;
  hec_attach(context, grown, release_slots);
  return grown;
}

const hec_big_poly *hec_big_get(hec_context *context, int64_t slot) {
  return hec_failed(context) ? NULL : ((slots *)hec_attached(context))->polys[slot];
}

hec_big_poly *hec_big_new(hec_context *context, int64_t slot, int64_t degree) {
  slots *all = hec_failed(context) ? NULL : slots_up_to(context, slot);
  if (!all) return NULL;
  hec_big_poly *poly =
      hec_big_allocate(context, 1, sizeof(hec_big_poly) + (size_t)degree * sizeof(mpz_t));
  if (!poly) return NULL;
  poly->degree = degree;
  for (int64_t i = 0; i < degree; ++i) mpz_init(poly->coefficients[i]);
  all->polys[slot] = poly;
  return poly;
}

hec_big_poly *hec_big_new_like(hec_context *context, int64_t slot, const hec_big_poly *model) {
  return model ? hec_big_new(context, slot, model->degree) : NULL;
}

void hec_big_free(hec_context *context, int64_t slot) {
  if (hec_failed(context)) return;
  slots *all = hec_attached(context);
  free_poly(all->polys[slot]);
  all->polys[slot] = NULL;
}
