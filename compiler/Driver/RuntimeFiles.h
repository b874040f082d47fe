// The runtime's source files, which are built into hec.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>

namespace hec {

/// The contents of files, by their paths within a folder.
using FileSet = std::map<std::string, std::string>;

llvm::Error writeFiles(const FileSet &files, llvm::StringRef folder);

/// One folder of the runtime, and the system library that it needs.
struct RuntimePart {
  llvm::StringLiteral folder, library;

  /// The paths of its C files.
  std::vector<std::string> sources() const;
};

inline constexpr RuntimePart kCorePart = {"core", "m"}, kBigintPart = {"bigint", "gmp"},
                             kKeysPart = {"keys", "sodium"}, kCudaPart = {"cuda", "m"},
                             kEmulatorPart = {"cuda/emulator", "m"};

/// Adds one file, with all that it includes.
void addRuntimeFile(FileSet &files, llvm::StringRef path);

/// Adds the C files of a part, with all that they include.
void addRuntimePart(FileSet &files, const RuntimePart &part);

/// Adds the runtime's headers that `text` includes, directly or not.
void addIncludes(FileSet &files, llvm::StringRef text);

} // namespace hec
