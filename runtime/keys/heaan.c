#include "keys/heaan.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

// The exports' parameter counts, and the place in each of a ternary operand, which gives N.
enum { KEYGEN_COUNT = 9, KEYGEN_TERNARY = 4, ENCRYPT_COUNT = 8, ENCRYPT_TERNARY = 3 };

static const hec_function *find_export(const hec_context *context, const char *name, size_t count) {
  const hec_variant *variant = hec_context_variant(context);
  for (size_t i = 0; i < variant->function_count; ++i) {
    const hec_function *function = &variant->functions[i];
    if (strcmp(function->name, name) == 0 && function->parameter_count == count) return function;
  }
  return NULL;
}

// Whether the first `count` parameters are `results` results and then operands, of these sizes, and
// the rest are prepared keys.
static bool has_shape(const hec_function *function, size_t results, const size_t *bytes,
                      size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const hec_parameter *parameter = &function->parameters[i];
    if (parameter->role != (i < results ? HEC_RESULT : HEC_OPERAND) ||
        parameter->bytes != bytes[i] || parameter->narrow)
      return false;
  }
  return count == function->parameter_count || function->parameters[count].role == HEC_PREPARED_KEY;
}

static hec_status call(hec_context *context, const hec_function *function,
                       const void *const *arguments) {
  return hec_call(context, (size_t)(function - hec_context_variant(context)->functions), arguments);
}

static size_t element_bytes(size_t degree, size_t log_modulus) {
  return degree * hec_limbs(log_modulus) * sizeof(uint64_t);
}

// Key generation and encryption each take one ternary value and two errors.
static hec_status draw_small(hec_seed *seed, size_t degree, uint64_t *ternary, uint64_t *errors) {
  hec_status status = hec_sample_ternary(seed, degree, ternary);
  if (status != HEC_OK) return status;
  return hec_sample_gaussian(seed, 2 * degree, HEC_HEAAN_LOG_NOISE_MODULUS, errors);
}

static hec_status fill_keys(hec_context *context, const hec_function *keygen, hec_seed *seed,
                            hec_heaan_keys *keys) {
  size_t degree = keys->degree, log_modulus = keys->log_modulus, small = degree * sizeof(uint64_t);
  size_t narrow = element_bytes(degree, log_modulus), wide = element_bytes(degree, 2 * log_modulus);
  const size_t shape[] = {narrow, narrow, wide, wide, small, narrow, small, wide, small};
  if (!has_shape(keygen, 4, shape, KEYGEN_COUNT)) return HEC_ERROR_WRONG_EXPORT;

  keys->secret = hec_allocate(small);
  keys->public_a = hec_allocate(narrow);
  keys->public_b = hec_allocate(narrow);
  keys->evaluation_a = hec_allocate(wide);
  keys->evaluation_b = hec_allocate(wide);
  uint64_t *errors = hec_allocate(2 * small);
  bool allocated = keys->secret && keys->public_a && keys->public_b && keys->evaluation_a &&
                   keys->evaluation_b && errors;
  hec_status status = allocated ? HEC_OK : HEC_ERROR_OUT_OF_MEMORY;
  if (status == HEC_OK) status = draw_small(seed, degree, keys->secret, errors);
  // Each uniform operand is drawn where the key's first half, which equals it, will be written.
  if (status == HEC_OK) status = hec_sample_uniform(seed, degree, log_modulus, keys->public_a);
  if (status == HEC_OK)
    status = hec_sample_uniform(seed, degree, 2 * log_modulus, keys->evaluation_a);
  if (status == HEC_OK) {
    const void *arguments[] = {
        keys->public_a, keys->public_b, keys->evaluation_a, keys->evaluation_b, keys->secret,
        keys->public_a, errors,         keys->evaluation_a, errors + degree};
    status = call(context, keygen, arguments);
  }
  hec_wipe_and_free(errors, 2 * small);
  return status;
}

hec_status hec_heaan_keygen(hec_context *context, const char *export_name, hec_seed *seed,
                            size_t log_modulus, hec_heaan_keys **keys) {
  if (keys) *keys = NULL;
  if (!context || !export_name || !keys) return HEC_ERROR_NULL_POINTER;
  const hec_function *keygen = find_export(context, export_name, KEYGEN_COUNT);
  if (!keygen) return HEC_ERROR_WRONG_EXPORT;
  hec_heaan_keys *made = calloc(1, sizeof(hec_heaan_keys));
  if (!made) return HEC_ERROR_OUT_OF_MEMORY;
  made->degree = keygen->parameters[KEYGEN_TERNARY].bytes / sizeof(uint64_t);
  made->log_modulus = log_modulus;
  hec_status status = fill_keys(context, keygen, seed, made);
  if (status == HEC_OK)
    *keys = made;
  else
    hec_heaan_keys_destroy(made);
  return status;
}

void hec_heaan_keys_destroy(hec_heaan_keys *keys) {
  if (!keys) return;
  hec_wipe_and_free(keys->secret, keys->degree * sizeof(uint64_t));
  hec_free(keys->public_a, element_bytes(keys->degree, keys->log_modulus));
  hec_free(keys->public_b, element_bytes(keys->degree, keys->log_modulus));
  hec_free(keys->evaluation_a, element_bytes(keys->degree, 2 * keys->log_modulus));
  hec_free(keys->evaluation_b, element_bytes(keys->degree, 2 * keys->log_modulus));
  free(keys);
}

hec_status hec_heaan_encrypt(hec_context *context, const char *export_name, hec_seed *seed,
                             uint64_t *a, uint64_t *b, const uint64_t *plaintext,
                             const hec_key *public_a, const hec_key *public_b) {
  if (!context || !export_name) return HEC_ERROR_NULL_POINTER;
  const hec_function *encrypt = find_export(context, export_name, ENCRYPT_COUNT);
  if (!encrypt) return HEC_ERROR_WRONG_EXPORT;
  size_t element = encrypt->parameters[0].bytes, small = encrypt->parameters[ENCRYPT_TERNARY].bytes;
  const size_t shape[] = {element, element, element, small, small, small};
  if (!has_shape(encrypt, 2, shape, ENCRYPT_COUNT - 2)) return HEC_ERROR_WRONG_EXPORT;

  size_t degree = small / sizeof(uint64_t);
  uint64_t *mask = hec_allocate(3 * small);
  if (!mask) return HEC_ERROR_OUT_OF_MEMORY;
  uint64_t *errors = mask + degree;
  const void *arguments[] = {a, b, plaintext, mask, errors, errors + degree, public_a, public_b};
  hec_status status = draw_small(seed, degree, mask, errors);
  if (status == HEC_OK) status = call(context, encrypt, arguments);
  hec_wipe_and_free(mask, 3 * small);
  return status;
}
