// Keys, ciphertexts and the runtime's application, for `_application.py`.
#include "frontends/python/native/Application.h"

#include "compiler/Driver/Application.h"
#include "compiler/Driver/Progress.h"
#include "frontends/python/native/Program.h"

#include <pybind11/numpy.h>

namespace hec::python {
namespace {

struct Stored {
  Object object;
};

template <hec_kind Kind> struct StoredAs : Stored {};
using Ciphertext = StoredAs<HEC_CIPHERTEXT>;

void check(llvm::Error error) {
  if (!error) return;
  hec_status status = HEC_ERROR_INVALID_ARGUMENT;
  std::string message;
  llvm::handleAllErrors(std::move(error), [&](const llvm::ErrorInfoBase &info) {
    message = info.message();
    if (info.isA<RuntimeError>()) status = static_cast<const RuntimeError &>(info).status;
  });
  switch (status) {
  case HEC_ERROR_STOPPED: throw py::error_already_set();
  case HEC_ERROR_OUT_OF_MEMORY: throw std::bad_alloc();
  case HEC_ERROR_FILE: raiseText(PyExc_OSError, message);
  case HEC_ERROR_SECRET_KEY_EXISTS: raiseText(PyExc_FileExistsError, message);
  default: raiseText(imported("_errors", "DataError"), message);
  }
}

template <typename Work> auto detached(const Work &work) {
  auto result = withoutGil(std::cref(work));
  check(result.takeError());
  return std::move(*result);
}

template <hec_kind Kind> py::object wrapAs(const Object &object) {
  return py::cast(StoredAs<Kind>{{object}});
}

py::object wrap(const Object &object) {
  static constexpr std::array kWrappers = {wrapAs<HEC_SECRET_KEY>, wrapAs<HEC_PUBLIC_KEY>,
                                           wrapAs<HEC_EVALUATION_KEYS>, wrapAs<HEC_CIPHERTEXT>};
  return kWrappers[hec_object_kind(object.get()) - HEC_SECRET_KEY](object);
}

/// None stands for a key that is missing.
Object unwrap(py::handle value) {
  if (value.is_none()) return nullptr;
  if (!py::isinstance<Stored>(value))
    raise(PyExc_TypeError,
          "expected a key or a ciphertext, not {0}; they come from keygen, encrypt and hec.load",
          typeName(value));
  return value.cast<const Stored &>().object;
}

py::bytes bytesOf(const Stored &self) {
  const hec_object *object = self.object.get();
  if (hec_object_kind(object) == HEC_SECRET_KEY)
    raise(PyExc_TypeError, "a secret key is never pickled or copied; save it to a file");
  py::bytes bytes(nullptr, hec_object_size(object));
  hec_object_write(object, PyBytes_AsString(bytes.ptr()));
  return bytes;
}

template <hec_kind Kind> auto defineKind(py::module_ &module, const char *name, const char *about) {
  py::class_<StoredAs<Kind>, Stored> type(module, name, py::is_final(), about);
  type.attr("__module__") = "hec";
  return type;
}

void defineObjects(py::module_ &module) {
  py::class_<Stored>(module, "Stored", "A key or a ciphertext, which never changes.")
      .def(
          "save",
          [](const Stored &self, py::handle path) {
            const std::string name = encoded(path);
            check(withoutGil([&] {
              return RuntimeError::of(hec_object_save(self.object.get(), name.c_str()));
            }));
          },
          py::arg("path"), "Writes its file, whole or not at all. No secret key is overwritten.")
      .def_property_readonly(
          "parameters",
          [](const Stored &self) { return decoded(hec_object_parameters(self.object.get())); })
      .def("__bytes__", bytesOf)
      .def("__reduce__",
           [](const Stored &self) {
             return py::make_tuple(imported("_application", "load"), py::make_tuple(bytesOf(self)));
           })
      .def("__repr__", [](py::handle self) {
        const llvm::StringRef parameters = hec_object_parameters(unwrap(self).get());
        return py::str("<hec.{} for {}>")
            .format(py::type::of(self).attr("__name__"), decoded(parameters.split(';').first));
      });
  defineKind<HEC_SECRET_KEY>(module, "SecretKey", "Decrypts. It is wiped when it is dropped.");
  defineKind<HEC_PUBLIC_KEY>(module, "PublicKey", "Encrypts.");
  defineKind<HEC_EVALUATION_KEYS>(module, "EvaluationKeys", "What a server needs for one program.");
  defineKind<HEC_CIPHERTEXT>(module, "Ciphertext", "Encrypted rows, each of the same vectors.")
      .def_property_readonly(
          "rows", [](const Ciphertext &self) { return hec_object_rows(self.object.get()); })
      .def_property_readonly("sizes", [](const Ciphertext &self) {
        std::vector<size_t> sizes(hec_object_vectors(self.object.get()));
        for (auto [index, size] : llvm::enumerate(sizes))
          size = hec_object_vector_size(self.object.get(), index);
        return sizes;
      });

  module.def("load_object", [](py::handle path) {
    return wrap(detached([name = encoded(path)] { return loadObject(name); }));
  });
  module.def("read_object", [](std::string_view bytes) {
    return wrap(detached([&] { return readObject(bytes); }));
  });
  module.def("save_keys",
             [](py::handle folder, py::handle secret, py::handle publicKey, py::handle evaluation) {
               const Keys keys{unwrap(secret), unwrap(publicKey), unwrap(evaluation)};
               const std::string name = encoded(folder);
               check(withoutGil([&] { return keys.save(name); }));
             });
}

Application create(Loaded &loaded) {
  std::optional<Context> context;
  loaded.withContext([&](Context &first) { return first.clone().moveInto(context); });
  return detached([&] { return Application::create(*context); });
}

/// Only the main thread gets signals, and another must not take the GIL while Python exits.
void configure(Application &self, bool showsProgress, bool isMainThread) {
  self.showsProgress = showsProgress;
  self.goesOn = [isMainThread] {
    if (!isMainThread) return true;
    const py::gil_scoped_acquire held;
    return PyErr_CheckSignals() == 0;
  };
}

py::tuple keygen(Application &self, py::handle secret, bool insecure,
                 std::optional<uint64_t> seed) {
  const Keys keys =
      detached([&, own = unwrap(secret)] { return self.keygen(own, insecure, seed); });
  return py::make_tuple(keys.secret ? wrap(keys.secret)
                                    : py::reinterpret_borrow<py::object>(secret),
                        wrap(keys.publicKey), wrap(keys.evaluation));
}

py::object encrypt(Application &self, py::handle key,
                   const py::array_t<double, py::array::c_style> &values,
                   const std::optional<std::string> &argument, std::optional<uint64_t> seed) {
  const size_t input = orRaise(self.findInput(argument), PyExc_TypeError);
  const std::vector<size_t> shape(values.shape(), values.shape() + values.ndim());
  const llvm::ArrayRef<double> numbers(values.data(), values.size());
  return wrap(
      detached([&, own = unwrap(key)] { return self.encrypt(own, input, numbers, shape, seed); }));
}

py::object run(Application &self, py::handle keys, const py::tuple &inputs) {
  std::vector<Object> ciphertexts;
  for (py::handle input : inputs) ciphertexts.push_back(unwrap(input));
  return wrap(detached([&, own = unwrap(keys)] { return self.run(own, ciphertexts); }));
}

py::array_t<double> decrypt(Application &self, py::handle secret, py::handle ciphertext,
                            std::optional<int> precision) {
  const Numbers numbers = detached([&, key = unwrap(secret), own = unwrap(ciphertext)] {
    return self.decrypt(key, own, precision);
  });
  return py::array_t<double>(numbers.shape, numbers.values.data());
}

} // namespace

void defineApplication(py::module_ &module) {
  defineObjects(module);
  py::class_<Application>(module, "Application", "It serves one thread at a time.")
      .def(py::init(&create))
      .def_property_readonly("is_exact", &Application::isExact)
      .def_property_readonly("inputs", &Application::inputs)
      .def("configure", configure)
      .def("keygen", keygen)
      .def("encrypt", encrypt)
      .def("run", run)
      .def("decrypt", decrypt);
  py::class_<Progress>(module, "Progress", "Reports on standard error until it is closed.")
      .def(py::init<std::string>())
      .def("set", &Progress::set)
      .def("close", &Progress::close);
}

} // namespace hec::python
