#ifndef HEC_TEST_CHECK_H
#define HEC_TEST_CHECK_H

#include "core/status.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define EXPECT_OK(call) EXPECT((call) == HEC_OK)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void expect(bool holds, const char *condition, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
  abort();
}

static inline void expect_child_succeeds(pid_t child) {
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child);
  EXPECT(status == 0);
}

#endif
