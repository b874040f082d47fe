// Runs Python code and .he files against one builder. All typing rules are the builder's: this only
// translates values, and says where in the user's code each operation comes from.
#pragma once

#include "frontends/builder/Operators.h"
#include "frontends/he/Loader.h"
#include "frontends/python/native/Support.h"

namespace hec::python {

/// A run-time value of a kernel that is being traced.
struct Traced {
  builder::Value value;
  /// The `Session::scope` in which it is valid.
  uint64_t scope;
  std::string description;
};

class Session : public std::enable_shared_from_this<Session> {
public:
  using Work = llvm::function_ref<builder::Value(Session &)>;

  Session();

  /// The one that this thread is tracing into, if any.
  static Session *tracing();
  /// Runs `work` in that one, or else in a new one.
  static py::object evaluate(Work work);
  /// Runs `work` at the place that Python has reached, and translates its result or error.
  py::object run(Work work);

  /// Adds the exports of a .he file.
  void runFile(const std::string &path, const py::dict &params);
  /// The name of a family's index, and its value in one member.
  using Index = std::optional<std::pair<std::string, int64_t>>;
  /// Adds an export. `code` is that of the user's function, which `body` calls.
  void trace(const std::string &name, py::handle code,
             const std::vector<std::pair<std::string, py::object>> &arguments, py::handle result,
             py::handle body, const Index &index);
  /// The IR as text, and the name, arguments, result and place in a family of each export.
  std::pair<py::bytes, py::list> finish();

  // Values.cpp.
  builder::Value fromPython(py::handle object);
  /// With `asType`, records are described and not constructed.
  py::object toPython(const builder::Value &value, bool asType = false);
  builder::Arguments argumentsOf(const py::args &positional, const py::kwargs &named);

  Workspace workspace;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  builder::Builder builder;
  he::Loader loader;
  /// Changes when an export begins or ends, and is unique in the process.
  uint64_t scope;

private:
  mlir::Location placeOf(PyFrameObject *frame);
  mlir::Location locate();
  std::vector<std::string> namesOf(py::handle returned) const;
  [[noreturn]] void raiseError(const builder::Error &error);

  builder::Value objectFromPython(py::handle object);
  std::shared_ptr<const builder::RecordKind> kindOf(py::handle recordClass);
  py::object classOf(const builder::RecordKind &kind);

  /// While tracing: the frame that began it, and the code and frame of the kernel.
  PyFrameObject *entryFrame = nullptr;
  py::handle kernelCode;
  py::object kernelFrame;
  std::vector<std::pair<py::object, std::shared_ptr<const builder::RecordKind>>> records;
  int depth = 0;
};

/// A function of a .he file, as Python sees it.
struct HeFunction {
  std::shared_ptr<Session> session;
  builder::Value value;
  uint64_t scope;
};

void defineLanguage(py::module_ &module);

} // namespace hec::python
