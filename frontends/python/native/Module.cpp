// `hec._native`.
#include "frontends/python/native/Application.h"
#include "frontends/python/native/Encoder.h"
#include "frontends/python/native/Function.h"
#include "frontends/python/native/Poly.h"
#include "frontends/python/native/Program.h"
#include "frontends/python/native/Sampler.h"
#include "frontends/python/native/Session.h"

namespace hec::python {

/// After `Type.__new__(Type)` with no `__init__`, pybind11 would allocate a value when it is first
/// used, and construct none there.
static void refuseUnmadeValues(const py::module_ &module) {
  for (auto [name, member] : py::dict(module.attr("__dict__")))
    if (PyType_Check(member.ptr()))
      for (auto *type : py::detail::all_type_info(reinterpret_cast<PyTypeObject *>(member.ptr())))
        type->operator_new = [](size_t) -> void * {
          throw py::type_error("this object was never initialised; call its class, not __new__");
        };
}

} // namespace hec::python

PYBIND11_MODULE(_native, module) {
  using namespace hec::python;
  module.attr("version") = HEC_VERSION;
  defineLanguage(module);
  definePoly(module);
  defineSampler(module);
  defineEncoder(module);
  defineProgram(module);
  defineFunction(module);
  defineApplication(module);
  refuseUnmadeValues(module);
}
