// RUN: %build && "%t"
// Many callers at once, and who runs a launch.
#include "Inputs/squares.h"

#include <pthread.h>

enum { CALLERS = 8, THREADS = 3, LARGEST_FRAME = 256 << 10 };

static pthread_barrier_t barrier;

static void *use_cold_contexts(void *shared) {
  pthread_barrier_wait(&barrier);
  hec_context *own = NULL, *clone = NULL;
  EXPECT_OK(hec_context_clone(shared, 2, &clone));
  EXPECT_OK(hec_context_create(&SQUARES, 2, &own));
  expect_right_answers(clone, 20);
  expect_right_answers(own, 20);
  hec_context_destroy(own);
  hec_context_destroy(clone);
  return NULL;
}

static void *contend(void *shared) {
  uint64_t row[WORDS] = {0}, accepted = 0;
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < 500; ++i) {
    hec_status status = hec_call(shared, 0, (const void *[]){row, row});
    EXPECT(status == HEC_OK || status == HEC_ERROR_BUSY);
    accepted += status == HEC_OK;
  }
  for (uint64_t i = 0; i < WORDS; ++i) EXPECT(row[i] == accepted * i * i);
  return NULL;
}

static void run_callers(void *(*caller)(void *)) {
  hec_context *shared = NULL;
  EXPECT_OK(hec_context_create(&SQUARES, THREADS, &shared));
  pthread_t threads[CALLERS];
  pthread_barrier_init(&barrier, NULL, CALLERS);
  for (int i = 0; i < CALLERS; ++i) EXPECT(pthread_create(&threads[i], NULL, caller, shared) == 0);
  for (int i = 0; i < CALLERS; ++i) pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&barrier);
  expect_right_answers(shared, 1000);
  hec_context_destroy(shared);
}

// Returns only if every thread takes a task.
static void meet(const hec_argument *arguments, int64_t first, int64_t last, void *local) {
  volatile char frame[LARGEST_FRAME];
  for (size_t i = 0; i < sizeof frame; i += 1024) frame[i] = 1;
  EXPECT(last == first + 1 && (uintptr_t)local % 64 == 0);
  ((void **)arguments[0].pointer)[first] = local;
  pthread_barrier_wait(&barrier);
}

static void stay(const hec_argument *arguments, int64_t first, int64_t last, void *local) {
  (void)local;
  EXPECT(pthread_equal(pthread_self(), *(pthread_t *)arguments[0].pointer));
  EXPECT(first == 0 && last == WORDS);
}

static void test_who_runs_a_launch(void) {
  hec_context *context = NULL;
  EXPECT_OK(hec_context_create(&SQUARES, THREADS, &context));
  void *locals[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS);
  hec_launch(context, meet, -1, THREADS, HIGH_COST, &(hec_argument){(void *)locals});
  pthread_barrier_destroy(&barrier);
  for (int i = 0; i < THREADS; ++i)
    EXPECT((size_t)labs((char *)locals[i] - (char *)locals[(i + 1) % THREADS]) >=
           SQUARES.local_bytes);
  pthread_t self = pthread_self();
  hec_launch(context, stay, -1, WORDS, WORDS, &(hec_argument){&self});
  hec_context_destroy(context);
}

int main(void) {
  run_callers(use_cold_contexts);
  run_callers(contend);
  test_who_runs_a_launch();
}
