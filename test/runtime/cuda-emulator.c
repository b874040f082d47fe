// The emulator finds each fault that is planted in a kernel, and counts what is known.
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: %cc -c -O1 -I%runtime %emulated %runtime/core/*.c %s
// DEFINE: %{with} = %kernels %S/Inputs/reversals.cu -o program.o
// DEFINE: %{run} = && %cc -pthread *.o -o test && env

// RUN: %{with} %{run} ./test count | FileCheck %s --check-prefix=CLEAN
// RUN: env HEC_EMULATOR_ORDER=reverse ./test && env HEC_EMULATOR_ORDER=shuffled ./test
// CLEAN: turn: read 24, written 24, fewest 48, tables 0, shared 12, conflicts 0
// CLEAN: add: read 48, written 24, fewest 72, tables 24, shared 0, conflicts 0
// RUN: env HEC_EMULATOR_ORDER=sideways not ./test 2>&1 | FileCheck %s --check-prefix=ORDER
// ORDER: must be forward, reverse or shuffled, not 'sideways'

// RUN: %{with} -DSHARED_STRIDE=4 %{run} ./test count | FileCheck %s --check-prefix=BANKS
// BANKS: turn: {{.*}} shared 12, conflicts 36
// RUN: %{with} '-DGLOBAL_INDEX=(hec_thread() * 2 % 64 + hec_thread() / 32)' \
// RUN:   %{run} ./test count | FileCheck %s --check-prefix=STRIDED
// STRIDED: turn: read 48, written 24, fewest 48

// RUN: %{with} -DBARRIER= %{run} not ./test | FileCheck %s --check-prefix=WRONG
// RUN: env HEC_EMULATOR_ORDER=reverse not ./test | FileCheck %s --check-prefix=WRONG
// RUN: not ./test count 2>&1 | FileCheck %s --check-prefix=RACE
// WRONG: wrong words
// RACE: in kernel turn, {{.*}} thread 32: it races with another thread

// RUN: %{with} '-DBARRIER=if (hec_thread() != 9) hec_barrier()' %{run} not ./test 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DIVERGED
// DIVERGED: thread 9: it does not reach the same barrier
// RUN: %{with} -DSHARED_BYTES=252 %{run} not ./test 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: thread 63: an access lies outside the block's shared memory
// RUN: %{with} '-DGLOBAL_INDEX=(hec_thread() + 1)' %{run} not ./test count 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GLOBAL
// GLOBAL: item 2, block 0, thread 63: an access lies outside every allocation

#include "Inputs/reversals.h"
#include "cuda/emulator/control.h"

#include <inttypes.h>

int main(int argc, char **argv) {
  (void)argv;
  hec_context *context = NULL;
  EXPECT_OK(hec_cuda_create(&REVERSALS, &context));
  uint32_t *in = count_up(3), *out = count_up(3);
  const void *arguments[] = {out, in, prepare(context)};
  hec_emulator_count(argc > 1);
  EXPECT_OK(hec_call_batch(context, REVERSE, 3, arguments));
  if (hec_cuda_synchronize(NULL) != HEC_OK) return 1;
  if (!are_reversed(NULL, out, 0, 3)) return puts("wrong words"), 1;
  hec_access_counts counts;
  for (size_t i = 0; hec_emulator_counts(i, &counts); ++i)
    printf("%s: read %" PRIu64 ", written %" PRIu64 ", fewest %" PRIu64 ", tables %" PRIu64
           ", shared %" PRIu64 ", conflicts %" PRIu64 "\n",
           counts.kernel, counts.sectors_read, counts.sectors_written, counts.fewest_sectors,
           counts.table_sectors, counts.shared_accesses, counts.bank_conflicts);
}
