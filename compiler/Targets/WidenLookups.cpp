// A GPU thread loads 16 aligned bytes as quickly as 4, so neighbouring entries of a table, such as
// a twiddle and its companion, are fetched together. Tables start on cache lines.

#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_WIDENLOOKUPS
#include "compiler/Passes.h.inc"

namespace {

constexpr int64_t kWidestBytes = 16;

/// The largest power of two, up to `most`, that is known to divide an index.
int64_t alignmentOf(Value index, int64_t most) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return std::gcd(*constant, most);
  Operation *op = index.getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::MulIOp>(op)) return 1;
  const int64_t lhs = alignmentOf(op->getOperand(0), most),
                rhs = alignmentOf(op->getOperand(1), most);
  return isa<arith::AddIOp>(op) ? std::min(lhs, rhs) : std::min(lhs * rhs, most);
}

/// `run` holds lookups of consecutive entries.
void merge(ArrayRef<kernel::LookupOp> run, Value base, int64_t offset) {
  kernel::LookupOp first =
      *llvm::min_element(run, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  ImplicitLocOpBuilder builder(first.getLoc(), first);
  Value index =
      builder.createOrFold<arith::AddIOp>(base, arith::ConstantIndexOp::create(builder, offset));
  auto merged = kernel::LookupRunOp::create(builder, SmallVector<Type>(run.size(), first.getType()),
                                            first.getTable(), index);
  for (auto [lookup, word] : llvm::zip(run, merged.getResults())) {
    lookup->getResult(0).replaceAllUsesWith(word);
    lookup->erase();
  }
}

void widenIn(Block *block) {
  using ByOffset = std::map<int64_t, kernel::LookupOp>;
  llvm::MapVector<std::pair<Value, Value>, ByOffset> groups;
  for (auto lookup : block->getOps<kernel::LookupOp>()) {
    auto sum = lookup.getIndex().getDefiningOp<arith::AddIOp>();
    std::optional<int64_t> offset = sum ? getConstantIntValue(sum.getRhs()) : std::nullopt;
    groups[{lookup.getTable(), offset ? sum.getLhs() : lookup.getIndex()}][offset.value_or(0)] =
        lookup;
  }
  for (auto &[key, lookups] : groups) {
    auto [table, base] = key;
    const int64_t widest =
        kWidestBytes * 8 / cast<MemRefType>(table.getType()).getElementTypeBitWidth();
    for (int64_t width = alignmentOf(base, widest); width > 1; width /= 2)
      for (int64_t start : llvm::to_vector(llvm::make_first_range(lookups))) {
        auto offsets = llvm::seq(start, start + width);
        if (start % width ||
            !llvm::all_of(offsets, [&](int64_t at) { return lookups.contains(at); }))
          continue;
        merge(
            llvm::map_to_vector(offsets, [&](int64_t at) { return lookups.extract(at).mapped(); }),
            base, start);
      }
  }
}

struct WidenLookups : impl::WidenLookupsBase<WidenLookups> {
  void runOnOperation() override { getOperation().walk(widenIn); }
};

} // namespace
} // namespace hec
