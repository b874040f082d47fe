// The system's C compiler, or nvcc.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hec {

class CCompiler {
public:
  /// The command in $CC, or else the first of clang-22, clang and cc on the path.
  static llvm::Expected<CCompiler> find();
  /// The command in $CUDACXX, or else what `findNvcc` finds. It compiles C as well.
  static llvm::Expected<CCompiler> findCuda();

  /// All that decides its output for given sources, whichever machine shares the cache.
  std::string identity(llvm::ArrayRef<std::string> flags = {}) const;

  /// Returns the contents of the file that it makes. That is written to `output`, and its messages
  /// beside it.
  llvm::Expected<std::string> run(llvm::ArrayRef<std::string> arguments,
                                  llvm::StringRef output) const;

private:
  static llvm::Expected<CCompiler> of(llvm::Expected<std::vector<std::string>> command);

  /// The program's real path.
  std::string path;
  /// The program's path, then the flags of every run.
  std::vector<std::string> command;
  std::string fingerprint;
};

} // namespace hec
