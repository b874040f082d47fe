// Compiled code, kept between runs. Any number of processes and machines may share one cache.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hec {

/// An entry is one file, which appears by atomic rename: the code, then notes, then a checksum.
/// Loaders and linkers ignore what follows the code, so they can read the file as it is.
class CacheEntry {
public:
  struct Contents {
    std::string code, notes;
  };

  /// Nothing, if the entry is missing or damaged.
  std::optional<Contents> read() const;
  llvm::Error write(const Contents &contents) const;

  std::string path;
};

class Cache {
public:
  /// HEC_CACHE_DIR, or else `hec` in the user's cache folder.
  static llvm::Expected<Cache> open();

  /// `inputs` is all that the entry's contents depend on.
  CacheEntry entry(llvm::ArrayRef<llvm::StringRef> inputs, llvm::StringRef extension) const;

  /// Now and then, removes entries that have lain unused for long or that exceed the size limit.
  void prune() const;

private:
  std::string folder;
};

/// Differs between any two builds of hec.
std::string buildIdentity();

} // namespace hec
