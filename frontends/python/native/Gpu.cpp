#include "frontends/python/native/Gpu.h"

#include "frontends/python/native/Support.h"

namespace hec::python::gpu {
namespace {

struct Chosen {
  std::shared_ptr<const Executable> code;
  int ordinal;
};

/// Never destroyed, since values may outlive the interpreter's own clean-up.
const Chosen *chosen = nullptr;

py::object callError() { return imported("_errors", "CallError"); }

const Device &device() {
  if (!chosen) imported("_helpers", "start_gpu")();
  return *chosen->code->device();
}

void checkCurrent() {
  int current = orRaise(device().current(), callError());
  if (current != chosen->ordinal)
    raise(callError(), "this process uses GPU {0} for hec, but has made GPU {1} current",
          chosen->ordinal, current);
}

} // namespace

void adopt(const std::shared_ptr<const Executable> &code) {
  int current = orRaise(code->device()->current(), callError());
  if (!chosen) chosen = new Chosen{code, current};
  if (chosen->code->isEmulated() != code->isEmulated())
    raise(imported("_errors", "BuildError"),
          "one process cannot use both a GPU and the emulator, whose memories do not mix");
  checkCurrent();
}

int ordinal() {
  device();
  return chosen->ordinal;
}

DeviceMemory allocate(size_t bytes) {
  checkCurrent();
  return orRaise(device().allocate(bytes, /*secret=*/true), callError());
}

void transfer(void *to, const void *from, size_t bytes) {
  const Device &gpu = device();
  orRaise(withoutGil([&] { return gpu.transfer(to, from, bytes); }), callError());
}

} // namespace hec::python::gpu
