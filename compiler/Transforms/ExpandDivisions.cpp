// A division by a product d of the program's moduli becomes (z - lift(z mod d)) / d, which leaves
// no remainder. Modulo any other prime that is a product with a constant, so mod-down, rescale and
// BFV's scaling need no limbs. The lift is `centered` to round, and `unsigned` to round down.

#include "compiler/Analysis/CoefficientBounds.h"
#include "compiler/Analysis/Functions.h"
#include "compiler/Math/AuxiliaryPrimes.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_EXPANDDIVISIONS
#include "compiler/Passes.h.inc"

namespace {

/// The moduli that have rows, in the order in which the function meets them.
SetVector<poly::BigAttr> moduliOf(func::FuncOp function) {
  SetVector<poly::BigAttr> moduli;
  for (Operation &op : function.front())
    for (Type type : op.getOperandTypes())
      if (auto ring = dyn_cast<poly::ElementType>(type))
        for (poly::BigAttr modulus : ring.getModuli())
          if (rns::fitsRow(modulus.getValue())) moduli.insert(modulus);
  return moduli;
}

/// Empty unless the divisor is a product of coprime candidates.
SmallVector<poly::BigAttr> factorsOf(const BigInt &divisor, ArrayRef<poly::BigAttr> candidates) {
  SmallVector<poly::BigAttr> factors;
  BigInt rest = divisor;
  for (poly::BigAttr modulus : candidates)
    if (rest % modulus.getValue() == 0 && gcd(divisor / rest, modulus.getValue()) == 1) {
      factors.push_back(modulus);
      rest /= modulus.getValue();
    }
  if (rest != 1 || std::ssize(factors) > rns::kMostLiftedModuli) factors.clear();
  return factors;
}

void expand(Operation *op, const BigInt &divisor, ArrayRef<poly::BigAttr> factors) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value z = op->getOperand(0);
  auto ring = poly::ElementType::get(op->getContext(), poly::degreeOf(z.getType()), factors, {});
  Value residue = poly::ReduceOp::create(builder, ring, z);
  Value remainder = isa<poly::RoundDivOp>(op) ? Value(poly::CenteredOp::create(builder, residue))
                                              : poly::UnsignedOp::create(builder, residue);
  auto exact =
      poly::FloorDivOp::create(builder, poly::SubOp::create(builder, z, remainder), divisor);
  exact->setAttr(rns::RNSDialect::kExact, builder.getUnitAttr());
  op->replaceAllUsesWith(exact);
}

struct ExpandDivisions : impl::ExpandDivisionsBase<ExpandDivisions> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation())) {
      const SetVector<poly::BigAttr> candidates = moduliOf(function);
      CoefficientBounds bounds;
      for (Operation &op : function.front()) {
        if (!isa<poly::FloorDivOp, poly::RoundDivOp>(op)) continue;
        const BigInt divisor = op.getAttrOfType<poly::BigAttr>("divisor").getValue();
        SmallVector<poly::BigAttr> factors = factorsOf(divisor, candidates.getArrayRef());
        // Auxiliary primes may have to hold the quotient, and the divisor may take some of them.
        if (!factors.empty() && bitLength(2 * (bounds.of(op.getOperand(0)).magnitude() +
                                               divisor)) <= AuxiliaryPrimes::kMaxBits)
          expand(&op, divisor, factors);
      }
      eraseUnused(function);
    }
  }
};

} // namespace
} // namespace hec
