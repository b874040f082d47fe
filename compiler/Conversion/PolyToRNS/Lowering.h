// Lowers one function by answering demands: "these low bits of z", "z modulo these primes", "z in
// its boundary layout". Only what a result demands is ever computed.
#pragma once

#include "compiler/Analysis/CoefficientBounds.h"
#include "compiler/Math/AuxiliaryPrimes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "llvm/ADT/MapVector.h"

namespace hec::poly_to_rns {

using mlir::Value;

/// A sum of values with integer factors.
using Linear = llvm::SmallMapVector<Value, BigInt, 4>;

/// The operands of an `rns.combine` that is not yet built, so that callers can add to it.
struct LimbSum {
  struct Term {
    Value limbs;
    int64_t shift = 0;
    BigInt factor = 1;
  };
  llvm::SmallVector<Term, 2> terms;
  BigInt addend = 0;

  void add(const LimbSum &other, const BigInt &factor);
};

/// Stands for `rows` times `factor`. Factors are put off until an inverse NTT absorbs them.
struct Scaled {
  Value rows;
  BigInt factor = 1;
};

class Lowering {
public:
  explicit Lowering(mlir::func::FuncOp function);
  mlir::LogicalResult run();

private:
  /// Points `builder` at the source of the value that is being lowered.
  class At {
  public:
    At(Lowering &lowering, Value value) : builder(lowering.builder), outer(builder.getLoc()) {
      builder.setLoc(value.getLoc());
    }
    ~At() { builder.setLoc(outer); }

  private:
    mlir::ImplicitLocOpBuilder &builder;
    mlir::Location outer;
  };

  // PolyToRNS.cpp
  Value inMemory(Value value, bool ntt);
  Value arrivingCopy(Value value);
  Linear linearize(Value root);
  /// Whether a leaf of `root` is also used elsewhere, so that it is computed apart and kept.
  bool isShared(Value leaf, Value root) const;
  Machine machineFor(Value value) const;

  // Limbs.cpp
  Value reducedLimbs(Value element);
  LimbSum lowBits(Value z, int64_t bits, int64_t unusedBits = 0);
  LimbSum lowBitsOfLeaf(Value z, int64_t bits);
  LimbSum lowBitsOfCentered(Value element, int64_t bits);
  LimbSum lowBitsOfQuotient(Value z, const BigInt &divisor, bool rounds, int64_t bits);
  Value icrt(const Linear &products, int64_t bits, int64_t unusedBits);
  Value build(const LimbSum &sum, int64_t degree, int64_t bits);

  // Residues.cpp
  Value exactResidues(Value value, rns::ResiduesType type);
  Scaled residues(Value value, rns::ResiduesType type);
  Scaled residuesOfSum(const Linear &sum, Value root, rns::ResiduesType type);
  Scaled residuesOfLeaf(Value leaf, rns::ResiduesType type);
  Scaled crt(Value z, rns::ResiduesType type);
  bool startsInNttForm(Value value);
  Scaled add(const Scaled &lhs, const Scaled &rhs);
  Value scale(Value rows, const BigInt &factor);
  Scaled convert(const Scaled &value, rns::Form form);

  mlir::func::FuncOp function;
  mlir::ImplicitLocOpBuilder builder;
  bool secret;
  bool tooWide = false;
  CoefficientBounds bounds;
  std::map<int64_t, AuxiliaryPrimes> chains;
  llvm::DenseSet<Value> shared;
  llvm::DenseMap<Value, Value> knownCopies;
  /// Limbs that are right modulo 2^(the number beside them).
  llvm::DenseMap<Value, std::pair<Value, int64_t>> knownLimbs;
  llvm::DenseMap<std::pair<Value, mlir::Type>, Scaled> knownResidues;
  llvm::DenseMap<Value, bool> knownForms;
};

} // namespace hec::poly_to_rns
