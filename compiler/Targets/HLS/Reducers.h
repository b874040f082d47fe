// The modular arithmetic of one lane.
#pragma once

#include "compiler/Targets/HLS/Circuit.h"
#include "compiler/Targets/HLS/Coprocessor.h"

namespace hec::hls {

/// Reduces numbers below `2^(inputBits - width)` times a prime that the instruction names.
class Reducer {
public:
  /// Each unit has its own list of primes.
  Reducer(Circuit &circuit, const Coprocessor &chip, llvm::StringRef name,
          llvm::ArrayRef<Numbers> primes, unsigned inputBits);

  /// A unit's prime and its constants, which all its lanes share.
  struct Prime {
    mlir::Value unit, number, modulus, shift, reciprocal;
  };
  Prime read(mlir::Value unit, mlir::Value number) const;

  mlir::Value reduce(const Prime &prime, mlir::Value input) const;
  /// `word` may be any word, and `factor` is reduced. Where `isFixed`, Shoup's `companion` replaces
  /// Barrett's reciprocal on the same multipliers.
  mlir::Value multiply(const Prime &prime, mlir::Value word, mlir::Value factor,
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
  mlir::Value slideWindow(const Prime &prime, mlir::Value input) const;
  mlir::Value correct(mlir::Value input, mlir::Value modulus, unsigned times) const;

  Circuit &circuit;
  const std::string name;
  const unsigned width, inputBits;
  const bool slides;
  llvm::SmallVector<Numbers> moduli, shifts, reciprocals;
  mlir::memref::GlobalOp windows;
};

} // namespace hec::hls
