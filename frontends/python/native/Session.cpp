#include "frontends/python/native/Session.h"

#include "compiler/Driver/Support.h"
#include "frontends/builder/Export.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

namespace hec::python {
namespace {

thread_local Session *current = nullptr;

uint64_t newScope() {
  static uint64_t last = 0;
  return ++last;
}

PyFrameObject *asFrame(py::handle frame) { return reinterpret_cast<PyFrameObject *>(frame.ptr()); }

py::object codeOf(PyFrameObject *frame) {
  return py::reinterpret_steal<py::object>(reinterpret_cast<PyObject *>(PyFrame_GetCode(frame)));
}

bool isInPackage(py::handle frame) {
  py::object globals = checked(PyFrame_GetGlobals(asFrame(frame)));
  py::handle package = PyDict_GetItemString(globals.ptr(), "__package__");
  return package && package.equal(py::str("hec"));
}

} // namespace

Session::Session()
    : module(mlir::ModuleOp::create(mlir::UnknownLoc::get(&workspace.context))), builder(*module),
      loader(builder, workspace.sources), scope(newScope()) {}

Session *Session::tracing() { return current; }

py::object Session::evaluate(Work work) {
  return current ? current->run(work) : std::make_shared<Session>()->run(work);
}

py::object Session::run(Work work) {
  // A .he function may be waiting for this call of Python to return.
  llvm::scope_exit restore([&, outer = builder.at(locate())] { builder.at(outer); });
  builder.renewSteps();
  try {
    return toPython(work(*this));
  } catch (const builder::Error &error) {
    raiseError(error);
  }
}

void Session::raiseError(const builder::Error &error) {
  mlir::emitError(error.location, error.what());
  workspace.raiseErrors();
}

mlir::Location Session::placeOf(PyFrameObject *frame) {
  py::object code = codeOf(frame);
  int line = 0, column = 0, lastLine = 0, lastColumn = 0;
  PyCode_Addr2Location(reinterpret_cast<PyCodeObject *>(code.ptr()), PyFrame_GetLasti(frame), &line,
                       &column, &lastLine, &lastColumn);
  return mlir::FileLineColLoc::get(&workspace.context, encoded(code.attr("co_filename")),
                                   std::max(line, 1), std::max(column, 0) + 1);
}

mlir::Location Session::locate() {
  llvm::SmallVector<mlir::Location> places;
  auto frame = py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject *>(PyEval_GetFrame()));
  while (frame && asFrame(frame) != entryFrame && (entryFrame || places.empty())) {
    if (!isInPackage(frame)) places.push_back(placeOf(asFrame(frame)));
    if (codeOf(asFrame(frame)).is(kernelCode)) kernelFrame = frame;
    frame = py::reinterpret_steal<py::object>(
        reinterpret_cast<PyObject *>(PyFrame_GetBack(asFrame(frame))));
  }
  if (places.empty()) return builder.location();
  if (places.size() == 1) return places.front();
  return mlir::CallSiteLoc::get(places.front(), llvm::ArrayRef(places).drop_front());
}

void Session::runFile(const std::string &path, const py::dict &params) {
  std::vector<std::string> overrides;
  for (auto param : params)
    run([&](Session &) {
      std::string text = py::isinstance<py::str>(param.second)
                             ? param.second.cast<std::string>()
                             : builder::spell(fromPython(param.second), builder::kMostBits);
      overrides.push_back(std::string(py::str(param.first)) + "=" + text);
      return builder::Value();
    });
  // Only a failure to read the file is reported at Python's line, and no operation is placed there.
  builder.at(locate());
  workspace.runDetached([&]() -> llvm::Error {
    try {
      loader.runProgram(loader.read(path)->getBuffer(), path, overrides);
      return llvm::Error::success();
    } catch (const builder::Error &error) {
      mlir::emitError(error.location, error.what());
      return llvm::make_error<ReportedError>();
    }
  });
}

/// The kernel's variables that hold what it returned, if each item is in one.
std::vector<std::string> Session::namesOf(py::handle returned) const {
  if (!kernelFrame) return {};
  py::dict locals(kernelFrame.attr("f_locals"));
  std::vector<std::string> names;
  for (py::handle item : PyTuple_CheckExact(returned.ptr()) ? returned.cast<py::tuple>()
                                                            : py::tuple(py::make_tuple(returned))) {
    auto found = llvm::find_if(locals, [&](auto local) { return local.second.is(item); });
    if (found == locals.end()) return {};
    names.push_back(py::str(found->first));
  }
  return names;
}

void Session::trace(const std::string &name, py::handle code,
                    const std::vector<std::pair<std::string, py::object>> &arguments,
                    py::handle result, py::handle body, const Index &index) {
  llvm::SaveAndRestore active(current, this);
  entryFrame = PyEval_GetFrame();
  kernelCode = code;
  scope = newScope();
  llvm::scope_exit leave([&] {
    entryFrame = nullptr;
    kernelCode = kernelFrame = {};
    scope = newScope();
  });
  builder.at(mlir::FileLineColLoc::get(&workspace.context, encoded(code.attr("co_filename")),
                                       code.attr("co_firstlineno").cast<unsigned>(), 1));
  try {
    builder::Export target(builder, name,
                           index ? std::optional(Member{name, index->first, index->second})
                                 : std::nullopt);
    py::dict values;
    for (const auto &[argument, type] : arguments)
      values[py::str(argument)] = toPython(target.addArgument(argument, fromPython(type)));
    if (!result.is_none()) target.declareResult(fromPython(result));
    py::object returned = body(values);
    // A frame that has ended still knows its last line and its variables.
    if (kernelFrame) builder.at(placeOf(asFrame(kernelFrame)));
    target.finish(fromPython(returned), namesOf(returned));
  } catch (const builder::Error &error) {
    raiseError(error);
  }
}

std::pair<py::bytes, py::list> Session::finish() {
  builder.renewSteps();
  py::list signatures;
  for (const builder::Signature &signature : builder.signatures()) {
    py::dict arguments;
    for (const auto &[name, type] : signature.arguments)
      arguments[py::str(name)] = toPython(type, /*asType=*/true);
    const std::optional<Member> &member = signature.member;
    signatures.append(py::make_tuple(
        signature.name, arguments, toPython(signature.result, /*asType=*/true),
        member ? py::object(py::make_tuple(member->family, member->index, member->value))
               : py::none()));
  }
  std::string text;
  llvm::raw_string_ostream os(text);
  module->print(os, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified());
  return {py::bytes(text), signatures};
}

} // namespace hec::python
