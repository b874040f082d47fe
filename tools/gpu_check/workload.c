#include "workload.h"

#include <stdlib.h>
#include <string.h>

// A bijection that spreads each bit over the word.
static uint64_t mix(uint64_t x) {
  x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
  return x ^ x >> 31;
}

static uint64_t draw(uint64_t *state) { return mix(*state += UINT64_C(0x9e3779b97f4a7c15)); }

static void *host_block(size_t bytes) {
  void *block = calloc(bytes + sizeof(uint64_t), 1);
  require(block ? HEC_OK : HEC_ERROR_OUT_OF_MEMORY);
  return block;
}

static bool exceeds(const uint64_t *number, const uint64_t *largest, size_t limbs) {
  while (limbs > 1 && number[limbs - 1] == largest[limbs - 1]) --limbs;
  return number[limbs - 1] > largest[limbs - 1];
}

static void draw_up_to(uint64_t *number, const uint64_t *largest, size_t limbs, uint64_t *state) {
  do {
    for (size_t i = 0; i < limbs; ++i) number[i] = draw(state);
    number[limbs - 1] >>= __builtin_clzll(largest[limbs - 1]);
  } while (exceeds(number, largest, limbs));
}

static void fill(char *bytes, const hec_parameter *parameter, const ring *type, uint64_t state) {
  const size_t limbs = type ? type->limbs : 1;
  const size_t step = parameter->narrow ? sizeof(uint32_t) : limbs * sizeof(uint64_t);
  uint64_t *number = host_block(limbs * sizeof(uint64_t));
  for (size_t i = 0; i < parameter->bytes / step; ++i) {
    if (type)
      draw_up_to(number, type->largest + i / type->degree % type->moduli * limbs, limbs, &state);
    else // Odd, so that it can be the exponent of an automorphism.
      *number = draw(&state) | 1;
    memcpy(bytes + i * step, number, step);
  }
  free(number);
}

static void *make_operand(workload *work, const hec_parameter *parameter, size_t items) {
  const size_t operand = work->next_operand++, bytes = parameter->bytes;
  char *buffer = buffer_create(items * bytes), *value = host_block(bytes);
  for (size_t first = 0; first < DISTINCT_ITEMS && first < items; ++first) {
    fill(value, parameter, work->source->operands[operand], mix(operand * DISTINCT_ITEMS + first));
    for (size_t item = first; item < items; item += DISTINCT_ITEMS)
      buffer_copy(buffer + item * bytes, value, bytes);
  }
  free(value);
  return buffer;
}

static void check_count(size_t count) {
  require(count <= MOST_PARAMETERS ? HEC_OK : HEC_ERROR_INVALID_ARGUMENT);
}

workload workload_open(const gpu_case *source, hec_context *context, size_t items) {
  workload work = {.source = source, .items = items};
  check_count(source->variant->preparer_count);
  for (size_t group = 0; group < source->variant->preparer_count; ++group) {
    const hec_function *preparer = &source->variant->preparers[group];
    const size_t count = preparer->parameter_count - 1;
    check_count(count);
    for (size_t i = 0; i < count; ++i)
      work.arguments[i] = make_operand(&work, &preparer->parameters[i + 1], 1);
    require(
        hec_key_prepare(context, group, (const void *const *)work.arguments, &work.keys[group]));
    for (size_t i = 0; i < count; ++i) buffer_destroy(work.arguments[i]);
  }
  return work;
}

bool workload_next(workload *work) {
  const hec_variant *variant = work->source->variant;
  for (size_t i = 0; work->function && i < work->function->parameter_count; ++i)
    if (work->function->parameters[i].role != HEC_PREPARED_KEY) buffer_destroy(work->arguments[i]);
  work->function = work->function ? work->function + 1 : variant->functions;
  if (work->function == variant->functions + variant->function_count) {
    for (size_t group = 0; group < variant->preparer_count; ++group)
      hec_key_destroy(work->keys[group]);
    return false;
  }
  check_count(work->function->parameter_count);
  for (size_t i = 0; i < work->function->parameter_count; ++i) {
    const hec_parameter *parameter = &work->function->parameters[i];
    switch (parameter->role) {
    case HEC_RESULT: work->arguments[i] = buffer_create(work->items * parameter->bytes); break;
    case HEC_OPERAND: work->arguments[i] = make_operand(work, parameter, work->items); break;
    case HEC_PREPARED_KEY: work->arguments[i] = work->keys[parameter->key]; break;
    }
  }
  return true;
}

hec_status workload_call(const workload *work, hec_context *context) {
  size_t function = (size_t)(work->function - work->source->variant->functions);
  return hec_call_batch(context, function, work->items, (const void *const *)work->arguments);
}

static bool is_result(const workload *work, size_t index) {
  return index < work->function->parameter_count &&
         work->function->parameters[index].role == HEC_RESULT;
}

uint64_t workload_digest(const workload *work, size_t item) {
  uint64_t digest = 1;
  for (size_t i = 0; is_result(work, i); ++i) {
    const size_t bytes = work->function->parameters[i].bytes;
    uint64_t *words = host_block(bytes);
    buffer_copy(words, (char *)work->arguments[i] + item * bytes, bytes);
    for (size_t at = 0; at * sizeof *words < bytes; ++at) digest = mix(digest + words[at]) + at;
    free(words);
  }
  return digest;
}

void workload_spoil(const workload *work) {
  for (size_t i = 0; is_result(work, i); ++i) {
    const size_t bytes = work->items * work->function->parameters[i].bytes;
    void *ones = memset(host_block(bytes), 0xff, bytes);
    buffer_copy(work->arguments[i], ones, bytes);
    free(ones);
  }
}
