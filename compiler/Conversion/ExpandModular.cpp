// The reduction algorithms: Shoup for a fixed factor, Montgomery for a sum of products, and Barrett
// or conditional subtractions for a single word.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Passes.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_EXPANDMODULAR
#include "compiler/Passes.h.inc"

namespace {

class Expander : ImplicitLocOpBuilder {
public:
  Expander(Operation *op, Value modulus)
      : ImplicitLocOpBuilder(op->getLoc(), op), modulus(modulus.getDefiningOp<mod::ModulusOp>()),
        type(this->modulus.getValue().getType()), width(this->modulus.getType().getWidth()) {}

  Value expand(mod::AddOp op) { return add(op.getLhs(), op.getRhs()); }

  Value expand(mod::SubOp op) { return sub(add(op.getLhs(), multiple(op.getLift())), op.getRhs()); }

  Value expand(mod::MulFixedOp op) { return shoup(word(0), op); }

  /// The companion times p falls just short of the factor times 2^width.
  Value expand(mod::FromCompanionOp op) { return high(word(1), op.getCompanion(), multiple(1)); }

  Value expand(mod::MontgomeryOp op) {
    Value sum = op.getInput();
    for (unsigned words = op.getInput().getType().getWords();; --words) {
      Value cancelling = low(word(0), mod::LowOp::create(*this, type, sum), modulus.getInverse());
      Value upper = mod::WideShiftOp::create(*this, sum, width);
      Value taken = high(word(0), cancelling, multiple(1));
      if (words == 2) return sub(add(mod::LowOp::create(*this, type, upper), multiple(1)), taken);
      sum = mod::WideAddOp::create(
          *this, upper, mod::WidenOp::create(*this, sum.getType(), sub(multiple(1), taken)));
    }
  }

  Value expand(mod::ReduceOp op) {
    Value x = op.getInput();
    const bool hasSpareBits = width < type.getIntOrFloatBitWidth();
    unsigned bound = llvm::bit_ceil(op.getFrom());
    // Each subtraction halves the bound; past a few, two multiplications are cheaper.
    if (bound > (hasSpareBits ? 4 : 8)) {
      x = low(x, high(word(0), x, modulus.getReciprocal()), negated());
      bound = 2;
    }
    if (hasSpareBits && bound > op.getTo())
      x = arith::AndIOp::create(*this, x, word(llvm::maskTrailingOnes<uint64_t>(width)));
    for (; bound > op.getTo(); bound /= 2)
      x = mod::SubIfAboveOp::create(*this, x, multiple(bound / 2));
    return x;
  }

  /// x + t and x - t, where t is a product: the multiplier adds x for free, and x - t is 2x - (x +
  /// t).
  void expandButterfly(mod::MulFixedOp product, mod::AddOp sum, mod::SubOp difference) {
    Value x = sum.getLhs(), plus = shoup(x, product);
    sum.replaceAllUsesWith(plus);
    difference.replaceAllUsesWith(sub(add(add(x, x), multiple(difference.getLift())), plus));
  }

private:
  Value word(uint64_t value) {
    return arith::ConstantOp::create(*this, getIntegerAttr(type, static_cast<int64_t>(value)));
  }
  Value add(Value a, Value b) { return arith::AddIOp::create(*this, a, b); }
  Value sub(Value a, Value b) { return arith::SubIOp::create(*this, a, b); }
  Value low(Value sum, Value a, Value b) { return mod::MulLoOp::create(*this, sum, a, b, width); }
  Value high(Value sum, Value a, Value b) { return mod::MulHiOp::create(*this, sum, a, b, width); }
  Value multiple(unsigned count) {
    return createOrFold<arith::MulIOp>(modulus.getValue(), word(count));
  }
  Value negated() { return sub(word(0), modulus.getValue()); }

  Value shoup(Value sum, mod::MulFixedOp op) {
    Value quotient = high(word(0), op.getInput(), op.getCompanion());
    return low(low(sum, op.getInput(), op.getFactor()), quotient, negated());
  }

  mod::ModulusOp modulus;
  Type type;
  unsigned width;
};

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
  Expander(first, product.getModulus()).expandButterfly(product, sum, difference);
  sum.erase();
  difference.erase();
  product.erase();
}

struct ExpandModular : impl::ExpandModularBase<ExpandModular> {
  void runOnOperation() override {
    SmallVector<mod::MulFixedOp> products;
    getOperation().walk([&](mod::MulFixedOp product) { products.push_back(product); });
    llvm::for_each(products, expandButterfly);
    getOperation().walk([](Operation *operation) {
      llvm::TypeSwitch<Operation *>(operation)
          .Case<mod::AddOp, mod::SubOp, mod::MulFixedOp, mod::FromCompanionOp, mod::MontgomeryOp,
                mod::ReduceOp>([](auto op) {
            op.replaceAllUsesWith(Expander(op, op.getModulus()).expand(op));
            op.erase();
          });
    });
    // The moduli go, and with them the lookups that no expansion needed.
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, getOperation()->getRegions());
  }
};

} // namespace
} // namespace hec
