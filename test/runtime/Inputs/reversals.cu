// A CUDA variant as the compiler would write it, on rows of WORDS words. `reverse` gives
// out[i] = in[WORDS - 1 - i] + i^2 + key[i] by way of the workspace, and `pair` copies its operand
// and its key. Each macro below plants one fault.
#include "core/program.h"
#include "cuda/launch.h"

#ifndef BARRIER
#define BARRIER hec_barrier()
#endif
#ifndef SHARED_STRIDE
#define SHARED_STRIDE 1
#endif
#ifndef GLOBAL_INDEX
#define GLOBAL_INDEX hec_thread()
#endif
#ifndef SHARED_BYTES
#define SHARED_BYTES (60 << 10)
#endif

enum { WORDS = 64, BYTES = WORDS * sizeof(uint32_t) };

static __global__ void __launch_bounds__(WORDS) turn(hec_span to, hec_span from, int last) {
  uint32_t *tile = (uint32_t *)hec_shared();
  uint32_t word = hec_load_global((uint32_t *)hec_item(from) + GLOBAL_INDEX);
  hec_store_shared(&tile[(GLOBAL_INDEX)*SHARED_STRIDE], word);
  BARRIER;
  word = hec_load_shared(&tile[(last - hec_thread()) * SHARED_STRIDE]);
  hec_store_global((uint32_t *)hec_item(to) + hec_thread(), word);
}

static __global__ void add(hec_span to, hec_span from, hec_span key, hec_span table) {
  int i = hec_block() * (WORDS / 2) + hec_thread();
  if (!hec_barrier_any(hec_thread() == 5) || hec_barrier_any(false)) return;
  uint32_t sum = hec_load_global((uint32_t *)hec_item(from) + i);
  sum +=
      hec_load_global((uint32_t *)hec_item(key) + i) + hec_lookup((uint32_t *)hec_table(table) + i);
  hec_store_global((uint32_t *)hec_item(to) + i, sum);
}

static void build_tables(hec_context *context) {
  for (uint32_t i = 0; i < WORDS; ++i) ((uint32_t *)hec_tables(context))[i] = i * i;
  hec_cuda_allow_shared(context, turn, SHARED_BYTES);
}

static void run_reverse(hec_context *context, void *const *arguments) {
  const hec_span scratch = {hec_workspace(context), BYTES};
  hec_cuda_launch(context, turn, 0, hec_shape{1, WORDS, SHARED_BYTES}, scratch,
                  hec_span{arguments[1], BYTES}, WORDS - 1);
  hec_cuda_launch(context, add, 1, hec_shape{2, WORDS / 2, 0}, hec_span{arguments[0], BYTES},
                  scratch, hec_span{arguments[2], 0}, hec_span{hec_tables(context), 0});
}

static void run_pair(hec_context *context, void *const *arguments) {
  hec_cuda_copy(context, hec_span{arguments[0], 2 * BYTES}, hec_span{arguments[1], BYTES}, BYTES);
  hec_cuda_copy(context, hec_span{(char *)arguments[0] + BYTES, 2 * BYTES},
                hec_span{arguments[2], 0}, BYTES);
}

static void run_prepare(hec_context *context, void *const *arguments) {
  hec_cuda_copy(context, hec_span{arguments[0], BYTES}, hec_span{arguments[1], BYTES}, BYTES);
}

static const hec_parameter REVERSE[] = {
    {HEC_RESULT, BYTES}, {HEC_OPERAND, BYTES}, {HEC_PREPARED_KEY}};
static const hec_parameter PAIR[] = {
    {HEC_RESULT, 2 * BYTES}, {HEC_OPERAND, BYTES}, {HEC_PREPARED_KEY}};
static const hec_function FUNCTIONS[] = {{"reverse", run_reverse, 3, REVERSE, false, 0},
                                         {"secret_reverse", run_reverse, 3, REVERSE, true, 0},
                                         {"pair", run_pair, 3, PAIR, false, 0}};
static const hec_function PREPARER = {"key", run_prepare, 2, REVERSE, true, 0};
static const char *const KERNELS[] = {"turn", "add"};

extern "C" const hec_variant REVERSALS = {.name = "cuda",
                                          .table_bytes = BYTES,
                                          .workspace_bytes = BYTES,
                                          .build_tables = build_tables,
                                          .function_count = 3,
                                          .functions = FUNCTIONS,
                                          .preparer_count = 1,
                                          .preparers = &PREPARER,
                                          .kernel_count = 2,
                                          .kernel_names = KERNELS};
