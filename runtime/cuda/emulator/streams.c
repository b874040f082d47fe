// The emulator's lock, errors, streams, events and graphs.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "cuda/emulator/machine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// NOLINTBEGIN(readability-identifier-naming)

// As on a GPU, a full queue makes the host wait.
enum { LONGEST_QUEUE = 1024 };

struct CUgraph_st {
  hec_work *first, *last;
  size_t length;
};

// No stream waits for another, not even for the default one.
struct CUstream_st {
  struct CUgraph_st queue;
  struct CUstream_st *next;
};

struct CUevent_st {
  bool reached;
  struct timespec time;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// Heads the list of all streams.
static struct CUstream_st default_stream;
// As on a GPU, nothing works after a kernel's fault.
static cudaError_t fault;
static cudaError_t injected;
static size_t calls_until_injected;
static struct {
  cudaStream_t stream;
  struct CUgraph_st graph;
  bool spoiled;
} capture;

void *hec_emulator_resize(void *block, size_t old_bytes, size_t new_bytes) {
  char *resized = realloc(block, new_bytes);
  if (!resized) abort();
  memset(resized + old_bytes, 0, new_bytes - old_bytes);
  return resized;
}

static cudaError_t spoil_capture(void) {
  capture.spoiled = true;
  return cudaErrorStreamCaptureUnsupported;
}

void hec_emulator_lock(void) { pthread_mutex_lock(&lock); }

cudaError_t hec_emulator_enter(bool capturable) {
  hec_emulator_lock();
  if (injected && calls_until_injected-- == 0) {
    cudaError_t error = injected;
    injected = cudaSuccess;
    return error;
  }
  return capture.stream && !capturable ? spoil_capture() : fault;
}

cudaError_t hec_emulator_leave(cudaError_t error) {
  if (!error) error = fault;
  pthread_mutex_unlock(&lock);
  return error;
}

bool hec_emulator_fail(size_t calls, int error) {
  hec_emulator_lock();
  bool pending = injected != cudaSuccess;
  calls_until_injected = calls;
  injected = (cudaError_t)error;
  hec_emulator_leave(cudaSuccess);
  return pending;
}

const char *cudaGetErrorString(cudaError_t error) {
  switch (error) {
  case cudaSuccess: return "success";
  case cudaErrorInvalidValue: return "the emulated GPU refused an argument";
  case cudaErrorMemoryAllocation: return "the emulated GPU is out of memory";
  case cudaErrorInvalidConfiguration: return "a launch exceeds the emulated GPU's limits";
  case cudaErrorIllegalAddress:
  case cudaErrorLaunchFailure: return "a kernel faulted on the emulated GPU";
  case cudaErrorStreamCaptureUnsupported: return "this call is not allowed during a capture";
  case cudaErrorStreamCaptureInvalidated: return "an earlier call spoiled the capture";
  default: return "the emulated GPU failed";
  }
}

cudaError_t cudaGetDevice(int *device) {
  *device = 0;
  return hec_emulator_leave(hec_emulator_enter(true));
}

cudaError_t cudaSetDevice(int device) {
  cudaError_t error = hec_emulator_enter(true);
  return hec_emulator_leave(device ? cudaErrorInvalidDevice : error);
}

static void append(struct CUgraph_st *list, const hec_work *work) {
  hec_work *copy = memcpy(hec_emulator_resize(NULL, 0, work->size), work, work->size);
  copy->next = NULL;
  *(list->first ? &list->last->next : &list->first) = copy;
  list->last = copy;
  ++list->length;
}

static void empty(struct CUgraph_st *list, bool runs) {
  for (hec_work *work = list->first, *next = NULL; work; work = next) {
    if (runs && !fault) fault = work->run(work);
    next = work->next;
    free(work);
  }
  *list = (struct CUgraph_st){0};
}

void hec_emulator_drain(cudaStream_t stream) {
  empty(&(stream ? stream : &default_stream)->queue, true);
}

void hec_emulator_drain_all(void) {
  for (cudaStream_t stream = &default_stream; stream; stream = stream->next)
    hec_emulator_drain(stream);
}

cudaError_t hec_emulator_submit(cudaStream_t stream, const hec_work *work) {
  if (capture.stream) {
    // Stricter than CUDA, where such work would silently be missing from the graph.
    if (stream != capture.stream) return spoil_capture();
    if (capture.spoiled) return cudaErrorStreamCaptureInvalidated;
    append(&capture.graph, work);
    return cudaSuccess;
  }
  if (!stream) stream = &default_stream;
  if (stream->queue.length == LONGEST_QUEUE) hec_emulator_drain(stream);
  append(&stream->queue, work);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
  cudaError_t error = hec_emulator_enter(false);
  if (!error) hec_emulator_drain_all();
  return hec_emulator_leave(error);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  (void)flags;
  cudaError_t error = hec_emulator_enter(true);
  if (!error) {
    *stream = hec_emulator_resize(NULL, 0, sizeof **stream);
    (*stream)->next = default_stream.next;
    default_stream.next = *stream;
  }
  return hec_emulator_leave(error);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  cudaError_t error = hec_emulator_enter(false);
  if (error) return hec_emulator_leave(error);
  cudaStream_t *link = &default_stream.next;
  while (*link && *link != stream) link = &(*link)->next;
  if (!*link) return hec_emulator_leave(cudaErrorInvalidValue);
  hec_emulator_drain(stream);
  *link = stream->next;
  free(stream);
  return hec_emulator_leave(cudaSuccess);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  cudaError_t error = hec_emulator_enter(false);
  if (!error) hec_emulator_drain(stream);
  return hec_emulator_leave(error);
}

typedef struct mark {
  hec_work work;
  cudaEvent_t event;
} mark;

static cudaError_t reach(const hec_work *work) {
  cudaEvent_t event = ((const mark *)work)->event;
  event->reached = true;
  clock_gettime(CLOCK_MONOTONIC, &event->time);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  cudaError_t error = hec_emulator_enter(true);
  if (!error) *event = hec_emulator_resize(NULL, 0, sizeof **event);
  return hec_emulator_leave(error);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  cudaError_t error = hec_emulator_enter(false);
  if (!error) {
    hec_emulator_drain_all();
    free(event);
  }
  return hec_emulator_leave(error);
}

// Events serve only to time, which a captured one cannot.
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  cudaError_t error = hec_emulator_enter(false);
  if (!error) {
    error = hec_emulator_submit(stream, &(mark){{.size = sizeof(mark), .run = reach}, event}.work);
    event->reached = false;
  }
  return hec_emulator_leave(error);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  (void)event;
  return cudaDeviceSynchronize();
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  cudaError_t error = hec_emulator_enter(false);
  if (!error && !(start->reached && stop->reached)) error = cudaErrorNotReady;
  if (!error)
    *milliseconds = (float)((double)(stop->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(stop->time.tv_nsec - start->time.tv_nsec) * 1e-6);
  return hec_emulator_leave(error);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  (void)mode;
  cudaError_t error = hec_emulator_enter(false);
  if (!error && !stream) error = cudaErrorStreamCaptureUnsupported;
  if (!error) capture.stream = stream;
  return hec_emulator_leave(error);
}

static cudaGraph_t copy_of(const struct CUgraph_st *graph) {
  cudaGraph_t copy = hec_emulator_resize(NULL, 0, sizeof *copy);
  for (const hec_work *work = graph->first; work; work = work->next) append(copy, work);
  return copy;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  cudaError_t error = hec_emulator_enter(true);
  if (!stream || stream != capture.stream) return hec_emulator_leave(cudaErrorIllegalState);
  if (capture.spoiled) error = cudaErrorStreamCaptureInvalidated;
  *graph = error ? NULL : copy_of(&capture.graph);
  empty(&capture.graph, false);
  capture.stream = NULL;
  capture.spoiled = false;
  return hec_emulator_leave(error);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *runnable, cudaGraph_t graph,
                                          unsigned long long flags) {
  (void)flags;
  cudaError_t error = hec_emulator_enter(false);
  if (!error) *runnable = copy_of(graph);
  return hec_emulator_leave(error);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  cudaError_t error = hec_emulator_enter(false);
  for (const hec_work *work = runnable->first; work && !error; work = work->next)
    error = hec_emulator_submit(stream, work);
  return hec_emulator_leave(error);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  cudaError_t error = hec_emulator_enter(true);
  if (!error) {
    empty(graph, false);
    free(graph);
  }
  return hec_emulator_leave(error);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) { return cudaGraphDestroy(runnable); }

// NOLINTEND(readability-identifier-naming)
