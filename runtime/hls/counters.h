// What a design's memories are in synthesis, and what counts their accesses in a simulation. A bank
// has one port to read and one to write, so an iteration takes as many cycles as its busiest port.
#ifndef HEC_HLS_COUNTERS_H
#define HEC_HLS_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __SYNTHESIS__

#define HEC_ENTRY(...) __VA_ARGS__
#define HEC_BANKS(memory, count)
#define HEC_ITERATION(loop)
#define HEC_READ(memory, bank) memory[bank]
#define HEC_WRITE(memory, bank) memory[bank]

#else

// A table of objects with constructors would take minutes to compile.
#define HEC_ENTRY(...) uint64_t
#define HEC_BANKS(memory, count) static hec_hls_port_use memory##_ports[count][2];
#define HEC_ITERATION(loop) hec_hls_iterate(loop);
#define HEC_READ(memory, bank) memory[hec_hls_use(&memory##_ports[bank][0], #memory, bank)]
#define HEC_WRITE(memory, bank) memory[hec_hls_use(&memory##_ports[bank][1], #memory, bank)]

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hec_hls_port_use {
  uint64_t iteration, accesses;
} hec_hls_port_use;

typedef struct hec_hls_loop_counts {
  const char *loop;
  uint64_t iterations, accesses;
  // The most accesses to one port in one iteration, and the first bank that had so many.
  uint64_t interval;
  const char *memory;
  int bank;
} hec_hls_loop_counts;

enum { HEC_HLS_MOST_LOOPS = 3 };

void hec_hls_iterate(const char *loop);
// Returns `bank`.
int hec_hls_use(hec_hls_port_use *port, const char *memory, int bank);

// Gives the counts of the loops that have run since the last call, and returns how many they are.
// No simulation may be running.
size_t hec_hls_take_counts(hec_hls_loop_counts counts[HEC_HLS_MOST_LOOPS]);

#ifdef __cplusplus
}
#endif

#endif
#endif
