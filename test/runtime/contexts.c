// RUN: %build && "%t"
// A context's life: its thread count, its memory, its profile, and a fork.
#include "Inputs/squares.h"

#include <malloc.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static size_t threads_chosen(size_t asked) {
  hec_context *context = NULL;
  hec_status status = hec_context_create(&SQUARES, asked, &context);
  EXPECT(context ? status == HEC_OK : status == HEC_ERROR_THREAD_COUNT);
  size_t threads = context ? hec_context_threads(context) : 0;
  hec_context_destroy(context);
  return threads;
}

static void test_thread_count(void) {
  const char *const bad[] = {"0", "-1", "two", "2x", "1.5", "1025", "99999999999999999999"};
  for (size_t i = 0; i < COUNT(bad); ++i) {
    setenv("HEC_NUM_THREADS", bad[i], 1);
    EXPECT(threads_chosen(0) == 0);
  }
  EXPECT(threads_chosen(5) == 5);
  EXPECT(threads_chosen(HEC_MAX_THREADS + 1) == 0);
  setenv("HEC_NUM_THREADS", "3", 1);
  EXPECT(threads_chosen(0) == 3);

  unsetenv("HEC_NUM_THREADS");
  cpu_set_t all, one;
  EXPECT(sched_getaffinity(0, sizeof all, &all) == 0);
  EXPECT(threads_chosen(0) == (size_t)CPU_COUNT(&all));
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
  EXPECT(threads_chosen(0) == 1);
  EXPECT(sched_setaffinity(0, sizeof all, &all) == 0);
}

static size_t mapped_bytes(void) {
  char line[256];
  FILE *file = fopen("/proc/self/statm", "r");
  EXPECT(file && fgets(line, sizeof line, file));
  fclose(file);
  return strtoul(line, NULL, 10) * (size_t)getpagesize();
}

static void make_and_drop_contexts(int pairs) {
  for (int i = 0; i < pairs; ++i) {
    hec_context *context = NULL, *clone = NULL;
    EXPECT_OK(hec_context_create(&SQUARES, 2, &context));
    EXPECT_OK(hec_context_clone(context, 0, &clone));
    EXPECT(hec_tables(clone) == hec_tables(context));
    EXPECT(hec_workspace(clone) != hec_workspace(context));
    EXPECT((uintptr_t)hec_workspace(clone) % (2 << 20) == 0);
    hec_context_destroy(context);
    expect_right_answers(clone, 1);
    hec_context_destroy(clone);
  }
}

static void test_memory_is_returned(void) {
  make_and_drop_contexts(20);
  size_t mapped = mapped_bytes(), heap = mallinfo2().uordblks;
  make_and_drop_contexts(1000);
  EXPECT(mapped_bytes() <= mapped + (1 << 20));
  EXPECT(mallinfo2().uordblks <= heap + (16 << 10));
}

static void test_out_of_memory(void) {
  hec_variant huge = SQUARES;
  huge.table_bytes = (size_t)1 << 60;
  hec_context *context = NULL;
  EXPECT(hec_context_create(&huge, 2, &context) == HEC_ERROR_OUT_OF_MEMORY && !context);
}

static void test_profile(void) {
  hec_context *context = NULL;
  hec_kernel_profile profile;
  EXPECT_OK(hec_context_create(&SQUARES, 2, &context));
  expect_right_answers(context, 1);
  EXPECT_OK(hec_profile_enable(context, true));
  expect_right_answers(context, 3);
  EXPECT_OK(hec_profile_enable(context, false));
  expect_right_answers(context, 1);
  EXPECT_OK(hec_profile_read(context, 0, &profile));
  EXPECT(strcmp(profile.name, "add_rows") == 0 && profile.launches == 3 && profile.nanoseconds > 0);
  EXPECT(hec_profile_read(context, 1, &profile) == HEC_ERROR_INVALID_ARGUMENT);
  hec_context_destroy(context);
}

// Children fork while the workers spin and while they sleep; half of them only destroy.
static void test_fork(void) {
  hec_context *context = NULL;
  EXPECT_OK(hec_context_create(&SQUARES, 3, &context));
  for (uint64_t i = 0; i < 4; ++i) {
    expect_right_answers(context, 10);
    if (i >= 2) usleep(20000);
    pid_t child = fork();
    if (child == 0) {
      expect_right_answers(context, i % 2 * 10);
      hec_context_destroy(context);
      _exit(0);
    }
    expect_child_succeeds(child);
  }
  hec_context_destroy(context);
}

int main(void) {
  test_thread_count();
  test_out_of_memory();
  test_profile();
  test_fork();
  test_memory_is_returned();
}
