// A shared object in this process.
#pragma once

#include "llvm/Support/Error.h"

namespace hec {

/// Copies share it, and the last one unloads it.
class Library {
public:
  static llvm::Expected<Library> open(const std::string &path);

  /// Points `pointer` at a symbol. `check` reports any that was missing.
  template <typename T> void bind(T *&pointer, const char *name) {
    pointer = reinterpret_cast<T *>(find(name));
  }
  llvm::Error check() const;

private:
  void *find(const char *name);

  std::shared_ptr<void> handle;
  std::string missing;
};

} // namespace hec
