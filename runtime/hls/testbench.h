// Checks a simulated design against stored vectors.
#ifndef HEC_HLS_TESTBENCH_H
#define HEC_HLS_TESTBENCH_H

#include "core/program.h"

#ifdef __cplusplus
extern "C" {
#endif

// Runs function i on `<folder>/<i>.bin`, which holds the expected results, the operands
// and then the keys, all in boundary layout. Prints a line for each. Returns whether all results
// are right and no loop has a port conflict.
bool hec_hls_test(const hec_variant *variant, const char *folder);

#ifdef __cplusplus
}
#endif

#endif
