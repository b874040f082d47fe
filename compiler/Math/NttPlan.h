// How an NTT is cut into passes.
//
// Indices are logical: bit b is the time bit of weight 2^b until its stage has run, and the
// frequency bit of weight 2^(n - 1 - b) after. So a forward transform runs from the top bit down,
// and ends in the boundary's order. A negacyclic ring has one more frequency bit, n, which is 1.
#pragma once

#include "compiler/Targets/Machine.h"
#include "dialects/Kernel/Kernel.h"

namespace hec {

using IndexBits = llvm::SmallVector<int32_t, 20>;

struct BitRange {
  unsigned low = 0, count = 0;

  unsigned end() const { return low + count; }
  bool contains(unsigned bit) const { return bit >= low && bit < end(); }
  bool operator==(const BitRange &) const = default;
};

/// The root to the power of these time bits times these frequency bits. A plan covers each pair of
/// a time bit and a higher frequency bit with one such rectangle.
struct Twiddle {
  BitRange time, frequency;
  /// For a butterfly's twiddle, its own bit, which is 1 in the word that is multiplied.
  std::optional<unsigned> stage = std::nullopt;

  bool dependsOn(unsigned bit) const {
    return bit != stage && (time.contains(bit) || frequency.contains(bit));
  }
  bool operator==(const Twiddle &) const = default;
};

/// The forward one. Each is undone by the other.
enum class Butterfly : uint8_t { CooleyTukey, GentlemanSande };

struct NttPass {
  /// The index bits whose words an item holds, and those among them that it transforms.
  BitRange held = {}, stages = {};
  Butterfly butterfly = Butterfly::CooleyTukey;
  /// A Cooley-Tukey twiddle covers the frequency bits below this one; all of them by default.
  unsigned reach = UINT_MAX;
  /// What multiplies every word before the forward stages.
  std::optional<Twiddle> factors = std::nullopt;
  /// The index bits of the input and of the result, from the nearest neighbour's up. With none,
  /// the target chooses.
  IndexBits load = {}, store = {};
  /// The index bits of each loop, from the innermost out. With none, the target chooses.
  llvm::SmallVector<IndexBits, 2> loops = {};
  /// The index bits of an outer loop that neighbouring passes share.
  IndexBits sharedLoop = {};
  /// Whether the result has a buffer of its own.
  bool apart = false;
};

struct NttPlan {
  unsigned indexBits;
  bool cyclic, inverse;
  /// In the order in which they run. An inverse transform runs the forward passes backwards.
  llvm::SmallVector<NttPass, 0> passes;

  /// The plan of the whole NTT, even if `transform` is a part.
  static NttPlan of(kernel::TransformOp transform, llvm::ArrayRef<unsigned> radices);

  llvm::SmallVector<NttPass, 0> passesOfPart(kernel::TransformOp transform) const;

  /// Nothing where the factor is 1.
  std::optional<Twiddle> twiddleOf(const NttPass &pass, unsigned stage) const;
  std::optional<Twiddle> factorsOf(const NttPass &pass) const;
};

/// The passes of the algorithm that `machine.ntt` names. In `merged`, none reaches across `edge`.
llvm::SmallVector<NttPass, 0> forwardPasses(const Machine &machine, unsigned indexBits,
                                            llvm::ArrayRef<unsigned> radices, unsigned edge = 0);

/// The stages of each pass from the lowest bits up, which is the order of the inverse transform. No
/// pass reaches across the bit `edge`, nor on a GPU across the edge of a block.
llvm::SmallVector<int32_t> planStages(const Machine &machine, unsigned indexBits,
                                      llvm::ArrayRef<unsigned> radices, unsigned edge = 0);

llvm::SmallVector<NttPass, 0> passesOf(const Machine &machine, unsigned low,
                                       llvm::ArrayRef<int32_t> stages);

/// The array between two successive passes of `transform`.
kernel::ArrayType typeBetween(kernel::TransformOp transform, const NttPass &first,
                              const NttPass &second);

/// Erases `transform`. The step that makes `array` takes over what was asked of its result.
void replaceTransform(kernel::TransformOp transform, mlir::Value array);

} // namespace hec
