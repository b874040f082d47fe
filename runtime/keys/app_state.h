// The inside of an application. Not for callers.
#ifndef HEC_KEYS_APP_STATE_H
#define HEC_KEYS_APP_STATE_H

#include "keys/application.h"
#include "keys/encode.h"
#include "keys/object.h"

// Errors are drawn in the standard library's `Noise`.
enum { HEC_NOISE_BITS = 8 };

typedef struct hec_list {
  size_t count;
  uint64_t *items;
} hec_list;

// A basis of primes, or with none, the modulus 2^bits.
typedef struct hec_ring {
  hec_list primes;
  size_t bits;
} hec_ring;

// Keys as the program's exports take them, and what tells the object that they came from.
typedef struct hec_prepared {
  hec_key **keys;
  uint8_t secret_id[16], seed[32];
  bool is_filled;
} hec_prepared;

// frontends/stdlib/application.he says what the description's facts are, and has the exports.
struct hec_app {
  hec_context *context;
  hec_encoder *encoder;
  // A copy of the description, into which the strings point, and room for all its lists.
  char *text;
  uint64_t *numbers;

  const char *parameters, *input_names;
  size_t degree, slots, t, digits, encoded_bits, decoded_bits, key_bits, secure_bits;
  double limit, input_scale, result_scale;
  hec_ring public_ring, key_ring;
  hec_list input_sizes, input_counts, result_sizes, key_steps, key_exponents, key_inverses;
  const hec_function *main, *public_key, *switching_key, *encrypt, *decrypt, *decrypt_input;

  hec_prepared encrypting, evaluating;
  hec_progress *progress;
  void *progress_data;
};

// The rows that one ciphertext of a vector holds, and the ciphertexts that some rows need.
static inline size_t hec_block_rows(const hec_app *app, size_t slots) {
  return app->degree / (app->t ? 1 : 2) / slots;
}

static inline size_t hec_blocks(const hec_app *app, size_t slots, size_t rows) {
  return (rows - 1) / hec_block_rows(app, slots) + 1;
}

// `hec_call` and `hec_key_prepare` on the host's memory, wherever the program runs.
hec_status hec_app_call(hec_app *app, const hec_function *function, const void *const *arguments);
hec_status hec_app_prepare(hec_app *app, size_t group, const void *words, hec_key **key);

hec_status hec_app_advance(hec_app *app, size_t done, size_t total);

// Refuses another kind, other parameters, and unless `key` is null, another secret than its own.
hec_status hec_app_check(const hec_app *app, const hec_object *object, hec_kind kind,
                         const hec_object *key);
hec_status hec_app_check_secret(const hec_app *app, const hec_object *secret);

// An empty ciphertext of the program's slots, under the secret of `key`. Its labels are zero.
hec_status hec_app_ciphertext(const hec_app *app, const hec_object *key, size_t rows,
                              size_t vectors, size_t part_bytes, double scale,
                              hec_object **ciphertext);

// Fills `app->encrypting` or `app->evaluating` from an object that has passed `hec_app_check`.
hec_status hec_app_use_public_key(hec_app *app, const hec_object *key);
hec_status hec_app_use_evaluation_keys(hec_app *app, const hec_object *keys);

#endif
