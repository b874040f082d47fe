// Runs a design on the first FPGA that XRT finds. HEC_XCLBIN names the linked design.
#include "hls/driver.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <xrt/xrt_kernel.h>

static xrtDeviceHandle device;
static xuid_t design;
// Each is opened by its first launch, and only one thread at a time has its coprocessor.
static xrtKernelHandle kernels[HEC_HLS_MOST_COPROCESSORS];

static void load_design(void) {
  const char *file = getenv("HEC_XCLBIN");
  xrtDeviceHandle opened = file ? xrtDeviceOpen(0) : NULL;
  if (!opened) return;
  if (xrtDeviceLoadXclbinFile(opened, file) == 0 && xrtDeviceGetXclbinUUID(opened, design) == 0)
    device = opened;
  else
    xrtDeviceClose(opened);
}

static xrtKernelHandle kernel_of(int coprocessor) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_design);
  if (device && !kernels[coprocessor]) {
    char name[64];
    (void)snprintf(name, sizeof name, "hec_coprocessor:{hec_coprocessor_%d}", coprocessor + 1);
    kernels[coprocessor] = xrtPLKernelOpen(device, design, name);
  }
  return kernels[coprocessor];
}

// Gives the ports from `index` on their buffers, runs, and frees them again.
static bool run_with_ports(xrtKernelHandle kernel, xrtRunHandle run, const hec_hls_port *ports,
                           size_t index, size_t count) {
  if (index == count) return xrtRunStart(run) == 0 && xrtRunWait(run) == ERT_CMD_STATE_COMPLETED;
  const hec_hls_port port = ports[index];
  if (port.bytes == 0) return run_with_ports(kernel, run, ports, index + 1, count);
  const int argument = (int)index + 1, group = xrtKernelArgGroupId(kernel, argument);
  xrtBufferHandle buffer = group < 0 ? NULL : xrtBOAlloc(device, port.bytes, 0, group);
  if (!buffer) return false;
  bool done = xrtRunSetArg(run, argument, buffer) == 0;
  if (done && index > 0)
    done = xrtBOWrite(buffer, port.rows, port.bytes, 0) == 0 &&
           xrtBOSync(buffer, XCL_BO_SYNC_BO_TO_DEVICE, port.bytes, 0) == 0;
  done = done && run_with_ports(kernel, run, ports, index + 1, count);
  if (done && index == 0)
    done = xrtBOSync(buffer, XCL_BO_SYNC_BO_FROM_DEVICE, port.bytes, 0) == 0 &&
           xrtBORead(buffer, port.rows, port.bytes, 0) == 0;
  xrtBOFree(buffer);
  return done;
}

hec_status hec_hls_launch(int coprocessor, int program, const hec_hls_port *ports, size_t count) {
  xrtKernelHandle kernel = kernel_of(coprocessor);
  xrtRunHandle run = kernel ? xrtRunOpen(kernel) : NULL;
  if (!run) return HEC_ERROR_FPGA;
  const bool done =
      xrtRunSetArg(run, 0, program) == 0 && run_with_ports(kernel, run, ports, 0, count);
  xrtRunClose(run);
  return done ? HEC_OK : HEC_ERROR_FPGA;
}
