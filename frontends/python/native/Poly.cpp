#include "frontends/python/native/Poly.h"

#include "frontends/builder/Value.h"
#include "frontends/python/native/Arrays.h"
#include "frontends/python/native/Coefficients.h"
#include "frontends/python/native/DLPack.h"
#include "frontends/python/native/Integers.h"

using namespace pybind11::literals;

namespace hec::python {
namespace {

PyTypeObject *polyType = nullptr;

Format coefficientsOf(const Ring &ring) { return {.ring = &ring}; }

/// `poly` is reduced, and of the right ring.
Poly converted(const Poly &poly, Format format) {
  Poly result(poly.format, poly.words);
  if (result.format.ntt != format.ntt) {
    py::object other = imported("_helpers", "change_form")(result);
    result = other.cast<Poly>();
    result.words.block->isSecret = poly.words.block->isSecret;
    result.words = result.words.at(poly.place(), result.format.bytes());
  }
  if (result.format.wordBytes == format.wordBytes) return result;
  Poly resized(format);
  resized.words.block->isSecret = poly.words.block->isSecret;
  result.format.withWords(result.onHost().data, [&](auto *from) {
    format.withWords(resized.words.data, [&](auto *to) { std::copy_n(from, format.words(), to); });
  });
  return {format, resized.words.at(poly.place(), format.bytes())};
}

Poly fromCoefficients(py::handle values, Format format, const llvm::Twine &role) {
  if (!PySequence_Check(values.ptr()) || py::isinstance<py::str>(values))
    raise(PyExc_TypeError, "{0} must be a hec.Poly, a list of integers or an array, not {1}",
          role.str(), typeName(values));
  py::object items = checked(PySequence_Fast(values.ptr(), "expected a sequence"));
  // The format that the transform's kernel takes, or else the final one.
  Poly poly(format.ntt ? coefficientsOf(*format.ring) : format);
  storeCoefficients(poly.format, poly.words.data, [&](size_t index, BigInt &result) {
    // Each time, since an item's __index__ may change the list.
    if (size_t size = PySequence_Fast_GET_SIZE(items.ptr()); size != format.ring->degree)
      raise(PyExc_ValueError, "{0} must have {1} coefficients, not {2}", role.str(),
            format.ring->degree, size);
    py::handle item = PySequence_Fast_GET_ITEM(items.ptr(), index);
    if (PyLong_Check(item.ptr())) return readInteger(item, result);
    if (!PyIndex_Check(item.ptr()) && !isNumpyBool(item))
      raise(PyExc_TypeError, "coefficient {0} of {1} must be an integer, not {2}", index,
            role.str(), typeName(item));
    result = toBigInt(py::reinterpret_borrow<py::object>(item));
  });
  return converted(poly, format);
}

Poly fromArray(py::handle value, Format format, const llvm::Twine &role, bool check = true) {
  Array array(value, format, role);
  Poly poly(format, array.gather());
  poly.isSuspect = true;
  poly.isTrusted = !check;
  poly.check(role);
  poly.words = poly.words.at(array.first.block->place, format.bytes());
  return poly;
}

Poly fromConstant(const BigInt &constant, Format format) {
  Poly poly(coefficientsOf(*format.ring));
  storeCoefficients(poly.format, poly.words.data,
                    [&](size_t index, BigInt &result) { result = index ? BigInt(0) : constant; });
  return converted(poly, format);
}

py::list toList(Poly &poly, bool centered) {
  poly.check("this hec.Poly");
  Poly plain =
      converted({poly.format, poly.onHost()}, {poly.format.ring, poly.format.wordBytes, false});
  return loadCoefficients(plain.format, plain.words.data, plain.format.ring->degree, centered);
}

/// Keeps a `hec.Poly` alive, and marks it as open to writes for as long.
py::capsule viewOf(py::handle self) {
  ++Poly::from(self)->views;
  Poly::from(self)->isSuspect = true;
  void (*close)(void *) = [](void *pointer) {
    --Poly::from(py::reinterpret_steal<py::object>(static_cast<PyObject *>(pointer)))->views;
  };
  return {static_cast<const void *>(self.inc_ref().ptr()), close};
}

py::capsule toDlpack(py::object self, py::handle stream,
                     std::optional<std::pair<unsigned, unsigned>> maxVersion,
                     std::optional<std::pair<int, int>> device, std::optional<bool> copy) {
  // Every call and copy has ended by the time that it returns, so `stream` has nothing to wait for.
  Place own = self.cast<const Poly &>().place();
  Place wanted = !device ? own : device->first == dlpack::Cpu ? Place::Host : Place::Gpu;
  bool copies = copy.value_or(wanted != own);
  if ((device && *device != deviceOf(wanted)) || (wanted != own && !copies))
    raise(PyExc_BufferError, "this hec.Poly is not on that device");
  if (copies) self = py::cast(Poly::from(self)->copyTo(wanted));
  const Poly &poly = *Poly::from(self);
  if (wanted == Place::Gpu) poly.words.block->preventReuse();
  return lend(poly.words, poly.format, viewOf(self),
              maxVersion && maxVersion->first >= dlpack::kMajorVersion, copies);
}

/// What NumPy reads through `__array_interface__`. Its DLPack arrays were long read-only.
py::object toNumpy(py::handle self) {
  const auto &poly = self.cast<const Poly &>();
  if (poly.place() == Place::Gpu)
    raise(PyExc_TypeError, "this hec.Poly is on the GPU; copy it with .to('cpu'), or lend it to "
                           "CuPy or PyTorch with their from_dlpack");
  auto [rows, columns] = poly.format.shape();
  py::dict interface("version"_a = 3, "shape"_a = py::make_tuple(rows, columns),
                     "typestr"_a = "<u" + std::to_string(poly.format.wordBytes),
                     "data"_a = py::make_tuple(reinterpret_cast<uintptr_t>(poly.words.data),
                                               !poly.words.block->isWritable));
  py::object base = py::module_::import("types").attr("SimpleNamespace")(
      "__array_interface__"_a = interface, "owner"_a = viewOf(self));
  return py::module_::import("numpy").attr("asarray")(base);
}

py::object moveTo(py::object self, const std::string &device) {
  if (device != "cpu" && device != "cuda")
    raise(PyExc_ValueError, "unknown device '{0}'; the devices are cpu and cuda", device);
  Place place = device == "cpu" ? Place::Host : Place::Gpu;
  Poly &poly = self.cast<Poly &>();
  if (poly.place() == place) return self;
  // A check costs least on the host.
  if (place == Place::Gpu) poly.check("this hec.Poly");
  Poly moved = poly.copyTo(place);
  if (place == Place::Gpu) moved.markReduced();
  return py::cast(std::move(moved));
}

/// Whether it stands for an element of the ring, as a constant or as the coefficients.
bool isLiteral(py::handle value, const Ring &ring) {
  if (!PyList_Check(value.ptr()) && !PyTuple_Check(value.ptr())) return isInteger(value);
  return py::len(value) == ring.degree && std::all_of(value.begin(), value.end(), isInteger);
}

py::object areEqual(Poly &left, py::object right) {
  const Ring &ring = *left.format.ring;
  if (isLiteral(right, ring)) right = py::cast(makePoly(ring, right, {}, {}, /*check=*/true));
  if (!Poly::from(right)) return py::reinterpret_borrow<py::object>(Py_NotImplemented);
  if (Poly::from(right)->format.ring != &ring) return py::bool_(false);
  left.check("this hec.Poly");
  Region other = wordsOf(right, left.format, "the other hec.Poly");
  return py::bool_(std::memcmp(left.onHost().data, other.at(Place::Host, left.format.bytes()).data,
                               left.format.bytes()) == 0);
}

std::string represent(Poly &poly) {
  constexpr size_t kShown = 4, kLongest = 24;
  const Format &format = poly.format;
  std::string text = "<hec.Poly in " + spell(*format.ring);
  if (format.wordBytes == sizeof(uint32_t)) text += ", word=32";
  if (poly.place() == Place::Gpu) text += ", on cuda";
  if (format.ntt) return text + ", in NTT form>";
  if (poly.words.block->isSecret) return text + ", contents hidden>";
  size_t count = std::min(kShown, format.ring->degree);
  Region words = poly.onHost();
  std::vector<std::string> shown;
  for (py::handle each : loadCoefficients(format, words.data, count, false))
    shown.push_back(builder::spell(toBigInt(each), kLongest));
  if (count < format.ring->degree) shown.emplace_back("...");
  return text + ": [" + llvm::join(shown, ", ") + "]>";
}

using State = std::tuple<RingHandle, int, bool, bool, py::bytes>;

State save(const Poly &poly) {
  return {RingHandle{poly.format.ring}, static_cast<int>(poly.format.wordBytes * CHAR_BIT),
          poly.format.ntt, poly.words.block->isSecret,
          py::bytes(poly.onHost().data, poly.format.bytes())};
}

Format formatOf(const Ring &ring, bool ntt, int word) {
  if (ntt && !ring.type.hasNtt()) raise(PyExc_ValueError, "{0} has no NTT form", spell(ring));
  if (word != 32 && word != 64) raise(PyExc_ValueError, "word must be 32 or 64, not {0}", word);
  return {&ring, word == 32 && ring.type.fitsWords(32) ? sizeof(uint32_t) : sizeof(uint64_t), ntt};
}

Poly restore(const State &state) {
  const auto &[ring, word, ntt, isSecret, bytes] = state;
  Poly poly(formatOf(*ring.ring, ntt, word));
  auto words = static_cast<std::string_view>(bytes);
  if (words.size() != poly.format.bytes()) raise(PyExc_ValueError, "this pickle is damaged");
  llvm::copy(words, poly.words.data);
  poly.words.block->isSecret = isSecret;
  poly.isSuspect = true;
  return poly;
}

} // namespace

Poly *Poly::from(py::handle value) {
  return Py_IS_TYPE(value.ptr(), polyType) ? &value.cast<Poly &>() : nullptr;
}

void Poly::check(const llvm::Twine &role) {
  if (isTrusted || (!isSuspect && !words.block->isForeign())) return;
  format.checkReduced(onHost().data, role);
  markReduced();
}

Poly Poly::copyTo(Place place) const {
  Poly result(format, std::make_shared<Block>(format.bytes(), place));
  copyBytes(words, result.words, format.bytes());
  result.isSuspect = !isTrusted && (isSuspect || words.block->isForeign());
  return result;
}

void checkRing(const Poly &poly, const Ring &ring, const llvm::Twine &role) {
  if (poly.format.ring != &ring)
    raise(PyExc_TypeError, "{0} must be an element of {1}, not of {2}", role.str(), spell(ring),
          spell(*poly.format.ring));
}

Region wordsOf(py::handle value, Format format, const llvm::Twine &role) {
  if (Poly *poly = Poly::from(value)) {
    checkRing(*poly, *format.ring, role);
    poly->check(role);
    return poly->format == format ? poly->words : converted(*poly, format).words;
  }
  return (Array::isOne(value) ? fromArray(value, format, role)
                              : fromCoefficients(value, format, role))
      .words;
}

Poly makePoly(const Ring &ring, py::handle values, std::optional<bool> ntt, std::optional<int> word,
              bool check) {
  constexpr const char *kRole = "the value";
  if (Poly *poly = Poly::from(values)) {
    Format format = formatOf(ring, ntt.value_or(poly->format.ntt),
                             word.value_or(poly->format.wordBytes * CHAR_BIT));
    Poly result(format, wordsOf(values, format, kRole));
    return result.words.data == poly->words.data ? result.copyTo(result.place()) : result;
  }
  Format format = formatOf(ring, ntt.value_or(false), word.value_or(64));
  if (isInteger(values)) return fromConstant(toBigInt(values), format);
  if (!Array::isOne(values)) return fromCoefficients(values, format, kRole);
  if (!word) format.wordBytes = 0;
  return fromArray(values, format, kRole, check);
}

void definePoly(py::module_ &module) {
  py::class_<Poly> type(module, "Poly", py::is_final(),
                        R"(An element of a ring, held as its boundary words.

`values` is a list of N integers of any size and sign, which are reduced; one integer, for the
constant polynomial; another Poly of the ring, which is copied; or an array of reduced words, whose
memory is shared if it is dense and aligned. `ntt` and `word` choose the form and the word size. An
array's words are taken to be in that form already. They are checked whenever they are used, unless
`check` is False, which promises that they stay reduced. `ring(values)` does the same.)");
  polyType = reinterpret_cast<PyTypeObject *>(type.ptr());
  type.attr("__module__") = "hec";
  // NumPy's operators would otherwise do plain arithmetic on the words.
  type.attr("__array_ufunc__") = py::none();
  type.def(py::init([](RingHandle ring, py::handle values, std::optional<bool> ntt,
                       std::optional<int> word,
                       bool check) { return makePoly(*ring.ring, values, ntt, word, check); }),
           "ring"_a, "values"_a = 0, py::kw_only(), "ntt"_a = py::none(), "word"_a = py::none(),
           "check"_a = true)
      .def_property_readonly("ring", [](const Poly &poly) { return RingHandle{poly.format.ring}; })
      .def_property_readonly(
          "ntt", [](const Poly &poly) { return poly.format.ntt; },
          "Whether the words are in NTT form.")
      .def_property_readonly(
          "word", [](const Poly &poly) { return poly.format.wordBytes * CHAR_BIT; },
          "The bits of a word: 32 or 64.")
      .def("tolist", toList, py::kw_only(), "centered"_a = false,
           "The coefficients, whatever the form: in [0, q), or if `centered` in [-q/2, q/2).")
      .def("numpy", toNumpy,
           "The words, not copied: (moduli, N) for an RNS basis, (N, limbs) for a wide modulus.")
      .def_property_readonly(
          "device", [](const Poly &poly) { return poly.place() == Place::Gpu ? "cuda" : "cpu"; },
          "Where the words are: 'cpu' or 'cuda'.")
      .def("to", moveTo, "device"_a,
           "Itself if it is on 'cpu' or 'cuda' as asked, or else a copy there.")
      .def(
          "copy", [](const Poly &poly) { return poly.copyTo(poly.place()); },
          "The same value in memory of its own.")
      .def(
          "__array__",
          [](py::handle self, py::handle dtype, py::handle copy) {
            return py::module_::import("numpy").attr("asarray")(toNumpy(self), dtype,
                                                                "copy"_a = copy);
          },
          "dtype"_a = py::none(), "copy"_a = py::none())
      .def("__dlpack__", toDlpack, py::kw_only(), "stream"_a = py::none(),
           "max_version"_a = py::none(), "dl_device"_a = py::none(), "copy"_a = py::none())
      .def("__dlpack_device__", [](const Poly &poly) { return deviceOf(poly.place()); })
      .def("__eq__", areEqual)
      .def("__repr__", represent)
      // Left to themselves, the oldest protocols of pickle would make pybind11 abort.
      .def("__reduce__",
           [](const Poly &poly) {
             return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"),
                                   py::make_tuple(py::type::of<Poly>()), save(poly));
           })
      .def(py::pickle([](const Poly &poly) { return save(poly); }, &restore));
  for (const char *name :
       {"__add__", "__sub__", "__mul__", "__radd__", "__rsub__", "__rmul__", "__pow__", "__neg__"})
    type.def(name, [](const Poly &, const py::args &) {
      raise(PyExc_TypeError, "a hec.Poly only holds data; compute in a @hec.kernel function, and "
                             "pass the Poly to that as an argument");
    });
}

} // namespace hec::python
