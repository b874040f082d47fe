// The residues of what is not a sum: rows in memory, products, permutations and numbers in limbs.

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/PolyToRNS/Lowering.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

using rns::Form;
using rns::ResiduesType;

/// The run-time integer that `value` is the constant polynomial of, or null.
Value integerOf(Value value) {
  if (auto reduce = value.getDefiningOp<poly::ReduceOp>()) return integerOf(reduce.getInput());
  auto scalar = value.getDefiningOp<poly::ScalarOp>();
  return scalar ? scalar.getInput() : nullptr;
}

} // namespace

/// In the form that the leaf starts in, or given the choice in that of `type`.
Scaled Lowering::residuesOfLeaf(Value leaf, ResiduesType type) {
  if (Value words = arrivingCopy(leaf)) return residuesInMemory(leaf, words, type);
  Operation *op = leaf.getDefiningOp();
  if (isa<poly::AutomorphismOp, poly::ShiftOp>(op)) return permutation(op, type);
  if (auto scalar = dyn_cast<poly::ScalarOp>(op)) {
    Scaled everywhere = {fill(scalar.getInput(), type)};
    return type.getForm() == Form::Ntt ? everywhere : multiply(everywhere, {one(type)});
  }
  if (auto constant = dyn_cast<poly::ConstantOp>(op))
    return {constant.getValue() == 0 ? nullptr : one(type.with(Form::Coefficient)),
            constant.getValue()};
  if (auto product = dyn_cast<poly::MulOp>(op)) return residuesOfProduct(product, type);
  if (traditional) return crt(leaf, type);
  if (isLift(op) && rns::basisOf(cast<poly::ElementType>(op->getOperand(0).getType())))
    return residuesOfLift(leaf, type);
  if (auto division = asExactDivision(leaf))
    return viaAuxiliaryPrimes(alone(leaf), type, division.getDivisor());
  return crt(leaf, type);
}

Scaled Lowering::residuesInMemory(Value leaf, Value words, ResiduesType type) {
  const rns::BasisAttr whole = rns::basisOf(cast<poly::ElementType>(leaf.getType()));
  std::optional<int64_t> first = whole.findModuli(type.getBasis());
  if (!first)
    return inPieces(leaf, type, [&](uint64_t p, uint64_t q) {
      return llvm::find(whole.getModuli(), p) + 1 == llvm::find(whole.getModuli(), q);
    });
  if (!arrivesInNttForm(leaf))
    return {rns::ToRowsOp::create(builder, type.with(Form::Coefficient), words)};
  ResiduesType stored = type.with(whole.slice(*first, type.getBasis().size())).with(Form::Ntt);
  Scaled rows = {rns::ToRowsOp::create(builder, stored, words)};
  if (stored.getBasis() == type.getBasis()) return rows;
  // Evaluations at other roots meet only as coefficients.
  return select(convert(rows, Form::Coefficient), type.getBasis());
}

Scaled Lowering::residuesOfProduct(poly::MulOp product, ResiduesType type) {
  for (unsigned side : {0, 1})
    if (Value integer = integerOf(product.getOperand(side))) {
      Scaled other = inAnyForm(product.getOperand(1 - side), type);
      return other.rows ? multiply(other, {fill(integer, typeOf(other.rows))}) : other;
    }
  if (!type.getBasis().hasNtt())
    return traditional ? crt(product, type) : viaAuxiliaryPrimes(alone(product), type);
  Scaled lhs = residues(product.getLhs(), type.with(Form::Ntt));
  return multiply(lhs, residues(product.getRhs(), type.with(Form::Ntt)));
}

Scaled Lowering::permutation(Operation *op, ResiduesType type) {
  Value amount = inMemory(op->getOperand(1), false);
  Scaled input = inAnyForm(op->getOperand(0), type);
  if (!input.rows) return input;
  // A permutation takes reduced words from memory, and a factor costs no more than reducing them.
  if (isa<poly::AutomorphismOp>(op))
    return {rns::AutomorphismOp::create(builder, scale(input.rows, input.factor), amount)};
  if (typeOf(input.rows).getForm() == Form::Ntt && type.getForm() == Form::Ntt) {
    // One transform of X^k, where going there and back would take two.
    Value monomial = rns::ShiftOp::create(builder, one(type.with(Form::Coefficient)), amount);
    return multiply(input, convert({monomial}, Form::Ntt));
  }
  if (typeOf(input.rows).getForm() == Form::Ntt) input = residues(op->getOperand(0), type);
  return {rns::ShiftOp::create(builder, scale(input.rows, input.factor), amount)};
}

Scaled Lowering::crt(Value z, ResiduesType type) {
  const BigInt low = std::min<BigInt>(bounds.of(z).low, 0);
  Value rows = rns::CrtOp::create(builder, type.with(Form::Coefficient), raised(z, -low));
  return {low == 0 ? rows : rns::OffsetOp::create(builder, rows, low)};
}

/// Every word is the signed `integer`.
Value Lowering::fill(Value integer, ResiduesType type) {
  const BigInt bias = powerOfTwo(63);
  Value limbs =
      rns::FillOp::create(builder, rns::LimbsType::get(builder.getContext(), type.getDegree(), 64),
                          inMemory(integer, false));
  Value biased = build({.terms = {{.limbs = limbs}}, .addend = bias}, type.getDegree(), 64);
  return rns::OffsetOp::create(builder, rns::CrtOp::create(builder, type, biased), -bias);
}

} // namespace hec::poly_to_rns
