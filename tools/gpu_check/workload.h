// The seeded inputs of a case, and the digests of its results. The same code feeds GMP when the
// folder is written, and the GPU when it runs.
#ifndef HEC_GPU_CHECK_WORKLOAD_H
#define HEC_GPU_CHECK_WORKLOAD_H

#include "core/context.h"

// The items of a batch take turns among this many sets of inputs.
enum { DISTINCT_ITEMS = 2, MOST_PARAMETERS = 64 };

typedef struct ring {
  size_t degree, moduli, limbs;
  // The limbs of each modulus less one.
  const uint64_t *largest;
} ring;

typedef struct gpu_case {
  const char *name;
  const hec_variant *variant;
  // Those of each preparer and then each function, in order. An integer's is null.
  const ring *const *operands;
  // DISTINCT_ITEMS for each function.
  const uint64_t *digests;
  size_t batch;
  double units, goal_microseconds;
} gpu_case;

// The last has no name.
extern const gpu_case CASES[];

// The program that runs the cases defines these: where its buffers are, and how it fails.
void *buffer_create(size_t bytes);
void buffer_destroy(void *buffer);
void buffer_copy(void *to, const void *from, size_t bytes);
void require(hec_status status);

typedef struct workload {
  const gpu_case *source;
  size_t items;
  hec_key *keys[MOST_PARAMETERS];
  // The function that `arguments` are for, and the first operand that is still to be made.
  const hec_function *function;
  size_t next_operand;
  void *arguments[MOST_PARAMETERS];
} workload;

// Prepares the keys.
workload workload_open(const gpu_case *source, hec_context *context, size_t items);
// Makes the arguments of the first function, and then of each next one. After the last, it frees
// everything and returns false.
bool workload_next(workload *work);
hec_status workload_call(const workload *work, hec_context *context);

uint64_t workload_digest(const workload *work, size_t item);
// Overwrites the results, so that a call which writes nothing shows.
void workload_spoil(const workload *work);

#endif
