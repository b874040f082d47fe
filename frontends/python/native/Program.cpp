#include "frontends/python/native/Program.h"

#include "compiler/Driver/Folder.h"
#include "compiler/Driver/Package.h"
#include "compiler/Driver/ScheduleFile.h"
#include "compiler/Driver/Support.h"
#include "compiler/Emit/HlsPrinter.h"
#include "frontends/python/native/Gpu.h"

#include "mlir/Parser/Parser.h"

using llvm::Error;

namespace hec::python {
namespace {

Leaf leafOf(const Parameter &parameter) {
  Leaf leaf{parameter.name, {.ntt = parameter.ntt}, 1, parameter.secret, parameter.keyGroup};
  mlir::Type type = parameter.type;
  if (auto array = llvm::dyn_cast<poly::ArrayType>(type)) {
    leaf.count = array.getSize();
    type = array.getElementType();
  }
  if (auto ring = llvm::dyn_cast<poly::ElementType>(type)) leaf.format.ring = &Ring::of(ring);
  leaf.format.wordBytes = poly::boundaryWordBits(type) / CHAR_BIT;
  return leaf;
}

std::vector<Leaf> leavesOf(llvm::ArrayRef<Parameter> parameters) {
  auto leaves = llvm::map_range(parameters, leafOf);
  return {leaves.begin(), leaves.end()};
}

class Program {
public:
  Program(const py::bytes &text, const std::string &target,
          const std::map<std::string, std::string> &schedule, bool narrow)
      : text(text), narrow(narrow) {
    options.target = &orRaise(Target::named(target), PyExc_ValueError);
    for (const auto &[name, value] : schedule)
      orRaise(options.schedule.set(name, value), PyExc_ValueError);
  }

  py::str ir(const std::string &name) const {
    const auto *stage = llvm::find(kStageNames, name);
    if (stage == kStageNames.end())
      raise(PyExc_ValueError, "unknown stage '{0}'; the stages are {1}", name,
            llvm::join(kStageNames, ", "));
    return show([&](mlir::ModuleOp program, Remarks &remarks, llvm::raw_ostream &os) {
      auto lowered = lowerCopy(program, variant(), options.schedule,
                               static_cast<Stage>(stage - kStageNames.begin()), remarks);
      if (lowered) (*lowered)->print(os);
      return lowered.takeError();
    });
  }

  py::str source() const {
    return show([&](mlir::ModuleOp program, Remarks &remarks, llvm::raw_ostream &os) {
      auto source = Source::generate(program, variant(), options.schedule, kJitSymbol, remarks);
      if (source)
        os << (options.target->isHls() ? source->data.at(hls::kDesignFile.str()) : source->text);
      return source.takeError();
    });
  }

  void write(const std::string &folder, const std::string &name, const std::string &command) const {
    Workspace workspace;
    FileSet files;
    run(workspace, [&](mlir::ModuleOp program) {
      return generatePackage(program, options, programName(name), command).moveInto(files);
    });
    orRaise(writeFolder(files, folder), PyExc_OSError);
  }

  std::shared_ptr<Loaded> load(bool emulate, size_t threads) const {
    Workspace workspace;
    Interface interface;
    std::shared_ptr<const Executable> code;
    std::optional<Context> context;
    run(workspace, [&](mlir::ModuleOp program) -> Error {
      interface = Interface::of(program);
      if (Error error = Executable::load(program, options, emulate).moveInto(code)) return error;
      return Context::create(code, threads).moveInto(context);
    });
    return std::make_shared<Loaded>(interface, code, *context);
  }

private:
  Variant variant() const { return options.target->paths.front().variant; }

  void run(Workspace &workspace, llvm::function_ref<Error(mlir::ModuleOp)> work) const {
    workspace.runDetached([&]() -> Error {
      auto program = mlir::parseSourceString<mlir::ModuleOp>(text, &workspace.context);
      if (!program) return llvm::make_error<ReportedError>();
      if (narrow) narrowWords(*program);
      return work(*program);
    });
  }

  py::str
  show(llvm::function_ref<Error(mlir::ModuleOp, Remarks &, llvm::raw_ostream &)> print) const {
    Workspace workspace;
    std::string shown;
    llvm::raw_string_ostream os(shown);
    run(workspace, [&](mlir::ModuleOp program) {
      Remarks remarks;
      Error error = print(program, remarks, os);
      remarks.report(workspace.context);
      return error;
    });
    return decoded(shown);
  }

  std::string text;
  bool narrow;
  CompileOptions options;
};

} // namespace

Loaded::Loaded(const Interface &interface, std::shared_ptr<const Executable> code, Context first)
    : code(std::move(code)), first(std::move(first)), idle{this->first} {
  if (this->code->device()) {
    gpu::adopt(this->code);
    place = Place::Gpu;
  }
  for (const KeyGroup &group : interface.keyGroups) keyGroups.push_back(leavesOf(group.keys));
  for (const Function &function : interface.functions) {
    Entry entry{leavesOf(function.arguments), leavesOf(function.results), function.keyGroups, {}};
    entry.hasSecrets =
        llvm::any_of(entry.arguments, [](const Leaf &leaf) { return leaf.isSecret; });
    for (const Leaf &result : entry.results)
      entry.spares.push_back(std::make_shared<Spares>(result.bytes(), place));
    entries.push_back(std::move(entry));
  }
}

void Loaded::withContext(llvm::function_ref<Error(Context &)> work) {
  if (idle.empty()) idle.push_back(orRaise(first.clone(), imported("_errors", "CallError")));
  Context context = std::move(idle.back());
  idle.pop_back();
  Error error = withoutGil([&] {
    Error outcome = work(context);
    // Waiting makes it safe to drop the operands, and to hand the results to any stream.
    if (outcome || place == Place::Host) return outcome;
    return context.device()->synchronize();
  });
  idle.push_back(std::move(context));
  if (error) orRaise(std::move(error), imported("_errors", "CallError"));
}

void defineProgram(py::module_ &module) {
  py::class_<Loaded, std::shared_ptr<Loaded>>(module, "Loaded")
      .def_property_readonly("was_cached",
                             [](const Loaded &self) { return self.code->wasCached(); });
  py::class_<Program>(module, "Program")
      .def(py::init<py::bytes, std::string, std::map<std::string, std::string>, bool>())
      .def("ir", &Program::ir)
      .def("source", &Program::source)
      .def("write", &Program::write)
      .def("load", &Program::load);
  py::list targets;
  for (const Target &target : Target::all()) targets.append(target.name.str());
  module.attr("targets") = py::tuple(targets);
  module.def("read_schedule", [](const std::string &path) {
    return orRaise(readScheduleFile(path), PyExc_ValueError);
  });
}

} // namespace hec::python
