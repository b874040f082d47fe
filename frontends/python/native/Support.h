// Python's exceptions, warnings and lock, as the whole module uses them.
#pragma once

#include "frontends/he/Frontend.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace hec::python {

namespace py = pybind11;

/// A name from the Python half of the package, such as `imported("_errors", "BuildError")`.
py::object imported(llvm::StringRef module, const char *name);

/// Takes a new reference from the C API, where null stands for an exception.
inline py::object checked(PyObject *result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

/// Bytes that are not UTF-8 survive, as in `os.fsdecode`.
py::str decoded(llvm::StringRef text);
std::string encoded(py::handle pathOrText);
inline std::string typeName(py::handle value) { return Py_TYPE(value.ptr())->tp_name; }

[[noreturn]] void raiseText(py::handle type, llvm::StringRef message);
template <typename... Ts>
[[noreturn]] void raise(py::handle type, const char *format, Ts &&...values) {
  raiseText(type, llvm::formatv(format, std::forward<Ts>(values)...).str());
}

void orRaise(llvm::Error error, py::handle type);
template <typename T> T orRaise(llvm::Expected<T> value, py::handle type) {
  orRaise(value.takeError(), type);
  return std::forward<T>(*value);
}

void retakeGil(PyThreadState *thread);

/// Runs `work`, which throws nothing, while other Python threads go on.
template <typename Work> auto withoutGil(Work work) {
  PyThreadState *thread = PyEval_SaveThread();
  auto result = work();
  retakeGil(thread);
  return result;
}

/// An MLIR context whose errors become exceptions, and whose remarks become warnings.
class Workspace {
public:
  Workspace();

  /// Runs `work` on a large stack while other Python threads go on. An error that the context has
  /// not seen is a `BuildError`.
  void runDetached(llvm::function_ref<llvm::Error()> work);
  /// Raises a `CompileError` with the diagnostics so far.
  [[noreturn]] void raiseErrors();

  mlir::MLIRContext context;
  llvm::SourceMgr sources;

private:
  struct Report {
    mlir::FileLineColLoc place;
    std::string message;
  };

  std::string text;
  llvm::raw_string_ostream os{text};
  std::vector<Report> errors, remarks;
  he::DiagnosticPrinter printer{sources, context, os};
  mlir::ScopedDiagnosticHandler collector;
};

} // namespace hec::python
