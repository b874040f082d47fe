// RUN: env FUZZ_FOLDER="%t" "%S/../../tools/fuzz-inputs" files -runs=5000 -seed=1
//
// A libFuzzer target for the reader of keys and ciphertexts, and for all that uses what it read. An
// input is a file, which is tried as it is, and then with its length and checksum put right.
#include "../runtime/Inputs/check.h"
#include "keys/application.h"
#include "keys/object.h"

#include <limits.h>
#include <sodium.h>
#include <string.h>

enum { CHECKSUM_BYTES = 32, SCHEMES = 3 };

typedef hec_status create(size_t threads, hec_context **context);
create ckks_create, bfv_create, heaan_create;

// Sound files, for the input to take the place of.
typedef struct scheme {
  const char *name;
  create *create;
  hec_context *context;
  hec_object *secret, *public_key, *evaluation, *input;
} scheme;

static scheme schemes[SCHEMES] = {{.name = "ckks", .create = ckks_create},
                                  {.name = "bfv", .create = bfv_create},
                                  {.name = "heaan", .create = heaan_create}};

static hec_object *stored(const scheme *of, const char *name) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "stored/%s/%s", of->name, name);
  hec_object *object = NULL;
  EXPECT_OK(hec_object_load(path, &object));
  return object;
}

static void set_up(scheme *each) {
  EXPECT_OK(each->create(1, &each->context));
  each->secret = stored(each, "secret.key");
  each->public_key = stored(each, "public.key");
  each->evaluation = stored(each, "evaluation.key");
  each->input = stored(each, "x.ct");
}

static void decrypt(hec_app *app, const hec_object *secret, const hec_object *ciphertext) {
  if (hec_app_check_ciphertext(app, ciphertext) != HEC_OK) return;
  double *values =
      calloc(hec_object_rows(ciphertext) * hec_object_columns(ciphertext), sizeof(double));
  hec_app_decrypt(app, secret, ciphertext, values);
  hec_app_decrypt_flooded(app, secret, ciphertext, -2, values);
  free(values);
}

static void run(hec_app *app, const scheme *with, const hec_object *keys, const hec_object *input) {
  hec_object *result = NULL;
  if (hec_app_run(app, keys, (const hec_object *[]){input, with->input}, &result) == HEC_OK)
    decrypt(app, with->secret, result);
  hec_object_destroy(result);
}

static void use_in_every_role(const scheme *with, const hec_object *object) {
  hec_app *app = NULL;
  EXPECT_OK(hec_app_create(with->context, &app));
  run(app, with, object, with->input);
  run(app, with, with->evaluation, object);
  decrypt(app, object, with->input);
  decrypt(app, with->secret, object);
  hec_object *made = NULL;
  hec_app_encrypt(app, object, 0, (const double[]){1, 2, 3, 4}, 1, NULL, &made);
  hec_object_destroy(made);
  hec_keys keys;
  hec_app_keygen(app, &(hec_keygen_options){.insecure = true, .secret = object}, &keys);
  hec_object_destroy(keys.public_key);
  hec_object_destroy(keys.evaluation);
  hec_app_destroy(app);
}

static void try_file(const uint8_t *bytes, size_t size) {
  hec_object *object = NULL;
  if (hec_object_read(bytes, size, &object) != HEC_OK) {
    EXPECT(!object && *hec_error_detail());
    return;
  }
  EXPECT(hec_object_size(object) == size);
  uint8_t *again = malloc(size);
  hec_object_write(object, again);
  EXPECT(memcmp(again, bytes, size) == 0);
  free(again);
  for (scheme *each = schemes; each < schemes + SCHEMES; ++each) {
    if (!each->context) set_up(each);
    use_in_every_role(each, object);
  }
  hec_object_destroy(object);
}

// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage): libFuzzer calls it.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  try_file(bytes, size);
  if (size < sizeof(hec_object) + CHECKSUM_BYTES) return 0;
  hec_object *mended = memcpy(malloc(size), bytes, size);
  uint8_t *body = (uint8_t *)mended;
  size_t body_bytes = size - CHECKSUM_BYTES;
  // A file that has grown or shrunk would otherwise never agree with its count of parts.
  if (mended->bytes != size && mended->part_bytes)
    mended->part_count = (body_bytes - mended->offset) / mended->part_bytes;
  mended->bytes = size;
  crypto_generichash(body + body_bytes, CHECKSUM_BYTES, body, body_bytes, NULL, 0);
  try_file(body, size);
  free(mended);
  return 0;
}
