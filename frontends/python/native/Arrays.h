// Other libraries' arrays, which come through the buffer protocol or DLPack.
#pragma once

#include "frontends/python/native/Memory.h"
#include "frontends/python/native/Ring.h"

namespace hec::python {

/// The words of one ring element, with any strides and alignment.
class Array {
public:
  static bool isOne(py::handle value);
  /// Raises unless the type and shape are those of `format`. With `wordBytes` 0, the format is
  /// given that of the array.
  Array(py::handle value, Format &format, const llvm::Twine &role);

  bool isWritable() const { return first.block->isWritable; }
  /// Whether compiled code can use it where it is.
  bool isDense() const;
  /// The array itself if it is dense, and otherwise a dense copy on the host.
  Region gather() const;
  void scatter(const Region &words) const;
  /// Appends the first byte and the end of each run of its words.
  void listRuns(std::vector<std::pair<const char *, const char *>> &runs) const;

  Region first;

private:
  struct Description {
    std::string dtype;
    llvm::SmallVector<int64_t, 2> shape, strides;
  };

  Description readBuffer(py::handle value);
  Description readTensor(py::handle value, Place place, const llvm::Twine &role);
  /// The offset of its lowest byte from `first`, and the bytes from there to its highest.
  std::pair<int64_t, size_t> extent() const;
  template <typename Visit> void forEachWord(Visit visit) const;

  size_t wordBytes;
  std::array<int64_t, 2> shape;
  /// In bytes.
  std::array<int64_t, 2> strides;
};

/// DLPack's device type and number.
std::pair<int, int> deviceOf(Place place);

/// A DLPack capsule that keeps `owner` alive.
py::capsule lend(const Region &words, Format format, py::object owner, bool versioned, bool copied);

} // namespace hec::python
