// The Python classes through which code reaches the builder.
#include "compiler/Analysis/Application.h"
#include "frontends/builder/Builtins.h"
#include "frontends/python/native/Integers.h"
#include "frontends/python/native/Poly.h"
#include "frontends/python/native/Session.h"

using namespace pybind11::literals;
using hec::builder::Binary;
using hec::builder::Unary;
using hec::builder::Value;

namespace hec::python {
namespace {

py::object callBuiltin(const std::string &name, const py::args &positional,
                       const py::kwargs &named) {
  return Session::evaluate([&](Session &session) {
    return call(session.builder, builder::makeBuiltins(&session.workspace.context).at(name),
                session.argumentsOf(positional, named));
  });
}

py::object attributeOf(py::handle object, const char *name) {
  return Session::evaluate(
      [&](Session &session) { return member(session.builder, session.fromPython(object), name); });
}

py::object applyBinary(Binary op, py::handle lhs, py::handle rhs) {
  return Session::evaluate([&](Session &session) {
    return apply(session.builder, op, session.fromPython(lhs), session.fromPython(rhs));
  });
}

void defineTraced(py::module_ &module) {
  py::class_<Traced> type(module, "Traced", py::is_final(),
                          "A polynomial or run-time int inside a kernel. It has a type but no "
                          "value yet, and what is done to it becomes the kernel's code.");
  type.attr("__module__") = "hec";
  // NumPy's integers then leave their operators to ours.
  type.attr("__array_ufunc__") = py::none();
  // Sets and dictionaries may hold polynomials, by identity. Looking up an int would be a branch.
  type.def("__hash__", [](py::handle self) {
    if (self.cast<const Traced &>().value.asRunTimeInt())
      (void)py::bool_(py::reinterpret_borrow<py::object>(self));
    return std::hash<PyObject *>()(self.ptr());
  });

  constexpr std::array kBinary = {"add", "sub",    "mul",    "truediv", "floordiv", "mod",
                                  "pow", "lshift", "rshift", "and",     "or",       "xor",
                                  "eq",  "ne",     "lt",     "le",      "gt",       "ge"};
  static_assert(kBinary.size() == llvm::to_underlying(Binary::GreaterEqual) + 1);
  for (auto [index, name] : llvm::enumerate(kBinary)) {
    auto op = static_cast<Binary>(index);
    type.def(llvm::formatv("__{0}__", name).str().c_str(),
             [op](py::handle self, py::handle other) { return applyBinary(op, self, other); });
    if (op < Binary::Equal)
      type.def(llvm::formatv("__r{0}__", name).str().c_str(),
               [op](py::handle self, py::handle other) { return applyBinary(op, other, self); });
  }
  auto unary = [](Unary op) {
    return [op](py::handle self) {
      return Session::evaluate(
          [&](Session &session) { return apply(session.builder, op, session.fromPython(self)); });
    };
  };
  auto known = [](py::handle self) {
    return Session::evaluate([&](Session &session) {
      return session.builder.integer(session.fromPython(self), "a count or an index");
    });
  };
  type.def("__neg__", unary(Unary::Minus))
      .def("__pos__", unary(Unary::Plus))
      .def("__bool__",
           [](py::handle self) {
             return Session::evaluate([&](Session &session) {
               return isTrue(session.builder, session.fromPython(self));
             });
           })
      .def("__index__", known)
      .def_property_readonly("ring", [](py::handle self) { return attributeOf(self, "ring"); })
      .def_property_readonly("degree", [](py::handle self) { return attributeOf(self, "degree"); })
      .def("__copy__", [](py::handle self) { return self; })
      .def("__deepcopy__", [](py::handle self, py::handle memo) { return self; })
      .def("__repr__", [](const Traced &self) { return "<traced: " + self.description + ">"; });
}

py::list moduliOf(RingHandle self) {
  py::list moduli;
  for (poly::BigAttr modulus : self.ring->type.getModuli())
    moduli.append(makeInteger(modulus.getValue()));
  return moduli;
}

py::object callRing(RingHandle self, py::handle value, std::optional<bool> ntt,
                    std::optional<int> word, bool check) {
  bool isSymbolic = Session::tracing() ? isInteger(value) : py::isinstance<Traced>(value);
  if (!isSymbolic) return py::cast(makePoly(*self.ring, value, ntt, word, check));
  return Session::evaluate([&](Session &session) {
    if (ntt || word)
      session.builder.fail("inside a kernel the compiler picks forms and words; declare an "
                           "argument or the result as hec.ntt(R)");
    return session.builder.reduce(self.ring->in(&session.workspace.context),
                                  session.fromPython(value));
  });
}

void defineRing(py::module_ &module) {
  py::class_<RingHandle> type(module, "Ring", py::is_final(), R"(Z_q[X] / (X^N + 1).

N is a power of two up to 2^17. `q` is any integer from 2 up, or a list of pairwise coprime ones up
to 2^64. `roots` names the primitive 2N-th root of each prime in the NTT form; the default is the
smallest. With `cyclic` the ring is Z_q[X] / (X^N - 1), and its roots are N-th roots.)");
  type.attr("__module__") = "hec";
  type.def(py::init([](py::handle degree, py::handle moduli, py::handle roots, bool cyclic) {
             return callBuiltin("Ring", py::make_tuple(degree, moduli, roots, cyclic), {})
                 .cast<RingHandle>();
           }),
           "N"_a, "q"_a, "roots"_a = py::none(), "cyclic"_a = false)
      .def_property_readonly("cyclic", [](RingHandle self) { return self.ring->type.getCyclic(); })
      .def_property_readonly("degree", [](RingHandle self) { return self.ring->degree; })
      .def_property_readonly("modulus",
                             [](RingHandle self) { return makeInteger(self.ring->modulus); })
      .def_property_readonly("moduli", moduliOf)
      .def_property_readonly(
          "roots",
          [](RingHandle self) -> std::optional<std::vector<uint64_t>> {
            if (!self.ring->type.hasNtt()) return std::nullopt;
            return llvm::ArrayRef<uint64_t>(self.ring->type.getNttRoots()).vec();
          },
          "The roots of the NTT form, or None if the ring has none.")
      .def_property_readonly(
          "shape", [](RingHandle self) { return py::tuple(py::cast(Format{self.ring}.shape())); },
          "The shape of an element's array of words.")
      .def("__call__", callRing, "values"_a = 0, py::kw_only(), "ntt"_a = py::none(),
           "word"_a = py::none(), "check"_a = true,
           "Makes a hec.Poly. Inside a kernel, reduces a polynomial or an integer into the ring.")
      .def(
          "__eq__", [](RingHandle a, RingHandle b) { return a.ring == b.ring; }, py::is_operator())
      .def("__hash__", [](RingHandle self) { return reinterpret_cast<intptr_t>(self.ring); })
      .def("__repr__", [](RingHandle self) { return spell(*self.ring); })
      .def("__reduce__", [](py::handle self) {
        return py::make_tuple(py::type::of(self),
                              py::make_tuple(self.attr("degree"), self.attr("moduli"),
                                             self.attr("roots"), self.attr("cyclic")));
      });
}

py::object callHe(const HeFunction &self, const py::args &positional, const py::kwargs &named) {
  return self.session->run([&](Session &session) {
    if (session.scope != self.scope)
      session.builder.fail("this function was made inside another kernel; make it again here");
    return call(session.builder, self.value, session.argumentsOf(positional, named));
  });
}

} // namespace

void defineLanguage(py::module_ &module) {
  defineRing(module);
  defineTraced(module);
  py::class_<HeFunction>(module, "HeFunction", "A function of a .he file.")
      .def("__call__", callHe)
      .def("__repr__", [](const HeFunction &self) { return "<.he " + describe(self.value) + ">"; })
      .def_property_readonly("parameters", [](const HeFunction &self) {
        std::vector<std::string> names;
        for (const auto &each : self.value.as<builder::Callable>()->parameters)
          names.push_back(each.name);
        return names;
      });
  py::class_<Session, std::shared_ptr<Session>>(module, "Session", "Builds the IR of one program.")
      .def(py::init())
      .def("run_file", &Session::runFile)
      .def("trace", &Session::trace)
      .def("finish", &Session::finish)
      .def_property_readonly("description", [](Session &self) {
        const mlir::StringAttr description = applicationOf(*self.module);
        return description ? description.str() : "";
      });

  module.attr("most_exports") = builder::kMostExports;
  module.def("call_builtin", callBuiltin);
  module.def("builtin_names", [] {
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    std::vector<std::string> names;
    for (const auto &[name, value] : builder::makeBuiltins(&context))
      if (value.as<builder::Callable>()) names.push_back(name.str());
    return names;
  });
  module.def("library_member", [](const std::string &path, const std::string &name) {
    return Session::evaluate(
        [&](Session &session) { return member(session.builder, session.loader.load(path), name); });
  });
  module.def("library_names", [](const std::string &path) {
    return Session::evaluate([&](Session &session) {
      std::vector<Value> names;
      for (const auto &each : session.loader.load(path).as<builder::Module>()->members)
        names.emplace_back(each.first);
      return session.builder.list(std::move(names));
    });
  });
  py::dict files;
  for (llvm::StringRef file : llvm::make_first_range(standardLibrary()))
    files[decoded(file.rsplit('.').first)] = (he::kStandardFolder + file).str();
  module.attr("standard_library") = files;
}

} // namespace hec::python
