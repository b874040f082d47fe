// The structures of DLPack 1.0, by which array libraries lend each other memory.
#pragma once

#include <cstdint>

namespace hec::python::dlpack {

enum DeviceType : uint8_t { Cpu = 1, Cuda = 2, CudaHost = 3, CudaManaged = 13 };
enum TypeCode : uint8_t { Int = 0, UInt = 1 };

constexpr uint32_t kMajorVersion = 1;
constexpr uint64_t kReadOnly = 1, kIsCopied = 2;

struct Tensor {
  void *data;
  int32_t deviceType;
  int32_t deviceId;
  int32_t rank;
  TypeCode typeCode;
  uint8_t bits;
  uint16_t lanes;
  int64_t *shape;
  /// In items. Null for a dense array in C's order.
  int64_t *strides;
  uint64_t byteOffset;
};

/// What producers from before 1.0 lend.
struct Managed {
  static constexpr const char *kName = "dltensor", *kUsedName = "used_dltensor";

  Tensor tensor;
  void *manager;
  void (*deleter)(Managed *);
};

struct ManagedVersioned {
  static constexpr const char *kName = "dltensor_versioned", *kUsedName = "used_dltensor_versioned";

  uint32_t major, minor;
  void *manager;
  void (*deleter)(ManagedVersioned *);
  uint64_t flags;
  Tensor tensor;
};

} // namespace hec::python::dlpack
