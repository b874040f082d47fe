// The modular arithmetic of one lane.
#pragma once

#include "compiler/Targets/HLS/Circuit.h"
#include "compiler/Targets/HLS/Coprocessor.h"

namespace hec::hls {

/// Reduces numbers below `2^(inputBits - width)` times a prime that the instruction names.
class Reducer {
public:
  /// Each unit has its own list of primes, and so many lanes.
  Reducer(Circuit &circuit, const Coprocessor &chip, llvm::StringRef name,
          llvm::ArrayRef<Numbers> primes, int64_t lanes, unsigned inputBits);

  /// A unit's prime and its constants, which all its lanes share.
  struct Prime {
    mlir::Value modulus, shift, reciprocal;
  };
  Prime read(mlir::Value unit, mlir::Value number) const;

  /// Where a unit is `enabled`, its lanes' tables become those of its prime. Tables for all primes
  /// in every lane would take ten times the logic.
  void fillWindows(llvm::function_ref<Prime(mlir::Value unit)> primeOf,
                   llvm::function_ref<mlir::Value(mlir::Value unit)> enabled) const;

  /// `lane` counts through all units.
  mlir::Value reduce(const Prime &prime, mlir::Value lane, mlir::Value input) const;
  /// `word` may be any word, and `factor` is reduced. Where `isFixed`, Shoup's `companion` replaces
  /// Barrett's reciprocal on the same multipliers.
  mlir::Value multiply(const Prime &prime, mlir::Value lane, mlir::Value word, mlir::Value factor,
                       mlir::Value companion, mlir::Value isFixed) const;
  mlir::Value add(const Prime &prime, mlir::Value lhs, mlir::Value rhs) const;
  mlir::Value subtract(const Prime &prime, mlir::Value lhs, mlir::Value rhs) const;

private:
  /// Times the power of two that gives the prime all the bits of a word.
  mlir::Value normalised(const Prime &prime, mlir::Value input) const;
  /// The factors whose product, over `2^(inputBits - width + 1)`, is Barrett's quotient.
  std::pair<mlir::Value, mlir::Value> barrettFactors(const Prime &prime, mlir::Value input) const;
  /// Takes away a quotient that is at most `corrections` short.
  mlir::Value remainder(const Prime &prime, mlir::Value input, mlir::Value lhs, mlir::Value rhs,
                        unsigned corrections) const;
  mlir::Value slideWindow(const Prime &prime, mlir::Value lane, mlir::Value input) const;
  mlir::Value correct(mlir::Value input, mlir::Value modulus, unsigned times) const;

  Circuit &circuit;
  const std::string name;
  const unsigned width, inputBits;
  const int64_t lanes;
  llvm::SmallVector<Numbers> moduli, shifts, reciprocals;
  /// With `reduction=window`: the lowest bit of each window, and a table for each of each lane's.
  llvm::SmallVector<unsigned> windowStarts;
  mlir::memref::GlobalOp windows;
};

} // namespace hec::hls
