// Checking a caller's arguments, and running a function or a key's preparer on them.
#include "core/memory.h"
#include "core/state.h"

#include <string.h>

// Tells a prepared key from a buffer that was passed in its place.
#define KEY_MARK UINT64_C(0x79656b2e636568a5)

struct hec_key {
  uint64_t mark;
  const hec_variant *variant;
  size_t group;
  void *bytes;
  // Kept here so that a key can be destroyed after its program is unloaded.
  const hec_device *device;
  size_t size;
  bool secret;
};

typedef struct batch {
  const hec_function *function;
  const void *const *arguments;
  size_t count, results;
  // Whether any result overlaps an operand, and which orders of the items are then safe.
  bool overlapping, forward, backward;
} batch;

static bool overlap(uintptr_t a, size_t a_bytes, uintptr_t b, size_t b_bytes) {
  return a < b + b_bytes && b < a + a_bytes && a_bytes && b_bytes;
}

static uintptr_t address_of(const batch *call, size_t parameter, size_t item) {
  return (uintptr_t)call->arguments[parameter] + item * call->function->parameters[parameter].bytes;
}

static hec_status check_address(const void *buffer, const hec_parameter *parameter) {
  if (!buffer) return HEC_ERROR_NULL_POINTER;
  size_t word = parameter->narrow ? sizeof(uint32_t) : sizeof(uint64_t);
  return (uintptr_t)buffer % word ? HEC_ERROR_MISALIGNED : HEC_OK;
}

static hec_status check_buffer(const hec_context *context, const void *buffer,
                               const hec_parameter *parameter) {
  hec_status status = check_address(buffer, parameter);
  return status == HEC_OK && context->device ? context->device->check(context, buffer) : status;
}

static hec_status check_key(const hec_context *context, const hec_key *key,
                            const hec_parameter *parameter) {
  const hec_device *device = context->device;
  hec_status status = check_buffer(context, key, parameter);
  // The key itself is the host's, which could not read the mark from a device's buffer.
  if (device && status == HEC_OK) return HEC_ERROR_WRONG_KEY;
  if (status != HEC_OK && status != HEC_ERROR_HOST_MEMORY) return status;
  if (key->mark != KEY_MARK || key->variant != context->variant || key->group != parameter->key)
    return HEC_ERROR_WRONG_KEY;
  return device ? device->check(context, key->bytes) : HEC_OK;
}

// Going forward is safe if the result never runs ahead of the operand, and going backward if it
// never lags. Both move at a constant pace, so the first and last boundaries between items decide.
static void restrict_order(batch *call, size_t result, size_t operand) {
  call->overlapping = true;
  if (call->count == 1) return;
  const size_t boundaries[] = {1, call->count - 1};
  for (size_t i = 0; i < 2; ++i) {
    uintptr_t written = address_of(call, result, boundaries[i]);
    uintptr_t read = address_of(call, operand, boundaries[i]);
    if (written > read) call->forward = false;
    if (written < read) call->backward = false;
  }
}

static hec_status check(batch *call, const hec_context *context) {
  const hec_parameter *parameters = call->function->parameters;
  for (size_t i = 0; i < call->function->parameter_count; ++i) {
    bool is_key = parameters[i].role == HEC_PREPARED_KEY;
    hec_status status = is_key ? check_key(context, call->arguments[i], &parameters[i])
                               : check_buffer(context, call->arguments[i], &parameters[i]);
    if (status != HEC_OK) return status;
    if (is_key) continue;
    ptrdiff_t bytes = 0;
    if (__builtin_mul_overflow(call->count, parameters[i].bytes, &bytes))
      return HEC_ERROR_INVALID_ARGUMENT;
    for (size_t result = 0; result < call->results; ++result) {
      if (!overlap(address_of(call, i, 0), (size_t)bytes, address_of(call, result, 0),
                   call->count * parameters[result].bytes))
        continue;
      if (parameters[i].role == HEC_RESULT) return HEC_ERROR_RESULTS_OVERLAP;
      restrict_order(call, result, i);
    }
    if (parameters[i].role == HEC_RESULT) ++call->results;
  }
  return call->forward || call->backward ? HEC_OK : HEC_ERROR_BATCH_OVERLAP;
}

static bool needs_copy(const batch *call, size_t operand, size_t item, size_t items) {
  const hec_parameter *parameters = call->function->parameters;
  uintptr_t read = address_of(call, operand, item);
  size_t bytes = parameters[operand].bytes;
  for (size_t result = 0; result < call->results; ++result) {
    uintptr_t written = address_of(call, result, item);
    if (overlap(read, items * bytes, written, items * parameters[result].bytes))
      return !(result < 64 && parameters[operand].in_place >> result & 1 && read == written &&
               bytes == parameters[result].bytes);
  }
  return false;
}

static void *stage(hec_context *context, size_t offset, const void *buffer, size_t bytes) {
  char *copy = (char *)context->staging + offset;
  if (context->device)
    context->device->copy(context, copy, buffer, bytes);
  else
    memcpy(copy, buffer, bytes);
  return copy;
}

// Fills `context->arguments` for the `context->items` items from `item` on. Returns how much of the
// staging area they took.
static size_t bind(hec_context *context, const batch *call, size_t item) {
  size_t staged = 0;
  for (size_t i = 0; i < call->function->parameter_count; ++i) {
    const hec_parameter *parameter = &call->function->parameters[i];
    if (parameter->role == HEC_PREPARED_KEY) {
      context->arguments[i] = ((const hec_key *)call->arguments[i])->bytes;
      continue;
    }
    char *buffer = (char *)call->arguments[i] + item * parameter->bytes;
    if (call->overlapping && parameter->role == HEC_OPERAND &&
        needs_copy(call, i, item, context->items)) {
      buffer = stage(context, staged, buffer, context->items * parameter->bytes);
      staged += hec_round_up(context->items * parameter->bytes, HEC_ALIGNMENT);
    }
    context->arguments[i] = buffer;
  }
  return staged;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

// How many items run at once.
static size_t chunk_of(const hec_context *context, const batch *call) {
  bool needs_slots = call->overlapping || context->variant->workspace_bytes;
  return context->device && !needs_slots ? context->device->most_items : context->slots;
}

static void wipe(hec_context *context, const hec_function *function, size_t items, size_t staged) {
  const hec_device *device = context->device;
  if (device) {
    device->wipe(context, context->staging, staged);
    device->wipe(context, context->workspace, items * context->variant->workspace_bytes);
  } else {
    hec_wipe(context->staging, staged);
    hec_wipe_scratch(context, function);
  }
}

hec_status hec_call_batch(hec_context *context, size_t function, size_t count,
                          const void *const *arguments) {
  if (!context || !arguments) return HEC_ERROR_NULL_POINTER;
  if (function >= context->variant->function_count) return HEC_ERROR_INVALID_ARGUMENT;
  if (count == 0) return HEC_OK;
  batch call = {.function = &context->variant->functions[function],
                .arguments = arguments,
                .count = count,
                .forward = true,
                .backward = true};
  hec_status status = check(&call, context);
  if (status != HEC_OK) return status;
  if (!hec_acquire(context)) return HEC_ERROR_BUSY;
  size_t chunk = smaller(chunk_of(context, &call), count), most_staged = 0;
  for (size_t done = 0; done < count && !hec_failed(context); done += chunk) {
    context->items = smaller(chunk, count - done);
    size_t staged = bind(context, &call, call.forward ? done : count - done - context->items);
    if (staged > most_staged) most_staged = staged;
    call.function->run(context, context->arguments);
  }
  if (call.function->secret) wipe(context, call.function, chunk, most_staged);
  return hec_release(context);
}

hec_status hec_call(hec_context *context, size_t function, const void *const *arguments) {
  return hec_call_batch(context, function, 1, arguments);
}

static hec_status fill_key(hec_context *context, const void *const *keys, hec_key *key) {
  const hec_function *preparer = &context->variant->preparers[key->group];
  for (size_t i = 1; i < preparer->parameter_count; ++i) {
    hec_status status = check_buffer(context, keys[i - 1], &preparer->parameters[i]);
    if (status != HEC_OK) return status;
  }
  key->size = preparer->parameters[0].bytes;
  key->secret = preparer->secret;
  key->device = context->device;
  hec_status status = hec_reserve(key->device, key->size, &key->bytes);
  if (status != HEC_OK) return status;
  if (!hec_acquire(context)) return HEC_ERROR_BUSY;
  context->items = 1;
  context->arguments[0] = key->bytes;
  for (size_t i = 1; i < preparer->parameter_count; ++i)
    context->arguments[i] = (void *)keys[i - 1];
  preparer->run(context, context->arguments);
  if (preparer->secret) wipe(context, preparer, 1, 0);
  // The key serves other contexts, whose work is not queued behind this.
  if (context->device) context->device->finish(context);
  return hec_release(context);
}

hec_status hec_key_prepare(hec_context *context, size_t group, const void *const *keys,
                           hec_key **key) {
  if (key) *key = NULL;
  if (!context || !keys || !key) return HEC_ERROR_NULL_POINTER;
  if (group >= context->variant->preparer_count) return HEC_ERROR_INVALID_ARGUMENT;
  hec_key *made = hec_allocate(sizeof(hec_key));
  if (!made) return HEC_ERROR_OUT_OF_MEMORY;
  *made = (hec_key){.mark = KEY_MARK, .variant = context->variant, .group = group};
  hec_status status = fill_key(context, keys, made);
  if (status == HEC_OK)
    *key = made;
  else
    hec_key_destroy(made);
  return status;
}

void hec_key_destroy(hec_key *key) {
  if (!key) return;
  hec_return(key->device, key->bytes, key->size, key->secret);
  hec_wipe_and_free(key, sizeof(hec_key));
}
