// How callers run a compiled program: contexts, prepared keys and calls.
#ifndef HEC_CORE_CONTEXT_H
#define HEC_CORE_CONTEXT_H

#include "core/program.h"
#include "core/status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { HEC_MAX_THREADS = 1024 };

// Whether this CPU and its operating system run AVX2 and FMA; AVX-512 F and DQ; and IFMA too.
bool hec_cpu_has_avx2(void);
bool hec_cpu_has_avx512dq(void);
bool hec_cpu_has_avx512(void);

// Builds the tables and reserves all the memory that calls need. With `threads` 0, the count is
// HEC_NUM_THREADS or else the CPUs that the process may use. On failure `*context` is null.
hec_status hec_context_create(const hec_variant *variant, size_t threads, hec_context **context);

// A context runs one call at a time. A clone shares the tables and nothing else, so each thread of
// a caller can have its own. `source` may be in use, and may be destroyed first. With `threads` 0,
// the clone has as many as `source`.
hec_status hec_context_clone(const hec_context *source, size_t threads, hec_context **clone);

// Accepts null.
void hec_context_destroy(hec_context *context);

const hec_variant *hec_context_variant(const hec_context *context);
size_t hec_context_threads(const hec_context *context);

// What depends on one group of keys alone. It is read-only, and serves every context of the
// variant that made it, on any number of threads at once.
typedef struct hec_key hec_key;

// Runs `preparers[group]` on `keys`, which are in boundary layout and are not needed afterwards.
// On failure `*key` is null.
hec_status hec_key_prepare(hec_context *context, size_t group, const void *const *keys,
                           hec_key **key);

// Accepts null. Wipes a key that was made from secrets.
void hec_key_destroy(hec_key *key);

// Runs `functions[function]`. `arguments` has one pointer for each parameter: an 8-byte-aligned
// buffer for a result or an operand, a `hec_key *` for a prepared key. Results may overlap operands
// in any way, but not each other. A call that these checks refuse writes nothing.
hec_status hec_call(hec_context *context, size_t function, const void *const *arguments);

// The same for `count` consecutive items in each result and operand; the keys are shared. It stops
// at the first item that fails. Overlaps are refused only when neither the first item first nor the
// last item first would read every operand before it is overwritten.
hec_status hec_call_batch(hec_context *context, size_t function, size_t count,
                          const void *const *arguments);

typedef struct hec_kernel_profile {
  const char *name;
  uint64_t launches, nanoseconds;
} hec_kernel_profile;

// Starts timing each kernel from zero, or stops and keeps the counts.
hec_status hec_profile_enable(hec_context *context, bool enabled);

// `kernel` is below the variant's `kernel_count`.
hec_status hec_profile_read(hec_context *context, size_t kernel, hec_kernel_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
