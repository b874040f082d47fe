// The second half of delayed-modulo fusion. It drops every reduction, sums products before their
// Montgomery reduction, and then puts a reduction back only where a word would overflow. Bounds
// travel between kernels in the types of their arrays.

#include "compiler/Analysis/Chunks.h"
#include "compiler/Analysis/Functions.h"
#include "compiler/Analysis/WordBounds.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_DELAYMODULO
#include "compiler/Passes.h.inc"

namespace {

using kernel::ArrayType;
using kernel::Step;

/// What one cheap reduction gives, and what a running sum stays below.
constexpr unsigned kLazy = 2;

Block &bodyOf(Step step) { return step->getRegion(0).front(); }

void drop(mod::ReduceOp reduce) {
  reduce.replaceAllUsesWith(reduce.getInput());
  reduce.erase();
}

void eraseDead(Block &body) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op) && !isa<kernel::ModulusOp>(op)) op.erase();
}

/// The products under a Montgomery reduction that nothing else needs.
SmallVector<mod::MacOp> productsUnder(Value word) {
  SmallVector<mod::MacOp> products;
  auto montgomery = word.getDefiningOp<mod::MontgomeryOp>();
  if (!montgomery || !word.hasOneUse()) return products;
  for (auto mac = montgomery.getInput().getDefiningOp<mod::MacOp>(); mac;
       mac = mac.getSum().getDefiningOp<mod::MacOp>())
    products.push_back(mac);
  return products;
}

/// The products that `word` is the sum of, or that it adds to one other word, the `rest`.
SmallVector<mod::MacOp> productsIn(Value word, SmallVectorImpl<Value> &rest) {
  auto add = word.getDefiningOp<mod::AddOp>();
  if (!add || !word.hasOneUse()) return productsUnder(word);
  const bool onRight = !productsUnder(add.getRhs()).empty();
  rest.push_back(onRight ? add.getLhs() : add.getRhs());
  return productsUnder(onRight ? add.getRhs() : add.getLhs());
}

void mergeProducts(mod::AddOp add) {
  SmallVector<Value, 2> rest;
  SmallVector<mod::MacOp> left = productsIn(add.getLhs(), rest),
                          right = productsIn(add.getRhs(), rest);
  // So many products of lazy factors still reduce to within the headroom.
  const size_t headroom = add.getModulus().getType().getHeadroom();
  if (left.empty() || right.empty() ||
      (left.size() + right.size()) * kLazy * kLazy > headroom * (headroom - 1))
    return;
  ImplicitLocOpBuilder builder(add.getLoc(), add);
  auto plus = [&](Value lhs, Value rhs) -> Value {
    return mod::AddOp::create(builder, lhs, rhs, add.getModulus());
  };
  Value sum = left.front();
  for (mod::MacOp mac : llvm::reverse(right))
    sum = mod::MacOp::create(builder, sum, mac.getLhs(), mac.getRhs());
  sum = mod::MontgomeryOp::create(builder, add.getType(), sum, add.getModulus());
  if (!rest.empty()) sum = plus(rest.size() == 1 ? rest[0] : plus(rest[0], rest[1]), sum);
  add.replaceAllUsesWith(sum);
}

/// For a body that now runs once for each word.
void dropRunningWord(Step step) {
  auto add = cast<mod::AddOp>(*bodyOf(step).getArgument(1).getUsers().begin());
  add.replaceAllUsesWith(add.getRhs());
  add.erase();
  bodyOf(step).eraseArgument(1);
}

/// Lets a CRT sum as many terms as its reduction can take, up to `most`.
void widenChunk(kernel::ContractOp contract, uint64_t most) {
  mod::ModulusType modulus = contract.getType().getMod();
  const unsigned slack = modulus.getWidth() * (contract.getSumType().getWords() - 1) -
                         cast<ArrayType>(contract.getInputs()[0].getType()).getLimb();
  auto termsWithin = [&](uint64_t multiple) {
    return std::min(multiple << std::min(slack, 10U), most);
  };
  if (contract.getMaxTerms() > termsWithin(modulus.getHeadroom() - 1))
    return contract.setChunk(termsWithin(modulus.getHeadroom() - 1 - kLazy));
  dropRunningWord(contract);
  contract.removeChunkAttr();
}

void widenRun(kernel::ConvolveOp convolution) {
  mod::ModulusType modulus = convolution.getType().getMod();
  const BigInt fitting = (modulus.getCeiling() << modulus.getWidth()) *
                         (modulus.getHeadroom() - 1) / WordBounds::largestProductOf(convolution);
  const uint64_t most = std::min<BigInt>(fitting, kernel::kMaxSummedTerms).get_ui();
  if (convolution.getMaxTerms() > most) return convolution.setRun(most);
  dropRunningWord(convolution);
  convolution.removeRunAttr();
}

/// The most words of `array` that one sum of its readers adds up.
unsigned longestSumOf(Value array) {
  unsigned longest = 1;
  for (OpOperand &use : array.getUses()) {
    auto map = dyn_cast<kernel::MapOp>(use.getOwner());
    if (!map) continue;
    DenseMap<Value, unsigned> terms;
    for (BlockArgument word : map.getBody()->getArguments())
      terms[word] = word.getArgNumber() >> map.getSpan() == use.getOperandNumber();
    for (Operation &op : *map.getBody()) {
      unsigned count = 0;
      if (isa<mod::AddOp, mod::SubOp>(op))
        count = terms.lookup(op.getOperand(0)) + terms.lookup(op.getOperand(1));
      if (auto reduce = dyn_cast<mod::ReduceOp>(op); reduce && !reduce.getPinned())
        count = terms.lookup(reduce.getInput());
      if (count) terms[op.getResult(0)] = count;
      longest = std::max(longest, count);
    }
  }
  return longest;
}

class Placer {
public:
  explicit Placer(Step step) : step(step), bounds(step) {}

  void run() {
    const bool runs = runOf(step).has_value();
    if (runs)
      bounds.setLimit(bodyOf(step).getArgument(1),
                      step.getOutputType().withBelow(kLazy).getLimit());
    for (Operation &op : llvm::make_early_inc_range(bodyOf(step))) makeSafe(&op);
    Attribute reduced = step->getAttr(kernel::KernelDialect::kReduced);
    if (auto below = dyn_cast_if_present<IntegerAttr>(reduced)) return finish(below.getInt());
    finish(reduced ? 1 : runs ? kLazy : boundForReaders());
  }

  /// For a body that is already safe.
  void lowerResults() {
    for (Operation &op : bodyOf(step)) bounds.derive(&op);
    finish(kLazy);
  }

private:
  /// An array has one bound, so its readers take every word to be as large as the largest. A pass
  /// of an inverse NTT leaves few large ones, and it is cheaper to reduce those here.
  unsigned boundForReaders() {
    const unsigned headroom = step.getOutputType().getMod().getHeadroom();
    const unsigned fitting = std::max(kLazy, headroom / longestSumOf(step.getOutput()));
    ValueRange words = bodyOf(step).getTerminator()->getOperands();
    const size_t large =
        llvm::count_if(words, [&](Value word) { return bounds.multipleOf(word) > fitting; });
    return 2 * large <= words.size() ? fitting : headroom;
  }

  /// Reduces the words that are yielded above `most`, and states their bound in the result's type.
  void finish(unsigned most) {
    unsigned below = 1;
    for (OpOperand &word : bodyOf(step).getTerminator()->getOpOperands()) {
      if (bounds.multipleOf(word.get()) > most)
        reduce(word.get(), word.getOwner(), std::min(most, kLazy));
      below = std::max(below, bounds.multipleOf(word.get()));
    }
    step.getOutput().setType(step.getOutputType().withBelow(below));
  }

  void makeSafe(Operation *op) {
    if (auto pinned = dyn_cast<mod::ReduceOp>(op)) {
      pinned.setFrom(bounds.multipleOf(pinned.getInput()));
      if (pinned.getFrom() <= pinned.getTo()) return drop(pinned);
    }
    if (auto barrett = dyn_cast<mod::MulBarrettOp>(op);
        barrett && bounds.multipleOf(barrett.getInput()) > barrett.getFrom())
      reduce(barrett.getInput(), op, barrett.getFrom());
    for (;;) {
      if (auto sub = dyn_cast<mod::SubOp>(op)) sub.setLift(bounds.multipleOf(sub.getRhs()));
      if (bounds.derive(op).empty() && !outgrowsMontgomery(op)) return;
      if (!(isa<mod::MacOp>(op) ? tightenProducts(cast<mod::MacOp>(op)) : tightenOperand(op)))
        return;
    }
  }

  bool outgrowsMontgomery(Operation *op) {
    mod::ModulusType modulus = step.getOutputType().getMod();
    return isa<mod::MacOp>(op) &&
           bounds.limitOf(op->getResult(0)) >
               (modulus.getCeiling() << modulus.getWidth()) * (modulus.getHeadroom() - 1);
  }

  bool tightenOperand(Operation *op) {
    if (!isa<mod::AddOp, mod::SubOp>(op)) return false;
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    Value larger = bounds.multipleOf(lhs) >= bounds.multipleOf(rhs) ? lhs : rhs;
    if (bounds.multipleOf(larger) <= kLazy) return false;
    reduce(larger, op, kLazy);
    return true;
  }

  /// Reduces a factor of the largest product of the sum that ends in `last`.
  bool tightenProducts(mod::MacOp last) {
    mod::MacOp largest;
    auto sizeOf = [&](mod::MacOp mac) {
      return bounds.multipleOf(mac.getLhs()) * bounds.multipleOf(mac.getRhs());
    };
    for (mod::MacOp mac = last; mac; mac = mac.getSum().getDefiningOp<mod::MacOp>())
      if (!largest || sizeOf(mac) > sizeOf(largest)) largest = mac;
    Value factor = bounds.multipleOf(largest.getLhs()) > bounds.multipleOf(largest.getRhs())
                       ? largest.getLhs()
                       : largest.getRhs();
    if (bounds.multipleOf(factor) <= kLazy) return false;
    if (!tightenProducer(factor)) reduce(factor, largest, kLazy);
    for (Operation &op : llvm::make_range(largest->getIterator(), last->getIterator()))
      bounds.derive(&op);
    return true;
  }

  /// An array that several steps read is reduced once, where it is made.
  bool tightenProducer(Value word) {
    auto argument = dyn_cast<BlockArgument>(word);
    if (!argument) return false;
    const unsigned span = cast<kernel::MapOp>(*step).getSpan();
    Value array = step.getInputs()[argument.getArgNumber() >> span];
    auto producer = array.getDefiningOp<kernel::MapOp>();
    if (!producer || llvm::all_equal(array.getUsers())) return false;
    Placer(producer).lowerResults();
    for (auto [index, other] : llvm::enumerate(bodyOf(step).getArguments()))
      if (step.getInputs()[index >> span] == array)
        bounds.setLimit(other, producer.getType().getLimit());
    return true;
  }

  void reduce(Value word, Operation *before, unsigned to) {
    OpBuilder builder(before);
    Value modulus = *bodyOf(step).getOps<kernel::ModulusOp>().begin();
    auto reduced = mod::ReduceOp::create(builder, before->getLoc(), word, modulus,
                                         bounds.multipleOf(word), to);
    word.replaceUsesWithIf(
        reduced, [&](OpOperand &use) { return reduced->isBeforeInBlock(use.getOwner()); });
    bounds.derive(reduced);
  }

  Step step;
  WordBounds bounds;
};

void delay(Step step, unsigned reduceEvery) {
  if (!step.getOutputType().getMod() || !step->getNumRegions()) return;
  if (isa<kernel::ScanOp>(*step))
    return step.getOutput().setType(
        step.getOutputType().withBelow(cast<ArrayType>(step.getInputs()[0].getType()).getBelow()));
  Block &body = bodyOf(step);
  for (auto reduce : llvm::make_early_inc_range(body.getOps<mod::ReduceOp>()))
    if (!reduce.getPinned()) drop(reduce);
  if (auto contract = dyn_cast<kernel::ContractOp>(*step); contract && contract.getChunk())
    widenChunk(contract, std::min(reduceEvery ? reduceEvery : kernel::kMaxSummedTerms,
                                  kernel::kMaxSummedTerms));
  if (auto convolution = dyn_cast<kernel::ConvolveOp>(*step); convolution && convolution.getRun())
    widenRun(convolution);
  llvm::for_each(body.getOps<mod::AddOp>(), mergeProducts);
  eraseDead(body);
  Placer(step).run();
}

struct DelayModulo : impl::DelayModuloBase<DelayModulo> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    DenseMap<std::pair<Attribute, Type>, func::FuncOp> specialised;
    DenseMap<Attribute, OwningOpRef<func::FuncOp>> originals;
    for (func::FuncOp host : hostFunctions(getOperation()))
      for (Operation &op : host.front()) {
        if (auto step = dyn_cast<Step>(op)) delay(step, reduceEvery);
        auto launch = dyn_cast<kernel::LaunchOp>(op);
        if (!launch) continue;
        // A kernel that is launched on other bounds gets a copy.
        func::FuncOp &kernel = specialised[{
            launch.getCalleeAttr(), TupleType::get(&getContext(), launch.getOperandTypes())}];
        if (!kernel) {
          OwningOpRef<func::FuncOp> &original = originals[launch.getCalleeAttr()];
          kernel = original ? original->clone() : symbols.lookup<func::FuncOp>(launch.getCallee());
          if (original)
            symbols.insert(kernel);
          else
            original = kernel.clone();
          specialise(kernel, launch.getOperandTypes());
        }
        launch.setCallee(kernel.getName());
        for (auto [result, type] : llvm::zip(launch.getResults(), kernel.getResultTypes()))
          result.setType(type);
      }
  }

  void specialise(func::FuncOp kernel, TypeRange inputs) {
    for (auto [argument, type] : llvm::zip(kernel.getArguments(), inputs)) argument.setType(type);
    for (Step step : kernel.getOps<Step>()) delay(step, reduceEvery);
    kernel.setType(FunctionType::get(kernel.getContext(), inputs,
                                     kernel.front().getTerminator()->getOperandTypes()));
  }
};

} // namespace
} // namespace hec
