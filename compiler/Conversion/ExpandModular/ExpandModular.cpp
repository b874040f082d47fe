#include "compiler/Analysis/Kernels.h"
#include "compiler/Conversion/ExpandModular/Expander.h"
#include "compiler/Passes.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_EXPANDMODULAR
#include "compiler/Passes.h.inc"

namespace {

using expand_modular::Expander;

std::unique_ptr<Expander> expanderFor(Operation *op, Value modulus) {
  auto kernel = op->getParentOfType<func::FuncOp>();
  const unsigned width = cast<mod::ModulusType>(modulus.getType()).getWidth();
  if (width == 52 || !kernel->hasAttr(kernel::KernelDialect::kDegree) ||
      !machineOfKernel(kernel).hasVectors())
    return std::make_unique<Expander>(op, modulus);
  if (width == 32) return std::make_unique<expand_modular::UnfusedExpander>(op, modulus);
  if (const Machine machine = machineOfKernel(kernel); machine.width == 52 && !machine.usesFloats)
    return std::make_unique<expand_modular::Pieced52Expander>(op, modulus);
  return std::make_unique<expand_modular::PiecedExpander>(op, modulus);
}

void expandButterfly(mod::MulFixedOp product) {
  mod::AddOp sum;
  mod::SubOp difference;
  for (Operation *user : product->getUsers()) {
    if (auto add = dyn_cast<mod::AddOp>(user)) sum = add;
    if (auto sub = dyn_cast<mod::SubOp>(user)) difference = sub;
  }
  if (!product.getResult().hasNUses(2) || !sum || !difference || sum.getRhs() != product ||
      difference.getRhs() != product || sum.getLhs() != difference.getLhs())
    return;
  Operation *first = sum->isBeforeInBlock(difference) ? sum.getOperation() : difference;
  auto [plus, minus] = expanderFor(first, product.getModulus())
                           ->expandButterfly(sum.getLhs(), product, difference.getLift());
  sum.replaceAllUsesWith(plus);
  difference.replaceAllUsesWith(minus);
  sum.erase();
  difference.erase();
  product.erase();
}

Value expansionOf(Operation *operation, Expander &expander) {
  return llvm::TypeSwitch<Operation *, Value>(operation)
      .Case([&](mod::AddOp op) { return expander.expandAdd(op); })
      .Case([&](mod::SubOp op) { return expander.expandSub(op); })
      .Case([&](mod::HalveOp op) { return expander.expandHalve(op); })
      .Case([&](mod::ReduceOp op) { return expander.expandReduce(op); })
      .Case([&](mod::MulFixedOp op) { return expander.expandMulFixed(op, expander.word(0)); })
      .Case([&](mod::FromCompanionOp op) { return expander.expandFromCompanion(op); })
      .Case([&](mod::MontgomeryOp op) { return expander.expandMontgomery(op); })
      .Case([&](mod::MulBarrettOp op) { return expander.expandMulBarrett(op); })
      .Case([&](mod::MulBuiltinOp op) { return expander.expandMulBuiltin(op); })
      .DefaultUnreachable("not a modular operation");
}

struct ExpandModular : impl::ExpandModularBase<ExpandModular> {
  void runOnOperation() override {
    SmallVector<mod::MulFixedOp> products;
    getOperation().walk([&](mod::MulFixedOp product) { products.push_back(product); });
    llvm::for_each(products, expandButterfly);
    getOperation().walk([](Operation *op) {
      // The modular operations are those that take a modulus, which comes last.
      if (!isa<mod::ModDialect>(op->getDialect())) return;
      Value modulus = op->getOperands().back();
      if (!isa<mod::ModulusType>(modulus.getType())) return;
      op->getResult(0).replaceAllUsesWith(expansionOf(op, *expanderFor(op, modulus)));
      op->erase();
    });
    // The moduli go, and with them the lookups that no expansion needed.
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, getOperation()->getRegions());
  }
};

} // namespace
} // namespace hec
