#include "hls/testbench.h"

#include "core/context.h"
#include "hls/counters.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(size_t bytes) {
  void *block = calloc(1, bytes + 1);
  if (!block) abort();
  return block;
}

// A file that ends early is left at its end, where the caller finds it.
static void *read_value(FILE *file, size_t bytes) {
  void *value = allocate(bytes);
  (void)!fread(value, 1, bytes, file);
  return value;
}

static hec_status read_key(FILE *file, hec_context *context, size_t group, hec_key **key) {
  const hec_function *preparer = &hec_context_variant(context)->preparers[group];
  const size_t count = preparer->parameter_count - 1;
  void **keys = (void **)allocate(count * sizeof(void *));
  for (size_t i = 0; i < count; ++i) keys[i] = read_value(file, preparer->parameters[i + 1].bytes);
  const hec_status status = hec_key_prepare(context, group, (const void *const *)keys, key);
  for (size_t i = 0; i < count; ++i) free(keys[i]);
  free((void *)keys);
  return status;
}

// Null, or what went wrong.
static const char *run(hec_context *context, size_t index, FILE *file) {
  const hec_function *function = &hec_context_variant(context)->functions[index];
  const size_t count = function->parameter_count;
  void **arguments = (void **)allocate(2 * count * sizeof(void *)), **expected = arguments + count;
  hec_status status = HEC_OK;
  for (size_t i = 0; i < count && status == HEC_OK; ++i) {
    const hec_parameter *parameter = &function->parameters[i];
    hec_key *key = NULL;
    if (parameter->role == HEC_RESULT) expected[i] = read_value(file, parameter->bytes);
    if (parameter->role == HEC_PREPARED_KEY) status = read_key(file, context, parameter->key, &key);
    arguments[i] = parameter->role == HEC_RESULT    ? allocate(parameter->bytes)
                   : parameter->role == HEC_OPERAND ? read_value(file, parameter->bytes)
                                                    : key;
  }
  if (status == HEC_OK) status = hec_call(context, index, (const void *const *)arguments);
  const char *fault = status == HEC_OK ? NULL : hec_status_message(status);
  if (feof(file) || fgetc(file) != EOF) fault = "the vectors are not of this program";
  for (size_t i = 0; i < count; ++i) {
    if (!fault && expected[i] &&
        memcmp(expected[i], arguments[i], function->parameters[i].bytes) != 0)
      fault = "a result differs from gmp's";
    free(expected[i]);
    if (function->parameters[i].role == HEC_PREPARED_KEY)
      hec_key_destroy(arguments[i]);
    else
      free(arguments[i]);
  }
  free((void *)arguments);
  return fault;
}

static bool has_no_conflict(void) {
  hec_hls_loop_counts loops[HEC_HLS_MOST_LOOPS];
  bool passed = true;
  for (size_t i = 0, count = hec_hls_take_counts(loops); i < count; ++i) {
    if (loops[i].interval <= 1) continue;
    printf("port conflict in %s: bank %d of %s has %" PRIu64 " accesses in one iteration\n",
           loops[i].loop, loops[i].bank, loops[i].memory, loops[i].interval);
    passed = false;
  }
  return passed;
}

bool hec_hls_test(const hec_variant *variant, const char *folder) {
  hec_context *context = NULL;
  const hec_status status = hec_context_create(variant, 1, &context);
  bool passed = status == HEC_OK;
  if (!passed) printf("%s\n", hec_status_message(status));
  for (size_t index = 0; context && index < variant->function_count; ++index) {
    const size_t size = strlen(folder) + sizeof "/18446744073709551615.bin";
    char *path = allocate(size);
    (void)snprintf(path, size, "%s/%zu.bin", folder, index);
    FILE *file = fopen(path, "rb");
    const char *fault = file ? run(context, index, file) : "the file cannot be read";
    printf("%s on %s: %s\n", variant->functions[index].name, path, fault ? fault : "matches gmp");
    passed &= !fault;
    if (file) (void)fclose(file);
    free(path);
  }
  hec_context_destroy(context);
  return has_no_conflict() && passed;
}
