// Arithmetic on rows whose constant factor is put off, in the hope that an inverse NTT or a base
// conversion absorbs it.

#include "compiler/Conversion/PolyToRNS/Lowering.h"
#include "compiler/Targets/HLS/Coprocessor.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

using rns::Form;
using rns::ResiduesType;

/// The operation whose own factor could also scale `rows`, or null.
Operation *absorberOf(Value rows) {
  Operation *op = rows.getDefiningOp();
  if (auto transform = dyn_cast_if_present<rns::NttOp>(op))
    return transform.getInput().hasOneUse() ? absorberOf(transform.getInput()) : nullptr;
  return isa_and_present<rns::InttOp, rns::ExtendOp>(op) ? op : nullptr;
}

/// The scaling that is all that becomes of a product, or null.
rns::ScaleOp scalingOf(Operation *user) {
  if (!isa<rns::MulOp>(user) || !user->hasOneUse() || user->getOperand(0) == user->getOperand(1))
    return nullptr;
  return dyn_cast<rns::ScaleOp>(*user->user_begin());
}

/// Rows that only go into several products, which all get one factor, take it themselves.
void shareFactor(Value rows) {
  rns::ScaleOp first = rows.hasNUsesOrMore(2) ? scalingOf(*rows.user_begin()) : nullptr;
  if (!first || !llvm::all_of(rows.getUsers(), [&](Operation *user) {
        rns::ScaleOp own = scalingOf(user);
        return own && own->getAttrDictionary() == first->getAttrDictionary();
      }))
    return;
  const SmallVector<Operation *> products(rows.getUsers());
  OpBuilder builder(rows.getContext());
  builder.setInsertionPointAfterValue(rows);
  Operation *shared = builder.clone(*first);
  rows.replaceAllUsesWith(shared->getResult(0));
  shared->setOperand(0, rows);
  for (Operation *product : products) {
    rns::ScaleOp own = scalingOf(product);
    own.replaceAllUsesWith(product);
    own.erase();
  }
}

} // namespace

BigInt residueOf(const Fraction &factor, rns::BasisAttr basis) {
  if (factor.get_den() == 1) return factor.get_num();
  const BigInt modulus = basis.getProduct();
  return floorMod(factor.get_num() * inverseMod(factor.get_den(), modulus), modulus);
}

void absorbFactors(func::FuncOp function) {
  for (auto rows : llvm::to_vector(function.getOps<rns::ToRowsOp>())) shareFactor(rows);
  for (Operation &op : llvm::make_early_inc_range(function.front())) {
    if (!isa<rns::ScaleOp, rns::WeighOp>(op) || !op.getOperand(0).hasOneUse()) continue;
    Value input = op.getOperand(0);
    Operation *absorber = absorberOf(input);
    auto weigh = dyn_cast<rns::WeighOp>(op);
    if (!absorber || (weigh && !isa<rns::InttOp>(absorber))) continue;
    const BigInt factor = weigh ? weigh.getFactor() : cast<rns::ScaleOp>(op).getValue();
    llvm::TypeSwitch<Operation *>(absorber).Case<rns::InttOp, rns::ExtendOp>(
        [&](auto typed) { typed.setFactor(typed.getFactor() * factor); });
    input.setType(op.getResult(0).getType());
    op.getResult(0).replaceAllUsesWith(input);
    op.erase();
  }
}

/// Either side may be zero.
Scaled Lowering::add(Scaled lhs, Scaled rhs) {
  if (!lhs.rows || !rhs.rows) return lhs.rows ? lhs : rhs;
  const BigInt modulus = typeOf(lhs.rows).getBasis().getProduct();
  auto divides = [&](const Scaled &side) { return gcd(side.factor.get_num(), modulus) == 1; };
  if (abs(lhs.factor) == abs(rhs.factor)) {
    if (lhs.factor < rhs.factor) std::swap(lhs, rhs);
  } else {
    // The right side is scaled to match the left: for nothing if it can be, else by an integer.
    const bool leftAbsorbs = absorberOf(lhs.rows), rightAbsorbs = absorberOf(rhs.rows);
    if (!divides(lhs) || (divides(rhs) && !rightAbsorbs &&
                          (leftAbsorbs || Fraction(lhs.factor / rhs.factor).get_den() == 1)))
      std::swap(lhs, rhs);
    if (!divides(lhs)) lhs = {scale(lhs.rows, lhs.factor)};
  }
  const Fraction ratio = rhs.factor / lhs.factor;
  Value right = scale(rhs.rows, abs(ratio));
  if (ratio < 0) return {rns::SubOp::create(builder, lhs.rows, right), lhs.factor};
  return {rns::AddOp::create(builder, lhs.rows, right), lhs.factor};
}

Scaled Lowering::multiply(const Scaled &lhs, const Scaled &rhs) {
  if (!lhs.rows || !rhs.rows) return {};
  // A coprocessor has no Montgomery multiplier.
  if (hls::isTargetOf(function))
    return {rns::MulOp::create(builder, lhs.rows, rhs.rows), lhs.factor * rhs.factor};
  const ResiduesType type = typeOf(lhs.rows);
  const unsigned width = Machine::of(function, type.getDegree())
                             .arithmeticFor(type.getContext(), type.getBasis().getModuli())
                             .getWidth();
  return {rns::MulOp::create(builder, lhs.rows, rhs.rows), (lhs.factor * rhs.factor) << width};
}

Value Lowering::scale(Value rows, const Fraction &factor) {
  if (factor == 1) return rows;
  // The digits of one element then share the rows that they take from it.
  const BigInt residue = residueOf(factor, typeOf(rows).getBasis());
  Value &known = knownMultiples[{rows, poly::BigAttr::get(builder.getContext(), residue)}];
  if (!known) known = rns::ScaleOp::create(builder, rows, residue, factor.get_den() != 1);
  return known;
}

Value Lowering::exact(const Scaled &value, ResiduesType type) {
  return value.rows ? scale(value.rows, value.factor) : zero(type);
}

Value Lowering::weigh(const Scaled &coefficients) {
  const ResiduesType type = typeOf(coefficients.rows);
  return rns::WeighOp::create(builder, type.with(Form::Weighted), coefficients.rows,
                              residueOf(coefficients.factor, type.getBasis()));
}

Scaled Lowering::convert(const Scaled &value, Form form) {
  if (!value.rows || typeOf(value.rows).getForm() == form) return value;
  ResiduesType type = typeOf(value.rows).with(form);
  if (form == Form::Ntt) return {rns::NttOp::create(builder, type, value.rows), value.factor};
  return {rns::InttOp::create(builder, type, value.rows, residueOf(value.factor, type.getBasis()))};
}

Scaled Lowering::select(const Scaled &value, rns::BasisAttr basis) {
  if (!value.rows || typeOf(value.rows).getBasis() == basis) return value;
  return {rns::SelectOp::create(builder, typeOf(value.rows).with(basis), value.rows), value.factor};
}

Value Lowering::concat(ArrayRef<Value> parts) {
  if (parts.size() == 1) return parts[0];
  SmallVector<uint64_t> moduli, roots;
  for (Value part : parts) {
    llvm::append_range(moduli, typeOf(part).getBasis().getModuli());
    llvm::append_range(roots, typeOf(part).getBasis().getRoots());
  }
  if (roots.size() != moduli.size()) roots.clear();
  return rns::ConcatOp::create(
      builder, typeOf(parts[0]).with(rns::BasisAttr::get(builder.getContext(), moduli, roots)),
      parts);
}

Value Lowering::one(ResiduesType type) {
  return rns::CrtOp::create(builder, type, oneInLimbs(type.getDegree()));
}

Value Lowering::zero(ResiduesType type) { return scale(one(type), 0); }

} // namespace hec::poly_to_rns
