#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "core/pool.h"

#include "core/context.h"
#include "core/memory.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  // Some 100 microseconds: longer than the gap between two launches of a call.
  SPINS = 4096,
  STACK_BYTES = 2 << 20,
};

// The pool has no lock that a fork could leave held: each worker has one word of state. The caller
// makes it OFFERED or STOPPED and may take an offer back; the worker makes every other change.
enum { IDLE, SLEEPING, OFFERED, WORKING, STOPPED };

typedef struct worker {
  _Alignas(HEC_ALIGNMENT) atomic_int state;
  sem_t alarm;
  pthread_t thread;
  hec_pool *pool;
} worker;

struct hec_pool {
  hec_job *job;
  void *data;
  // The process in which the workers run. Threads do not survive a fork.
  pid_t process;
  size_t capacity, running;
  worker workers[];
};

static size_t pool_bytes(size_t workers) { return sizeof(hec_pool) + workers * sizeof(worker); }

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

static bool change(worker *self, int from, int to) {
  return atomic_compare_exchange_strong(&self->state, &from, to);
}

static void *work(void *argument) {
  worker *self = argument;
  hec_pool *pool = self->pool;
  for (int spins = 0;;) {
    int state = atomic_load(&self->state);
    if (state == STOPPED) return NULL;
    if (state == OFFERED && change(self, OFFERED, WORKING)) {
      pool->job(pool->data, (size_t)(self - pool->workers) + 1);
      atomic_store(&self->state, IDLE);
      spins = 0;
    } else if (spins < SPINS) {
      ++spins;
      relax();
    } else if (change(self, IDLE, SLEEPING)) {
      while (sem_wait(&self->alarm) != 0) {
      }
      spins = 0;
    }
  }
}

static void tell(worker *self, int state) {
  if (atomic_exchange(&self->state, state) == SLEEPING) sem_post(&self->alarm);
}

static void await(worker *self) {
  for (int spins = 0; atomic_load(&self->state) >= OFFERED;) {
    if (spins < SPINS) {
      ++spins;
      relax();
    } else {
      sched_yield();
    }
  }
}

// Starts as many workers as the system allows. They block all signals, which are the host's.
static void start_workers(hec_pool *pool) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pool->process = getpid();
  for (pool->running = 0; pool->running < pool->capacity; ++pool->running) {
    worker *next = &pool->workers[pool->running];
    next->pool = pool;
    atomic_store(&next->state, IDLE);
    sem_init(&next->alarm, 0, 0);
    if (pthread_create(&next->thread, &attributes, work, next) != 0) break;
  }
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  pthread_attr_destroy(&attributes);
}

hec_status hec_default_threads(size_t *threads) {
  const char *text = getenv("HEC_NUM_THREADS");
  if (text && *text) {
    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > HEC_MAX_THREADS) return HEC_ERROR_THREAD_COUNT;
    *threads = (size_t)count;
    return HEC_OK;
  }
  // The call fails only on a machine with more CPUs than the set holds.
  cpu_set_t cpus;
  bool listed = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
  *threads = listed ? (size_t)CPU_COUNT(&cpus) : HEC_MAX_THREADS;
  return HEC_OK;
}

hec_status hec_pool_create(size_t threads, hec_pool **pool) {
  hec_pool *made = hec_allocate(pool_bytes(threads - 1));
  if (!made) return HEC_ERROR_OUT_OF_MEMORY;
  made->capacity = threads - 1;
  start_workers(made);
  if (made->running < made->capacity) {
    hec_pool_destroy(made);
    return HEC_ERROR_THREAD_START;
  }
  *pool = made;
  return HEC_OK;
}

void hec_pool_destroy(hec_pool *pool) {
  if (!pool) return;
  if (pool->process == getpid()) {
    for (size_t i = 0; i < pool->running; ++i) tell(&pool->workers[i], STOPPED);
    for (size_t i = 0; i < pool->running; ++i) {
      pthread_join(pool->workers[i].thread, NULL);
      sem_destroy(&pool->workers[i].alarm);
    }
  }
  hec_free(pool, pool_bytes(pool->capacity));
}

static void run(hec_pool *pool, hec_job *job, void *data, size_t helpers, bool optional) {
  if (pool->process != getpid()) start_workers(pool);
  if (helpers > pool->running) helpers = pool->running;
  pool->job = job;
  pool->data = data;
  for (size_t i = 0; i < helpers; ++i) tell(&pool->workers[i], OFFERED);
  job(data, 0);
  for (size_t i = 0; optional && i < helpers; ++i) change(&pool->workers[i], OFFERED, IDLE);
  for (size_t i = 0; i < helpers; ++i) await(&pool->workers[i]);
}

void hec_pool_offer(hec_pool *pool, hec_job *job, void *data, size_t helpers) {
  run(pool, job, data, helpers, true);
}

void hec_pool_broadcast(hec_pool *pool, hec_job *job, void *data) {
  run(pool, job, data, pool->capacity, false);
}
