// `check-bounds` proves its bounds from rules about each operation, and from the types of arrays.
// This pass tests those rules against the words that the code really computes.

#include "compiler/Analysis/WordBounds.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/Assertions.h"
#include "compiler/Transforms/WordConstant.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_ASSERTBOUNDS
#include "compiler/Passes.h.inc"

namespace {

using kernel::ArrayType;
using kernel::Step;

class Asserter : ImplicitLocOpBuilder {
public:
  explicit Asserter(Step step)
      : ImplicitLocOpBuilder(step.getLoc(), step.getContext()), step(step),
        body(step->getRegion(0).front()), bounds(step) {}

  void run() {
    const auto originals = llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
    (void)bounds.deriveAll(step);
    for (auto modulus : body.getOps<kernel::ModulusOp>()) moduli = modulus.getTable();
    setInsertionPointToStart(&body);
    for (Value argument : body.getArguments()) check(argument);
    for (Operation *op : originals) {
      // Constants and tables are checked when the program is compiled.
      if (!isa<mod::ModDialect, arith::ArithDialect>(op->getDialect()) ||
          isa<arith::ConstantOp>(op))
        continue;
      setInsertionPointAfter(op);
      check(op->getResult(0));
    }
  }

private:
  void check(Value value) {
    if (value.use_empty() || mayBeUnwritten(value)) return;
    const BigInt &limit = bounds.limitOf(value);
    if (auto wide = dyn_cast<mod::WideType>(value.getType())) {
      Value upper = mod::WideShiftOp::create(*this, value, wide.getWidth());
      Value high = mod::LowOp::create(*this, mod::wordFor(getContext(), wide.getWidth()), upper);
      return checkLimit(high, ((limit - 1) >> wide.getWidth()) + 1, value, "has a high word below");
    }
    const mod::ModulusType arithmetic = arithmeticOf(value);
    if (!arithmetic) return checkLimit(value, limit, value, "is below");
    Value residue = value;
    // The bits above the multiplier's may hold anything.
    if (const unsigned width = arithmetic.getWidth(); !value.getType().isInteger(width))
      residue =
          arith::AndIOp::create(*this, value, word(value, llvm::maskTrailingOnes<uint64_t>(width)));
    if (!moduli || arithmetic != step.getOutputType().getMod())
      return checkLimit(residue, limit, value, "is below");
    const unsigned multiple = bounds.multipleOf(value);
    Value modulus = kernel::RowConstantOp::create(*this, value.getType(), moduli, 0,
                                                  kernel::kModulusWords, nullptr);
    assertBelow(*this, residue, arith::MulIOp::create(*this, modulus, word(value, multiple)), value,
                "is below " + Twine(multiple) + " times its modulus");
  }

  void checkLimit(Value checked, const BigInt &limit, Value subject, StringRef claim) {
    if (limit < powerOfTwo(checked.getType().getIntOrFloatBitWidth()))
      assertBelow(*this, checked, word(checked, limit.get_ui()), subject,
                  claim + " " + limit.get_str());
  }

  /// Null for a word that is no residue.
  mod::ModulusType arithmeticOf(Value value) {
    if (Operation *op = value.getDefiningOp())
      return dyn_cast<mod::ModulusType>(op->getOperands().back().getType());
    const unsigned number = cast<BlockArgument>(value).getArgNumber();
    auto ofInput = [&](size_t input) {
      return cast<ArrayType>(step.getInputs()[input].getType()).getMod();
    };
    if (auto map = dyn_cast<kernel::MapOp>(*step)) return ofInput(number >> map.getSpan());
    // A window of rows is a limb, whatever the rows are.
    if (auto scan = dyn_cast<kernel::ScanOp>(*step))
      return scan.getShifts().empty() && number < scan.getInputs().size() ? ofInput(number)
                                                                          : nullptr;
    return step.getOutputType().getMod();
  }

  Value word(Value like, uint64_t value) { return wordConstant(*this, like.getType(), value); }

  Step step;
  Block &body;
  WordBounds bounds;
  /// The table of the step's moduli, if it reads one.
  Value moduli;
};

/// `map-floats` has bounds of its own, and asserts them itself.
bool usesFloats(Block &body) { return !body.getOps<arith::BitcastOp>().empty(); }

struct AssertBounds : impl::AssertBoundsBase<AssertBounds> {
  void runOnOperation() override {
    getOperation().walk([](Step step) {
      if (step->getNumRegions() && !usesFloats(step->getRegion(0).front())) Asserter(step).run();
    });
  }
};

} // namespace
} // namespace hec
