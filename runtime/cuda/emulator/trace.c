// Groups a block's accesses into the instructions of its warps, and counts what each would cost.
// The n-th visits of a warp's threads to a site since the last barrier make one instruction.
#include "cuda/emulator/machine.h"

#include <string.h>

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4, NOBODY = -1, SEVERAL = -2 };

typedef struct site_log {
  hec_access access;
  int bytes;
  // The thread that came last, and its visits.
  int thread;
  size_t visits;
  // A row for each visit, with each thread's address or 0.
  uintptr_t (*rows)[HEC_MOST_THREADS];
  size_t row_count, capacity;
  // The site that was first visited before this one.
  int previous;
} site_log;

// Who has touched one word of shared memory. It is stale unless `phase` is the trace's.
typedef struct word_log {
  uint64_t phase;
  int reader, writer;
} word_log;

struct hec_trace {
  site_log *sites;
  size_t site_count;
  int latest_site;
  uint64_t phase;
  word_log words[HEC_MOST_SHARED_BYTES / BANK_BYTES];
};

hec_trace *hec_trace_create(void) {
  hec_trace *trace = hec_emulator_resize(NULL, 0, sizeof *trace);
  trace->latest_site = NOBODY;
  trace->phase = 1;
  return trace;
}

static bool is_other(int thread) { return thread != NOBODY && thread != hec_here.thread; }

static bool races(hec_trace *trace, word_log *word, bool writes) {
  if (word->phase != trace->phase) *word = (word_log){trace->phase, NOBODY, NOBODY};
  if (is_other(word->writer) || (writes && is_other(word->reader))) return true;
  if (writes)
    word->writer = hec_here.thread;
  else
    word->reader = is_other(word->reader) ? SEVERAL : hec_here.thread;
  return false;
}

static const char *check(hec_trace *trace, const char *address, int bytes, hec_access access) {
  if ((uintptr_t)address % (uintptr_t)bytes) return "an access is misaligned";
  if (access < HEC_SHARED_LOAD)
    return hec_emulator_owns(address, (size_t)bytes) ? NULL
                                                     : "an access lies outside every allocation";
  word_log *words = &trace->words[(address - hec_here.shared) / BANK_BYTES];
  for (int i = 0; i < bytes / BANK_BYTES; ++i)
    if (races(trace, &words[i], access == HEC_SHARED_STORE))
      return "it races with another thread for a word of shared memory; a barrier is missing";
  return NULL;
}

static site_log *log_of(hec_trace *trace, int site) {
  if ((size_t)site >= trace->site_count) {
    size_t count = 2 * (size_t)site + 1;
    trace->sites = hec_emulator_resize(trace->sites, trace->site_count * sizeof(site_log),
                                       count * sizeof(site_log));
    trace->site_count = count;
  }
  return &trace->sites[site];
}

const char *hec_trace_add(hec_trace *trace, const void *address, int bytes, hec_access access,
                          int site) {
  site_log *log = log_of(trace, site);
  if (log->row_count == 0) {
    log->access = access;
    log->bytes = bytes;
    log->thread = NOBODY;
    log->previous = trace->latest_site;
    trace->latest_site = site;
  }
  if (log->thread != hec_here.thread) log->visits = 0;
  log->thread = hec_here.thread;
  if (log->visits == log->capacity) {
    log->capacity = 2 * log->capacity + 1;
    log->rows = hec_emulator_resize(log->rows, log->visits * sizeof *log->rows,
                                    log->capacity * sizeof *log->rows);
  }
  log->rows[log->visits++][hec_here.thread] = (uintptr_t)address;
  if (log->visits > log->row_count) log->row_count = log->visits;
  return check(trace, address, bytes, access);
}

// Collects the distinct units of `unit` bytes in which the addresses lie, and returns their number.
static int distinct(const uintptr_t *addresses, int lanes, int unit, uintptr_t *units) {
  int count = 0;
  uintptr_t highest = 0;
  for (int lane = 0; lane < lanes; ++lane) {
    if (!addresses[lane]) continue;
    uintptr_t own = addresses[lane] >> __builtin_ctz((unsigned)unit);
    int seen = own > highest ? -1 : count - 1;
    while (seen >= 0 && units[seen] != own) --seen;
    if (seen < 0) units[count++] = own;
    if (own > highest) highest = own;
  }
  return count;
}

static void count_global(const site_log *log, const uintptr_t *addresses,
                         hec_access_counts *counts) {
  uintptr_t units[HEC_WARP];
  uint64_t sectors = (uint64_t)distinct(addresses, HEC_WARP, SECTOR_BYTES, units);
  if (log->access == HEC_TABLE_LOAD) {
    counts->table_sectors += sectors;
    return;
  }
  *(log->access == HEC_GLOBAL_LOAD ? &counts->sectors_read : &counts->sectors_written) += sectors;
  int bytes = distinct(addresses, HEC_WARP, log->bytes, units) * log->bytes;
  counts->fewest_sectors += (uint64_t)(bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

// Wider words go by parts of a warp that fill the banks once. Lanes that name one word share it.
static void count_shared(const site_log *log, const uintptr_t *addresses,
                         hec_access_counts *counts) {
  const int lanes = BANKS * BANK_BYTES / log->bytes;
  bool active = false;
  for (int first = 0; first < HEC_WARP; first += lanes) {
    uintptr_t words[HEC_WARP];
    int turns[BANKS] = {0}, most = 1, count = distinct(addresses + first, lanes, log->bytes, words);
    for (int i = 0; i < count; ++i)
      if (++turns[words[i] % (uintptr_t)lanes] > most) ++most;
    counts->bank_conflicts += (uint64_t)most - 1;
    active |= count > 0;
  }
  counts->shared_accesses += active;
}

static void add(uint64_t *total, uint64_t more) {
  __atomic_fetch_add(total, more, __ATOMIC_RELAXED);
}

void hec_trace_flush(hec_trace *trace, int threads, hec_access_counts *counts) {
  hec_access_counts own = {0};
  for (int site = trace->latest_site; site != NOBODY; site = trace->sites[site].previous) {
    site_log *log = &trace->sites[site];
    for (size_t row = 0; row < log->row_count; ++row)
      for (int first = 0; first < threads; first += HEC_WARP)
        (log->access < HEC_SHARED_LOAD ? count_global : count_shared)(log, log->rows[row] + first,
                                                                      &own);
    memset(log->rows, 0, log->row_count * sizeof *log->rows);
    log->row_count = 0;
  }
  trace->latest_site = NOBODY;
  ++trace->phase;
  add(&counts->sectors_read, own.sectors_read);
  add(&counts->sectors_written, own.sectors_written);
  add(&counts->fewest_sectors, own.fewest_sectors);
  add(&counts->table_sectors, own.table_sectors);
  add(&counts->shared_accesses, own.shared_accesses);
  add(&counts->bank_conflicts, own.bank_conflicts);
}
