// A context's threads. Not for callers.
#ifndef HEC_CORE_POOL_H
#define HEC_CORE_POOL_H

#include "core/status.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hec_pool hec_pool;

// `thread` is 0 for the caller, and counts the workers from 1.
typedef void hec_job(void *data, size_t thread);

// HEC_NUM_THREADS, or else the CPUs that the process may use.
hec_status hec_default_threads(size_t *threads);

// `threads` includes the caller.
hec_status hec_pool_create(size_t threads, hec_pool **pool);
void hec_pool_destroy(hec_pool *pool);

// Runs `job` on the caller and offers it to `helpers` workers. A worker that has not begun when the
// caller finishes is let off, so that no one waits for a thread to wake.
void hec_pool_offer(hec_pool *pool, hec_job *job, void *data, size_t helpers);

// Runs `job` on every thread.
void hec_pool_broadcast(hec_pool *pool, hec_job *job, void *data);

#ifdef __cplusplus
}
#endif

#endif
