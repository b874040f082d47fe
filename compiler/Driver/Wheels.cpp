#include "compiler/Driver/Wheels.h"

#include "compiler/Driver/Support.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <dlfcn.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hec {
namespace {

/// The folders from which a Python environment at `prefix` imports, and `prefix` itself.
std::vector<std::string> packageFolders(StringRef prefix) {
  std::vector<std::string> folders = {prefix.str()};
  std::error_code code;
  for (fs::directory_iterator entry(joinPath(prefix, "lib"), code), end; !code && entry != end;
       entry.increment(code))
    if (sys::path::filename(entry->path()).starts_with("python3"))
      folders.push_back(joinPath(entry->path(), "site-packages"));
  return folders;
}

/// The folder of hec's command or Python module, then those on the path.
std::vector<std::string> programFolders() {
  Dl_info own{};
  dladdr(reinterpret_cast<void *>(&programFolders), &own);
  std::vector<std::string> folders = {sys::path::parent_path(own.dli_fname).str()};
  std::string path = sys::Process::GetEnv("PATH").value_or("");
  for (StringRef folder : split(path, ':')) folders.push_back(folder.str());
  return folders;
}

} // namespace

std::vector<std::string> placesInWheels(StringRef file) {
  std::vector<std::string> places;
  for (StringRef folder : programFolders())
    if (!folder.empty())
      for (StringRef packages : packageFolders(joinPath(folder, "..")))
        places.push_back(joinPath(packages, file));
  return places;
}

} // namespace hec
