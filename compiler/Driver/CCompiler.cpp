#include "compiler/Driver/CCompiler.h"

#include "compiler/Driver/CudaHost.h"
#include "compiler/Driver/Support.h"
#include "compiler/Driver/Target.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/TargetParser/Host.h"

#include <gnu/libc-version.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hec {

static Expected<std::string> findC() {
  for (StringRef name : {"clang-22", "clang", "cc"})
    if (auto path = sys::findProgramByName(name)) return *path;
  return makeError("no C compiler was found; install clang or gcc, or set CC");
}

static Expected<std::vector<std::string>> findCommand(StringRef language, StringRef variable,
                                                      Expected<std::string> (*findDefault)()) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(sys::Process::GetEnv(variable).value_or(""), saver, words);
  if (words.empty()) {
    Expected<std::string> path = findDefault();
    if (!path) return path.takeError();
    return std::vector{*path};
  }
  std::vector<std::string> command(words.begin(), words.end());
  if (!command.front().empty())
    if (auto path = sys::findProgramByName(command.front()); path && fs::can_execute(*path)) {
      command.front() = *path;
      return command;
    }
  return makeError("the {0} compiler '{1}', which {2} names, was not found", language,
                   command.front(), variable);
}

Expected<CCompiler> CCompiler::of(Expected<std::vector<std::string>> command) {
  CCompiler compiler;
  if (Error error = std::move(command).moveInto(compiler.command)) return error;

  // Asking the compiler for its version would take longer than all the rest of a cache hit.
  SmallString<256> path;
  fs::file_status status;
  std::error_code code = fs::real_path(compiler.command.front(), path);
  if (!code) code = fs::status(path, status);
  if (code) return createFileError(compiler.command.front(), code);
  compiler.fingerprint = formatv("{0} {1} {2} {3} {4}", path, status.getSize(),
                                 sys::toTimeT(status.getLastModificationTime()),
                                 sys::getProcessTriple(), gnu_get_libc_version());
  compiler.path = path.str();
  return compiler;
}

Expected<CCompiler> CCompiler::find() {
  Expected<CCompiler> compiler = of(findCommand("C", "CC", findC));
  if (!compiler) return compiler;
  append_values(compiler->command, "-std=gnu11", kOptimiseFlag.str(), "-fPIC", "-pthread");
  if (!sys::path::filename(compiler->path).contains("clang"))
    compiler->command.push_back(kGccFlag.str());
  return compiler;
}

Expected<CCompiler> CCompiler::findCuda() {
  Expected<CCompiler> compiler = of(findCommand("CUDA", "CUDACXX", findNvcc));
  if (!compiler) return compiler;
  // nvcc finds its own parts only when it is run by its real path.
  if (sys::path::filename(compiler->path) == "nvcc") compiler->command.front() = compiler->path;
  // In NVIDIA's wheels, the libraries are not where nvcc looks.
  append_values(compiler->command, kOptimiseFlag.str(),
                "-Xcompiler=-fPIC,-pthread," + kGccFlag.str(),
                "-L" + joinPath(sys::path::parent_path(compiler->path), "../lib"));
  return compiler;
}

std::string CCompiler::identity(ArrayRef<std::string> flags) const {
  std::string text = join(command, "\n") + "\n" + join(flags, "\n");
  if (StringRef(text).contains("=native")) {
    std::vector<std::string> features = {sys::getHostCPUName().str()};
    for (const auto &feature : sys::getHostCPUFeatures())
      if (feature.second) features.push_back(feature.first().str());
    sort(features);
    text += "\n" + join(features, ",");
  }
  return fingerprint + "\n" + text;
}

Expected<std::string> CCompiler::run(ArrayRef<std::string> arguments, StringRef output) const {
  SmallVector<StringRef> line(command.begin(), command.end());
  append_range(line, arguments);
  append_values(line, "-o", output);
  std::string log = (output + ".log").str(), failure;
  int status =
      sys::ExecuteAndWait(line.front(), line, std::nullopt, {"", log, log}, 0, 0, &failure);
  if (status == 0) return readFile(output);
  std::string messages = expectedToOptional(readFile(log)).value_or("") + failure;
  return makeError("the C compiler failed: {0}\n{1}", join(line, " "), StringRef(messages).rtrim());
}

} // namespace hec
