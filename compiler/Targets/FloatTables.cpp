#include "compiler/Targets/FloatTables.h"

#include "compiler/Targets/FloatArithmetic.h"
#include "dialects/Support/Primes.h"

#include <bit>

using namespace mlir;

namespace hec::map_floats {
namespace {

using kernel::LaunchOp;
using kernel::TableOp;

TableOp passedAs(Value argument, LaunchOp launch) {
  return launch.getOperand(cast<BlockArgument>(argument).getArgNumber()).getDefiningOp<TableOp>();
}

void holdFloats(TableOp table, StringRef meaning) {
  table->setAttr(kernel::KernelDialect::kFloats, StringAttr::get(table.getContext(), meaning));
}

} // namespace

Value FloatTables::converted(Value table, StringRef meaning) {
  return derive(table, meaning, [&](TableOp copy, LaunchOp) { holdFloats(copy, meaning); });
}

Value FloatTables::moduli(Value table) {
  return derive(table, "moduli", [](TableOp copy, LaunchOp) {
    SmallVector<int64_t> words;
    for (ArrayRef<int64_t> row = copy.getData(); !row.empty();
         row = row.drop_front(kernel::kModulusWords))
      for (double constant : FloatArithmetic::constantsOf(row[0], row[2]))
        words.push_back(std::bit_cast<int64_t>(constant));
    copy.setData(words);
  });
}

bool FloatTables::isLiteral(Value table) const {
  return llvm::all_of(
      launches, [&](LaunchOp launch) { return passedAs(table, launch).getKind() == "words"; });
}

Value FloatTables::outOfMontgomeryForm(Value matrix, Value moduli) {
  return derive(matrix, "divided", [&](TableOp copy, LaunchOp launch) {
    const ArrayRef<int64_t> rows = passedAs(moduli, launch).getData();
    SmallVector<int64_t> words;
    for (auto [index, entry] : llvm::enumerate(copy.getData())) {
      const uint64_t modulus = rows[index / copy.getRowData() * kernel::kModulusWords];
      const uint64_t inverse = powMod((modulus + 1) / 2, FloatArithmetic::kWidth, modulus);
      words.push_back(static_cast<int64_t>(mulMod(entry, inverse, modulus)));
    }
    copy.setData(words);
    holdFloats(copy, "words");
  });
}

void FloatTables::eraseReplaced() {
  for (unsigned index : llvm::reverse(llvm::seq(kernel.getNumArguments()))) {
    Value table = kernel.getArgument(index);
    if (!derived.contains(table) || !table.use_empty()) continue;
    for (LaunchOp launch : launches) {
      TableOp actual = passedAs(table, launch);
      launch.getInputsMutable().erase(index);
      if (actual.use_empty()) actual.erase();
    }
    (void)kernel.eraseArgument(index);
  }
}

Value FloatTables::derive(Value table, StringRef form, function_ref<void(TableOp, LaunchOp)> edit) {
  if (Value known = derived[table].lookup(form)) return known;
  for (LaunchOp launch : launches) {
    auto copy = cast<TableOp>(OpBuilder(launch).clone(*passedAs(table, launch)));
    edit(copy, launch);
    launch.getInputsMutable().append(copy.getResult());
  }
  (void)kernel.insertArgument(kernel.getNumArguments(), table.getType(), {}, table.getLoc());
  return derived[table][form] = kernel.getArguments().back();
}

} // namespace hec::map_floats
