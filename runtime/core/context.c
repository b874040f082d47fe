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

// Gives a context all but its tables.
static hec_status furnish(hec_context *context, size_t threads) {
  const hec_variant *variant = context->variant;
  if (threads > HEC_MAX_THREADS) return HEC_ERROR_THREAD_COUNT;
  context->threads = threads;
  // Cache lines are prefetched in pairs, so neighbours stay two lines apart.
  context->local_stride = hec_round_up(variant->local_bytes, (size_t)2 * HEC_ALIGNMENT);
  context->staging_bytes = staging_bytes(variant);
  context->workspace = hec_allocate(variant->workspace_bytes);
  context->locals = hec_allocate(threads * context->local_stride);
  context->staging = hec_allocate(context->staging_bytes);
  context->arguments = (void **)calloc(most_parameters(variant), sizeof(void *));
  context->profile = calloc(larger(variant->kernel_count, 1), sizeof(hec_kernel_profile));
  if (!context->workspace || !context->locals || !context->staging || !context->arguments ||
      !context->profile)
    return HEC_ERROR_OUT_OF_MEMORY;
  return hec_pool_create(threads, &context->pool);
}

static hec_status build_tables(hec_context *context) {
  context->tables = hec_allocate(sizeof(hec_shared_tables));
  if (!context->tables) return HEC_ERROR_OUT_OF_MEMORY;
  atomic_store(&context->tables->references, 1);
  context->tables->bytes = hec_allocate(context->variant->table_bytes);
  if (!context->tables->bytes) return HEC_ERROR_OUT_OF_MEMORY;
  if (context->variant->build_tables) context->variant->build_tables(context);
  return hec_release(context);
}

// Builds tables where there are none to share.
static hec_status make(const hec_variant *variant, hec_shared_tables *tables, size_t threads,
                       hec_context **result) {
  hec_context *context = hec_allocate(sizeof(hec_context));
  if (!context) return HEC_ERROR_OUT_OF_MEMORY;
  context->variant = variant;
  context->tables = tables;
  if (tables) atomic_fetch_add(&tables->references, 1);
  hec_status status = furnish(context, threads);
  if (status == HEC_OK && !tables) status = build_tables(context);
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
  return status == HEC_OK ? make(variant, NULL, threads, context) : status;
}

hec_status hec_context_clone(const hec_context *source, size_t threads, hec_context **clone) {
  if (clone) *clone = NULL;
  if (!source || !clone) return HEC_ERROR_NULL_POINTER;
  return make(source->variant, source->tables, threads ? threads : source->threads, clone);
}

void hec_context_destroy(hec_context *context) {
  if (!context) return;
  hec_pool_destroy(context->pool);
  if (context->tables && atomic_fetch_sub(&context->tables->references, 1) == 1) {
    hec_free(context->tables->bytes, context->variant->table_bytes);
    hec_free(context->tables, sizeof(hec_shared_tables));
  }
  hec_free(context->workspace, context->variant->workspace_bytes);
  hec_free(context->locals, context->threads * context->local_stride);
  hec_free(context->staging, context->staging_bytes);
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
