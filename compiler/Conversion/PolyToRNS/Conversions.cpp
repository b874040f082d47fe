// From one basis to another, by the method of Halevi, Polyakov and Shoup: the CRT sum is taken
// modulo the new primes, less the multiple of the old modulus that a sum of fractions finds.

#include "compiler/Conversion/PolyToRNS/Lowering.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

using rns::BasisAttr;
using rns::Form;
using rns::Representative;
using rns::ResiduesType;

/// Larger factors would cost a sum of products another prime.
constexpr int64_t kMaxProductFactor = int64_t{1} << 16;

/// Choosing between two words on every row costs about as much as transforming one row in so many.
constexpr int64_t kRowsPerChoice = 12;

Representative representativeOf(Operation *lift) {
  if (isa<poly::CenteredOp>(lift)) return Representative::Centered;
  return isa<poly::UnsignedOp>(lift) ? Representative::Unsigned : Representative::Fast;
}

/// The element that `part` is some rows of, if it also has all of `basis`.
Value wholeOf(Value part, BasisAttr basis) {
  auto reduce = part.getDefiningOp<poly::ReduceOp>();
  if (!reduce || !isa<poly::ElementType>(reduce.getInput().getType())) return nullptr;
  return hasRows(reduce.getInput(), basis) ? reduce.getInput() : wholeOf(reduce.getInput(), basis);
}

} // namespace

/// `type` has some rows that the lifted element lacks.
Scaled Lowering::residuesOfLift(Value lift, ResiduesType type) {
  Value element = lift.getDefiningOp()->getOperand(0);
  const BasisAttr source = rns::basisOf(cast<poly::ElementType>(element.getType())),
                  basis = type.getBasis();
  auto isOwn = [&](uint64_t modulus) { return source.contains(modulus); };
  const int64_t first = llvm::find_if(basis.getModuli(), isOwn) - basis.getModuli().begin(),
                count = llvm::count_if(basis.getModuli(), isOwn);
  if (count == 0) return extend(lift, type, false);
  Value whole = wholeOf(element, basis);
  if (!whole || !llvm::all_of(basis.getModuli().slice(first, count), isOwn))
    return inPieces(lift, type, [&](uint64_t p, uint64_t q) { return isOwn(p) == isOwn(q); });

  // A digit: all digits of one element share a kernel, in which each takes its own rows as they
  // are.
  Scaled own = inAnyForm(whole, type);
  if (type.getForm() != Form::Ntt || !own.rows || own.rows.getType() != type ||
      count * kRowsPerChoice < basis.size())
    return extend(lift, type, false);
  Scaled others = convert(extend(lift, type, true), Form::Ntt);
  return {rns::MergeOp::create(builder, scale(own.rows, own.factor), exact(others, type), first,
                               first + count)};
}

Scaled Lowering::extend(Value lift, ResiduesType type, bool skipsOwn) {
  Value element = lift.getDefiningOp()->getOperand(0);
  auto ring = cast<poly::ElementType>(element.getType());
  const Representative representative = representativeOf(lift.getDefiningOp());
  type = type.with(Form::Coefficient);
  // With one modulus there is no sum: centered(a) = (a + h) mod q - h, where h = floor(q / 2).
  const bool single = ring.getModuli().size() == 1;
  const BigInt bias =
      single && representative == Representative::Centered ? ring.getModulus() / 2 : BigInt(0);
  if (!knownSources.contains(lift)) {
    Value rows = sourceRows(element, bias, !single);
    knownSources[lift] = rows;
  }
  Value source = knownSources[lift];
  if (!source) return {};
  if (!single)
    return {rns::ExtendOp::create(builder, type, source, representative, BigInt(1), skipsOwn)};
  Value rows = rns::SpreadOp::create(builder, type, source);
  return {bias == 0 ? rows : rns::OffsetOp::create(builder, rows, -bias)};
}

/// The coefficients of `element`, each plus `bias`. Null if `element` is known to be zero.
Value Lowering::sourceRows(Value element, const BigInt &bias, bool weighted) {
  auto ring = cast<poly::ElementType>(element.getType());
  SmallVector<Value> parts;
  bool vanishes = true;
  for (BasisAttr run : plan.runsOf(ring)) {
    auto type = ResiduesType::get(ring.getContext(), ring.getDegree(), run, Form::Coefficient);
    Scaled rows = residues(element, type);
    vanishes &= !rows.rows;
    if (!rows.rows) rows = {zero(type)};
    if (bias != 0 || !weighted) rows = {scale(rows.rows, rows.factor)};
    if (bias != 0) rows = {rns::OffsetOp::create(builder, rows.rows, bias)};
    parts.push_back(weighted
                        ? weigh({rows.rows, rows.factor * run.getProduct() / ring.getModulus()})
                        : rows.rows);
  }
  return vanishes ? nullptr : concat(parts);
}

/// Removes the products from `terms`, in groups that each need one way back from the auxiliary
/// primes.
SmallVector<Linear, 1> Lowering::takeProducts(Terms &terms) {
  SmallVector<Linear, 1> groups;
  BigInt magnitude = 0;
  llvm::erase_if(terms, [&](const std::pair<Value, Fraction> &entry) {
    const auto &[leaf, factor] = entry;
    if (!leaf.template getDefiningOp<poly::MulOp>() || !isa<poly::IntType>(leaf.getType()) ||
        shared.contains(leaf) || factor.get_den() != 1 || abs(factor) > kMaxProductFactor)
      return false;
    const BigInt term = abs(factor.get_num()) * bounds.of(leaf).magnitude();
    if (!chainFor(leaf).covering(leaf.getContext(), term)) return false;
    if (groups.empty() || !chainFor(leaf).covering(leaf.getContext(), magnitude + term)) {
      groups.emplace_back();
      magnitude = 0;
    }
    groups.back()[leaf] = factor.get_num();
    magnitude += term;
    return true;
  });
  return groups;
}

/// The weighted residues of `sum` modulo enough auxiliary primes, none of which divides `avoid`.
Value Lowering::auxiliaryRows(const Linear &sum, const BigInt &avoid) {
  Value first = sum.front().first;
  MLIRContext *context = first.getContext();
  BigInt magnitude = 0;
  Terms terms;
  for (const auto &[term, factor] : sum) {
    magnitude += abs(factor) * bounds.of(term).magnitude();
    terms.emplace_back(term, factor);
  }
  BasisAttr prefix;
  for (BigInt lost = 1; !prefix || lost != gcd(prefix.getProduct(), avoid);) {
    if (prefix) lost = gcd(prefix.getProduct(), avoid);
    prefix = chainFor(first).covering(context, std::max<BigInt>(magnitude, 1) * lost);
    if (prefix) continue;
    if (!std::exchange(tooWide, true))
      emitError(first.getLoc(), "this value is too wide for the auxiliary primes");
    magnitude = lost = 1;
  }
  SmallVector<uint64_t> primes, roots;
  for (auto [prime, root] : llvm::zip(prefix.getModuli(), prefix.getRoots()))
    if (avoid % prime != 0) {
      primes.push_back(prime);
      roots.push_back(root);
    }
  auto type = ResiduesType::get(context, poly::degreeOf(first.getType()),
                                BasisAttr::get(context, primes, roots), Form::Coefficient);
  Scaled rows = convert(residuesOfSum(terms, type), Form::Coefficient);
  return weigh(rows.rows ? rows : Scaled{zero(type)});
}

/// For what cannot be computed modulo the primes of `type`: a product where they have no NTT, or a
/// quotient by some of them.
Scaled Lowering::viaAuxiliaryPrimes(const Linear &sum, ResiduesType type, const BigInt &avoid) {
  SmallVector<Attribute> key;
  for (const auto &[term, factor] : sum)
    key.append({builder.getIndexAttr(positions.lookup(term)),
                poly::BigAttr::get(builder.getContext(), factor)});
  Value source = knownAuxiliaryRows.lookup(builder.getArrayAttr(key));
  if (!source) {
    source = auxiliaryRows(sum, avoid);
    knownAuxiliaryRows[builder.getArrayAttr(key)] = source;
  }
  return {rns::ExtendOp::create(builder, type.with(Form::Coefficient), source,
                                Representative::Small, BigInt(1))};
}

} // namespace hec::poly_to_rns
