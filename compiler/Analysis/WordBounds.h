// Upper bounds on the words of a step's body.
//
// A residue's bound is k times the ceiling of its modulus's type, and stands for k times the
// modulus itself. A sum of products of residues scales with the modulus in the same way.
#pragma once

#include "dialects/Kernel/Kernel.h"

namespace hec {

/// Whether the last value that the step's body yields becomes its last argument.
bool recurs(kernel::Step step);

/// For a scan that ends in a row from its last carry: the bits by which that is shifted.
std::optional<uint32_t> tailOf(kernel::Step step);

class WordBounds {
public:
  /// Bounds the arguments of the step's body from the types of its arrays; any carry is zero.
  explicit WordBounds(kernel::Step step);

  /// The bits that a `!mod.wide` holds.
  static unsigned capacityOf(mlir::Type wide);

  static BigInt largestProductOf(kernel::ConvolveOp convolution);

  /// The value is less than this.
  const BigInt &limitOf(mlir::Value value) const { return limits.at(value); }
  void setLimit(mlir::Value value, const BigInt &limit) { limits[value] = limit; }

  /// A residue is less than this many moduli.
  unsigned multipleOf(mlir::Value value) const;

  /// Bounds the results of an operation of the body. Returns why it could go wrong, or nothing.
  llvm::StringRef derive(mlir::Operation *op);

  /// Bounds the whole body, with its carry at the largest. Returns what could go wrong and why, or
  /// no operation.
  std::pair<mlir::Operation *, llvm::StringRef> deriveAll(kernel::Step step);

private:
  llvm::StringRef deriveModular(mlir::Operation *op);
  llvm::StringRef deriveWide(mlir::Operation *op);
  llvm::StringRef derivePlain(mlir::Operation *op);
  llvm::StringRef define(mlir::Operation *op, const BigInt &limit, unsigned bits);

  kernel::ArrayType result;
  BigInt ceiling;
  llvm::DenseMap<mlir::Value, BigInt> limits;
};

} // namespace hec
