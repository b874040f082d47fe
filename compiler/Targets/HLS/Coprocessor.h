// The sizes of a coprocessor, read from its module, and the assumptions of its model.
#pragma once

#include "compiler/Math/NttChoices.h"
#include "compiler/Targets/HLS/Design.h"
#include "dialects/HLS/HLS.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hec::hls {

inline constexpr llvm::StringLiteral kTargetName = "hls";
/// The design's top function.
inline constexpr llvm::StringLiteral kTopName = "hec_coprocessor";

/// The cycles that a pipelined loop takes beyond one for each iteration.
constexpr int64_t kPipelineDepth = 13;
/// The FV paper moves 98,304 bytes in 76 us, at 200 MHz.
constexpr double kLinkBytesPerCycle = 6.5;
constexpr unsigned kBusBits = 64;
/// A look-up table has six inputs.
constexpr unsigned kWindowBits = 6;

/// On an instruction before which its unit fills the tables of `reduction=window`.
inline constexpr llvm::StringLiteral kFillsWindows = "hls.fills_windows";

/// The name of a unit's function, and of its pipelined loop.
inline llvm::StringRef loopOf(Unit unit) {
  constexpr std::array kNames = {"residue_units", "lift_unit", "permutation_unit"};
  return kNames[static_cast<size_t>(unit)];
}

/// A DSP block multiplies 26 by 17 unsigned bits.
int64_t dspsFor(unsigned lhsBits, unsigned rhsBits);

struct Coprocessor {
  Design design;
  int64_t degree;
  /// The bits of a residue, and of a limb.
  unsigned width;
  /// As the design has them, but no more than the degree can use.
  int64_t units, butterflies, liftLanes;
  llvm::StringRef algorithm, reduction;

  static Coprocessor of(mlir::ModuleOp module);

  unsigned indexBits() const { return llvm::Log2_64(degree); }
  /// The bits of the lift unit's constants: the most that cost no more DSPs than a word.
  unsigned pieceBits() const;
  int64_t unitOfPrime(int64_t prime) const { return prime % units; }

  /// What a word takes outside the chip.
  unsigned storedBits() const { return width <= 32 ? 32 : 64; }
  int64_t rowBytes() const { return degree * storedBits() / 8; }
  int64_t wordsInBeat() const { return std::min<int64_t>(butterflies, kBusBits / storedBits()); }
  /// An entry of a stream is a line, which has one word for each butterfly.
  int64_t linesInRow() const { return degree / butterflies; }
  int64_t streamLines() const;
};

/// Whether `op` is being compiled for this target.
bool isTargetOf(mlir::Operation *op);

/// The coprocessor's module within a lowered one.
mlir::ModuleOp coprocessorOf(mlir::ModuleOp host);

llvm::SmallVector<mlir::func::FuncOp> programsOf(mlir::ModuleOp module);

/// The moduli of all instructions, from the largest down. The residue units take them in turn.
llvm::SmallVector<uint64_t> primesOf(mlir::ModuleOp module);

/// Instructions that run at once, on different residue units.
using Bundle = llvm::SmallVector<InstructionOp, 4>;
llvm::SmallVector<Bundle, 0> bundlesOf(mlir::func::FuncOp program);

inline bool fillsWindows(const Bundle &bundle) {
  return llvm::any_of(bundle, [](InstructionOp op) { return op->hasAttr(kFillsWindows); });
}

} // namespace hec::hls
