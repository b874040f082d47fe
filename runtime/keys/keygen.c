// Makes an application's keys, and brings stored ones back into the form that its exports take.
#include "keys/app_state.h"

#include <inttypes.h>
#include <string.h>

// The public key's place among the exponents, which are odd.
enum { PUBLIC_KEY_EXPONENT = 0 };

// The uniform halves of one key. Files depend on these draws, so they must never change.
static hec_status expand(const hec_app *app, const hec_object *key, uint64_t exponent,
                         uint64_t *halves) {
  bool is_public = exponent == PUBLIC_KEY_EXPONENT;
  const hec_ring *ring = is_public ? &app->public_ring : &app->key_ring;
  size_t count = is_public ? 1 : app->digits, words = key->part_bytes / sizeof(uint64_t) / count;
  hec_seed seed = {.draws = exponent << 32};
  memcpy(seed.bytes, key->seed, sizeof seed.bytes);
  for (uint64_t *half = halves; half < halves + count * words; half += words)
    HEC_TRY(hec_report(ring->primes.count
                           ? hec_sample_uniform_rns(&seed, app->degree, ring->primes.items,
                                                    ring->primes.count, half)
                           : hec_sample_uniform(&seed, app->degree, ring->bits, half)));
  return HEC_OK;
}

static hec_status draw_bytes(hec_seed *seed, uint8_t *bytes, size_t count) {
  uint64_t words[4];
  HEC_TRY(hec_report(hec_sample_uniform(seed, 4, 64, words)));
  memcpy(bytes, words, count);
  return HEC_OK;
}

static hec_status make_secret(const hec_app *app, hec_seed *seed, hec_object **secret) {
  HEC_TRY(hec_object_create(HEC_SECRET_KEY, app->parameters, 0, 1, app->degree * sizeof(uint64_t),
                            secret));
  HEC_TRY(draw_bytes(seed, (*secret)->secret_id, sizeof(*secret)->secret_id));
  return hec_report(hec_sample_ternary(seed, app->degree, hec_part(*secret, 0)));
}

// What each key is made from.
typedef struct materials {
  const hec_object *secret;
  hec_seed *seed;
  uint64_t *uniform, *errors;
} materials;

static hec_status start_key(const hec_app *app, const materials *from, hec_kind kind,
                            hec_object **key) {
  bool is_public = kind == HEC_PUBLIC_KEY;
  size_t count = is_public ? 1 : app->key_exponents.count;
  const hec_function *maker = is_public ? app->public_key : app->switching_key;
  HEC_TRY(hec_object_create(kind, app->parameters, is_public ? 0 : count, count,
                            maker->parameters[0].bytes, key));
  memcpy((*key)->secret_id, from->secret->secret_id, sizeof(*key)->secret_id);
  return draw_bytes(from->seed, (*key)->seed, sizeof(*key)->seed);
}

static hec_status draw_errors(const hec_app *app, const materials *from, size_t count) {
  return hec_report(
      hec_sample_gaussian(from->seed, count * app->degree, HEC_NOISE_BITS, from->errors));
}

static hec_status make_keys(hec_app *app, const materials *from, hec_keys *keys) {
  const uint64_t *s = hec_part(from->secret, 0);
  HEC_TRY(start_key(app, from, HEC_PUBLIC_KEY, &keys->public_key));
  HEC_TRY(expand(app, keys->public_key, PUBLIC_KEY_EXPONENT, from->uniform));
  HEC_TRY(draw_errors(app, from, 1));
  HEC_TRY(hec_app_call(
      app, app->public_key,
      (const void *[]){hec_part(keys->public_key, 0), s, from->uniform, from->errors}));

  HEC_TRY(start_key(app, from, HEC_EVALUATION_KEYS, &keys->evaluation));
  for (size_t i = 0; i < app->key_exponents.count; ++i) {
    HEC_TRY(hec_app_advance(app, i, app->key_exponents.count));
    uint64_t exponent = keys->evaluation->labels[i] = app->key_exponents.items[i];
    HEC_TRY(expand(app, keys->evaluation, exponent, from->uniform));
    HEC_TRY(draw_errors(app, from, app->digits));
    const int64_t square = exponent == 1, linear = !square;
    HEC_TRY(
        hec_app_call(app, app->switching_key,
                     (const void *[]){hec_part(keys->evaluation, i), s, from->uniform, from->errors,
                                      &app->key_inverses.items[i], &square, &linear}));
  }
  return HEC_OK;
}

static hec_status generate(hec_app *app, const hec_keygen_options *options, hec_keys *keys) {
  if (app->key_bits > app->secure_bits && !options->insecure)
    return hec_refuse(HEC_ERROR_INSECURE,
                      "these parameters are insecure: the key modulus has %zu bits, and 128-bit "
                      "security allows %zu at N = %zu. Leave the degree to hec, or ask for "
                      "insecure keys by that name",
                      app->key_bits, app->secure_bits, app->degree);
  HEC_TRY(options->secret ? hec_app_check_secret(app, options->secret)
                          : make_secret(app, options->seed, &keys->secret));
  size_t uniform_bytes = app->switching_key->parameters[0].bytes;
  size_t error_bytes = app->digits * app->degree * sizeof(uint64_t);
  materials from = {.secret = options->secret ? options->secret : keys->secret,
                    .seed = options->seed,
                    .uniform = hec_take(uniform_bytes),
                    .errors = hec_take(error_bytes)};
  hec_status status = from.uniform && from.errors ? make_keys(app, &from, keys)
                                                  : hec_report(HEC_ERROR_OUT_OF_MEMORY);
  hec_give_back(from.uniform, uniform_bytes, false);
  hec_give_back(from.errors, error_bytes, true);
  return status;
}

hec_status hec_app_keygen(hec_app *app, const hec_keygen_options *options, hec_keys *keys) {
  if (keys) *keys = (hec_keys){0};
  if (!app || !keys) return hec_report(HEC_ERROR_NULL_POINTER);
  hec_status status = generate(app, options ? options : &(hec_keygen_options){0}, keys);
  if (status == HEC_OK) return HEC_OK;
  hec_object_destroy(keys->secret);
  hec_object_destroy(keys->public_key);
  hec_object_destroy(keys->evaluation);
  *keys = (hec_keys){0};
  return status;
}

static hec_status prepare(hec_app *app, const hec_object *object, size_t part, uint64_t exponent,
                          const hec_parameter *parameter, hec_key **key) {
  size_t half = object->part_bytes;
  const hec_function *preparer = &hec_context_variant(app->context)->preparers[parameter->key];
  if (part >= object->part_count || half != preparer->parameters[1].bytes / 2)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE, "a key was altered: its sizes disagree");
  hec_key_destroy(*key);
  *key = NULL;
  char *whole = hec_take(2 * half);
  if (!whole) return hec_report(HEC_ERROR_OUT_OF_MEMORY);
  memcpy(whole + half, hec_part(object, part), half);
  hec_status status = expand(app, object, exponent, (uint64_t *)whole);
  if (status == HEC_OK) status = hec_app_prepare(app, parameter->key, whole, key);
  hec_give_back(whole, 2 * half, false);
  return status;
}

// Whether `prepared` came from this object. If not, it is taken for empty until it is marked.
static bool holds(hec_prepared *prepared, const hec_object *object) {
  prepared->is_filled &=
      memcmp(prepared->seed, object->seed, sizeof object->seed) == 0 &&
      memcmp(prepared->secret_id, object->secret_id, sizeof object->secret_id) == 0;
  memcpy(prepared->secret_id, object->secret_id, sizeof object->secret_id);
  memcpy(prepared->seed, object->seed, sizeof object->seed);
  return prepared->is_filled;
}

hec_status hec_app_use_public_key(hec_app *app, const hec_object *key) {
  if (holds(&app->encrypting, key)) return HEC_OK;
  const hec_parameter *parameter = &app->encrypt->parameters[app->encrypt->parameter_count - 1];
  HEC_TRY(prepare(app, key, 0, PUBLIC_KEY_EXPONENT, parameter, app->encrypting.keys));
  app->encrypting.is_filled = true;
  return HEC_OK;
}

static hec_status find_key(const hec_app *app, const hec_object *keys, size_t index, size_t *part) {
  for (*part = 0; *part < keys->label_count; ++*part)
    if (keys->labels[*part] == app->key_exponents.items[index]) return HEC_OK;
  const char *remedy = "they were made for another program, so make them anew from the secret key";
  uint64_t steps = app->key_steps.items[index];
  if (steps == 0)
    return hec_refuse(HEC_ERROR_MISSING_KEY,
                      "the evaluation keys lack the key for multiplying ciphertexts; %s", remedy);
  return hec_refuse(HEC_ERROR_MISSING_KEY,
                    "the evaluation keys lack the key for a rotation by %" PRIu64 "; %s", steps,
                    remedy);
}

hec_status hec_app_use_evaluation_keys(hec_app *app, const hec_object *keys) {
  bool is_ready = holds(&app->evaluating, keys);
  const hec_parameter *parameters = app->main->parameters + 1 + hec_app_inputs(app);
  for (size_t i = 0, part = 0; i < app->key_exponents.count; ++i) {
    HEC_TRY(find_key(app, keys, i, &part));
    if (is_ready) continue;
    HEC_TRY(prepare(app, keys, part, keys->labels[part], &parameters[i], &app->evaluating.keys[i]));
  }
  app->evaluating.is_filled = true;
  return HEC_OK;
}
