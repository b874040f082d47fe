#include "core/memory.h"
#include "core/state.h"

#include <stdlib.h>

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static size_t most_parameters(const hec_variant *variant) {
  size_t most = 1;
  for (size_t i = 0; i < variant->function_count; ++i)
    most = larger(most, variant->functions[i].parameter_count);
  for (size_t i = 0; i < variant->preparer_count; ++i)
    most = larger(most, variant->preparers[i].parameter_count);
  return most;
}

static size_t staging_bytes(const hec_variant *variant) {
  size_t most = 0;
  for (size_t i = 0; i < variant->function_count; ++i) {
    const hec_function *function = &variant->functions[i];
    size_t bytes = 0;
    for (size_t j = 0; j < function->parameter_count; ++j)
      if (function->parameters[j].role == HEC_OPERAND)
        bytes += hec_round_up(function->parameters[j].bytes, HEC_ALIGNMENT);
    most = larger(most, bytes);
  }
  return most;
}

static size_t count_slots(const hec_context *context) {
  const hec_device *device = context->device;
  if (!device) return 1;
  size_t bytes = larger(larger(context->variant->workspace_bytes, context->staging_bytes), 1);
  size_t slots = larger(device->slot_budget / bytes, 1);
  return slots < device->most_slots ? slots : device->most_slots;
}

hec_status hec_reserve(const hec_device *device, size_t bytes, void **block) {
  if (device) return device->allocate(bytes, block);
  *block = hec_allocate(bytes);
  return *block ? HEC_OK : HEC_ERROR_OUT_OF_MEMORY;
}

void hec_return(const hec_device *device, void *block, size_t bytes, bool secret) {
  if (device)
    device->free(block, bytes, secret);
  else
    (secret ? hec_wipe_and_free : hec_free)(block, bytes);
}

// Gives a context all but its tables.
static hec_status furnish(hec_context *context, size_t threads) {
  const hec_variant *variant = context->variant;
  if (threads > HEC_MAX_THREADS) return HEC_ERROR_THREAD_COUNT;
  context->threads = threads;
  // Cache lines are prefetched in pairs, so neighbours stay two lines apart.
  context->local_stride = hec_round_up(variant->local_bytes, (size_t)2 * HEC_ALIGNMENT);
  context->staging_bytes = staging_bytes(variant);
  context->slots = count_slots(context);
  context->locals = hec_allocate(threads * context->local_stride);
  context->arguments = (void **)calloc(most_parameters(variant), sizeof(void *));
  context->profile = calloc(larger(variant->kernel_count, 1), sizeof(hec_kernel_profile));
  if (!context->locals || !context->arguments || !context->profile) return HEC_ERROR_OUT_OF_MEMORY;
  hec_status status =
      hec_reserve(context->device, context->slots * variant->workspace_bytes, &context->workspace);
  if (status == HEC_OK)
    status =
        hec_reserve(context->device, context->slots * context->staging_bytes, &context->staging);
  return status == HEC_OK ? hec_pool_create(threads, &context->pool) : status;
}

// Waits for the copy, so that the first call may come on any stream.
static void move_to_device(hec_context *context, void *tables) {
  const hec_device *device = context->device;
  size_t bytes = context->variant->table_bytes;
  context->tables->bytes = NULL;
  hec_fail(context, device->allocate(bytes, &context->tables->bytes));
  if (!hec_failed(context)) device->copy(context, context->tables->bytes, tables, bytes);
  device->finish(context);
  hec_free(tables, bytes);
}

static void prepare_constants(hec_context *context) {
  if (!context->variant->prepare_constants || hec_failed(context)) return;
  context->items = 1;
  context->variant->prepare_constants(context);
  if (context->device) context->device->finish(context);
}

static hec_status build_tables(hec_context *context) {
  context->tables = hec_allocate(sizeof(hec_shared_tables));
  if (!context->tables) return HEC_ERROR_OUT_OF_MEMORY;
  atomic_store(&context->tables->references, 1);
  context->tables->bytes = hec_allocate(context->variant->table_bytes);
  if (!context->tables->bytes) return HEC_ERROR_OUT_OF_MEMORY;
  if (context->variant->build_tables) context->variant->build_tables(context);
  if (context->device) move_to_device(context, context->tables->bytes);
  prepare_constants(context);
  return hec_release(context);
}

// Builds tables where there is no `source` to share them with.
static hec_status make(const hec_variant *variant, const hec_device *device,
                       const hec_context *source, size_t threads, hec_context **result) {
  hec_context *context = hec_allocate(sizeof(hec_context));
  if (!context) return HEC_ERROR_OUT_OF_MEMORY;
  context->variant = variant;
  context->device = device;
  context->tables = source ? source->tables : NULL;
  if (source) atomic_fetch_add(&context->tables->references, 1);
  hec_status status = device ? device->open(context, source) : HEC_OK;
  if (status == HEC_OK) status = furnish(context, threads);
  if (status == HEC_OK && !source) status = build_tables(context);
  if (status == HEC_OK)
    *result = context;
  else
    hec_context_destroy(context);
  return status;
}

hec_status hec_context_create(const hec_variant *variant, size_t threads, hec_context **context) {
  if (context) *context = NULL;
  if (!variant || !context) return HEC_ERROR_NULL_POINTER;
  hec_status status = threads ? HEC_OK : hec_default_threads(&threads);
  return status == HEC_OK ? make(variant, NULL, NULL, threads, context) : status;
}

hec_status hec_context_create_on(const hec_device *device, const hec_variant *variant,
                                 hec_context **context) {
  if (context) *context = NULL;
  if (!variant || !context) return HEC_ERROR_NULL_POINTER;
  return make(variant, device, NULL, 1, context);
}

hec_status hec_context_clone(const hec_context *source, size_t threads, hec_context **clone) {
  if (clone) *clone = NULL;
  if (!source || !clone) return HEC_ERROR_NULL_POINTER;
  return make(source->variant, source->device, source, threads ? threads : source->threads, clone);
}

void hec_context_destroy(hec_context *context) {
  if (!context) return;
  const hec_device *device = context->device;
  hec_pool_destroy(context->pool);
  if (context->tables && atomic_fetch_sub(&context->tables->references, 1) == 1) {
    hec_return(device, context->tables->bytes, context->variant->table_bytes, false);
    hec_free(context->tables, sizeof(hec_shared_tables));
  }
  hec_return(device, context->workspace, context->slots * context->variant->workspace_bytes, false);
  hec_free(context->locals, context->threads * context->local_stride);
  hec_return(device, context->staging, context->slots * context->staging_bytes, false);
  if (device) device->close(context);
  free((void *)context->arguments);
  free(context->profile);
  hec_free(context, sizeof(hec_context));
}

const hec_variant *hec_context_variant(const hec_context *context) { return context->variant; }
size_t hec_context_threads(const hec_context *context) { return context->threads; }
void *hec_tables(hec_context *context) { return context->tables->bytes; }
void *hec_workspace(hec_context *context) { return context->workspace; }

void hec_fail(hec_context *context, hec_status status) {
  hec_status none = HEC_OK;
  atomic_compare_exchange_strong(&context->status, &none, status);
}

bool hec_failed(hec_context *context) {
  return atomic_load_explicit(&context->status, memory_order_relaxed) != HEC_OK;
}

void hec_attach(hec_context *context, void *state, void (*release)(void *state)) {
  context->attached = state;
  context->release_attached = release;
}

void *hec_attached(hec_context *context) { return context->attached; }
