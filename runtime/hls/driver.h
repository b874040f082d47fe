// The host's side of an FPGA coprocessor. A row on the link is N words of 32 bits, or of 64 if the
// design's words are wider than 32.
#ifndef HEC_HLS_DRIVER_H
#define HEC_HLS_DRIVER_H

#include "core/program.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { HEC_HLS_MOST_COPROCESSORS = 64 };

// A buffer of the host's that the coprocessor reaches through AXI.
typedef struct hec_hls_port {
  void *rows;
  uint64_t bytes;
} hec_hls_port;

// Runs a program on one coprocessor, and waits for it. `ports` are in the order of the top
// function's: the results, the operands, then the prepared keys. Calls for different coprocessors
// come from different threads at once.
//
// The generated simulation.cpp defines it, and so does board/xrt.c.
hec_status hec_hls_launch(int coprocessor, int program, const hec_hls_port *ports, size_t count);

// The rest is for generated code.

// From `count` polynomials at the boundary, whose numbers have `number_bytes`, to `limbs` rows for
// each, of `width` bits.
void hec_hls_gather(hec_context *context, void *rows, const void *boundary, int64_t count,
                    int64_t degree, int64_t number_bytes, int64_t limbs, int64_t width);
void hec_hls_scatter(hec_context *context, const void *rows, void *boundary, int64_t count,
                     int64_t degree, int64_t number_bytes, int64_t limbs, int64_t width);

void hec_hls_set_port(hec_context *context, void *ports, void *rows, int64_t index, int64_t bytes);

// Waits for one of the coprocessors to be free, and launches the program there.
void hec_hls_run(hec_context *context, const void *ports, int64_t count, int64_t program,
                 int64_t coprocessors);

#ifdef __cplusplus
}
#endif

#endif
