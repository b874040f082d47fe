// A board that runs the C simulation. A buffer has a copy on each side, so a missing sync shows.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xrt/xrt_kernel.h>

enum { MOST_ARGUMENTS = 4 };

void hec_coprocessor(int program, void *results, void *operands, void *keys);

typedef struct mock_buffer {
  char *host, *device;
} mock_buffer;

typedef struct mock_run {
  int program;
  void *ports[MOST_ARGUMENTS];
} mock_run;

static int board;

xrtDeviceHandle xrtDeviceOpen(unsigned index) { return index ? NULL : &board; }
int xrtDeviceClose(xrtDeviceHandle device) { return 0; }
int xrtDeviceLoadXclbinFile(xrtDeviceHandle device, const char *file) { return access(file, R_OK); }
int xrtDeviceGetXclbinUUID(xrtDeviceHandle device, xuid_t design) { return 0; }

xrtKernelHandle xrtPLKernelOpen(xrtDeviceHandle device, const xuid_t design, const char *name) {
  printf("opened %s\n", name);
  return &board;
}

int xrtKernelArgGroupId(xrtKernelHandle kernel, int argument) {
  return argument < MOST_ARGUMENTS ? 0 : -1;
}

xrtBufferHandle xrtBOAlloc(xrtDeviceHandle device, size_t bytes, uint64_t flags, uint32_t group) {
  mock_buffer *buffer = calloc(1, sizeof *buffer + 2 * bytes);
  *buffer = (mock_buffer){(char *)(buffer + 1), (char *)(buffer + 1) + bytes};
  return buffer;
}

int xrtBOFree(xrtBufferHandle buffer) {
  free(buffer);
  return 0;
}

int xrtBOWrite(xrtBufferHandle buffer, const void *from, size_t bytes, size_t offset) {
  return !memcpy(((mock_buffer *)buffer)->host + offset, from, bytes);
}

int xrtBORead(xrtBufferHandle buffer, void *to, size_t bytes, size_t offset) {
  return !memcpy(to, ((mock_buffer *)buffer)->host + offset, bytes);
}

int xrtBOSync(xrtBufferHandle buffer, int direction, size_t bytes, size_t offset) {
  char *host = ((mock_buffer *)buffer)->host + offset;
  char *device = ((mock_buffer *)buffer)->device + offset;
  return !(direction == XCL_BO_SYNC_BO_TO_DEVICE ? memcpy(device, host, bytes)
                                                 : memcpy(host, device, bytes));
}

xrtRunHandle xrtRunOpen(xrtKernelHandle kernel) { return calloc(1, sizeof(mock_run)); }

int xrtRunSetArg(xrtRunHandle run, int argument, ...) {
  va_list value;
  va_start(value, argument);
  if (argument == 0)
    ((mock_run *)run)->program = va_arg(value, int);
  else
    ((mock_run *)run)->ports[argument] = va_arg(value, mock_buffer *)->device;
  va_end(value);
  return 0;
}

int xrtRunStart(xrtRunHandle run) { return 0; }

int xrtRunWait(xrtRunHandle run) {
  const mock_run *given = run;
  hec_coprocessor(given->program, given->ports[1], given->ports[2], given->ports[3]);
  return ERT_CMD_STATE_COMPLETED;
}

int xrtRunClose(xrtRunHandle run) {
  free(run);
  return 0;
}
