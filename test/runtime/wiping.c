// RUN: %build && "%t"
// A function leaves a mark in every place that it can; a secret one leaves none.
#include "Inputs/check.h"
#include "core/context.h"

#include <pthread.h>

enum { THREADS = 3, WORKSPACE_WORDS = 300001, LOCAL_WORDS = 1001, FRAME_WORDS = 32 << 10 };
enum { MARK = 0x5ec2e7 };

static pthread_barrier_t barrier;
// The first and the last word of each place.
static volatile uint64_t *marks[2 * (2 * THREADS + 2)];

static void mark(int64_t place, volatile uint64_t *words, size_t count) {
  marks[2 * place] = &words[0];
  marks[2 * place + 1] = &words[count - 1];
  words[0] = words[count - 1] = MARK;
}

static void spill(const hec_argument *arguments, int64_t first, int64_t last, void *local) {
  (void)arguments, (void)last;
  volatile uint64_t frame[FRAME_WORDS];
  // Later calls overwrite the top of the frame whether or not it is wiped.
  mark(first, frame, FRAME_WORDS - 1024);
  mark(THREADS + first, local, LOCAL_WORDS);
  pthread_barrier_wait(&barrier);
}

static void leak(hec_context *context, void *const *arguments) {
  hec_launch(context, spill, -1, THREADS, 1 << 30, NULL);
  mark(THREADS + THREADS, hec_workspace(context), WORKSPACE_WORDS);
  EXPECT(arguments[1] != arguments[0]);
  mark(THREADS + THREADS + 1, arguments[1], 2);
}

__attribute__((no_sanitize("address", "thread"))) static size_t marks_left(hec_context *context,
                                                                           size_t function) {
  uint64_t words[2] = {0};
  EXPECT_OK(hec_call(context, function, (const void *[]){words, words}));
  size_t left = 0;
  for (size_t i = 0; i < COUNT(marks); ++i) left += *marks[i] == MARK;
  return left;
}

int main(void) {
  const hec_parameter parameters[] = {{HEC_RESULT, 16, false, 0, false},
                                      {HEC_OPERAND, 16, false, 0, false}};
  const hec_function functions[] = {{"open", leak, 2, parameters, false, 0},
                                    {"secret", leak, 2, parameters, true, 0},
                                    {"modest", leak, 2, parameters, true, sizeof(uint64_t)}};
  const hec_variant variant = {.workspace_bytes = WORKSPACE_WORDS * sizeof(uint64_t),
                               .local_bytes = LOCAL_WORDS * sizeof(uint64_t),
                               .function_count = 3,
                               .functions = functions};
  hec_context *context = NULL;
  pthread_barrier_init(&barrier, NULL, THREADS);
  EXPECT_OK(hec_context_create(&variant, THREADS, &context));
  EXPECT(marks_left(context, 0) == COUNT(marks));
  EXPECT(marks_left(context, 1) == 0);
  // Only the end of the workspace, which this one claims not to use, is spared.
  EXPECT(marks_left(context, 2) == 1);
  hec_context_destroy(context);
}
