// How a family of sums of products is computed in chunks, and what that costs.
#pragma once

#include "compiler/Analysis/ProductSums.h"
#include "compiler/Math/AuxiliaryPrimes.h"

#include "llvm/ADT/MapVector.h"

namespace hec {

/// The most primes of a chunk.
constexpr int64_t kMostChunkPrimes = 60;

/// The iCRT of a chunk adds this many times P, more than its sum can overshoot by, so that no limb
/// is negative.
constexpr int64_t kChunkSurplus = int64_t{1} << 14;

/// The low chunks of a sum that add up to less than one unit of the highest limb within
/// `unusedBits`.
int64_t skippableChunks(const Machine &machine, rns::BasisAttr basis, int64_t chunkBits,
                        int64_t unusedBits);

/// A whole family has one width of chunk and one basis, so that all levels share a prepared key.
class ChunkPlan {
public:
  /// A factor times 2^shift.
  using Shifted = std::pair<mlir::Value, int64_t>;

  struct Cut {
    Multiplicand factor;
    /// Of the shifted factor: those that any of its products needs.
    int64_t bits;
  };

  ChunkPlan(llvm::ArrayRef<ProductSum> family, const Machine &machine, AuxiliaryPrimes &primes,
            int64_t limbs);

  /// The cheapest plan, unless whole coefficients are cheaper still.
  static std::optional<ChunkPlan> best(llvm::ArrayRef<ProductSum> family, const Machine &machine,
                                       AuxiliaryPrimes &primes);

  /// A dividend is scaled until its quotient starts where a chunk does. The sum's other products
  /// then join it there.
  int64_t placeOfQuotient(const ProductSum &sum) const { return chunksFor(sum.shift); }
  int64_t placeOf(const ProductSum &sum, const Product &product) const {
    return product.divided ? 0 : placeOfQuotient(sum);
  }
  Shifted operandOf(const ProductSum &sum, const Product &product, unsigned side) const;
  int64_t chunksFor(int64_t bits) const { return llvm::divideCeilSigned(bits, chunkBits); }

  int64_t chunkBits;
  /// Null if a chunk would need too many primes.
  rns::BasisAttr basis;
  llvm::MapVector<Shifted, Cut> cuts;

private:
  int64_t bitsOf(const ProductSum &sum, const Product &product, unsigned side) const {
    return cuts.find(operandOf(sum, product, side))->second.bits;
  }
  BigInt largestChunkOf(const ProductSum &sum) const;
  double costOf(llvm::ArrayRef<ProductSum> family, const Machine &machine) const;
};

} // namespace hec
