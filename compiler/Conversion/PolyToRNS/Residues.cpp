// Demands for a polynomial modulo some primes. Each sum is gathered in the forms that its terms
// already have, so that it needs at most one transform.

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/PolyToRNS/Lowering.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

using rns::Form;
using rns::ResiduesType;

/// Past this a factor is applied, so that long products do not grow it without end.
constexpr int64_t kMaxFactorBits = 1024;

ResiduesType typeOf(Value rows) { return cast<ResiduesType>(rows.getType()); }

/// The ring element that `value` is congruent to modulo `basis`, if it has those rows.
Value sourceOfRows(Value value, rns::BasisAttr basis) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<poly::ReduceOp, poly::UnsignedOp, poly::CenteredOp, poly::FastLiftOp>(op))
    return nullptr;
  auto ring = dyn_cast<poly::ElementType>(op->getOperand(0).getType());
  rns::BasisAttr whole = ring ? rns::basisOf(ring) : nullptr;
  return whole && whole.find(basis) ? op->getOperand(0) : nullptr;
}

} // namespace

Value Lowering::exactResidues(Value value, ResiduesType type) {
  Scaled scaled = residues(value, type);
  return scale(scaled.rows, scaled.factor);
}

Scaled Lowering::residues(Value value, ResiduesType type) {
  At at(*this, value);
  if (auto known = knownResidues.find({value, type}); known != knownResidues.end())
    return known->second;
  ResiduesType whole = type;
  if (auto ring = dyn_cast<poly::ElementType>(value.getType());
      ring && shared.contains(value) && !arrivingCopy(value))
    whole = type.with(rns::basisOf(ring));

  Scaled result;
  if (whole == type) {
    result = residuesOfSum(linearize(value), value, type);
  } else {
    result = residues(value, whole);
    result.rows = rns::SelectOp::create(builder, type, result.rows);
  }
  if (bitLength(result.factor) > kMaxFactorBits) result = {scale(result.rows, result.factor)};
  return knownResidues[{value, type}] = result;
}

Scaled Lowering::residuesOfSum(const Linear &sum, Value root, ResiduesType type) {
  std::array<Scaled, 2> byForm;
  for (const auto &[leaf, factor] : sum) {
    bool ntt = type.getBasis().hasNtt() && startsInNttForm(leaf);
    if (type.getBasis().hasNtt() && leaf != root && knownResidues.contains({leaf, type}))
      ntt = type.getForm() == Form::Ntt;
    ResiduesType leafType = type.with(ntt ? Form::Ntt : Form::Coefficient);
    Scaled term;
    if (leaf != root) {
      term = residues(leaf, leafType);
    } else if (auto known = knownResidues.find({leaf, leafType}); known != knownResidues.end()) {
      term = known->second;
    } else {
      term = residuesOfLeaf(leaf, leafType);
      knownResidues[{leaf, leafType}] = term;
    }
    term.factor *= factor;
    byForm[ntt] = add(byForm[ntt], term);
  }
  Scaled coefficients = convert(byForm[0], type.getForm());
  return add(coefficients, convert(byForm[1], type.getForm()));
}

/// `type` has the form that the leaf starts in.
Scaled Lowering::residuesOfLeaf(Value leaf, ResiduesType type) {
  At at(*this, leaf);
  if (Value words = arrivingCopy(leaf)) return {rns::ToRowsOp::create(builder, type, words)};
  if (Value source = sourceOfRows(leaf, type.getBasis())) return residues(source, type);
  if (auto reduce = leaf.getDefiningOp<poly::ReduceOp>()) return residues(reduce.getInput(), type);
  auto product = leaf.getDefiningOp<poly::MulOp>();
  if (!product || type.getForm() != Form::Ntt)
    return convert(crt(leaf, type.with(Form::Coefficient)), type.getForm());
  Scaled lhs = residues(product.getLhs(), type), rhs = residues(product.getRhs(), type);
  unsigned width =
      machineFor(leaf).arithmeticFor(leaf.getContext(), type.getBasis().getModuli()).getWidth();
  return {rns::MulOp::create(builder, lhs.rows, rhs.rows), (lhs.factor * rhs.factor) << width};
}

Scaled Lowering::crt(Value z, ResiduesType type) {
  if (auto constant = z.getDefiningOp<poly::ConstantOp>()) {
    Value one =
        rns::OneOp::create(builder, rns::LimbsType::get(z.getContext(), type.getDegree(), 1));
    return {rns::CrtOp::create(builder, type, one), constant.getValue()};
  }
  Interval range = bounds.of(z);
  BigInt low = std::min<BigInt>(range.low, 0);
  int64_t bits = std::max<int64_t>(1, bitLength(range.high - low));
  LimbSum lifted = lowBits(z, bits);
  lifted.addend -= low;
  Value rows = rns::CrtOp::create(builder, type, build(lifted, type.getDegree(), bits));
  return {low == 0 ? rows : rns::OffsetOp::create(builder, rows, low)};
}

/// Whether a value holds a product or an `ntt` argument, with only linear steps in between.
bool Lowering::startsInNttForm(Value value) {
  if (auto known = knownForms.find(value); known != knownForms.end()) return known->second;
  Operation *op = value.getDefiningOp();
  bool ntt = isa_and_present<poly::MulOp>(op) || arrivesInNttForm(value);
  if (isa_and_present<poly::AddOp, poly::SubOp, poly::ScaleOp, poly::ReduceOp>(op))
    ntt = llvm::any_of(op->getOperands(), [&](Value operand) { return startsInNttForm(operand); });
  return knownForms[value] = ntt;
}

/// Either side may be absent.
Scaled Lowering::add(const Scaled &lhs, const Scaled &rhs) {
  if (!lhs.rows || !rhs.rows) return lhs.rows ? lhs : rhs;
  if (lhs.factor == 0 || rhs.factor == 0) return lhs.factor == 0 ? rhs : lhs;
  if (lhs.factor < 0 && rhs.factor > 0) return add(rhs, lhs);
  BigInt common = sgn(lhs.factor) * gcd(lhs.factor, rhs.factor);
  BigInt ratio = rhs.factor / common;
  Value left = scale(lhs.rows, lhs.factor / common), right = scale(rhs.rows, abs(ratio));
  if (ratio < 0) return {rns::SubOp::create(builder, left, right), common};
  return {rns::AddOp::create(builder, left, right), common};
}

Value Lowering::scale(Value rows, const BigInt &factor) {
  return factor == 1 ? rows : rns::ScaleOp::create(builder, rows, factor);
}

Scaled Lowering::convert(const Scaled &value, Form form) {
  if (!value.rows || typeOf(value.rows).getForm() == form) return value;
  ResiduesType type = typeOf(value.rows).with(form);
  if (form == Form::Ntt) return {rns::NttOp::create(builder, type, value.rows), value.factor};
  return {rns::InttOp::create(builder, type, value.rows, value.factor)};
}

} // namespace hec::poly_to_rns
