// Reads a program's description, checks objects against it, and runs its export.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "core/state.h"
#include "keys/app_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The facts come in a fixed order, each as its name and then its values.
typedef struct reader {
  char *rest, *line;
  uint64_t *room;
} reader;

static char *next_fact(reader *in) {
  in->line = strsep(&in->rest, "\n");
  strsep(&in->line, " ");
  return in->line;
}

static uint64_t next_number(reader *in) { return strtoull(in->line, &in->line, 10); }

static hec_list read_list(reader *in) {
  next_fact(in);
  hec_list list = {.count = next_number(in), .items = in->room};
  for (size_t i = 0; i < list.count; ++i) *in->room++ = next_number(in);
  return list;
}

static hec_ring read_ring(reader *in) {
  hec_list primes = read_list(in);
  return (hec_ring){.primes = primes, .bits = next_number(in)};
}

static const hec_function *find_export(const hec_app *app, const char *name) {
  const hec_function *function = hec_context_variant(app->context)->functions;
  while (strcmp(function->name, name) != 0) ++function;
  return function;
}

static void read_description(hec_app *app) {
  reader in = {.rest = app->text, .room = app->numbers};
  app->parameters = next_fact(&in);
  app->main = find_export(app, next_fact(&in));
  app->input_names = next_fact(&in);
  while (strsep(&in.line, " ")) continue;
  size_t *numbers[] = {&app->degree,       &app->slots,        &app->t,        &app->digits,
                       &app->encoded_bits, &app->decoded_bits, &app->key_bits, &app->secure_bits};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i) {
    if (i % 4 == 0) next_fact(&in);
    *numbers[i] = next_number(&in);
  }
  app->limit = strtod(next_fact(&in), &in.line);
  app->input_scale = strtod(in.line, &in.line);
  app->result_scale = strtod(in.line, &in.line);
  app->public_ring = read_ring(&in);
  app->key_ring = read_ring(&in);
  hec_list *lists[] = {&app->input_sizes, &app->input_counts,  &app->result_sizes,
                       &app->key_steps,   &app->key_exponents, &app->key_inverses};
  for (size_t i = 0; i < sizeof lists / sizeof *lists; ++i) *lists[i] = read_list(&in);
  app->public_key = find_export(app, "client_public_key");
  app->switching_key = find_export(app, "client_switching_key");
  app->encrypt = find_export(app, "client_encrypt");
  app->decrypt = find_export(app, "client_decrypt");
  app->decrypt_input = find_export(app, "client_decrypt_input");
}

static hec_status furnish(hec_app *app, const char *description) {
  app->text = strdup(description);
  app->numbers = calloc(strlen(description), sizeof(uint64_t));
  if (!app->text || !app->numbers) return hec_report(HEC_ERROR_OUT_OF_MEMORY);
  read_description(app);
  // Under --word=32, the secret key at least has narrow words.
  if (app->public_key->parameters[1].narrow)
    return hec_refuse(HEC_ERROR_WRONG_EXPORT, "encrypted vectors need 64-bit words, not word=32");
  app->encrypting.keys = (hec_key **)calloc(1, sizeof(hec_key *));
  app->evaluating.keys = (hec_key **)calloc(app->key_steps.count + 1, sizeof(hec_key *));
  if (!app->encrypting.keys || !app->evaluating.keys) return hec_report(HEC_ERROR_OUT_OF_MEMORY);
  return hec_report(hec_encoder_create(app->degree, &app->encoder));
}

hec_status hec_app_create(hec_context *context, hec_app **app) {
  if (app) *app = NULL;
  if (!context || !app) return hec_report(HEC_ERROR_NULL_POINTER);
  const char *description = hec_context_variant(context)->application;
  if (!description)
    return hec_refuse(HEC_ERROR_WRONG_EXPORT, "no export of this program takes encrypted vectors");
  hec_app *made = calloc(1, sizeof(hec_app));
  if (!made) return hec_report(HEC_ERROR_OUT_OF_MEMORY);
  made->context = context;
  hec_status status = furnish(made, description);
  if (status == HEC_OK)
    *app = made;
  else
    hec_app_destroy(made);
  return status;
}

static void release(hec_prepared *prepared, size_t count) {
  for (size_t i = 0; prepared->keys && i < count; ++i) hec_key_destroy(prepared->keys[i]);
  free((void *)prepared->keys);
}

void hec_app_destroy(hec_app *app) {
  if (!app) return;
  release(&app->encrypting, 1);
  release(&app->evaluating, app->key_steps.count);
  hec_encoder_destroy(app->encoder);
  free(app->numbers);
  free(app->text);
  free(app);
}

const char *hec_app_parameters(const hec_app *app) { return app->parameters; }
bool hec_app_is_exact(const hec_app *app) { return app->t != 0; }
size_t hec_app_inputs(const hec_app *app) { return app->input_sizes.count; }

const char *hec_app_input_name(const hec_app *app, size_t input) {
  const char *name = app->input_names;
  while (input-- > 0) name += strlen(name) + 1;
  return name;
}

size_t hec_app_input_vectors(const hec_app *app, size_t input) {
  return app->input_counts.items[input];
}

size_t hec_app_input_columns(const hec_app *app, size_t input) {
  return app->input_sizes.items[input] * app->input_counts.items[input];
}

void hec_app_set_progress(hec_app *app, hec_progress *progress, void *data) {
  app->progress = progress;
  app->progress_data = data;
}

hec_status hec_app_advance(hec_app *app, size_t done, size_t total) {
  bool goes_on = !app->progress || app->progress(app->progress_data, done, total);
  return goes_on ? HEC_OK : hec_report(HEC_ERROR_STOPPED);
}

static hec_status transfer(hec_context *context, void *to, const void *from, size_t bytes) {
  if (!hec_acquire(context)) return HEC_ERROR_BUSY;
  context->device->copy(context, to, from, bytes);
  context->device->finish(context);
  return hec_release(context);
}

static hec_status upload(hec_context *context, const hec_parameter *parameter, const void *words,
                         void **copy) {
  HEC_TRY(hec_reserve(context->device, parameter->bytes, copy));
  return parameter->role == HEC_RESULT ? HEC_OK : transfer(context, *copy, words, parameter->bytes);
}

static hec_status call_on_device(hec_context *context, size_t index, const void *const *arguments) {
  const hec_function *function = &context->variant->functions[index];
  const hec_parameter *parameters = function->parameters;
  void **copies = (void **)calloc(function->parameter_count, sizeof(void *));
  if (!copies) return HEC_ERROR_OUT_OF_MEMORY;
  hec_status status = HEC_OK;
  for (size_t i = 0; status == HEC_OK && i < function->parameter_count; ++i)
    if (parameters[i].role == HEC_PREPARED_KEY)
      copies[i] = (void *)arguments[i];
    else
      status = upload(context, &parameters[i], arguments[i], &copies[i]);
  if (status == HEC_OK) status = hec_call(context, index, (const void *const *)copies);
  for (size_t i = 0; i < function->parameter_count; ++i) {
    if (status == HEC_OK && parameters[i].role == HEC_RESULT)
      status = transfer(context, (void *)arguments[i], copies[i], parameters[i].bytes);
    if (parameters[i].role != HEC_PREPARED_KEY)
      hec_return(context->device, copies[i], parameters[i].bytes, function->secret);
  }
  free((void *)copies);
  return status;
}

hec_status hec_app_call(hec_app *app, const hec_function *function, const void *const *arguments) {
  size_t index = (size_t)(function - app->context->variant->functions);
  return hec_report(
      (app->context->device ? call_on_device : hec_call)(app->context, index, arguments));
}

hec_status hec_app_prepare(hec_app *app, size_t group, const void *words, hec_key **key) {
  hec_context *context = app->context;
  if (!context->device) return hec_report(hec_key_prepare(context, group, &words, key));
  const hec_parameter *parameter = &context->variant->preparers[group].parameters[1];
  void *copy = NULL;
  hec_status status = upload(context, parameter, words, &copy);
  if (status == HEC_OK) status = hec_key_prepare(context, group, (const void *const *)&copy, key);
  hec_return(context->device, copy, parameter->bytes, false);
  return hec_report(status);
}

hec_status hec_app_check(const hec_app *app, const hec_object *object, hec_kind kind,
                         const hec_object *key) {
  static const char *const names[] = {"", "secret key", "public key", "set of evaluation keys",
                                      "ciphertext"};
  if (!object)
    return hec_refuse(kind == HEC_CIPHERTEXT ? HEC_ERROR_NULL_POINTER : HEC_ERROR_MISSING_KEY,
                      "the %s is missing", names[kind]);
  if (object->kind != kind)
    return hec_refuse(HEC_ERROR_MISMATCH, "this needs a %s, and was given a %s", names[kind],
                      names[object->kind]);
  const char *theirs = hec_object_parameters(object), *own = app->parameters;
  if (strcmp(theirs, own) != 0) {
    // The summaries before the lists of primes usually tell them apart.
    size_t shown = strcspn(own, ";");
    const char *end = strncmp(theirs, own, shown + 1) != 0 ? ";" : "";
    return hec_refuse(HEC_ERROR_MISMATCH,
                      "the %s has other parameters (%.*s) than the program (%.*s)", names[kind],
                      (int)strcspn(theirs, end), theirs, (int)strcspn(own, end), own);
  }
  if (key && memcmp(object->secret_id, key->secret_id, sizeof key->secret_id) != 0)
    return hec_refuse(HEC_ERROR_OTHER_SECRET,
                      "wrong key: the %s and the %s come from different runs of key generation",
                      names[kind], names[key->kind]);
  return HEC_OK;
}

hec_status hec_app_check_secret(const hec_app *app, const hec_object *secret) {
  HEC_TRY(hec_app_check(app, secret, HEC_SECRET_KEY, NULL));
  if (secret->part_count == 1 && secret->part_bytes == app->degree * sizeof(uint64_t))
    return HEC_OK;
  return hec_refuse(HEC_ERROR_DAMAGED_FILE, "the secret key was altered: its sizes disagree");
}

hec_status hec_app_check_ciphertext(const hec_app *app, const hec_object *ciphertext) {
  if (!app) return hec_report(HEC_ERROR_NULL_POINTER);
  HEC_TRY(hec_app_check(app, ciphertext, HEC_CIPHERTEXT, NULL));
  uint64_t slots = ciphertext->slots, vectors = ciphertext->label_count;
  bool fits = slots > 0 && (app->degree / 2) % slots == 0 && ciphertext->rows > 0 && vectors > 0 &&
              ciphertext->part_bytes >= app->degree && ciphertext->part_count % vectors == 0 &&
              ciphertext->part_count / vectors == hec_blocks(app, slots, ciphertext->rows);
  for (size_t i = 0; i < vectors; ++i) fits &= ciphertext->labels[i] - 1 < slots;
  if (fits) return HEC_OK;
  return hec_refuse(HEC_ERROR_DAMAGED_FILE, "the ciphertext was altered: its sizes disagree");
}

hec_status hec_app_ciphertext(const hec_app *app, const hec_object *key, size_t rows,
                              size_t vectors, size_t part_bytes, double scale,
                              hec_object **ciphertext) {
  HEC_TRY(hec_object_create(HEC_CIPHERTEXT, app->parameters, vectors,
                            hec_blocks(app, app->slots, rows) * vectors, part_bytes, ciphertext));
  memcpy((*ciphertext)->secret_id, key->secret_id, sizeof key->secret_id);
  (*ciphertext)->rows = rows;
  (*ciphertext)->slots = app->slots;
  (*ciphertext)->scale = scale;
  return HEC_OK;
}

static hec_status check_input(const hec_app *app, const hec_object *keys, size_t index,
                              const hec_object *input, size_t *rows) {
  HEC_TRY(hec_app_check(app, input, HEC_CIPHERTEXT, keys));
  HEC_TRY(hec_app_check_ciphertext(app, input));
  const char *name = hec_app_input_name(app, index);
  if (input->is_result)
    return hec_refuse(HEC_ERROR_MISMATCH,
                      "the ciphertext for '%s' is a result, whose depth is spent", name);
  if (input->part_bytes != app->encrypt->parameters[0].bytes || input->scale != app->input_scale)
    return hec_refuse(HEC_ERROR_MISMATCH, "the ciphertext for '%s' has another precision", name);
  uint64_t size = app->input_sizes.items[index], count = app->input_counts.items[index];
  bool fits = input->slots == app->slots && input->label_count == count;
  for (size_t i = 0; fits && i < count; ++i) fits = input->labels[i] == size;
  if (!fits)
    return hec_refuse(HEC_ERROR_MISMATCH,
                      "'%s' has %" PRIu64 " x %" PRIu64 " numbers in %zu slots, but its ciphertext "
                      "has %" PRIu64 " x %" PRIu64 " in %" PRIu64,
                      name, count, size, app->slots, input->label_count, input->labels[0],
                      input->slots);
  if (*rows > 1 && input->rows > 1 && input->rows != *rows)
    return hec_refuse(HEC_ERROR_MISMATCH, "'%s' has %" PRIu64 " rows, and an earlier input has %zu",
                      name, input->rows, *rows);
  if (input->rows > 1) *rows = input->rows;
  return HEC_OK;
}

static hec_status run_blocks(hec_app *app, const hec_object *const *inputs, const void **arguments,
                             hec_object *result) {
  size_t count = hec_app_inputs(app), blocks = hec_blocks(app, app->slots, result->rows);
  for (size_t i = 0; i < app->key_steps.count; ++i)
    arguments[1 + count + i] = app->evaluating.keys[i];
  for (size_t block = 0; block < blocks; ++block) {
    if (block > 0) HEC_TRY(hec_app_advance(app, block, blocks));
    arguments[0] = hec_part(result, block * result->label_count);
    // A lone row fills all lanes of its block.
    for (size_t i = 0; i < count; ++i)
      arguments[1 + i] =
          hec_part(inputs[i], inputs[i]->rows == 1 ? 0 : block * inputs[i]->label_count);
    HEC_TRY(hec_app_call(app, app->main, arguments));
  }
  return HEC_OK;
}

hec_status hec_app_run(hec_app *app, const hec_object *evaluation_keys,
                       const hec_object *const *inputs, hec_object **result) {
  if (result) *result = NULL;
  if (!app || !inputs || !result) return hec_report(HEC_ERROR_NULL_POINTER);
  HEC_TRY(hec_app_check(app, evaluation_keys, HEC_EVALUATION_KEYS, NULL));
  size_t rows = 1, vectors = app->result_sizes.count;
  for (size_t i = 0; i < hec_app_inputs(app); ++i)
    HEC_TRY(check_input(app, evaluation_keys, i, inputs[i], &rows));
  HEC_TRY(hec_app_advance(app, 0, hec_blocks(app, app->slots, rows)));
  HEC_TRY(hec_app_use_evaluation_keys(app, evaluation_keys));

  hec_object *made = NULL;
  HEC_TRY(hec_app_ciphertext(app, evaluation_keys, rows, vectors,
                             app->main->parameters[0].bytes / vectors, app->result_scale, &made));
  made->is_result = true;
  memcpy(made->labels, app->result_sizes.items, vectors * sizeof(uint64_t));
  const void **arguments = (const void **)calloc(app->main->parameter_count, sizeof(void *));
  hec_status status =
      arguments ? run_blocks(app, inputs, arguments, made) : hec_report(HEC_ERROR_OUT_OF_MEMORY);
  free((void *)arguments);
  if (status == HEC_OK)
    *result = made;
  else
    hec_object_destroy(made);
  return status;
}
