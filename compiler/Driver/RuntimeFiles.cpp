#include "compiler/Driver/RuntimeFiles.h"

#include "compiler/Driver/Support.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace hec {

// NOLINTNEXTLINE(misc-use-internal-linkage): the build defines it.
const std::map<StringRef, StringRef> &runtimeFiles();

Error writeFiles(const FileSet &files, StringRef folder) {
  for (const auto &[path, text] : files)
    if (Error error = writeFile(joinPath(folder, path), text)) return error;
  return Error::success();
}

std::vector<std::string> RuntimePart::sources() const {
  std::vector<std::string> paths;
  for (StringRef path : make_first_range(runtimeFiles()))
    if (sys::path::parent_path(path) == folder && path.ends_with(".c")) paths.push_back(path.str());
  return paths;
}

void addRuntimeFile(FileSet &files, StringRef path) {
  auto file = runtimeFiles().find(path);
  if (file != runtimeFiles().end() && files.try_emplace(path.str(), file->second).second)
    addIncludes(files, file->second);
}

void addRuntimePart(FileSet &files, const RuntimePart &part) {
  for (const std::string &path : part.sources()) addRuntimeFile(files, path);
}

void addIncludes(FileSet &files, StringRef text) {
  for (StringRef rest : drop_begin(split(text, "#include \"")))
    addRuntimeFile(files, rest.split('"').first);
}

} // namespace hec
