#include "compiler/Conversion/PolyToRNS/RowPlan.h"

#include "compiler/Analysis/Functions.h"
#include "compiler/Targets/Machine.h"

using namespace mlir;

namespace hec::poly_to_rns {
namespace {

using rns::BasisAttr;

constexpr int kAnyForm = -1;

/// The one run that two overlapping runs make, or null.
BasisAttr unite(BasisAttr a, BasisAttr b) {
  if (!a.contains(b.getModuli().front())) std::swap(a, b);
  std::optional<int64_t> first = a.find(b.slice(0, 1));
  if (!first) return {};
  const int64_t common = std::min(b.size(), a.size() - *first);
  if (a.slice(*first, common) != b.slice(0, common) ||
      llvm::any_of(b.getModuli().drop_front(common), [&](uint64_t p) { return a.contains(p); }))
    return {};
  auto moduli = llvm::to_vector(a.getModuli()), roots = llvm::to_vector(a.getRoots());
  llvm::append_range(moduli, b.getModuli().drop_front(common));
  if (b.hasNtt()) llvm::append_range(roots, b.getRoots().drop_front(common));
  return BasisAttr::get(a.getContext(), moduli, roots);
}

Runs split(BasisAttr basis, function_ref<bool(uint64_t, uint64_t)> together) {
  Runs pieces;
  ArrayRef<uint64_t> moduli = basis.getModuli();
  for (int64_t first = 0, end = 1; first < basis.size(); first = end++) {
    while (end < basis.size() && together(moduli[end - 1], moduli[end])) ++end;
    pieces.push_back(basis.slice(first, end - first));
  }
  return pieces;
}

} // namespace

RowPlan::RowPlan(func::FuncOp function) : function(function) {
  for (Value argument : function.getArguments())
    if (arrivesInNttForm(argument)) adoptRoots(argument.getType());
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (function.getResultAttr(index, poly::PolyDialect::kNtt)) adoptRoots(type);
  SetVector<Type> types(llvm::from_range, function.getArgumentTypes());
  for (Operation &op : function.front())
    for (Value result : op.getResults()) {
      types.insert(result.getType());
      if (!result.hasOneUse()) usedTwice.insert(result);
    }
  for (Type type : types) adoptRoots(type);
}

void RowPlan::adoptRoots(Type type) {
  if (auto array = dyn_cast<poly::ArrayType>(type)) type = array.getElementType();
  auto ring = dyn_cast<poly::ElementType>(type);
  if (!ring || llvm::all_of(ring.getModuli(), [&](poly::BigAttr modulus) {
        return !rns::fitsRow(modulus.getValue()) ||
               roots.contains({ring.getDegree(), ring.getRootOrder(), modulus.getValue().get_ui()});
      }))
    return;
  if (BasisAttr basis = rns::basisOf(ring))
    for (auto [modulus, root] : llvm::zip(basis.getModuli(), basis.getRoots()))
      roots.try_emplace({ring.getDegree(), ring.getRootOrder(), modulus}, root);
}

Runs RowPlan::runsOf(poly::ElementType ring) const {
  MLIRContext *context = ring.getContext();
  const Machine machine = Machine::of(function, ring.getDegree());
  auto rootOf = [&](uint64_t modulus) {
    return roots.lookup({ring.getDegree(), ring.getRootOrder(), modulus});
  };
  auto moduli = llvm::map_to_vector(
      ring.getModuli(), [](poly::BigAttr modulus) { return modulus.getValue().get_ui(); });
  Runs pieces = split(BasisAttr::get(context, moduli, {}), [&](uint64_t p, uint64_t q) {
    return !cuts.contains({p, q}) && (rootOf(p) == 0) == (rootOf(q) == 0) &&
           machine.arithmeticFor(context, p) == machine.arithmeticFor(context, q);
  });
  for (BasisAttr &piece : pieces)
    if (rootOf(piece.getModuli().front()))
      piece = BasisAttr::get(context, piece.getModuli(),
                             llvm::map_to_vector(piece.getModuli(), rootOf));
  return pieces;
}

Runs RowPlan::cut(BasisAttr basis, function_ref<bool(uint64_t, uint64_t)> together) {
  return split(basis, [&](uint64_t p, uint64_t q) {
    if (together(p, q)) return true;
    cutMore |= cuts.insert({p, q}).second;
    return false;
  });
}

BasisAttr RowPlan::request(Value value, BasisAttr basis, std::optional<rns::Form> form) {
  SmallVector<Run, 2> &known = runs[{value, form ? static_cast<int>(*form) : kAnyForm}];
  Run merged = {basis, rehearsing ? 1U : 0U};
  llvm::erase_if(known, [&](const Run &run) {
    BasisAttr both = unite(run.basis, merged.basis);
    if (!both) return false;
    grew |= both != run.basis;
    merged = {both, merged.demands + run.demands};
    return true;
  });
  return known.emplace_back(merged).basis;
}

int64_t RowPlan::request(Value value, int64_t bits) {
  int64_t &most = mostBits.try_emplace(value, bits).first->second;
  grew |= bits > most;
  return most = std::max(most, bits);
}

bool RowPlan::keeps(Value value, BasisAttr basis) const {
  if (rehearsing) return usedTwice.contains(value);
  auto known = runs.find({value, kAnyForm});
  return known != runs.end() && llvm::any_of(known->second, [&](const Run &run) {
           return run.demands > 1 && unite(run.basis, basis);
         });
}

bool RowPlan::endRehearsal(bool last) {
  // The items that a rehearsal took out of arrays are gone, and new values may get their addresses.
  DenseSet<Value> alive(llvm::from_range, function.getArguments());
  for (Operation &op : function.front()) alive.insert_range(op.getResults());
  for (auto key : llvm::to_vector(llvm::make_first_range(runs)))
    if (!alive.contains(key.first)) runs.erase(key);
  for (Value value : llvm::to_vector(llvm::make_first_range(mostBits)))
    if (!alive.contains(value)) mostBits.erase(value);

  rehearsing = (grew || cutMore) && !last;
  if (rehearsing && cutMore) runs.clear();
  grew = cutMore = false;
  if (rehearsing)
    for (SmallVector<Run, 2> &known : llvm::make_second_range(runs))
      for (Run &run : known) run.demands = 0;
  return rehearsing;
}

} // namespace hec::poly_to_rns
