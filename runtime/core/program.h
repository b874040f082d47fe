// What generated code tells the runtime about itself, and what it may call while it runs.
#ifndef HEC_CORE_PROGRAM_H
#define HEC_CORE_PROGRAM_H

#include "core/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hec_context hec_context;

typedef enum hec_role { HEC_RESULT, HEC_OPERAND, HEC_PREPARED_KEY } hec_role;

typedef struct hec_parameter {
  hec_role role;
  size_t bytes;
  // Of an operand: bit i is set if result i, being of its size, may lie over it with no copy.
  uint64_t in_place;
  // A prepared key's place in `hec_variant.preparers`.
  size_t key;
  // Whether its words have 32 bits, so that a 4-byte boundary will do.
  bool narrow;
} hec_parameter;

typedef struct hec_function {
  const char *name;
  // One pointer for each parameter: the results, the operands, then the prepared keys' bytes.
  void (*run)(hec_context *context, void *const *arguments);
  size_t parameter_count;
  const hec_parameter *parameters;
  // Whether scratch memory holds secrets after a call.
  bool secret;
  // The end of the workspace that a call leaves alone, and that need not be wiped.
  size_t spare_bytes;
} hec_function;

// One code path of a program.
typedef struct hec_variant {
  const char *name;
  size_t table_bytes, workspace_bytes;
  // The scratch memory of each thread.
  size_t local_bytes;
  void (*build_tables)(hec_context *context);
  size_t function_count;
  const hec_function *functions;
  // Each takes the keys of one group as operands. Its one result is the prepared key's bytes.
  size_t preparer_count;
  const hec_function *preparers;
  size_t kernel_count;
  const char *const *kernel_names;
  // Null, or launches that complete the tables once they are where kernels reach them.
  void (*prepare_constants)(hec_context *context);
  // Null, or what keys/application.h needs to know of a program over encrypted vectors.
  const char *application;
} hec_variant;

typedef union hec_argument {
  void *pointer;
  int64_t number;
} hec_argument;

// Runs the tasks [first, last). `local` is this thread's scratch memory.
typedef void hec_kernel(const hec_argument *arguments, int64_t first, int64_t last, void *local);

// Tables, workspace, prepared keys and `local` start on 64-byte boundaries.
void *hec_tables(hec_context *context);
void *hec_workspace(hec_context *context);

// Shares `tasks` independent tasks among the threads and waits for them. `index` is the kernel's
// place in `kernel_names`, or -1 for work that is not timed. `cost` is about the multiplications
// of all tasks together: small launches stay on the calling thread.
void hec_launch(hec_context *context, hec_kernel *kernel, int64_t index, int64_t tasks,
                int64_t cost, const hec_argument *arguments);

// Makes the running call return `status`; the first failure wins. Any thread of the call may fail.
void hec_fail(hec_context *context, hec_status status);
bool hec_failed(hec_context *context);

// State that another part of the runtime keeps for the length of one call. The runtime calls
// `release` when the call ends, whether or not it failed.
void hec_attach(hec_context *context, void *state, void (*release)(void *state));
void *hec_attached(hec_context *context);

#ifdef __cplusplus
}
#endif

#endif
