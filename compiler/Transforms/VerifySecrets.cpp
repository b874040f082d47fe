// Runs twice: on `poly`, where a secret could reach GMP, and on the loops that are printed.

#include "compiler/Analysis/Functions.h"
#include "compiler/Passes.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_VERIFYSECRETS
#include "compiler/Passes.h.inc"

namespace {

LogicalResult verifyNoFallback(func::FuncOp function) {
  DenseMap<Value, unsigned> sources;
  for (BlockArgument argument : function.getArguments())
    if (function.getArgAttr(argument.getArgNumber(), poly::PolyDialect::kSecret))
      sources[argument] = argument.getArgNumber();
  for (Operation &op : function.front()) {
    auto secret = llvm::find_if(op.getOperands(), [&](Value v) { return sources.contains(v); });
    if (secret == op.getOperands().end()) continue;
    unsigned source = sources[*secret];
    if (isa<poly::FallbackOp>(op))
      return emitError(op.getLoc())
             << "this depends on the secret "
             << function.getArgAttr(source, poly::PolyDialect::kName)
             << " but would run on GMP, whose time depends on its data; keep secrets to the "
                "operations that have a word-level lowering";
    if (isa<poly::AutomorphismOp, poly::ShiftOp>(op) && sources.contains(op.getOperand(1)))
      return emitError(op.getLoc())
             << "the addresses here would depend on the secret "
             << function.getArgAttr(sources[op.getOperand(1)], poly::PolyDialect::kName)
             << "; multiply by a secret monomial in place of shifting by a secret";
    for (Value result : op.getResults()) sources[result] = source;
  }
  return success();
}

bool isData(Type type) { return !type.isIndex() && !type.isInteger(1) && !isa<MemRefType>(type); }

/// A proved bound holds for all data, so its check always goes one way.
bool onlyAsserts(Operation *op) {
  return isa<cf::AssertOp>(op) || (!op->use_empty() && op->getResult(0).getType().isInteger(1) &&
                                   llvm::all_of(op->getUsers(), onlyAsserts));
}

/// Branches and addresses take only indices and booleans, so it is enough that no word becomes one.
LogicalResult verifyOblivious(func::FuncOp kernel) {
  WalkResult walk = kernel.walk([](Operation *op) {
    if (isa<mod::MulRemOp>(op)) {
      emitError(op->getLoc()) << "reduction=builtin would divide secret words, in a time that "
                                 "depends on them; choose another reduction";
      return WalkResult::interrupt();
    }
    if (op->getNumRegions() || op->hasAttr(kernel::KernelDialect::kPublic) || onlyAsserts(op) ||
        llvm::none_of(op->getOperandTypes(), isData) || llvm::all_of(op->getResultTypes(), isData))
      return WalkResult::advance();
    op->emitOpError("derives a branch or an address from a word that may be secret");
    return WalkResult::interrupt();
  });
  return failure(walk.wasInterrupted());
}

struct VerifySecrets : impl::VerifySecretsBase<VerifySecrets> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    DenseSet<Operation *> seen;
    for (func::FuncOp function : hostFunctions(getOperation())) {
      if (failed(verifyNoFallback(function))) return signalPassFailure();
      if (!function->hasAttr(kernel::KernelDialect::kSecret)) continue;
      function.walk([&](kernel::LaunchOp launch) {
        if (auto kernel = symbols.lookup<func::FuncOp>(launch.getCallee());
            seen.insert(kernel).second && failed(verifyOblivious(kernel)))
          signalPassFailure();
      });
    }
  }
};

} // namespace
} // namespace hec
