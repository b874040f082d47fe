// `rns-to-kernel` gives each NTT the tables of the default algorithm. This pass replaces them where
// the schedule or a cyclic ring needs others. It is the last to see the primes themselves, so it
// also settles what a Barrett product may take and give.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Math/Barrett.h"
#include "compiler/Math/TwiddleTable.h"
#include "compiler/Passes.h"
#include "dialects/Support/Primes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_PLANTRANSFORMS
#include "compiler/Passes.h.inc"

namespace {

using kernel::KernelDialect;
using kernel::TableOp;

class Planner {
public:
  explicit Planner(kernel::TransformOp transform)
      : transform(transform), builder(transform), machine(machineOf(transform)),
        degree(transform.getType().getDegree()), width(transform.getType().getMod().getWidth()),
        barrett(Barrett::named(machine.ntt.reduction)) {
    ArrayRef<int64_t> data = transform.getTwiddles().getDefiningOp<TableOp>().getData();
    for (size_t at = 0; at < data.size(); at += 2) rows.emplace_back(data[at], data[at + 1]);
  }

  LogicalResult run(ArrayRef<unsigned> radices) {
    if (auto [prime, root] = rows.front(); powMod(root, degree, prime) == 1)
      transform->setAttr(KernelDialect::kCyclic, builder.getUnitAttr());
    if (barrett && failed(boundProducts(*barrett))) return failure();
    const NttPlan plan = NttPlan::of(transform, radices);
    const bool needsTable = TwiddleTable::isNeeded(machine, plan);
    if (needsTable) replaceTwiddles(plan);
    if (plan.inverse && (needsTable || machine.ntt.halves())) replaceScale();
    return success();
  }

private:
  /// The loosest bound among the primes, or the first prime's reason for having none.
  llvm::Expected<unsigned> boundOf(Barrett variant, unsigned from) const {
    unsigned most = 0;
    for (uint64_t prime : llvm::make_first_range(rows)) {
      llvm::Expected<unsigned> own = variant.bound(prime, width, from);
      if (!own)
        return llvm::createStringError("cannot use the prime q = " + Twine(prime) + ": " +
                                       llvm::toString(own.takeError()));
      most = std::max(most, *own);
    }
    return most;
  }

  LogicalResult boundProducts(Barrett variant) {
    const NttChoices &choices = machine.ntt;
    unsigned from = choices.isLazy() ? 2 : 1;
    llvm::Expected<unsigned> to = boundOf(variant, from);
    if (!to)
      return emitError(transform.getLoc())
             << "reduction=" << choices.reduction << (choices.isLazy() ? " butterfly=lazy " : " ")
             << llvm::toString(to.takeError()) << "; choose other primes, or another schedule";
    // A larger input saves a correction, and the one that it may cost afterwards can be delayed.
    if (auto lazy = llvm::expectedToOptional(boundOf(variant, 2));
        lazy && choices.butterfly == "delayed")
      from = 2, *to = *lazy;
    transform->setAttr(
        KernelDialect::kProductBounds,
        builder.getDenseI32ArrayAttr({static_cast<int>(from), static_cast<int>(*to)}));
    return success();
  }

  /// What stands for 1 in a table.
  uint64_t unitOf(uint64_t prime) const {
    return machine.ntt.reduction == "montgomery" ? powMod(2, width, prime) : 1;
  }

  void replaceTwiddles(const NttPlan &plan) {
    const TwiddleTable table(machine, plan);
    SmallVector<uint64_t> data;
    for (auto [prime, root] : rows)
      data.append({prime, plan.inverse ? inverseMod(root, prime) : root, unitOf(prime),
                   barrett ? barrett->reciprocal(prime, width) : 0,
                   barrett ? barrett->shift(prime) : 0});
    replace(transform.getTwiddlesMutable(), "factors", data,
            {plan.indexBits, machine.ntt.reduction == "shoup" ? width : 0}, table.rowWords())
        .setRecipe(table.recipe());
  }

  /// The table holds f, and f times the last stage's twiddle, each beside its companion.
  void replaceScale() {
    auto old = transform.getScale().getDefiningOp<TableOp>();
    const bool cyclic = transform->hasAttr(KernelDialect::kCyclic);
    SmallVector<uint64_t> data;
    bool isOne = true;
    for (auto [row, pair] : llvm::enumerate(rows)) {
      auto [prime, root] = pair;
      const uint64_t factor =
          mulMod(old.getData()[row * old.getRowData()], machine.ntt.halves() ? degree : 1, prime);
      isOne &= factor == 1;
      const uint64_t last = cyclic ? 1 : inverseMod(powMod(root, degree / 2, prime), prime);
      for (uint64_t entry : {factor, mulMod(factor, last, prime)})
        data.append({mulMod(entry, unitOf(prime), prime), companionOf(entry, prime, width)});
    }
    if (isOne && machine.ntt.halves())
      transform->setAttr(KernelDialect::kUnscaled, builder.getUnitAttr());
    replace(transform.getScaleMutable()[0], "words", data, {}, old.getRowWords());
  }

  TableOp replace(OpOperand &use, StringRef kind, ArrayRef<uint64_t> data,
                  ArrayRef<int64_t> parameters, uint64_t rowWords) {
    auto old = use.get().getDefiningOp<TableOp>();
    builder.setInsertionPoint(old);
    auto table = TableOp::create(builder, old.getLoc(), old.getType(), kind,
                                 llvm::to_vector_of<int64_t>(data), parameters,
                                 data.size() / rows.size(), rowWords);
    use.set(table);
    if (old.use_empty()) old.erase();
    return table;
  }

  kernel::TransformOp transform;
  OpBuilder builder;
  const Machine machine;
  const uint64_t degree;
  const unsigned width;
  const std::optional<Barrett> barrett;
  /// Each prime with its root.
  SmallVector<std::pair<uint64_t, uint64_t>> rows;
};

struct PlanTransforms : impl::PlanTransformsBase<PlanTransforms> {
  using Base::Base;

  void runOnOperation() override {
    WalkResult walk = getOperation().walk([&](kernel::TransformOp transform) -> WalkResult {
      return Planner(transform).run(*radix);
    });
    if (walk.wasInterrupted()) signalPassFailure();
  }
};

} // namespace
} // namespace hec
