// What the passes know about a target.
#pragma once

#include "compiler/Math/NttChoices.h"
#include "dialects/Mod/Mod.h"

namespace hec {

struct Machine {
  /// Coefficients that one instruction works on.
  unsigned lanes;
  /// The narrowest multiplier, which the auxiliary primes use.
  unsigned width;
  /// Auxiliary primes stay below 2^width / headroom.
  unsigned headroom;
  unsigned limbBits;
  /// The rows and the vectors of coefficients whose wide sums fit in registers.
  int64_t registerRows, registerVectors;
  /// Whether two additions are cheaper than one wide multiplication; see `reorder-loops`.
  bool pairsTerms = false;
  /// The coefficients that a task converts at once.
  int64_t tile;
  /// The most stages of one NTT pass: within a block, and across blocks.
  unsigned innerStages, outerStages;
  /// The stages of the last NTT pass, whose twiddles differ from lane to lane; 0 with one lane.
  unsigned lastStages;
  /// The words between padded blocks.
  int64_t gap;
  /// The index bits of a block of an NTT, which fits the nearest memory.
  unsigned blockBits;
  /// On a GPU, the groups of lanes that share a tile and its local memory.
  unsigned warps = 1;
  /// The rows of a matrix that are stored term by term, for one wide load to fetch.
  int64_t matrixRows = 1;
  /// The words of a wide sum: 3 adds with carry.
  unsigned sumWords = 2;
  /// The bits of a CPU's vector register, which may hold only some of the lanes.
  unsigned registerBits = 0;
  /// Whether doubles stand in for the 52-bit multiplier; see `map-floats`.
  bool usesFloats = false;
  /// Whether moduli up to 2^30 have a 32-bit multiplier, and a whole register of 32-bit lanes.
  bool hasNarrowLanes = false;
  NttChoices ntt = {};

  /// The name of the module's attribute that names the target.
  static constexpr llvm::StringLiteral kTarget = "hec.target";
  /// The module's unit attribute for `accumulate=carry`.
  static constexpr llvm::StringLiteral kCarry = "hec.add_with_carry";
  /// The module's unit attribute for `multiplier=pieced`.
  static constexpr llvm::StringLiteral kPieced = "hec.pieced_products";
  /// The module's unit attribute for `--word=32`.
  static constexpr llvm::StringLiteral kNarrowWords = "hec.narrow_words";

  /// The machine that runs polynomials of `degree` in the module around `op`.
  static Machine of(mlir::Operation *op, int64_t degree);

  /// The machine as it runs the steps along a row, whose lanes follow their `multiplier`'s bits.
  Machine alongRows(unsigned multiplier) const;

  bool hasThreads() const { return warps > 1; }
  bool hasVectors() const { return lanes > 1 && !hasThreads(); }
  unsigned laneBits() const { return llvm::Log2_32(lanes); }
  unsigned wordBits() const { return width <= 32 ? 32 : 64; }

  /// The cheapest arithmetic that fits all of `moduli`.
  mod::ModulusType arithmeticFor(mlir::MLIRContext *context, llvm::ArrayRef<uint64_t> moduli) const;
};

} // namespace hec
