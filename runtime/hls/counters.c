#include "hls/counters.h"

#include <string.h>

// One simulation runs at a time.
static hec_hls_loop_counts loops[HEC_HLS_MOST_LOOPS], *current;
static size_t loop_count;
static uint64_t iteration;

void hec_hls_iterate(const char *loop) {
  current = loops;
  while (current < loops + loop_count && strcmp(current->loop, loop) != 0) ++current;
  if (current == loops + loop_count) loops[loop_count++] = (hec_hls_loop_counts){.loop = loop};
  ++current->iterations;
  ++iteration;
}

int hec_hls_use(hec_hls_port_use *port, const char *memory, int bank) {
  if (port->iteration != iteration) *port = (hec_hls_port_use){.iteration = iteration};
  ++current->accesses;
  if (++port->accesses > current->interval) {
    current->interval = port->accesses;
    current->memory = memory;
    current->bank = bank;
  }
  return bank;
}

size_t hec_hls_take_counts(hec_hls_loop_counts counts[HEC_HLS_MOST_LOOPS]) {
  const size_t count = loop_count;
  memcpy(counts, loops, sizeof loops);
  loop_count = 0;
  return count;
}
