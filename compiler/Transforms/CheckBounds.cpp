// Trusts nothing that `delay-modulo` decided. Each step is checked alone, from the bounds in its
// operands' types to the bound in its result's, and each launch against what its kernel assumes.

#include "compiler/Analysis/Chunks.h"
#include "compiler/Analysis/WordBounds.h"
#include "compiler/Math/Barrett.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_CHECKBOUNDS
#include "compiler/Passes.h.inc"

namespace {

using kernel::ArrayType;
using kernel::Step;

LogicalResult refuse(Operation *op, const Twine &why) {
  return op->emitOpError() << "could overflow: " << why;
}

LogicalResult checkBody(Step step) {
  Block &body = step->getRegion(0).front();
  WordBounds bounds(step);
  if (auto [op, problem] = bounds.deriveAll(step); op) return refuse(op, problem);
  ValueRange words = body.getTerminator()->getOperands();
  if (!isa<kernel::MapOp>(*step)) words = words.take_front();
  const BigInt stated = step.getOutputType().getLimit();
  if (llvm::any_of(words, [&](Value word) { return bounds.limitOf(word) > stated; }))
    return refuse(step, "it may yield more than its type states");
  if (std::optional<uint32_t> tail = tailOf(step);
      tail && recurs(step) &&
      bounds.limitOf(body.getTerminator()->getOperands().back()) + powerOfTwo(*tail) >
          powerOfTwo(step.getOutputType().getWord().getWidth()))
    return refuse(step, "its tail may not fit");
  return success();
}

LogicalResult checkColumn(Operation *op, Value table, size_t column, size_t columns,
                          const BigInt &limit, const Launches &launches) {
  for (Value actual : launches.actuals(table))
    if (auto known = actual.getDefiningOp<kernel::TableOp>())
      for (size_t index = column; index < known.getData().size(); index += columns)
        if (static_cast<uint64_t>(known.getData()[index]) >= limit)
          return refuse(op, "its table holds a larger word than it allows for");
  return success();
}

/// What a Barrett product takes and gives depends on each modulus's place among those of its
/// length.
LogicalResult checkBarrett(kernel::ModulusOp modulus, const Launches &launches) {
  SmallVector<uint64_t> moduli;
  for (Value actual : launches.actuals(modulus.getTable()))
    if (auto known = actual.getDefiningOp<kernel::TableOp>())
      for (size_t index = 0; index < known.getData().size(); index += kernel::kModulusWords)
        moduli.push_back(known.getData()[index]);
  DenseSet<Attribute> seen;
  for (Operation *user : modulus->getUsers()) {
    auto op = dyn_cast<mod::MulBarrettOp>(user);
    if (!op || !seen.insert(op->getAttrDictionary()).second) continue;
    for (uint64_t q : moduli) {
      llvm::Expected<unsigned> bound =
          Barrett{op.getAlpha(), op.getBeta()}.bound(q, modulus.getType().getWidth(), op.getFrom());
      if (!bound)
        return refuse(op, "for q = " + Twine(q) + ", " + llvm::toString(bound.takeError()));
      if (*bound > op.getTo())
        return refuse(op, "for q = " + Twine(q) + ", it needs another correction");
    }
  }
  return success();
}

LogicalResult checkReduced(Operation *op, Type type) {
  auto array = dyn_cast<ArrayType>(type);
  return array && array.getBelow() > 1 ? refuse(op, "it needs fully reduced words") : success();
}

LogicalResult checkExactTail(kernel::ScanOp op, const Launches &launches) {
  auto input = cast<ArrayType>(op.getInputs()[0].getType());
  const BigInt limb = powerOfTwo(op.getFractionLimb().value_or(0));
  auto sum = mod::WideType::get(op.getContext(), input.getMod().getWidth(), 1, 2);
  if (input.getLimit() * (limb + 1) * launches.largest(op.getRows()) >
      powerOfTwo(WordBounds::capacityOf(sum)))
    return refuse(op, "its exact sum may not fit");
  return success(succeeded(checkReduced(op, input)) &&
                 succeeded(checkColumn(op, op.getReciprocals(), 0, 1, limb, launches)));
}

/// The most that `formula` gives for the counts of one launch.
int64_t largestOf(ValueRange counts, const Launches &launches,
                  function_ref<int64_t(ArrayRef<int64_t>)> formula) {
  int64_t most = 0;
  const auto actuals =
      llvm::map_to_vector(counts, [&](Value count) { return launches.actuals(count); });
  for (size_t launch : llvm::seq(actuals.front().size()))
    most = std::max(most, formula(llvm::map_to_vector(actuals, [&](ArrayRef<Value> passed) {
                      return getConstantIntValue(passed[launch]).value_or(1);
                    })));
  return most;
}

/// The most rows of one chunk, or of all if there are no chunks.
int64_t longestRunOf(Value count, const Launches &launches) {
  auto chunks = count.getDefiningOp<kernel::ChunksOp>();
  return launches.largest(chunks ? chunks.getEach() : count);
}

int64_t mostTermsOf(kernel::ContractOp op, const Launches &launches) {
  if (!op.getReach()) return longestRunOf(op.getTerms(), launches);
  return largestOf({op.getReach(), chunksOf(op).getEach(),
                    op.getTerms().getDefiningOp<kernel::ChunksOp>().getEach()},
                   launches, [](ArrayRef<int64_t> counts) {
                     return llvm::divideCeilSigned(counts[0], counts[1]) * counts[2] + 1;
                   });
}

int64_t mostTermsOf(kernel::ConvolveOp op, const Launches &launches) {
  return largestOf(op.getSizes(), launches, [](ArrayRef<int64_t> sizes) {
    int64_t terms = 0;
    for (; !sizes.empty(); sizes = sizes.drop_front(2)) terms += std::min(sizes[0], sizes[1]);
    return terms;
  });
}

LogicalResult checkAssumptions(Operation *operation, const Launches &launches) {
  return llvm::TypeSwitch<Operation *, LogicalResult>(operation)
      .Case<kernel::ViewOp, kernel::PublishOp>(
          [](auto op) { return checkReduced(op, op.getInput().getType()); })
      .Case([](kernel::PermuteOp op) { return checkReduced(op, op.getInputs()[0].getType()); })
      .Case([&](kernel::ModulusOp op) {
        if (failed(checkBarrett(op, launches))) return failure();
        return checkColumn(op, op.getTable(), 0, kernel::kModulusWords,
                           op.getType().getCeiling() + 1, launches);
      })
      .Case([&](kernel::RowConstantOp op) {
        std::optional<uint32_t> bits = op.getBits();
        if (!bits) return success();
        return checkColumn(op, op.getTable(), op.getColumn(), op.getColumns(), powerOfTwo(*bits),
                           launches);
      })
      .Case<kernel::ContractOp, kernel::ConvolveOp>([&](auto op) {
        const bool carries = op.getBody()->getTerminator()->getNumOperands() == 2;
        if (mostTermsOf(op, launches) > op.getMaxTerms() ||
            runOf(op).value_or(op.getMaxTerms()) >
                (carries ? kernel::kMaxCarryingTerms : kernel::kMaxSummedTerms))
          return refuse(op, "it sums too many terms");
        Value sum = op.getBody()->getArgument(0);
        if (WordBounds(op).limitOf(sum) > powerOfTwo(WordBounds::capacityOf(sum.getType())))
          return refuse(op, "its sum may not fit");
        return success();
      })
      .Case([&](kernel::ScanOp op) {
        if (op.getTail() && longestRunOf(op.getRows(), launches) > kernel::kMaxCarryingTerms)
          return refuse(op, "it sums too many rows");
        if (op.getReciprocals() && failed(checkExactTail(op, launches))) return failure();
        return success(op.getShifts().empty() ||
                       llvm::all_of(op.getInputs().getTypes(),
                                    [&](Type type) { return succeeded(checkReduced(op, type)); }));
      })
      .Default(success());
}

/// A GPU's indices have 32 bits. With this many rows, they reach across the local arrays of all of
/// a kernel's blocks, and across an array of the largest degree.
LogicalResult checkIndices(Step step, const Launches &launches) {
  const int64_t most =
      2000 * (32768 / std::clamp<int64_t>(step.getOutputType().getDegree(), 32, 32768));
  if (!machineOf(step).hasThreads() || launches.largest(step.getRows()) <= most) return success();
  return emitError(step.getLoc())
         << "a coefficient here has more than " << most
         << " limbs or residues, which a GPU kernel cannot index; compile it for a CPU target";
}

struct CheckBounds : impl::CheckBoundsBase<CheckBounds> {
  void runOnOperation() override {
    const Launches launches(getOperation());
    WalkResult walk = getOperation().walk([&](Operation *op) -> WalkResult {
      if (failed(checkAssumptions(op, launches))) return failure();
      if (isa<Step>(op) && failed(checkIndices(cast<Step>(op), launches))) return failure();
      return isa<Step>(op) && op->getNumRegions() ? checkBody(cast<Step>(op)) : success();
    });
    if (walk.wasInterrupted()) signalPassFailure();
  }
};

} // namespace
} // namespace hec
