// Makes keys, encrypts and decrypts under valgrind, with every secret marked as undefined. Valgrind
// then reports each branch and each address that depends on one.
#include "../runtime/Inputs/check.h"
#include "encrypted.h"
#include "keys/application.h"
#include "keys/object.h"

#include <math.h>
#include <sodium.h>
#include <string.h>
#include <valgrind/memcheck.h>

enum { ROWS = 3, COLUMNS = 4, NUMBERS = ROWS * COLUMNS };

// In place of the system's randomness, from which all keys, masks and errors are drawn.
static void draw_secret(void *bytes, size_t size) {
  randombytes_sysrandom_implementation.buf(bytes, size);
  VALGRIND_MAKE_MEM_UNDEFINED(bytes, size);
}

static bool is_tracked(const void *value) {
  unsigned char undefined = 0;
  return VALGRIND_GET_VBITS(value, &undefined, 1) == 1 && undefined;
}

static void publish(const hec_object *object) {
  // Otherwise the secrets were lost on the way, and the test would prove nothing.
  EXPECT(is_tracked(hec_part(object, 0)));
  VALGRIND_MAKE_MEM_DEFINED(object, object->bytes);
}

static void expect_rows(double *decrypted, const double *expected, double tolerance) {
  EXPECT(is_tracked((const char *)decrypted + sizeof(double) - 2));
  VALGRIND_MAKE_MEM_DEFINED(decrypted, NUMBERS * sizeof(double));
  for (size_t i = 0; i < NUMBERS; ++i) EXPECT(fabs(decrypted[i] - expected[i]) < tolerance);
}

int main(void) {
  randombytes_implementation source = randombytes_sysrandom_implementation;
  EXPECT(sodium_init() == 0);
  source.buf = draw_secret;
  randombytes_set_implementation(&source);

  hec_context *context = NULL;
  hec_app *app = NULL;
  hec_keys keys;
  EXPECT_OK(encrypted_create(1, &context));
  EXPECT_OK(hec_app_create(context, &app));
  EXPECT_OK(hec_app_keygen(app, &(hec_keygen_options){.insecure = true}, &keys));
  publish(keys.public_key);
  publish(keys.evaluation);
  VALGRIND_MAKE_MEM_DEFINED(keys.secret->secret_id, sizeof keys.secret->secret_id);
  EXPECT(is_tracked(hec_part(keys.secret, 0)));

  double rows[NUMBERS], blended[NUMBERS], values[NUMBERS];
  for (int i = 0; i < NUMBERS; ++i) rows[i] = i - 5;
  for (int i = 0; i < NUMBERS; ++i)
    blended[i] = rows[i] * rows[i] + rows[i - i % COLUMNS + (i + 1) % COLUMNS];
  memcpy(values, rows, sizeof rows);
  VALGRIND_MAKE_MEM_UNDEFINED(values, sizeof values);
  hec_object *input = NULL, *result = NULL;
  EXPECT_OK(hec_app_encrypt(app, keys.public_key, 0, values, ROWS, NULL, &input));
  publish(input);
  EXPECT_OK(hec_app_run(app, keys.evaluation, (const hec_object *[]){input, input}, &result));

  EXPECT_OK(hec_app_decrypt(app, keys.secret, input, values));
  expect_rows(values, rows, 0.01);
  EXPECT_OK(hec_app_decrypt(app, keys.secret, result, values));
  expect_rows(values, blended, 0.01);
  if (!hec_app_is_exact(app)) {
    EXPECT_OK(hec_app_decrypt_flooded(app, keys.secret, input, -1, values));
    expect_rows(values, rows, 20);
  }
  puts(hec_context_variant(context)->name);
}
