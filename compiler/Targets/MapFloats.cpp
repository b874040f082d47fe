// Without a 52-bit multiplier, the floating-point units are the fast one. Residues stay doubles for
// as long as they stay in a kernel, and become words again only where something needs a word.
// Arrays keep their types: a double lies in one as its bits.
//
// Doubles are signed and have a bit more room, so this pass drops the reductions that it finds and
// places its own. Every word that it gives out has the bound that `check-bounds` derived for it.

#include "compiler/Analysis/Chunks.h"
#include "compiler/Analysis/WordBounds.h"
#include "compiler/Passes.h"
#include "compiler/Targets/FloatArithmetic.h"
#include "compiler/Targets/FloatTables.h"
#include "compiler/Transforms/Assertions.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <bit>

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_MAPFLOATS
#include "compiler/Passes.h.inc"

namespace {

using namespace map_floats;
using kernel::Step;

bool fitsFloats(mod::ModulusType type) {
  return type && type.getWidth() == FloatArithmetic::kWidth;
}

/// The arrays that hold doubles, with the bound on them.
using FloatArrays = DenseMap<Value, double>;

class BodyRewriter : FloatArithmetic {
public:
  BodyRewriter(Step step, FloatTables &tables, FloatArrays &arrays, bool asserts)
      : FloatArithmetic(step.getLoc(), step.getContext()), step(step),
        body(step->getRegion(0).front()), tables(tables), arrays(arrays), promised(step),
        ceiling(step.getOutputType().getMod().getCeiling().get_d()), asserts(asserts) {}

  void run() {
    if (runOf(step)) promised.setLimit(body.getArguments().back(), step.getOutputType().getLimit());
    SmallVector<Operation *> originals = llvm::to_vector(llvm::make_pointer_range(body));
    for (Operation *op : originals) promised.derive(op);
    readModulus();
    for (Operation *op : originals) {
      setInsertionPoint(op);
      setLoc(op->getLoc());
      if (isa<kernel::YieldOp>(op))
        yield(op);
      else if (Real result = rewrite(op); result.value)
        record(op->getResult(0), result), replaced.insert(op->getResult(0));
      else if (!isProductOfMontgomery(op))
        takeWords(op);
    }
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
      if (isOpTriviallyDead(&op)) op.erase();
  }

private:
  void readModulus() {
    kernel::ModulusOp modulus = *body.getOps<kernel::ModulusOp>().begin();
    setInsertionPointToStart(&body);
    Value table = tables.moduli(modulus.getTable());
    SmallVector<Value> constants;
    for (int64_t column : llvm::seq(kernel::kModulusWords))
      constants.push_back(kernel::RowConstantOp::create(*this, getI64Type(), table, column,
                                                        kernel::kModulusWords, nullptr));
    setModulus(constants, modulus.getType());
  }

  /// Nothing for an operation that stays on words.
  Real rewrite(Operation *operation) {
    return llvm::TypeSwitch<Operation *, Real>(operation)
        .Case<mod::AddOp, mod::SubOp>([&](auto op) {
          makeRoom(op.getLhs(), op.getRhs(), std::plus(), largest());
          Real lhs = realOf(op.getLhs()), rhs = realOf(op.getRhs());
          return isa<mod::AddOp>(operation) ? add(lhs, rhs) : sub(lhs, rhs);
        })
        .Case([&](mod::ReduceOp op) { return realOf(op.getInput()); })
        .Case([&](mod::MulFixedOp op) {
          Real input = realOf(op.getInput());
          return multiply(input, factorOf(op));
        })
        .Case([&](mod::MontgomeryOp op) { return rewriteMontgomery(op); })
        .Case([&](kernel::ChooseOp op) -> Real {
          // The outside word stays as it is: in the chosen rows nothing has written it.
          std::optional<double> bound = boundInArray(op.getOutside());
          if (!bound) return {};
          const Real inside = realOf(op.getInside());
          return {fromBits(kernel::ChooseOp::create(*this, toBits(inside.value), op.getOutside(),
                                                    op.getFirst(), op.getLast())),
                  std::max(inside.bound, *bound)};
        })
        .Default([](Operation *) { return Real(); });
  }

  /// Twiddles come from a table of doubles. A row's own factor is converted once for the row.
  Value factorOf(mod::MulFixedOp op) {
    auto companion = dyn_cast<OpResult>(op.getCompanion());
    Operation *read = companion ? companion.getOwner() : nullptr;
    Value &factor = factors[op.getCompanion()];
    if (factor) return factor;
    if (!isa_and_present<kernel::TwiddleOp, kernel::FactorOp>(read))
      return factor = reduce(realOf(op.getFactor())).value;
    Operation *copy = clone(*read);
    copy->setOperand(0, tables.converted(read->getOperand(0), "factors"));
    return factor = fromBits(copy->getResult(companion.getResultNumber()));
  }

  /// The products of a sum that starts at zero, and none for any other.
  static SmallVector<mod::MacOp> productsOf(Value sum) {
    SmallVector<mod::MacOp> products;
    for (; auto mac = sum.getDefiningOp<mod::MacOp>(); sum = mac.getSum())
      products.insert(products.begin(), mac);
    auto start = sum.getDefiningOp<mod::WidenOp>();
    return start && isZeroInteger(start.getInput()) ? products : SmallVector<mod::MacOp>();
  }

  static bool isProductOfMontgomery(Operation *op) {
    return isa<mod::MacOp>(op) && !productsOf(op->getResult(0)).empty() &&
           llvm::all_of(op->getUsers(), [](Operation *user) {
             return isa<mod::MontgomeryOp>(user) || isProductOfMontgomery(user);
           });
  }

  Real reduceShortSum(Value sum) {
    const double most = promised.limitOf(sum).get_d() / ceiling;
    sum.setType(getType<mod::WideType>(64, 1, 2));
    auto doubleIn = [&](Value wide) {
      return fromBits(mod::LowOp::create(*this, getI64Type(), wide));
    };
    Value high = doubleIn(mod::WideShiftOp::create(*this, sum, 64));
    return reduceSum(high, doubleIn(sum), most);
  }

  Real rewriteMontgomery(mod::MontgomeryOp op) {
    if (step->hasAttrOfType<IntegerAttr>(kernel::KernelDialect::kFloats))
      return reduceShortSum(op.getInput());
    const SmallVector<mod::MacOp> all = productsOf(op.getInput());
    if (all.empty()) {
      Value upper = mod::WideShiftOp::create(*this, op.getInput(), kWidth);
      const double bound = BigInt(promised.limitOf(op.getInput()) >> kWidth).get_d() / ceiling;
      Real high = {fromWord(mod::LowOp::create(*this, getI64Type(), upper), true), bound};
      return montgomery(high,
                        fromWord(mod::LowOp::create(*this, getI64Type(), op.getInput()), false));
    }
    Real sum;
    for (ArrayRef<mod::MacOp> rest = all; !rest.empty();) {
      ArrayRef<mod::MacOp> group = rest.take_front(kMostProducts);
      rest = rest.drop_front(group.size());
      SmallVector<std::pair<Real, Real>> products;
      for (mod::MacOp mac : group) {
        makeRoom(mac.getLhs(), mac.getRhs(), std::multiplies(),
                 0.999 * largestProducts() / static_cast<double>(group.size()));
        products.emplace_back(realOf(mac.getLhs()), realOf(mac.getRhs()));
      }
      Real part = montgomery(products);
      if (sum.bound + part.bound > largest()) sum = reduce(sum);
      sum = sum.value ? add(sum, part) : part;
    }
    return sum;
  }

  /// Reduces the larger of two residues until their bounds combine to at most `most`.
  void makeRoom(Value a, Value b, function_ref<double(double, double)> combine, double most) {
    for (;;) {
      const Real first = realOf(a), second = realOf(b);
      if (combine(first.bound, second.bound) <= most) return;
      shrink(first.bound >= second.bound ? a : b);
    }
  }

  void shrink(Value residue) { record(residue, reduce(realOf(residue))); }

  Real record(Value residue, Real real) {
    if (asserts && !mayBeUnwritten(residue)) {
      auto [size, most] = sizeAndBoundOf(real);
      assertBelow(*this, size, most, residue,
                  llvm::formatv("is within {0:f3} times its modulus", real.bound));
    }
    return reals[residue] = real;
  }

  /// Null unless the value is an input of a map.
  Value arrayOf(Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    auto map = dyn_cast<kernel::MapOp>(*step);
    if (!argument || argument.getOwner() != &body || !map) return nullptr;
    return map.getInputs()[argument.getArgNumber() >> map.getSpan()];
  }

  std::optional<double> boundInArray(Value value) {
    auto known = arrays.find(arrayOf(value));
    return known == arrays.end() ? std::nullopt : std::optional(known->second);
  }

  Real realOf(Value value) {
    if (auto known = reals.find(value); known != reals.end()) return known->second;
    if (std::optional<double> bound = boundInArray(value))
      return record(value, {fromBits(value), *bound});
    // The integer expansions leave stray high bits in a word that is not fully reduced.
    const double bound = std::min(promised.limitOf(value).get_d() / ceiling, largest() / 2);
    const Real real = {fromWord(value, /*isClean=*/bound <= 1), bound};
    // The bound of a plain word counts ceilings, not moduli, and only a product may take it.
    Value array = arrayOf(value);
    return array && cast<kernel::ArrayType>(array.getType()).getMod() ? record(value, real)
                                                                      : reals[value] = real;
  }

  Value wordOf(Value value) {
    if (!replaced.contains(value) && !boundInArray(value)) return value;
    Value &word = words[value];
    if (!word) word = toWord(realOf(value), promised.multipleOf(value));
    return word;
  }

  void takeWords(Operation *op) {
    for (OpOperand &operand : op->getOpOperands()) operand.set(wordOf(operand.get()));
  }

  void yield(Operation *op) {
    Value array = step.getOutput();
    if (!isa<kernel::MapOp>(*step) || !step.getOutputType().getWord().isInteger(64) ||
        !llvm::all_of(array.getUsers(), [](Operation *user) {
          return isa<kernel::MapOp>(user) &&
                 fitsFloats(cast<kernel::MapOp>(user).getType().getMod());
        }))
      return takeWords(op);
    levelBounds(op->getOperands());
    for (OpOperand &operand : op->getOpOperands()) {
      const Real real = realOf(operand.get());
      arrays[array] = std::max(arrays[array], real.bound);
      operand.set(toBits(real.value));
    }
  }

  /// An array has one bound, and the sums of an inverse pass are far above its products. Reducing
  /// those few here spares the next pass from reducing all that it reads.
  void levelBounds(ValueRange residues) {
    for (double cap = largest() / static_cast<double>(residues.size());; cap *= 2) {
      auto above = llvm::filter_to_vector(residues, [&](Value v) { return realOf(v).bound > cap; });
      if (2 * above.size() > residues.size()) continue;
      for (Value residue : above) shrink(residue);
      return;
    }
  }

  Step step;
  Block &body;
  FloatTables &tables;
  FloatArrays &arrays;
  WordBounds promised;
  const double ceiling;
  const bool asserts;
  DenseMap<Value, Real> reals;
  DenseMap<Value, Value> words, factors;
  /// The results whose operations are gone.
  DenseSet<Value> replaced;
};

/// Such a sum stays in two doubles, which lie in the halves of a 64-bit wide sum. It is reduced
/// directly, so its matrix must be one that the compiler can take out of Montgomery form.
bool hasShortSum(kernel::ContractOp contract, const FloatTables &tables) {
  Value sum = contract.getBody()->getArgument(0);
  return sum.hasOneUse() && isa<mod::MontgomeryOp>(*sum.user_begin()) && !contract.getChunk() &&
         !contract.getReach() && contract.getMaxTerms() <= FloatArithmetic::kShortSumTerms &&
         WordBounds(contract).limitOf(sum) <= FloatArithmetic::kShortSumStart &&
         tables.isLiteral(contract.getMatrix());
}

/// Each word of a contraction's input serves every row, so it is converted once, beforehand.
void convertOperands(kernel::ContractOp contract, FloatTables &tables) {
  if (contract.getSumType().getWidth() != FloatArithmetic::kWidth || !contract.getTile()) return;
  FloatArithmetic builder(contract.getLoc(), contract);
  Value input = contract.getInputs()[0];
  auto given = cast<kernel::ArrayType>(input.getType());
  const IntegerType word = builder.getI64Type();
  auto type = given.getMod()
                  ? kernel::ArrayType::ofResidues(given.getDegree(), word, given.getMod())
                  : kernel::ArrayType::ofLimbs(given.getDegree(), word, given.getLimb());
  auto scan = kernel::ScanOp::create(
      builder, type.withBelow(given.getBelow()).with({.padded = true}), input, ValueRange(),
      ValueRange(), contract.getTerms(), contract.getRole(), nullptr);
  Block *body = builder.createBlock(&scan.getRegion(), {}, builder.getI64Type(), contract.getLoc());
  kernel::YieldOp::create(
      builder, builder.toBits(builder.fromWord(body->getArgument(0), given.getBelow() == 1)));
  contract.getInputsMutable().assign(scan.getResult());
  Value matrix = contract.getMatrix();
  Attribute start = builder.getUnitAttr();
  if (hasShortSum(contract, tables)) {
    kernel::ModulusOp modulus = *contract.getBody()->getOps<kernel::ModulusOp>().begin();
    matrix = tables.outOfMontgomeryForm(matrix, modulus.getTable());
    start = builder.getI64IntegerAttr(std::bit_cast<int64_t>(FloatArithmetic::kShortSumStart));
  } else {
    matrix = tables.converted(matrix, "words");
  }
  contract.getMatrixMutable().set(matrix);
  contract->setAttr(kernel::KernelDialect::kFloats, start);
}

/// Sums alone are as cheap on words.
bool gainsFromFloats(Step step, const FloatArrays &arrays) {
  if (!fitsFloats(step.getOutputType().getMod()) || !step->getNumRegions()) return false;
  return llvm::any_of(step.getInputs(), [&](Value input) { return arrays.contains(input); }) ||
         llvm::any_of(step->getRegion(0).front(), [](Operation &op) {
           auto reduce = dyn_cast<mod::ReduceOp>(op);
           return isa<mod::MulFixedOp, mod::MontgomeryOp>(op) || (reduce && reduce.getFrom() > 4);
         });
}

struct MapFloats : impl::MapFloatsBase<MapFloats> {
  using Base::Base;

  void runOnOperation() override {
    llvm::StringMap<SmallVector<kernel::LaunchOp>> launches;
    getOperation().walk(
        [&](kernel::LaunchOp launch) { launches[launch.getCallee()].push_back(launch); });
    for (func::FuncOp kernel : kernelsOf(getOperation())) {
      if (!machineOfKernel(kernel).usesFloats) continue;
      FloatTables tables(kernel, launches[kernel.getName()]);
      FloatArrays arrays;
      for (Step step : llvm::to_vector(kernel.getOps<Step>())) {
        if (auto contract = dyn_cast<kernel::ContractOp>(*step)) convertOperands(contract, tables);
        // It converts each word as it reads it, since its factors may come from other kernels.
        if (isa<kernel::ConvolveOp>(*step) && fitsFloats(step.getOutputType().getMod()) &&
            llvm::all_of(step.getInputs().getTypes(),
                         [](Type type) { return cast<kernel::ArrayType>(type).getBelow() == 1; }))
          step->setAttr(kernel::KernelDialect::kFloats, UnitAttr::get(&getContext()));
        if (gainsFromFloats(step, arrays)) BodyRewriter(step, tables, arrays, asserts).run();
      }
      tables.eraseReplaced();
    }
  }
};

} // namespace
} // namespace hec
