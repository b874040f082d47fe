#include "frontends/python/native/Support.h"

#include "compiler/Driver/Support.h"
#include "compiler/Pipeline.h"

namespace hec::python {
namespace {

mlir::DialectRegistry allDialects() {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  return registry;
}

/// The driver's remedies name the command's flags.
std::string withKeywords(std::string message) {
  for (auto [flag, keyword] :
       {std::pair<llvm::StringRef, const char *>{"use --target=cpu", "use target='cpu'"},
        {"--emulate to", "emulate=True to"}})
    if (size_t place = message.find(flag); place != std::string::npos)
      message.replace(place, flag.size(), keyword);
  return message;
}

py::tuple fileAndLine(mlir::FileLineColLoc place) {
  if (!place) return py::make_tuple(py::none(), py::none());
  return py::make_tuple(decoded(place.getFilename()), place.getLine());
}

} // namespace

py::object imported(llvm::StringRef module, const char *name) {
  return py::module_::import(("hec." + module).str().c_str()).attr(name);
}

py::str decoded(llvm::StringRef text) {
  return checked(PyUnicode_DecodeFSDefaultAndSize(text.empty() ? "" : text.data(), text.size()));
}

std::string encoded(py::handle pathOrText) {
  PyObject *bytes = nullptr;
  if (!PyUnicode_FSConverter(pathOrText.ptr(), static_cast<void *>(&bytes)))
    throw py::error_already_set();
  return py::reinterpret_steal<py::bytes>(bytes);
}

void raiseText(py::handle type, llvm::StringRef message) {
  py::set_error(type, decoded(message));
  throw py::error_already_set();
}

void orRaise(llvm::Error error, py::handle type) {
  if (error) raiseText(type, toString(std::move(error)));
}

void retakeGil(PyThreadState *thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    // Python is exiting, and unwinds this daemon thread. The destructors above us need the GIL.
    while (true) pause();
  }
}

Workspace::Workspace()
    : context(allDialects(), mlir::MLIRContext::Threading::DISABLED),
      collector(&context, [this](mlir::Diagnostic &diagnostic) {
        bool isError = diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
        (isError ? errors : remarks)
            .push_back({he::userPlace(diagnostic.getLocation()), diagnostic.str()});
        // Errors go on to the printer.
        return mlir::failure(isError);
      }) {
  context.printOpOnDiagnostic(false);
}

void Workspace::runDetached(llvm::function_ref<llvm::Error()> work) {
  std::optional<std::string> failure = withoutGil([&] {
    std::optional<std::string> message;
    runOnLargeStack([&] {
      if (llvm::Error error = work()) message = toString(std::move(error));
    });
    return message;
  });
  if (failure && !errors.empty()) raiseErrors();
  if (failure) raiseText(imported("_errors", "BuildError"), withKeywords(*failure));
  for (const Report &remark : std::exchange(remarks, {}))
    imported("_errors", "warn_at")(decoded(remark.message), *fileAndLine(remark.place));
}

void Workspace::raiseErrors() {
  py::object type = imported("_errors", "CompileError");
  py::set_error(type, type(decoded(llvm::StringRef(text).rtrim()), *fileAndLine(errors[0].place)));
  text.clear();
  errors.clear();
  throw py::error_already_set();
}

} // namespace hec::python
