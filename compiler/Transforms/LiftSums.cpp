// In a ring with no NTT, a loop that adds products to its accumulator would come back from the
// auxiliary primes in every step. It carries their exact sum in those primes instead.

#include "compiler/Math/AuxiliaryPrimes.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/LoopEditor.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_LIFTSUMS
#include "compiler/Passes.h.inc"

namespace {

bool isProduct(Value term) {
  if (auto scale = term.getDefiningOp<poly::ScaleOp>()) return isProduct(scale.getInput());
  return term.getDefiningOp<poly::MulOp>() != nullptr;
}

/// Finds the products in `next = R(lift(argument) + products)`, as `lift-rings` leaves it. Empty
/// unless only the next step reads the accumulator.
SmallVector<Value> productsAddedTo(const LoopEditor::Carried &carried) {
  auto reduce = carried.next.getDefiningOp<poly::ReduceOp>();
  if (!reduce || reduce.getType().hasNtt() || !reduce->hasOneUse() || !carried.argument.hasOneUse())
    return {};
  Operation *lift = *carried.argument.user_begin();
  auto sum = reduce.getInput().getDefiningOp<poly::AddOp>();
  if (!sum || !sum->hasOneUse() || !isa<poly::UnsignedOp, poly::FastLiftOp>(lift) ||
      !lift->hasOneUse())
    return {};
  SmallVector<Value> terms = termsOf(sum);
  const size_t all = terms.size();
  llvm::erase(terms, lift->getResult(0));
  return terms.size() < all && llvm::all_of(terms, isProduct) ? terms : SmallVector<Value>();
}

poly::ElementType auxiliaryRing(poly::LoopOp loop, int64_t degree, const BigInt &magnitude) {
  MLIRContext *context = loop.getContext();
  rns::BasisAttr basis =
      AuxiliaryPrimes(Machine::of(loop, degree), degree).covering(context, magnitude);
  if (!basis) return nullptr;
  auto moduli = llvm::map_to_vector(basis.getModuli(), [&](uint64_t prime) {
    return poly::BigAttr::get(context, BigInt(prime));
  });
  return poly::ElementType::getCanonical([&] { return loop.emitError(); }, context, degree, moduli,
                                         basis.getRoots());
}

void liftSum(poly::LoopOp loop, LoopEditor &editor, LoopEditor::Carried old) {
  const SmallVector<Value> products = productsAddedTo(old);
  if (products.empty()) return;
  CoefficientBounds bounds;
  BigInt magnitude = 0;
  for (Value product : products) magnitude += bounds.of(product).magnitude() * loop.getCount();
  const Type ring = old.result.getType();
  const poly::ElementType wide = auxiliaryRing(loop, poly::degreeOf(ring), magnitude);
  if (!wide) return;

  const Location loc = old.next.getLoc();
  OpBuilder inside = editor.inside(), outside(loop);
  Value step = products.front();
  for (Value product : llvm::drop_begin(products))
    step = poly::AddOp::create(inside, loc, step, product);
  LoopEditor::Carried &total =
      editor.carry(poly::DataOp::create(outside, loc, wide, ArrayRef<int64_t>()));
  total.next = poly::AddOp::create(inside, loc, poly::ReduceOp::create(inside, loc, wide, step),
                                   total.argument);

  outside.setInsertionPointAfter(loop);
  Value sum = heldInteger(outside, loc, total.result, {-magnitude, magnitude});
  if (auto start = old.initial.getDefiningOp<poly::DataOp>(); !start || !start.getWords().empty())
    sum =
        poly::AddOp::create(outside, loc, sum, poly::UnsignedOp::create(outside, loc, old.initial));
  old.result.replaceAllUsesWith(poly::ReduceOp::create(outside, loc, ring, sum));
}

struct LiftSums : impl::LiftSumsBase<LiftSums> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation())) {
      for (poly::LoopOp loop : llvm::to_vector(function.getOps<poly::LoopOp>())) {
        LoopEditor editor(loop);
        const auto carried = editor.carried;
        for (const LoopEditor::Carried &each : carried) liftSum(loop, editor, each);
        if (editor.carried.size() > carried.size()) editor.commit();
      }
      eraseUnused(function);
    }
  }
};

} // namespace
} // namespace hec
