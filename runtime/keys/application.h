// Runs a program over encrypted vectors, from its keys to its plain results. A client calls all but
// `hec_app_run`, which needs no secret. On failure, `hec_error_detail` names the cause, and no
// object is made.
#ifndef HEC_KEYS_APPLICATION_H
#define HEC_KEYS_APPLICATION_H

#include "core/context.h"
#include "keys/file.h"
#include "keys/sample.h"

#ifdef __cplusplus
extern "C" {
#endif

// Like its context, it serves one thread at a time. It keeps the last public and evaluation keys
// prepared, and no secret.
typedef struct hec_app hec_app;

// `context` is one of the compiled program, and must outlive the app.
hec_status hec_app_create(hec_context *context, hec_app **app);
// Accepts null.
void hec_app_destroy(hec_app *app);

// The scheme, degree and moduli, in words.
const char *hec_app_parameters(const hec_app *app);
// Whether the numbers are integers, as in BFV. Doubles hold all of those exactly.
bool hec_app_is_exact(const hec_app *app);

// The export's arguments. The columns of one are the numbers of all its vectors.
size_t hec_app_inputs(const hec_app *app);
const char *hec_app_input_name(const hec_app *app, size_t input);
size_t hec_app_input_vectors(const hec_app *app, size_t input);
size_t hec_app_input_columns(const hec_app *app, size_t input);

// Is told of each key or block of rows that is about to be worked on. Returning false stops the
// work with HEC_ERROR_STOPPED.
typedef bool hec_progress(void *data, size_t done, size_t total);
void hec_app_set_progress(hec_app *app, hec_progress *progress, void *data);

typedef struct hec_keygen_options {
  // Allows parameters under 128-bit security.
  bool insecure;
  // Null draws from the system. Anyone who knows a seed has the secret key.
  hec_seed *seed;
  // An earlier secret key to make the other keys for. `hec_keys.secret` is then left null.
  const hec_object *secret;
} hec_keygen_options;

// Each is the caller's to destroy.
typedef struct hec_keys {
  hec_object *secret, *public_key, *evaluation;
} hec_keys;

// `options` may be null.
hec_status hec_app_keygen(hec_app *app, const hec_keygen_options *options, hec_keys *keys);

// Encrypts `rows` rows of an input's columns. With a null `seed` it draws from the system.
hec_status hec_app_encrypt(hec_app *app, const hec_object *public_key, size_t input,
                           const double *values, size_t rows, hec_seed *seed,
                           hec_object **ciphertext);

// Runs the export on each row. `inputs` has a ciphertext for each argument, and all have the same
// rows, or else one row that serves for all.
hec_status hec_app_run(hec_app *app, const hec_object *evaluation_keys,
                       const hec_object *const *inputs, hec_object **result);

// Refuses what is no ciphertext of the program's parameters, so that its rows and columns can be
// trusted to size a buffer.
hec_status hec_app_check_ciphertext(const hec_app *app, const hec_object *ciphertext);

// Writes the rows times the columns of a result or an input; on failure, zeros. Refuses a BFV
// ciphertext whose noise budget is spent, and reals beyond the program's max_value. The error in
// those reals can reveal the secret key, so keep them to yourself.
hec_status hec_app_decrypt(hec_app *app, const hec_object *secret, const hec_object *ciphertext,
                           double *values);

// For reals that others will see: adds Gaussian noise of deviation 2^-precision. Refuses unless
// that is 2^HEC_FLOODING_BITS times the ciphertext's own error.
enum { HEC_FLOODING_BITS = 20 };
hec_status hec_app_decrypt_flooded(hec_app *app, const hec_object *secret,
                                   const hec_object *ciphertext, int precision, double *values);

#ifdef __cplusplus
}
#endif

#endif
