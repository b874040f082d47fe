// The one thing that a secret may decide: whether a call succeeds. Not for callers.
#ifndef HEC_KEYS_VERDICT_H
#define HEC_KEYS_VERDICT_H

#include <stdbool.h>

#ifdef HEC_TRACK_SECRETS
#include <valgrind/memcheck.h>
#endif

// Marks a condition on secrets as public, for the test that tracks them.
static inline bool hec_verdict(bool condition) {
#ifdef HEC_TRACK_SECRETS
  VALGRIND_MAKE_MEM_DEFINED(&condition, sizeof condition);
#endif
  return condition;
}

#endif
