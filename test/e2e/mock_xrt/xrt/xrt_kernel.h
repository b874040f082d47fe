// The calls of XRT that runtime/hls/board/xrt.c makes.
#ifndef HEC_MOCK_XRT_KERNEL_H
#define HEC_MOCK_XRT_KERNEL_H

#include <stddef.h>
#include <stdint.h>

typedef void *xrtDeviceHandle, *xrtKernelHandle, *xrtRunHandle, *xrtBufferHandle;
typedef unsigned char xuid_t[16];
enum { XCL_BO_SYNC_BO_TO_DEVICE, XCL_BO_SYNC_BO_FROM_DEVICE, ERT_CMD_STATE_COMPLETED = 4 };

xrtDeviceHandle xrtDeviceOpen(unsigned index);
int xrtDeviceClose(xrtDeviceHandle device);
int xrtDeviceLoadXclbinFile(xrtDeviceHandle device, const char *file);
int xrtDeviceGetXclbinUUID(xrtDeviceHandle device, xuid_t design);
xrtKernelHandle xrtPLKernelOpen(xrtDeviceHandle device, const xuid_t design, const char *name);
int xrtKernelArgGroupId(xrtKernelHandle kernel, int argument);
xrtBufferHandle xrtBOAlloc(xrtDeviceHandle device, size_t bytes, uint64_t flags, uint32_t group);
int xrtBOFree(xrtBufferHandle buffer);
int xrtBOWrite(xrtBufferHandle buffer, const void *from, size_t bytes, size_t offset);
int xrtBORead(xrtBufferHandle buffer, void *to, size_t bytes, size_t offset);
int xrtBOSync(xrtBufferHandle buffer, int direction, size_t bytes, size_t offset);
xrtRunHandle xrtRunOpen(xrtKernelHandle kernel);
int xrtRunSetArg(xrtRunHandle run, int argument, ...);
int xrtRunStart(xrtRunHandle run);
int xrtRunWait(xrtRunHandle run);
int xrtRunClose(xrtRunHandle run);

#endif
