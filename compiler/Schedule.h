// The choices that `--schedule` makes. None of them changes a result bit.
#pragma once

#include "compiler/Targets/HLS/Design.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace hec {

struct Schedule {
  bool reorder = true;
  bool delayModulo = true;
  bool fuse = true;
  bool transpose = true;
  bool assertBounds = false;
  /// The NTT's radices from the lowest pass up, repeated; none leaves them to the target.
  llvm::SmallVector<unsigned> radix;
  /// The most terms that a CRT sums before it reduces; 0 leaves it to the bounds.
  unsigned reduceEvery = 0;
  /// The limbs of a chunk; 0 keeps coefficients whole, and none leaves it to the cost model.
  std::optional<unsigned> chunks;
  /// Each is one of the words that Schedule.cpp lists; the first is the default.
  std::string multiplier = "auto";
  std::string accumulate = "wide", icrt = "tiled", nttKernels = "2d";
  std::string ntt = "merged", reduction = "shoup", butterfly = "delayed", scaling = "folded";
  std::string conversion = "hps";
  hls::Design design;

  /// The error lists the names or values that exist.
  llvm::Error set(llvm::StringRef name, llvm::StringRef value);

  /// Left to itself, no schedule does that names a technique for whole coefficients.
  bool mayCutChunks() const;

  /// `name=value` for each choice that is not the default, separated by spaces.
  std::string str() const;

  struct Option {
    llvm::StringRef name;
    /// The default first. Where there are too many to list, those worth trying.
    llvm::SmallVector<llvm::StringRef> values;
  };
  /// Everything that `set` takes, for `hec tune` to try.
  static std::vector<Option> options();
};

} // namespace hec
