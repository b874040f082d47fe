// Runs a grid: its blocks over the cores, and each block's threads as fibers. A thread runs from
// one barrier to the next with no other in between, so a missing barrier shows in some order of
// threads.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
// The fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "core/context.h"
#include "core/memory.h"
#include "core/pool.h"
#include "cuda/emulator/machine.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
  // Not a power of two, or the tops of all stacks would share a few sets of the cache.
  STACK_BYTES = (256 << 10) + 9 * 64,
  // The site at which a thread that has returned waits.
  RETURNED = -1,
};

typedef enum order { FORWARD, REVERSE, SHUFFLED } order;

typedef struct job {
  const hec_grid *grid;
  order order;
  _Atomic int64_t next_block;
  _Atomic cudaError_t fault;
} job;

// Fibers switch by _longjmp, since swapcontext makes a system call.
typedef struct fiber {
  jmp_buf resume;
  char *stack;
  bool alive;
  int site;
} fiber;

typedef struct core {
  _Alignas(HEC_ALIGNMENT) char shared[HEC_MOST_SHARED_BYTES];
  job *job;
  hec_trace *trace;
  jmp_buf scheduler;
  // The threads in the order in which they run, and how many have had their turn.
  int turns[HEC_MOST_THREADS], turn;
  bool votes, verdict;
  fiber fibers[HEC_MOST_THREADS];
} core;

__thread hec_place hec_here;
static __thread core *this_core __attribute__((tls_model("initial-exec")));

static hec_pool *pool;
static size_t core_count;
static core *cores[HEC_MAX_THREADS];

static void report(core *own, cudaError_t error, const char *problem) {
  cudaError_t none = cudaSuccess;
  if (atomic_compare_exchange_strong(&own->job->fault, &none, error))
    fprintf(stderr, "emulator: in kernel %s, item %d, block %d, thread %d: %s\n",
            own->job->grid->name, hec_here.item, hec_here.block, hec_here.thread, problem);
}

static void fiber_main(void);

static _Noreturn void start_fiber(fiber *next) {
  if (!next->stack) next->stack = hec_allocate(STACK_BYTES);
  ucontext_t start;
  if (!next->stack || getcontext(&start)) abort();
  start.uc_stack = (stack_t){.ss_sp = next->stack, .ss_size = STACK_BYTES};
  start.uc_link = NULL;
  makecontext(&start, fiber_main, 0);
  next->alive = true;
  setcontext(&start);
  abort();
}

// Goes to the thread whose turn it is, or after the last to the scheduler. It is not inlined, so
// that it finds `hec_here` anew: a fiber may outlive the system's thread that last ran it.
static __attribute__((noinline)) _Noreturn void pass_turn(core *own) {
  if (own->turn == own->job->grid->threads) _longjmp(own->scheduler, 1);
  hec_here.thread = own->turns[own->turn++];
  fiber *next = &own->fibers[hec_here.thread];
  if (next->alive) _longjmp(next->resume, 1);
  start_fiber(next);
}

static void wait_at(core *own, int site) {
  fiber *self = &own->fibers[own->turns[own->turn - 1]];
  self->site = site;
  if (!_setjmp(self->resume)) pass_turn(own);
}

static void fiber_main(void) {
  for (core *own = this_core;; wait_at(own, RETURNED)) {
    const hec_grid *grid = own->job->grid;
    grid->signature->call(grid->kernel, grid->arguments);
  }
}

bool hec_emulator_barrier(bool vote, int site) {
  core *own = this_core;
  own->votes |= vote;
  wait_at(own, site);
  return own->verdict;
}

void hec_emulator_fault(const char *problem) {
  report(this_core, cudaErrorIllegalAddress, problem);
  _longjmp(this_core->scheduler, 1);
}

void hec_emulator_access(const void *address, int bytes, hec_access access, int site) {
  core *own = this_core;
  size_t offset = (uintptr_t)address - (uintptr_t)own->shared, limit = own->job->grid->shared_bytes;
  const char *problem = NULL;
  if (access >= HEC_SHARED_LOAD && (offset >= limit || offset + (size_t)bytes > limit))
    problem = "an access lies outside the block's shared memory";
  else if (hec_here.counting)
    problem = hec_trace_add(own->trace, address, bytes, access, site);
  if (problem) hec_emulator_fault(problem);
}

static void shuffle(core *own, uint64_t *state) {
  for (int i = own->job->grid->threads - 1; i > 0; --i) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    int other = (int)((*state >> 32) * (uint64_t)(i + 1) >> 32), turn = own->turns[i];
    own->turns[i] = own->turns[other];
    own->turns[other] = turn;
  }
}

// Runs each thread to its next barrier. Returns whether the block goes on.
static bool run_phase(core *own) {
  const hec_grid *grid = own->job->grid;
  own->turn = 0;
  own->verdict = own->votes;
  own->votes = false;
  if (!_setjmp(own->scheduler)) pass_turn(own);
  if (grid->counts) hec_trace_flush(own->trace, grid->threads, grid->counts);
  for (int thread = 1; thread < grid->threads && !own->job->fault; ++thread) {
    hec_here.thread = thread;
    if (own->fibers[thread].site != own->fibers[0].site)
      report(own, cudaErrorLaunchFailure, "it does not reach the same barrier as thread 0");
  }
  return own->fibers[0].site != RETURNED && !own->job->fault;
}

static void run_block(core *own, int64_t number) {
  const hec_grid *grid = own->job->grid;
  hec_here.block = (int)(number % grid->blocks);
  hec_here.item = (int)(number / grid->blocks);
  memset(own->shared, HEC_POISON, grid->shared_bytes);
  for (int i = 0; i < grid->threads; ++i)
    own->turns[i] = own->job->order == REVERSE ? grid->threads - 1 - i : i;
  uint64_t state = (uint64_t)number + 1;
  do {
    if (own->job->order == SHUFFLED) shuffle(own, &state);
  } while (run_phase(own));
}

static void run_blocks(void *data, size_t index) {
  job *shared = data;
  const hec_grid *grid = shared->grid;
  if (!cores[index]) cores[index] = hec_allocate(sizeof(core));
  core *own = this_core = cores[index];
  if (!own) abort();
  own->job = shared;
  if (grid->counts && !own->trace) own->trace = hec_trace_create();
  hec_here = (hec_place){.counting = grid->counts,
                         .shared = own->shared,
                         .unwatched_bytes = grid->counts ? 0 : grid->shared_bytes};
  const int64_t blocks = (int64_t)grid->blocks * grid->items;
  for (int64_t next = shared->next_block++; next < blocks && !shared->fault;
       next = shared->next_block++)
    run_block(own, shared->order == FORWARD ? next : blocks - 1 - next);
}

static bool read_order(order *chosen) {
  static const char *const names[] = {"forward", "reverse", "shuffled"};
  const char *name = getenv("HEC_EMULATOR_ORDER");
  for (*chosen = FORWARD; *chosen <= SHUFFLED; ++*chosen)
    if (!name || !*name || !strcmp(name, names[*chosen])) return true;
  fprintf(stderr, "emulator: HEC_EMULATOR_ORDER must be forward, reverse or shuffled, not '%s'\n",
          name);
  return false;
}

static bool start_pool(void) {
  if (pool) return true;
  hec_status status = hec_default_threads(&core_count);
  if (status == HEC_OK) status = hec_pool_create(core_count, &pool);
  if (status != HEC_OK) fprintf(stderr, "emulator: %s\n", hec_status_message(status));
  return status == HEC_OK;
}

cudaError_t hec_emulator_run(const hec_grid *grid) {
  job shared = {.grid = grid};
  if (!read_order(&shared.order) || !start_pool()) return cudaErrorInvalidValue;
  size_t blocks = (size_t)grid->blocks * (size_t)grid->items;
  size_t helpers = (blocks < core_count ? blocks : core_count) - 1;
  if (helpers)
    hec_pool_offer(pool, run_blocks, &shared, helpers);
  else
    run_blocks(&shared, 0);
  return shared.fault;
}
