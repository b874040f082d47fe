// Calls the folder that `hec compile examples/heaan_mul.he` writes. docs/c-interface.md shows how
// to build it.
#include "heaan_mul.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = HEAAN_MUL_MUL_A1_WORDS, KEY_WORDS = HEAAN_MUL_PREPARE_KA_KA_WORDS };

static _Alignas(64) uint64_t a1[WORDS], b1[WORDS], a2[WORDS], b2[WORDS], a[WORDS], b[WORDS];
static _Alignas(64) uint64_t ka[KEY_WORDS], kb[KEY_WORDS];

int main(void) {
  // Word 0 is the low limb of the constant term. With keys of zero, (a, b) is
  // (a1 * b2 + b1 * a2, b1 * b2).
  a1[0] = 2;
  b1[0] = 3;
  a2[0] = 5;
  b2[0] = 7;

  hec_context *context = NULL;
  hec_key *prepared_a = NULL, *prepared_b = NULL;
  hec_status status = heaan_mul_create(0, &context);
  if (status == HEC_OK) status = heaan_mul_prepare_ka(context, ka, &prepared_a);
  if (status == HEC_OK) status = heaan_mul_prepare_kb(context, kb, &prepared_b);
  if (status == HEC_OK)
    status = heaan_mul_mul(context, a, b, a1, b1, a2, b2, prepared_a, prepared_b);

  if (status == HEC_OK)
    printf("a = %" PRIu64 ", b = %" PRIu64 "\n", a[0], b[0]);
  else
    fprintf(stderr, "%s\n", hec_status_message(status));
  hec_key_destroy(prepared_a);
  hec_key_destroy(prepared_b);
  heaan_mul_destroy(context);
  return status == HEC_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
