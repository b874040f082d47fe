#include "frontends/python/native/Arrays.h"

#include "frontends/python/native/DLPack.h"
#include "frontends/python/native/Gpu.h"

using namespace pybind11::literals;

namespace hec::python {
namespace {

std::string spellShape(llvm::ArrayRef<int64_t> shape) {
  return llvm::formatv("({0}{1})", llvm::iterator_range(shape), shape.size() == 1 ? "," : "");
}

/// NumPy's name for the items of a buffer.
std::string dtypeOf(const Py_buffer &buffer, py::handle value) {
  llvm::StringRef code = llvm::StringRef(buffer.format).ltrim("@=<");
  if (code == "L" || code == "Q" || code == "I") return buffer.itemsize == 4 ? "uint32" : "uint64";
  return py::str(py::getattr(value, "dtype", py::str(typeName(value))));
}

Place placeOf(py::handle value, const llvm::Twine &role) {
  // The common case goes without a call into Python.
  if (llvm::StringRef(Py_TYPE(value.ptr())->tp_name) == "numpy.ndarray" ||
      !py::hasattr(value, "__dlpack_device__"))
    return Place::Host;
  auto [type, ordinal] = value.attr("__dlpack_device__")().cast<std::pair<int, int>>();
  if (type == dlpack::Cpu || type == dlpack::CudaHost) return Place::Host;
  if (type != dlpack::Cuda && type != dlpack::CudaManaged)
    raise(PyExc_BufferError, "{0} is on a device of DLPack's type {1}; hec takes the CPU and CUDA",
          role.str(), type);
  if (ordinal != gpu::ordinal())
    raise(PyExc_BufferError, "{0} is on GPU {1}, and the current one is {2}", role.str(), ordinal,
          gpu::ordinal());
  return Place::Gpu;
}

py::object borrow(py::handle producer, py::handle stream) {
  py::object method = producer.attr("__dlpack__");
  try {
    return method("stream"_a = stream, "max_version"_a = py::make_tuple(dlpack::kMajorVersion, 0));
  } catch (const py::error_already_set &error) {
    // That is how the protocol finds a producer from before 1.0.
    if (!error.matches(PyExc_TypeError)) throw;
    return method("stream"_a = stream);
  }
}

/// Takes over what a capsule of this kind holds; `owner` gives it back.
template <typename Managed> Managed *consume(py::handle capsule, py::object &owner) {
  if (!PyCapsule_IsValid(capsule.ptr(), Managed::kName)) return nullptr;
  auto *managed = static_cast<Managed *>(PyCapsule_GetPointer(capsule.ptr(), Managed::kName));
  owner = py::capsule(managed, [](void *pointer) {
    auto *used = static_cast<Managed *>(pointer);
    if (used->deleter) used->deleter(used);
  });
  PyCapsule_SetName(capsule.ptr(), Managed::kUsedName);
  return managed;
}

template <typename Managed> struct Loan {
  Managed managed;
  std::array<int64_t, 2> shape, strides;
  py::object owner;
};

template <typename Managed>
py::capsule lendAs(Managed managed, const Region &words, Format format, py::object owner) {
  auto [deviceType, deviceId] = deviceOf(words.block->place);
  auto *loan = new Loan<Managed>{managed, format.shape(), {format.shape()[1], 1}, std::move(owner)};
  loan->managed.tensor = {.data = words.data,
                          .deviceType = deviceType,
                          .deviceId = deviceId,
                          .rank = 2,
                          .typeCode = dlpack::UInt,
                          .bits = static_cast<uint8_t>(format.wordBytes * CHAR_BIT),
                          .lanes = 1,
                          .shape = loan->shape.data(),
                          .strides = loan->strides.data(),
                          .byteOffset = 0};
  loan->managed.manager = loan;
  loan->managed.deleter = [](Managed *self) {
    // A consumer may let go on any thread, and even after Python has ended.
    if (!Py_IsInitialized()) return;
    py::gil_scoped_acquire held;
    delete static_cast<Loan<Managed> *>(self->manager);
  };
  return py::capsule(&loan->managed, Managed::kName, [](PyObject *capsule) {
    if (!PyCapsule_IsValid(capsule, Managed::kName)) return;
    auto *unused = static_cast<Managed *>(PyCapsule_GetPointer(capsule, Managed::kName));
    unused->deleter(unused);
  });
}

} // namespace

bool Array::isOne(py::handle value) {
  if (PyList_Check(value.ptr())) return false;
  return PyObject_CheckBuffer(value.ptr()) || py::hasattr(value, "__dlpack__");
}

Array::Description Array::readBuffer(py::handle value) {
  py::object view = checked(PyMemoryView_FromObject(value.ptr()));
  const Py_buffer &buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  first =
      std::make_shared<Block>(static_cast<char *>(buffer.buf), Place::Host, view, !buffer.readonly);
  return {dtypeOf(buffer, value),
          {buffer.shape, buffer.shape + buffer.ndim},
          {buffer.strides, buffer.strides + buffer.ndim}};
}

Array::Description Array::readTensor(py::handle value, Place place, const llvm::Twine &role) {
  // The producer makes our stream wait for the work that it has queued.
  py::object stream = place == Place::Gpu ? py::object(py::int_(gpu::kStream)) : py::none();
  py::object capsule = borrow(value, stream), owner;
  const dlpack::Tensor *tensor = nullptr;
  bool isWritable = true;
  if (auto *managed = consume<dlpack::ManagedVersioned>(capsule, owner)) {
    if (managed->major != dlpack::kMajorVersion)
      raise(PyExc_BufferError, "{0} uses DLPack {1}, and hec reads version 1", role.str(),
            managed->major);
    tensor = &managed->tensor;
    isWritable = !(managed->flags & (dlpack::kReadOnly | dlpack::kIsCopied));
  } else if (auto *older = consume<dlpack::Managed>(capsule, owner)) {
    tensor = &older->tensor;
  } else {
    raise(PyExc_BufferError, "{0}: __dlpack__ returned no DLPack capsule", role.str());
  }
  first = std::make_shared<Block>(static_cast<char *>(tensor->data) + tensor->byteOffset, place,
                                  owner, isWritable);

  // PyTorch has few operations on unsigned words, so signed ones pass too.
  bool isInteger = tensor->typeCode <= dlpack::UInt && tensor->lanes == 1;
  Description description = {isInteger ? "uint" + std::to_string(tensor->bits) : "no integer type",
                             {tensor->shape, tensor->shape + tensor->rank},
                             llvm::SmallVector<int64_t, 2>(tensor->rank)};
  for (int64_t axis = tensor->rank - 1, dense = 1; axis >= 0; dense *= tensor->shape[axis--])
    description.strides[axis] =
        (tensor->strides ? tensor->strides[axis] : dense) * tensor->bits / 8;
  return description;
}

Array::Array(py::handle value, Format &format, const llvm::Twine &role) : shape(format.shape()) {
  Place place = placeOf(value, role);
  Description given = place == Place::Host && PyObject_CheckBuffer(value.ptr())
                          ? readBuffer(value)
                          : readTensor(value, place, role);
  if (format.wordBytes == 0)
    format.wordBytes = given.dtype == "uint32" && format.ring->type.fitsWords(32) ? 4 : 8;
  wordBytes = format.wordBytes;
  if (given.dtype != format.dtype())
    raise(PyExc_TypeError,
          "{0} must hold {1} words, not {2}; to pass coefficients, pass a list, as from .tolist()",
          role.str(), format.dtype(), given.dtype);

  // A lone row needs no axis of its own.
  if (shape[0] == 1 && llvm::ArrayRef(given.shape) == llvm::ArrayRef(shape[1]))
    strides = {0, given.strides[0]};
  else if (llvm::ArrayRef(given.shape) == llvm::ArrayRef(shape))
    strides = {given.strides[0], given.strides[1]};
  else
    raise(PyExc_ValueError, "{0} must have the shape {1}, which is {2} for {3}, not {4}",
          role.str(), spellShape(shape), format.ring->hasRows ? "(moduli, N)" : "(N, limbs)",
          spell(*format.ring), spellShape(given.shape));
}

bool Array::isDense() const {
  auto word = static_cast<int64_t>(wordBytes);
  return reinterpret_cast<uintptr_t>(first.data) % wordBytes == 0 && strides[1] == word &&
         (shape[0] == 1 || strides[0] == shape[1] * word);
}

/// Passes each word's offset in the array, its offset in a dense one, and its size as a constant.
template <typename Visit> void Array::forEachWord(Visit visit) const {
  auto loop = [&](auto bytes) {
    for (int64_t i = 0, dense = 0; i < shape[0]; ++i)
      for (int64_t j = 0; j < shape[1]; ++j, dense += bytes)
        visit(i * strides[0] + j * strides[1], dense, bytes);
  };
  if (wordBytes == sizeof(uint32_t)) return loop(std::integral_constant<int, sizeof(uint32_t)>());
  loop(std::integral_constant<int, sizeof(uint64_t)>());
}

std::pair<int64_t, size_t> Array::extent() const {
  int64_t low = 0, high = 0;
  for (auto [size, stride] : llvm::zip(shape, strides))
    (stride < 0 ? low : high) += (size - 1) * stride;
  return {low, high - low + wordBytes};
}

Region Array::gather() const {
  if (isDense()) return first;
  auto [start, bytes] = extent();
  Region strided = (first + start).at(Place::Host, bytes) + -start;
  Region dense = std::make_shared<Block>(shape[0] * shape[1] * wordBytes);
  forEachWord([&](int64_t from, int64_t to, auto size) {
    std::memcpy(dense.data + to, strided.data + from, size);
  });
  return dense;
}

void Array::scatter(const Region &words) const {
  auto [start, bytes] = extent();
  Region dense = words.at(Place::Host, shape[0] * shape[1] * wordBytes);
  Region strided = (first + start).at(Place::Host, bytes) + -start;
  forEachWord([&](int64_t to, int64_t from, auto size) {
    std::memcpy(strided.data + to, dense.data + from, size);
  });
  if (strided.block != first.block) copyBytes(strided + start, first + start, bytes);
}

void Array::listRuns(std::vector<std::pair<const char *, const char *>> &runs) const {
  forEachWord([&](int64_t offset, int64_t dense, auto size) {
    const char *word = first.data + offset;
    if (dense && runs.back().second == word)
      runs.back().second += size;
    else
      runs.emplace_back(word, word + size);
  });
}

std::pair<int, int> deviceOf(Place place) {
  if (place == Place::Gpu) return {dlpack::Cuda, gpu::ordinal()};
  return {dlpack::Cpu, 0};
}

py::capsule lend(const Region &words, Format format, py::object owner, bool versioned,
                 bool copied) {
  bool isWritable = words.block->isWritable;
  if (!versioned && !isWritable)
    raise(PyExc_BufferError, "a read-only value can be lent only by DLPack 1.0 or later");
  if (!versioned) return lendAs(dlpack::Managed{}, words, format, std::move(owner));
  dlpack::ManagedVersioned managed{};
  managed.major = dlpack::kMajorVersion;
  managed.flags = (isWritable ? 0 : dlpack::kReadOnly) | (copied ? dlpack::kIsCopied : 0);
  return lendAs(managed, words, format, std::move(owner));
}

} // namespace hec::python
