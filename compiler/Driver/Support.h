// Errors, files and the stack, as the whole driver handles them.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

namespace hec {

/// A failure whose message has already gone to the context's diagnostic handler.
class ReportedError : public llvm::ErrorInfo<ReportedError> {
public:
  static char ID; // NOLINT(readability-identifier-naming): ErrorInfo looks this name up.

  void log(llvm::raw_ostream &os) const override { os << "compilation failed"; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

template <typename... Values> llvm::Error makeError(const char *format, Values &&...values) {
  return llvm::createStringError(llvm::formatv(format, std::forward<Values>(values)...).str());
}

std::string joinPath(const llvm::Twine &folder, const llvm::Twine &name);

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(llvm::StringRef path);
llvm::Expected<std::string> readFile(llvm::StringRef path);

/// Makes the folders above `path`. The file appears whole or not at all.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents, bool ownerOnly = false);

/// A new folder, which is removed with all that it holds.
class TemporaryFolder {
public:
  static llvm::Expected<TemporaryFolder> create(llvm::StringRef parent,
                                                llvm::sys::fs::perms permissions);

  TemporaryFolder(TemporaryFolder &&other) noexcept : root(std::exchange(other.root, {})) {}
  ~TemporaryFolder();

  const std::string &path() const { return root; }

private:
  explicit TemporaryFolder(std::string root) : root(std::move(root)) {}

  std::string root;
};

/// Runs `work` on a thread of its own and waits. Evaluation and passes recurse over long chains of
/// operations, so they need this, and a context with no threads of its own.
void runOnLargeStack(llvm::function_ref<void()> work);

} // namespace hec
