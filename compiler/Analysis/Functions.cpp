#include "compiler/Analysis/Functions.h"

#include "dialects/Kernel/Kernel.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace hec {

std::optional<int64_t> preparedGroupOf(func::FuncOp function) {
  auto group = function->getAttrOfType<IntegerAttr>(rns::RNSDialect::kPrepares);
  return group ? std::optional(group.getInt()) : std::nullopt;
}

func::FuncOp calleeOf(Operation *op) {
  if (!isa_and_present<poly::FallbackOp, poly::LoopOp>(op)) return nullptr;
  return SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
      op, op->getAttrOfType<FlatSymbolRefAttr>("callee"));
}

bool liesInMemory(Value value) {
  Operation *op = value.getDefiningOp();
  return !op ||
         isa<poly::ExtractOp, poly::DataOp, poly::FallbackOp, poly::LoopOp, arith::ConstantOp>(op);
}

bool arrivesInNttForm(Value value) {
  if (auto item = value.getDefiningOp<poly::ExtractOp>()) return arrivesInNttForm(item.getArray());
  if (func::FuncOp callee = calleeOf(value.getDefiningOp()))
    return callee.getResultAttr(cast<OpResult>(value).getResultNumber(), poly::PolyDialect::kNtt) !=
           nullptr;
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && cast<func::FuncOp>(argument.getOwner()->getParentOp())
                         .getArgAttr(argument.getArgNumber(), poly::PolyDialect::kNtt);
}

bool hasSecrets(func::FuncOp function) {
  // A loop's body bears the mark itself, since passes replace its arguments.
  if (function->hasAttr(poly::PolyDialect::kSecret)) return true;
  return llvm::any_of(llvm::seq(function.getNumArguments()), [&](unsigned index) {
    return function.getArgAttr(index, poly::PolyDialect::kSecret) != nullptr;
  });
}

SmallVector<func::FuncOp> hostFunctions(ModuleOp module) {
  return llvm::filter_to_vector(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
    return !function.isExternal() && !function->hasAttr(poly::PolyDialect::kBigint) &&
           !function->hasAttr(kernel::KernelDialect::kTasks) &&
           !function->hasAttr(kernel::KernelDialect::kStepRole);
  });
}

void eraseUnused(func::FuncOp function) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (isOpTriviallyDead(&op)) op.erase();
}

} // namespace hec
