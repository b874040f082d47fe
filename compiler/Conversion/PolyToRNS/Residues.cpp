// Demands for a polynomial modulo some primes. Whatever is linear on those rows is flattened into
// one sum, which is gathered in the forms that its terms already have. So it needs at most one
// transform, and a mod-down shares that with the rescale that follows it.

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/PolyToRNS/Lowering.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

using rns::BasisAttr;
using rns::Form;
using rns::ResiduesType;

/// Past this a factor is applied, so that long products do not grow it without end.
constexpr int64_t kMaxFactorBits = 8192;

/// What `value` is a sum of, modulo `basis`. Empty for a leaf.
Terms termsOf(Value value, BasisAttr basis, const BigInt &modulus) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<poly::AddOp, poly::SubOp>(op))
    return {{op->getOperand(0), 1}, {op->getOperand(1), isa<poly::SubOp>(op) ? -1 : 1}};
  if (auto scale = dyn_cast_if_present<poly::ScaleOp>(op))
    return {{scale.getInput(), scale.getFactor()}};
  if (isa_and_present<poly::ReduceOp>(op) || (isLift(op) && hasRows(op->getOperand(0), basis)))
    return {{op->getOperand(0), 1}};
  if (auto division = asExactDivision(value); division && gcd(division.getDivisor(), modulus) == 1)
    return {{division.getInput(), Fraction(1, division.getDivisor())}};
  return {};
}

} // namespace

Value Lowering::exactResidues(Value value, ResiduesType type) {
  return exact(residues(value, type), type);
}

Scaled Lowering::residues(Value value, ResiduesType type) {
  At at(*this, value);
  Scaled rows = inAnyForm(value, type);
  if (!rows.rows || rows.rows.getType() == type) return rows;
  ResiduesType run = type.with(plan.request(value, type.getBasis(), type.getForm()));
  rows = convert(run == type ? rows : inAnyForm(value, run), type.getForm());
  knownResidues[value].push_back({run, rows, /*servesParts=*/true});
  return select(rows, type.getBasis());
}

/// In the form of `type` if that costs no more than the other.
Scaled Lowering::inAnyForm(Value value, ResiduesType type) {
  At at(*this, value);
  const BasisAttr basis = type.getBasis();
  // Rows in memory cost nothing, and a product less than its store and load. A quotient that
  // asks for itself modulo auxiliary primes must not be led back to the rows that it came from.
  const bool cheap =
      value.getDefiningOp<poly::MulOp>() || arrivingCopy(value) || underWay.contains(value);
  const ResiduesType run = cheap ? type : type.with(plan.request(value, basis));
  std::optional<Known> best;
  for (const Known &known : knownResidues[value])
    if ((known.servesParts ? known.type.getBasis().find(basis).has_value()
                           : known.type.getBasis() == basis) &&
        (!best || known.type.getForm() == type.getForm()))
      best = known;
  if (best) return select(best->rows, basis);

  underWay.insert(value);
  Scaled rows = compute(value, run);
  underWay.erase(value);
  if (std::max(bitLength(rows.factor.get_num()), bitLength(rows.factor.get_den())) > kMaxFactorBits)
    rows = {rows.rows ? scale(rows.rows, rows.factor) : nullptr};
  knownResidues[value].push_back({rows.rows ? typeOf(rows.rows) : run, rows, !cheap});
  return select(rows, basis);
}

Scaled Lowering::compute(Value value, ResiduesType type) {
  Terms terms = flatten(value, type.getBasis());
  if (terms.size() == 1 && terms[0].first == value) return residuesOfLeaf(value, type);
  // A conversion whose factor vanishes on some rows, as a gadget's does, is spared them.
  for (const auto &[leaf, factor] : terms) {
    auto vanishes = [&](uint64_t modulus) { return factor.get_num() % modulus == 0; };
    if (isLift(leaf.getDefiningOp()) && llvm::any_of(type.getBasis().getModuli(), vanishes))
      return inPieces(value, type,
                      [&](uint64_t p, uint64_t q) { return vanishes(p) == vanishes(q); });
  }
  return residuesOfSum(terms, type);
}

/// The leaves of `root` in the program's order. Going from the last value to the first visits each
/// once, and lets factors cancel before anything is computed.
Terms Lowering::flatten(Value root, BasisAttr basis) {
  const BigInt modulus = basis.getProduct();
  std::map<std::pair<unsigned, void *>, Fraction> pending;
  auto add = [&](Value value, const Fraction &factor) {
    pending[{positions.lookup(value), value.getAsOpaquePointer()}] += factor;
  };
  add(root, 1);
  Terms leaves;
  while (!pending.empty()) {
    auto last = pending.extract(std::prev(pending.end()));
    const Value value = Value::getFromOpaquePointer(last.key().second);
    if (last.mapped().get_num() % modulus == 0) continue;
    Terms terms =
        value != root && plan.keeps(value, basis) ? Terms() : termsOf(value, basis, modulus);
    if (terms.empty()) leaves.emplace_back(value, last.mapped());
    for (const auto &[term, factor] : terms) add(term, factor * last.mapped());
  }
  std::ranges::reverse(leaves);
  return leaves;
}

/// If the terms all have one form, so has the sum. Otherwise it has the form of `type`.
Scaled Lowering::residuesOfSum(Terms terms, ResiduesType type) {
  // Terms with one form and one factor add up with no multiplication.
  SmallVector<Scaled, 4> groups;
  auto gather = [&](const Scaled &term) {
    if (!term.rows || term.factor == 0) return;
    Scaled *group = llvm::find_if(groups, [&](const Scaled &other) {
      return other.rows.getType() == term.rows.getType() && abs(other.factor) == abs(term.factor);
    });
    if (group == groups.end())
      groups.push_back(term);
    else
      *group = add(*group, term);
  };
  if (!type.getBasis().hasNtt() && !traditional)
    for (const Linear &products : takeProducts(terms)) gather(viaAuxiliaryPrimes(products, type));
  Fraction constant = 0;
  for (const auto &[leaf, factor] : terms) {
    // A constant has the same value at every point.
    if (auto known = leaf.getDefiningOp<poly::ConstantOp>(); known && type.getForm() == Form::Ntt) {
      constant += factor * known.getValue();
      continue;
    }
    Scaled term = inAnyForm(leaf, type);
    gather({term.rows, term.factor * factor});
  }
  std::array<Scaled, 2> byForm;
  for (const Scaled &group : groups) {
    Scaled &part = byForm[typeOf(group.rows).getForm() == Form::Ntt];
    part = add(part, group);
  }
  if (constant == 0 && (!byForm[0].rows || !byForm[1].rows)) return add(byForm[0], byForm[1]);
  Scaled coefficients = convert(byForm[0], type.getForm());
  Scaled sum = add(convert(byForm[1], type.getForm()), coefficients);
  if (constant == 0) return sum;
  return {rns::OffsetOp::create(builder, exact(sum, type), residueOf(constant, type.getBasis()))};
}

Scaled Lowering::inPieces(Value value, ResiduesType type,
                          function_ref<bool(uint64_t, uint64_t)> together) {
  SmallVector<Value> parts;
  for (BasisAttr piece : plan.cut(type.getBasis(), together))
    parts.push_back(
        exact(convert(compute(value, type.with(piece)), type.getForm()), type.with(piece)));
  return {concat(parts)};
}

} // namespace hec::poly_to_rns
