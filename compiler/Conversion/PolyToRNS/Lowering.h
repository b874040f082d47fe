// Lowers one function by answering demands: "these low bits of z", "z modulo these primes", "z in
// its boundary layout". Only what a result demands is ever computed.
#pragma once

#include "compiler/Analysis/CoefficientBounds.h"
#include "compiler/Conversion/PolyToRNS/RowPlan.h"
#include "compiler/Math/AuxiliaryPrimes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "llvm/ADT/MapVector.h"

namespace hec::poly_to_rns {

using mlir::Value;

/// A sum of values with integer factors.
using Linear = llvm::SmallMapVector<Value, BigInt, 4>;

/// A factor of residues. Its denominator is coprime to their moduli.
using Fraction = mpq_class;
using Terms = llvm::SmallVector<std::pair<Value, Fraction>, 2>;

/// The operands of an `rns.combine` that is not yet built, so that callers can add to it.
struct LimbSum {
  struct Term {
    Value limbs;
    int64_t shift = 0;
    BigInt factor = 1;
  };
  llvm::SmallVector<Term, 2> terms;
  BigInt addend = 0;

  static LimbSum only(Value limbs, int64_t shift = 0);
  void add(const LimbSum &other, const BigInt &factor);
};

/// Stands for `rows` times `factor`, or with no rows for zero.
struct Scaled {
  Value rows;
  Fraction factor = 1;
};

inline rns::ResiduesType typeOf(Value rows) {
  return llvm::cast<rns::ResiduesType>(rows.getType());
}

inline int64_t bitsOf(Value limbs) { return llvm::cast<rns::LimbsType>(limbs.getType()).getBits(); }

Linear alone(Value value);
bool isLift(mlir::Operation *op);
/// Whether each modulus of `basis` is one of the ring element's.
bool hasRows(Value element, rns::BasisAttr basis);
poly::FloorDivOp asExactDivision(Value value);
/// An integer that is congruent to `factor`.
BigInt residueOf(const Fraction &factor, rns::BasisAttr basis);
/// Moves each constant factor that it can into the operation that made the rows.
void absorbFactors(mlir::func::FuncOp function);

class Lowering {
public:
  /// With `traditional`, residues reach another basis only by way of limbs.
  Lowering(mlir::func::FuncOp function, RowPlan &plan, std::map<int64_t, AuxiliaryPrimes> &chains,
           bool traditional);

  /// Builds the function's results in front of its return, which it leaves as it is.
  mlir::FailureOr<llvm::SmallVector<Value>> run();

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
  AuxiliaryPrimes &chainFor(Value value);

  // Limbs.cpp
  Value reducedLimbs(Value element);
  LimbSum lowBits(Value z, int64_t bits, int64_t unusedBits = 0);
  LimbSum lowBitsOfLeaf(Value z, int64_t bits);
  LimbSum lowBitsOfLift(Value lift, int64_t bits);
  LimbSum lowBitsOfCentered(Value element, int64_t bits);
  LimbSum lowBitsOfPermutation(mlir::Operation *op, int64_t bits);
  Value icrt(const Linear &products, int64_t bits, int64_t unusedBits);
  Value throughChunks(Value value);
  Value raised(Value z, const BigInt &addend);
  Value build(const LimbSum &sum, int64_t degree, int64_t bits);
  Value oneInLimbs(int64_t degree);

  // Quotients.cpp
  LimbSum lowBitsOfQuotient(Value z, const BigInt &divisor, bool rounds, int64_t bits);
  LimbSum lowBitsOfWindow(Value z, int64_t shift, bool rounds, int64_t bits);
  LimbSum quotientOf(Value limbs, const BigInt &divisor);
  Value remainder(Value z, const BigInt &divisor);

  // Residues.cpp
  Value exactResidues(Value value, rns::ResiduesType type);
  Scaled residues(Value value, rns::ResiduesType type);
  Scaled inAnyForm(Value value, rns::ResiduesType type);
  Scaled compute(Value value, rns::ResiduesType type);
  Terms flatten(Value root, rns::BasisAttr basis);
  Scaled residuesOfSum(Terms terms, rns::ResiduesType type);
  Scaled inPieces(Value value, rns::ResiduesType type,
                  llvm::function_ref<bool(uint64_t, uint64_t)> together);

  // Leaves.cpp
  Scaled residuesOfLeaf(Value leaf, rns::ResiduesType type);
  Scaled residuesInMemory(Value leaf, Value words, rns::ResiduesType type);
  Scaled residuesOfProduct(poly::MulOp product, rns::ResiduesType type);
  Scaled permutation(mlir::Operation *op, rns::ResiduesType type);
  Scaled crt(Value z, rns::ResiduesType type);
  Value fill(Value integer, rns::ResiduesType type);

  // Conversions.cpp
  Scaled residuesOfLift(Value lift, rns::ResiduesType type);
  Scaled extend(Value lift, rns::ResiduesType type, bool skipsOwn);
  Value sourceRows(Value element, const BigInt &bias, bool weighted);
  llvm::SmallVector<Linear, 1> takeProducts(Terms &terms);
  Value auxiliaryRows(const Linear &sum, const BigInt &avoid = 1);
  Scaled viaAuxiliaryPrimes(const Linear &sum, rns::ResiduesType type, const BigInt &avoid = 1);

  // Factors.cpp
  Scaled add(Scaled lhs, Scaled rhs);
  Scaled multiply(const Scaled &lhs, const Scaled &rhs);
  Value scale(Value rows, const Fraction &factor);
  Value exact(const Scaled &value, rns::ResiduesType type);
  Value weigh(const Scaled &coefficients);
  Scaled convert(const Scaled &value, rns::Form form);
  Scaled select(const Scaled &value, rns::BasisAttr basis);
  Value concat(llvm::ArrayRef<Value> parts);
  Value one(rns::ResiduesType type);
  Value zero(rns::ResiduesType type);

  struct Known {
    rns::ResiduesType type;
    Scaled rows;
    /// Whether a demand for some of these rows takes them from here.
    bool servesParts;
  };

  mlir::func::FuncOp function;
  mlir::ImplicitLocOpBuilder builder;
  RowPlan &plan;
  std::map<int64_t, AuxiliaryPrimes> &chains;
  bool secret, traditional;
  bool tooWide = false;
  CoefficientBounds bounds;
  llvm::DenseSet<Value> shared, underWay;
  llvm::DenseMap<Value, unsigned> positions;
  llvm::DenseMap<Value, Value> knownCopies;
  /// Limbs that are right modulo 2^(the number beside them).
  llvm::DenseMap<Value, std::pair<Value, int64_t>> knownLimbs;
  llvm::DenseMap<Value, std::pair<Value, int64_t>> knownLifts;
  llvm::DenseMap<Value, llvm::SmallVector<Known, 1>> knownResidues;
  llvm::DenseMap<Value, Value> knownSources;
  llvm::DenseMap<mlir::Attribute, Value> knownAuxiliaryRows;
  llvm::DenseMap<std::pair<Value, mlir::Attribute>, Value> knownMultiples;
};

} // namespace hec::poly_to_rns
