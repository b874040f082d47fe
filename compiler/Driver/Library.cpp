#include "compiler/Driver/Library.h"

#include "compiler/Driver/Support.h"

#include <dlfcn.h>

using namespace llvm;

namespace hec {

Expected<Library> Library::open(const std::string &path) {
  // LLVM's loader would make the symbols global, and all programs use the same names.
  void *handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) return makeError("cannot load a library: {0}", dlerror());
  Library library;
  library.handle = {handle, dlclose};
  return library;
}

void *Library::find(const char *name) {
  void *symbol = dlsym(handle.get(), name);
  if (!symbol) missing = name;
  return symbol;
}

Error Library::check() const {
  return missing.empty() ? Error::success() : makeError("a library does not export '{0}'", missing);
}

} // namespace hec
