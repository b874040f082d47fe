// The choices that `--schedule` makes. None of them changes a result bit.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace hec {

struct Schedule {
  bool reorder = true;
  bool delayModulo = true;
  bool fuse = true;
  bool transpose = true;
  /// The largest NTT radix; 0 leaves it to the target.
  unsigned radix = 0;

  /// The error lists the names or values that exist.
  llvm::Error set(llvm::StringRef name, llvm::StringRef value);

  /// `name=value` for each choice that is not the default, separated by spaces.
  std::string str() const;
};

} // namespace hec
