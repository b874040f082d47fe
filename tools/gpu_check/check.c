// usage: check list | verify [CASE] | time [CASE]
//
// Each function of a case gives one row: its name, the function, and `ok` or `WRONG`. With `time`,
// the microseconds of a unit follow, called directly and replayed as a graph, then any goal. Its
// kernels' times in one call follow on indented lines.
#include "cuda/cudart.h"
#include "cuda/device.h"
#include "workload.h"

#ifdef HEC_EMULATE_CUDA
#include "cuda/emulator/control.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 7, SAMPLE_MILLISECONDS = 20, MOST_REPEATS = 1000, PROFILED_CALLS = 10 };

static const gpu_case *current;
static hec_context *context;
static hec_stream stream;
static cudaEvent_t start, stop;

void require(hec_status status) {
  if (status == HEC_OK) return;
  printf("%s - FAILED\n  %s\n", current ? current->name : "start", hec_cuda_message(status));
  exit(1);
}

static void require_cuda(cudaError_t error) { require(hec_cuda_status(error)); }

void *buffer_create(size_t bytes) {
  void *buffer = NULL;
  require(hec_cuda_allocate(bytes, &buffer));
  return buffer;
}

void buffer_destroy(void *buffer) { require(hec_cuda_free(buffer)); }

void buffer_copy(void *to, const void *from, size_t bytes) {
  require(hec_cuda_transfer(stream, to, from, bytes));
}

static cudaGraphExec_t capture(const workload *work) {
  cudaGraph_t graph = NULL;
  cudaGraphExec_t runnable = NULL;
  require_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  require(workload_call(work, context));
  require_cuda(cudaStreamEndCapture(stream, &graph));
  require_cuda(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  require_cuda(cudaGraphDestroy(graph));
  return runnable;
}

// With no graph, the calls are direct.
static double milliseconds_of(const workload *work, cudaGraphExec_t graph, int calls) {
  float milliseconds = 0;
  require_cuda(cudaEventRecord(start, stream));
  for (int i = 0; i < calls; ++i)
    require(graph ? hec_cuda_status(cudaGraphLaunch(graph, stream)) : workload_call(work, context));
  require_cuda(cudaEventRecord(stop, stream));
  require_cuda(cudaEventSynchronize(stop));
  require_cuda(cudaEventElapsedTime(&milliseconds, start, stop));
  return milliseconds / (double)calls;
}

static bool is_right(const workload *work, cudaGraphExec_t graph) {
  const uint64_t *digests =
      current->digests + (work->function - current->variant->functions) * DISTINCT_ITEMS;
  workload_spoil(work);
  milliseconds_of(work, graph, 1);
  for (size_t item = 0; item < work->items; ++item)
    if (workload_digest(work, item) != digests[item % DISTINCT_ITEMS]) return false;
  return true;
}

static int by_value(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static double median_microseconds(const workload *work, cudaGraphExec_t graph) {
  double wanted = SAMPLE_MILLISECONDS / milliseconds_of(work, graph, 1), samples[SAMPLES];
  int calls = wanted < MOST_REPEATS ? (int)wanted + 1 : MOST_REPEATS;
  for (size_t i = 0; i < SAMPLES; ++i) samples[i] = milliseconds_of(work, graph, calls);
  qsort(samples, SAMPLES, sizeof *samples, by_value);
  return samples[SAMPLES / 2] * 1e3 / ((double)work->items * current->units);
}

static void print_times(const workload *work, cudaGraphExec_t graph) {
  printf(" %.3f", median_microseconds(work, NULL));
  printf(" %.3f", median_microseconds(work, graph));
  if (current->goal_microseconds > 0) printf(" %g", current->goal_microseconds);
  require(hec_profile_enable(context, true));
  milliseconds_of(work, NULL, PROFILED_CALLS);
  require(hec_profile_enable(context, false));
  for (size_t i = 0; i < current->variant->kernel_count; ++i) {
    hec_kernel_profile kernel;
    require(hec_profile_read(context, i, &kernel));
    if (kernel.launches)
      printf("\n  %10.1f us %4d x %s", (double)kernel.nanoseconds * 1e-3 / PROFILED_CALLS,
             (int)kernel.launches / PROFILED_CALLS, kernel.name);
  }
}

// The first call of each function is captured, on a stream that is not the default one.
static bool run_case(bool timed) {
  bool all_right = true;
  require(hec_cuda_create(current->variant, &context));
  require(hec_cuda_set_stream(context, stream));
  for (workload work = workload_open(current, context, current->batch); workload_next(&work);) {
    cudaGraphExec_t graph = capture(&work);
    bool right = is_right(&work, graph) && is_right(&work, NULL);
    printf("%s %s %s", current->name, work.function->name, right ? "ok" : "WRONG");
    if (timed) print_times(&work, graph);
    printf("\n");
    fflush(stdout);
    require_cuda(cudaGraphExecDestroy(graph));
    all_right &= right;
  }
  hec_context_destroy(context);
  return all_right;
}

int main(int argc, char **argv) {
  const char *command = argc > 1 ? argv[1] : "", *only = argc > 2 ? argv[2] : NULL;
  const bool timed = strcmp(command, "time") == 0;
  if (strcmp(command, "list") == 0) {
    for (const gpu_case *each = CASES; each->name; ++each) puts(each->name);
    return 0;
  }
  const gpu_case *first = CASES;
  while (only && first->name && strcmp(first->name, only) != 0) ++first;
  if (!first->name || argc > 3 || (!timed && strcmp(command, "verify") != 0)) {
    fprintf(stderr, "usage: %s list | verify [CASE] | time [CASE]\n", argv[0]);
    return 2;
  }
#ifdef HEC_EMULATE_CUDA
  // Its counting mode does the sanitizer's work.
  hec_emulator_count(!timed);
#endif
  require(hec_cuda_stream_create(&stream));
  require_cuda(cudaEventCreate(&start));
  require_cuda(cudaEventCreate(&stop));
  bool all_right = true;
  for (current = first; current->name && (!only || current == first); ++current)
    all_right &= run_case(timed);
  return all_right ? 0 : 1;
}
