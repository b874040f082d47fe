#include "compiler/Driver/Jit.h"

#include "compiler/Driver/CCompiler.h"
#include "compiler/Driver/Cache.h"
#include "compiler/Driver/CudaHost.h"
#include "compiler/Driver/HlsProject.h"
#include "compiler/Driver/RuntimeFiles.h"
#include "compiler/Driver/Source.h"
#include "compiler/Driver/Support.h"
#include "compiler/Emit/HlsPrinter.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

#include <set>

using namespace llvm;

namespace hec {
namespace {

constexpr StringLiteral kEmulateCudaFlag = "-DHEC_EMULATE_CUDA";

/// Compiles source files in the background, then links them.
class Build {
public:
  Build(const CCompiler &compiler, const Cache &cache, TemporaryFolder folder)
      : compiler(compiler), cache(cache), folder(std::move(folder)) {}

  /// The runtime's objects are the same for all programs, so they have entries of their own.
  Error addPart(const RuntimePart &part, const std::vector<std::string> &flags = {}) {
    FileSet files;
    addRuntimePart(files, part);
    std::string identity = compiler.identity(flags);
    for (const auto &[path, text] : files) identity += path + text;
    libraries.push_back("-l" + part.library.str());

    for (const std::string &source : part.sources()) {
      CacheEntry entry = cache.entry({identity, source}, ".o");
      if (entry.read()) {
        objects.push_back(entry.path);
        continue;
      }
      if (Error error = write(files)) return error;
      start(source, flags, entry);
    }
    return Error::success();
  }

  Error addProgram(const Source &source, ArrayRef<std::string> flags) {
    const std::string name = "program" + extensionOf(source.variant).str();
    FileSet files = source.data;
    addIncludes(files, files[name] = source.text);
    for (const std::string &text : make_second_range(source.data)) addIncludes(files, text);
    if (Error error = write(files)) return error;
    // For a design, `flags` are those of its C++ files, and the host's side is plain C.
    const bool isDesign = source.variant == Variant::Hls;
    start(name, isDesign ? ArrayRef<std::string>() : flags, std::nullopt);
    if (isDesign)
      for (StringRef file : {hls::kDesignFile, hls::kSimulationFile})
        start(file, flags, std::nullopt);
    return Error::success();
  }

  Expected<std::string> link(ArrayRef<std::string> more) {
    for (const std::shared_future<std::string> &job : jobs)
      if (!job.get().empty()) return createStringError(job.get());
    // Symbolic binding keeps each program on its own copy of the runtime.
    std::vector<std::string> arguments = {"-shared", "-Xlinker", "-Bsymbolic"};
    append_range(arguments, concat<const std::string>(objects, more, libraries));
    return compiler.run(arguments, joinPath(folder.path(), "program.so"));
  }

private:
  /// Each file only once, since a job may be reading a header that two parts share.
  Error write(FileSet files) {
    std::erase_if(files, [&](const auto &file) { return !written.insert(file.first).second; });
    return writeFiles(files, folder.path());
  }

  void start(StringRef source, std::vector<std::string> arguments,
             const std::optional<CacheEntry> &entry) {
    std::string path = joinPath(folder.path(), source), object = path + ".o";
    append_values(arguments, "-I", folder.path(), "-c", path);
    objects.push_back(object);
    jobs.push_back(pool.async([this, arguments, object, entry] {
      Expected<std::string> code = compiler.run(arguments, object);
      if (!code) return toString(code.takeError());
      return entry ? toString(entry->write({*code, ""})) : "";
    }));
  }

  const CCompiler &compiler;
  const Cache &cache;
  TemporaryFolder folder;
  std::set<std::string> written;
  std::vector<std::string> objects, libraries;
  /// Each gives an error message, or nothing.
  std::vector<std::shared_future<std::string>> jobs;
  /// Last, so that its jobs end before their folder goes.
  DefaultThreadPool pool;
};

Expected<TemporaryFolder> createBuildFolder() {
  SmallString<256> temporary;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, temporary);
  return TemporaryFolder::create(temporary, sys::fs::owner_all);
}

/// It is a library of its own, which stays loaded, so that all programs of a process share one
/// emulated GPU. They name it by its soname, which the loader finds among what it has loaded.
Expected<std::string> buildEmulator(const CCompiler &compiler, const Cache &cache) {
  CacheEntry entry =
      cache.entry({buildIdentity(), kEmulatorPart.folder, compiler.identity()}, ".so");
  if (entry.read()) return entry.path;
  auto folder = createBuildFolder();
  if (!folder) return folder.takeError();
  Build build(compiler, cache, std::move(*folder));
  if (Error error = build.addPart(kCorePart)) return error;
  if (Error error = build.addPart(kEmulatorPart)) return error;
  auto code = build.link({"-Wl,-z,nodelete,-soname," + sys::path::filename(entry.path).str()});
  if (!code) return code.takeError();
  if (Error error = entry.write({*code, ""})) return error;
  return entry.path;
}

Expected<CacheEntry::Contents> compile(mlir::ModuleOp program, const HostPath &host,
                                       const Schedule &schedule, const CCompiler &compiler,
                                       const Cache &cache, const std::string &emulatorPath) {
  auto folder = createBuildFolder();
  if (!folder) return folder.takeError();
  Build build(compiler, cache, std::move(*folder));

  // The runtime compiles while the program is lowered.
  if (Error error = build.addPart(kCorePart)) return error;
  std::vector<std::string> cudaFlags, linked;
  if (!emulatorPath.empty()) {
    cudaFlags.emplace_back(kEmulateCudaFlag);
    linked.push_back(emulatorPath);
  }
  if (host.variant == Variant::Cuda)
    if (Error error = build.addPart(kCudaPart, cudaFlags)) return error;
  if (host.variant == Variant::Hls)
    if (Error error = build.addPart(kHlsPart)) return error;
  Remarks remarks;
  auto source = Source::generate(program, host.variant, schedule, kJitSymbol, remarks);
  if (!source) return source.takeError();
  if (Error error = build.addProgram(*source, host.flags)) return error;
  if (source->needsBigint)
    if (Error error = build.addPart(kBigintPart)) return error;

  auto code = build.link(linked);
  if (!code) return code.takeError();
  return CacheEntry::Contents{std::move(*code), remarks.serialize()};
}

/// With locations, since the stored remarks name them.
std::string printInFull(mlir::ModuleOp program) {
  std::string text;
  raw_string_ostream os(text);
  program.print(os, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified());
  return text;
}

Expected<HostPath> chooseCuda(bool emulate) {
  HostPath host{Variant::Cuda, emulate, {"-std=c++20"}};
  if (emulate) {
    append_values(host.flags, "-xc++", "-O1", "-fno-exceptions", kEmulateCudaFlag.str());
    return host;
  }
  auto architectures = findGpuArchitectures();
  if (!architectures) return architectures.takeError();
  for (int architecture : *architectures)
    host.flags.push_back(formatv("-gencode=arch=compute_{0},code=sm_{0}", architecture));
  return host;
}

} // namespace

Expected<HostPath> HostPath::choose(const Target &target, bool emulate) {
  if (target.isCuda()) return chooseCuda(emulate);
  const CodePath &first = target.paths.front();
  if (emulate && first.instructions) {
    std::string macro = "-D" + first.instructions->emulationMacro.str();
    return HostPath{first.variant, true, {macro, "-march=native", kEmulationFlag.str()}};
  }
  for (const CodePath &path : target.paths) {
    if (!path.runsHere()) continue;
    HostPath host{path.variant};
    if (path.instructions)
      for (StringRef flag : path.instructions->flags) host.flags.push_back(flag.str());
    return host;
  }
  return makeError("this CPU lacks {0}, which the target '{1}' needs; use --target=cpu, or "
                   "--emulate to run the same code slowly",
                   first.instructions->description, target.name);
}

Expected<SharedObject> buildSharedObject(mlir::ModuleOp program, const HostPath &host,
                                         const Schedule &schedule) {
  const bool isCuda = host.variant == Variant::Cuda;
  auto compiler = isCuda && !host.emulated ? CCompiler::findCuda() : CCompiler::find();
  if (!compiler) return compiler.takeError();
  auto cache = Cache::open();
  if (!cache) return cache.takeError();
  std::string emulatorPath;
  if (isCuda && host.emulated)
    if (Error error = buildEmulator(*compiler, *cache).moveInto(emulatorPath)) return error;
  CacheEntry entry = cache->entry({buildIdentity(), printInFull(program), nameOf(host.variant),
                                   schedule.str(), compiler->identity(host.flags)},
                                  ".so");

  std::optional<CacheEntry::Contents> contents = entry.read();
  bool wasCached = contents.has_value();
  if (!contents) {
    cache->prune();
    if (Error error =
            compile(program, host, schedule, *compiler, *cache, emulatorPath).moveInto(contents))
      return error;
    if (Error error = entry.write(*contents)) return error;
  }
  Remarks::parse(contents->notes).report(*program.getContext());
  return SharedObject{entry.path, wasCached, emulatorPath};
}

} // namespace hec
