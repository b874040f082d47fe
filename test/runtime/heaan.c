// RUN: %build %runtime/keys/heaan.c %runtime/keys/sample.c -lsodium && "%t"
// The exports are mocks that check the distribution of each operand that they are handed.
#include "keys/heaan.h"
#include "Inputs/check.h"

#include <string.h>

enum { N = 1024, LOG_Q = 100, SMALL = 8 * N, NARROW = 2 * SMALL, WIDE = 4 * SMALL };

static uint64_t seen_ternary[N];

// The bits that any coefficient's top limb sets.
static uint64_t top_bits(const uint64_t *element, size_t limbs) {
  uint64_t bits = 0;
  for (size_t i = 1; i <= N; ++i) bits |= element[i * limbs - 1];
  return bits;
}

static void expect_small(const uint64_t *ternary, const uint64_t *e0, const uint64_t *e1) {
  EXPECT(top_bits(ternary, 1) == 3 && top_bits(e0, 1) == 255 && top_bits(e1, 1) == 255);
  for (size_t i = 0; i < N; ++i)
    EXPECT(ternary[i] < 3 && abs((int8_t)e0[i]) < 30 && abs((int8_t)e1[i]) < 30);
  EXPECT(memcmp(e0, e1, SMALL) != 0 && memcmp(ternary, seen_ternary, SMALL) != 0);
  memcpy(seen_ternary, ternary, SMALL);
}

static void keygen(hec_context *context, void *const *arguments) {
  (void)context;
  expect_small(arguments[4], arguments[6], arguments[8]);
  EXPECT(top_bits(arguments[5], 2) == (UINT64_C(1) << LOG_Q % 64) - 1);
  EXPECT(top_bits(arguments[7], 4) == (UINT64_C(1) << 2 * LOG_Q % 64) - 1);
  for (int i = 0; i < 4; ++i) memset(arguments[i], i + 1, i < 2 ? NARROW : WIDE);
}

static void encrypt(hec_context *context, void *const *arguments) {
  (void)context;
  expect_small(arguments[3], arguments[4], arguments[5]);
  *(uint64_t *)arguments[0] = *(uint64_t *)arguments[6];
  *(uint64_t *)arguments[1] = *(uint64_t *)arguments[7] + *(uint64_t *)arguments[2];
}

static void prepare(hec_context *context, void *const *arguments) {
  (void)context;
  memcpy(arguments[0], arguments[1], NARROW);
}

#define OUT(bytes) {HEC_RESULT, bytes, false, 0, false}
#define IN(bytes) {HEC_OPERAND, bytes, false, 0, false}
#define KEY(group) {HEC_PREPARED_KEY, NARROW, false, group, false}

static const hec_parameter KEYGEN[] = {OUT(NARROW), OUT(NARROW), OUT(WIDE), OUT(WIDE), IN(SMALL),
                                       IN(NARROW),  IN(SMALL),   IN(WIDE),  IN(SMALL)};
static const hec_parameter ENCRYPT[] = {OUT(NARROW), OUT(NARROW), IN(NARROW), IN(SMALL),
                                        IN(SMALL),   IN(SMALL),   KEY(0),     KEY(1)};
// Rows of 32-bit words at twice the degree have the same sizes, and half of them would be zero.
#define IN32(bytes) {HEC_OPERAND, bytes, false, 0, true}
static const hec_parameter ENCRYPT32[] = {OUT(NARROW), OUT(NARROW), IN(NARROW), IN32(SMALL),
                                          IN32(SMALL), IN32(SMALL), KEY(0),     KEY(1)};
static const hec_parameter PREPARE[] = {OUT(NARROW), IN(NARROW)};
static const hec_function FUNCTIONS[] = {
    {"encrypt", encrypt, COUNT(ENCRYPT), ENCRYPT, true, 0},
    {"keygen", keygen, COUNT(KEYGEN), KEYGEN, true, 0},
    {"encrypt32", encrypt, COUNT(ENCRYPT32), ENCRYPT32, true, 0}};
static const hec_function PREPARERS[] = {{"a", prepare, 2, PREPARE, false, 0},
                                         {"b", prepare, 2, PREPARE, false, 0}};
static const hec_variant VARIANT = {.function_count = COUNT(FUNCTIONS),
                                    .functions = FUNCTIONS,
                                    .preparer_count = 2,
                                    .preparers = PREPARERS};

int main(void) {
  hec_context *context = NULL;
  hec_heaan_keys *keys = NULL;
  EXPECT_OK(hec_context_create(&VARIANT, 1, &context));
  EXPECT(hec_heaan_keygen(context, "missing", NULL, LOG_Q, &keys) == HEC_ERROR_WRONG_EXPORT);
  EXPECT(hec_heaan_keygen(context, "encrypt", NULL, LOG_Q, &keys) == HEC_ERROR_WRONG_EXPORT);
  EXPECT(hec_heaan_keygen(context, "keygen", NULL, LOG_Q + 64, &keys) == HEC_ERROR_WRONG_EXPORT);
  EXPECT(!keys);

  EXPECT_OK(hec_heaan_keygen(context, "keygen", NULL, LOG_Q, &keys));
  EXPECT(keys->degree == N && memcmp(keys->secret, seen_ternary, SMALL) == 0);
  EXPECT(keys->evaluation_a[0] % 256 == 3 && keys->evaluation_b[0] % 256 == 4);

  hec_key *public_a = NULL, *public_b = NULL;
  EXPECT_OK(hec_key_prepare(context, 0, (const void *[]){keys->public_a}, &public_a));
  EXPECT_OK(hec_key_prepare(context, 1, (const void *[]){keys->public_b}, &public_b));
  static uint64_t a[2 * N], b[2 * N], plaintext[2 * N] = {40};
  for (int i = 0; i < 2; ++i)
    EXPECT_OK(hec_heaan_encrypt(context, "encrypt", NULL, a, b, plaintext, public_a, public_b));
  EXPECT(a[0] % 256 == 1 && b[0] % 256 == 42);
  EXPECT(hec_heaan_encrypt(context, "encrypt32", NULL, a, b, plaintext, public_a, public_b) ==
         HEC_ERROR_WRONG_EXPORT);

  hec_key_destroy(public_a);
  hec_key_destroy(public_b);
  hec_heaan_keys_destroy(keys);
  hec_context_destroy(context);
}
