// RUN: %kernels %S/Inputs/reversals.cu -o %t.o
// RUN: %build %emulated %t.o
// RUN: %t

#include "Inputs/reversals.h"
#include "core/state.h"
#include "cuda/cudart.h"
#include "cuda/emulator/control.h"

#include <string.h>

// More than two chunks.
enum { MANY = 9000 };

static hec_context *context;
static hec_key *key;
static hec_stream stream;

static hec_status call(size_t function, size_t count, void *result, const void *operand) {
  return hec_call_batch(context, function, count, (const void *[]){result, operand, key});
}

// The emulator runs a stream's work only when that stream is waited for.
static void test_cold_context_in_a_graph(void) {
  uint32_t *in = count_up(3), *out = count_up(3);
  hec_context *cold = NULL;
  EXPECT_OK(hec_cuda_create(&REVERSALS, &cold));
  EXPECT_OK(hec_cuda_set_stream(cold, stream));
  cudaGraph_t graph = NULL;
  cudaGraphExec_t runnable = NULL;
  EXPECT(!cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(hec_call_batch(cold, SECRET_REVERSE, 3, (const void *[]){out, in, key}));
  EXPECT_OK(hec_call(cold, REVERSE, (const void *[]){in, in, key}));
  EXPECT(!cudaStreamEndCapture(stream, &graph));
  EXPECT(!are_reversed(stream, out, 0, 3));
  EXPECT(!cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  EXPECT(!cudaGraphLaunch(runnable, stream));
  EXPECT(are_reversed(stream, out, 0, 3) && are_reversed(stream, in, 0, 1));
  EXPECT(!cudaGraphExecDestroy(runnable) && !cudaGraphDestroy(graph));

  // The emulator does notice what a capture forbids.
  hec_key *late = NULL;
  EXPECT(!cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT(hec_cuda_error(hec_key_prepare(cold, 0, (const void *[]){in}, &late)) ==
         cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
  hec_context_destroy(cold);
  hec_cuda_free(in), hec_cuda_free(out);
}

static void test_tables_arrive_before_any_stream_runs(void) {
  uint32_t *rows = count_up(1);
  hec_context *cold = NULL, *clone = NULL;
  EXPECT_OK(hec_cuda_create(&REVERSALS, &cold));
  EXPECT_OK(hec_context_clone(cold, 0, &clone));
  EXPECT_OK(hec_cuda_set_stream(clone, stream));
  EXPECT_OK(hec_call(clone, REVERSE, (const void *[]){rows, rows, key}));
  EXPECT(are_reversed(stream, rows, 0, 1));
  hec_context_destroy(cold), hec_context_destroy(clone);
  hec_cuda_free(rows);
}

// The result starts `to` rows into the buffer, and the operand `from` rows.
static void test_batch(size_t to, size_t from) {
  uint32_t *rows = count_up(2 * MANY);
  EXPECT_OK(call(REVERSE, MANY, rows + to * WORDS, rows + from * WORDS));
  EXPECT(are_reversed(stream, rows + to * WORDS, from, MANY));
  hec_cuda_free(rows);
}

static void test_copies(void) {
  uint32_t *rows = count_up(6), host[6 * WORDS];
  EXPECT_OK(call(PAIR, 3, rows, rows));
  EXPECT_OK(hec_cuda_transfer(stream, host, rows, sizeof host));
  for (size_t i = 0; i < COUNT(host); ++i)
    EXPECT(host[i] == (i / WORDS % 2 ? 0 : i / WORDS / 2 * WORDS) + i % WORDS);
  hec_cuda_free(rows);
}

static bool is_wiped(const void *device) {
  char host[3 * BYTES], zeros[3 * BYTES] = {0};
  EXPECT_OK(hec_cuda_transfer(stream, host, device, sizeof host));
  return memcmp(host, zeros, sizeof host) == 0;
}

static void test_wiping(void) {
  uint32_t *rows = count_up(3);
  EXPECT_OK(call(REVERSE, 3, rows, rows));
  EXPECT(!is_wiped(context->workspace) && !is_wiped(context->staging));
  EXPECT_OK(call(SECRET_REVERSE, 3, rows, rows));
  EXPECT(is_wiped(context->workspace) && is_wiped(context->staging) && !is_wiped(rows));
  hec_cuda_free(rows);
}

static void test_profile(void) {
  uint32_t *rows = count_up(1);
  hec_kernel_profile profile;
  EXPECT_OK(hec_profile_enable(context, true));
  for (int i = 0; i < 200; ++i) EXPECT_OK(call(REVERSE, 1, rows, rows));
  EXPECT_OK(hec_profile_enable(context, false));
  EXPECT_OK(call(REVERSE, 1, rows, rows));
  EXPECT_OK(hec_profile_read(context, 1, &profile));
  EXPECT(strcmp(profile.name, "add") == 0 && profile.launches == 200 && profile.nanoseconds > 0);
  hec_cuda_free(rows);
}

static void test_refusals(void) {
  uint32_t *rows = count_up(1), host[WORDS] __attribute__((aligned(8))) = {0};
  hec_key *none = NULL;
  EXPECT(call(REVERSE, 1, rows, host) == HEC_ERROR_HOST_MEMORY);
  EXPECT(hec_key_prepare(context, 0, (const void *[]){host}, &none) == HEC_ERROR_HOST_MEMORY);
  EXPECT(hec_call(context, REVERSE, (const void *[]){rows, rows, rows}) == HEC_ERROR_WRONG_KEY);
  EXPECT(hec_call(context, REVERSE, (const void *[]){rows, rows, host}) == HEC_ERROR_WRONG_KEY);
  hec_emulator_fail(0, cudaErrorInsufficientDriver);
  hec_context *absent = NULL;
  EXPECT(hec_cuda_create(&REVERSALS, &absent) == HEC_ERROR_NO_GPU && !absent);
  hec_cuda_free(rows);
}

// Makes each of the CUDA calls behind a context, a key and three batches fail in turn.
static void test_every_error_is_returned(void) {
  uint32_t *rows = count_up(4);
  const size_t allocations = hec_emulator_allocations();
  size_t calls = 0;
  for (bool reached = true; reached; ++calls) {
    hec_context *own = NULL;
    hec_key *own_key = NULL;
    hec_emulator_fail(calls, cudaErrorMemoryAllocation);
    hec_status status = hec_cuda_create(&REVERSALS, &own);
    if (!status) status = hec_key_prepare(own, 0, (const void *[]){rows}, &own_key);
    if (!status) status = hec_profile_enable(own, true);
    for (size_t function = 0; function <= PAIR && !status; ++function)
      status = hec_call_batch(own, function, 2, (const void *[]){rows, rows, own_key});
    if (!status) status = hec_profile_enable(own, false);
    reached = !hec_emulator_fail(0, 0);
    EXPECT(reached ? hec_cuda_error(status) == cudaErrorMemoryAllocation : status == HEC_OK);
    if (reached) EXPECT(strstr(hec_cuda_message(status), "out of memory"));
    hec_key_destroy(own_key), hec_context_destroy(own);
    EXPECT(hec_emulator_allocations() == allocations);
  }
  EXPECT(calls > 50);
  hec_cuda_free(rows);
}

int main(void) {
  EXPECT_OK(hec_cuda_stream_create(&stream));
  EXPECT_OK(hec_cuda_create(&REVERSALS, &context));
  EXPECT_OK(hec_cuda_set_stream(context, stream));
  key = prepare(context);
  test_cold_context_in_a_graph();
  test_tables_arrive_before_any_stream_runs();
  test_batch(MANY, 0), test_batch(0, 0), test_batch(0, 7), test_batch(7, 0);
  test_copies();
  test_wiping();
  test_profile();
  test_refusals();
  test_every_error_is_returned();
  hec_key_destroy(key), hec_context_destroy(context);
  EXPECT_OK(hec_cuda_stream_destroy(stream));
  EXPECT(hec_emulator_allocations() == 0);
}
