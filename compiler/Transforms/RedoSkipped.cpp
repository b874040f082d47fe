// Low chunks that a division drops are skipped, and raise a flag where their carry could matter
// after all. Each launch from the convolution to the one that raised it is then repeated, on the
// same arrays and with no chunk skipped. So the rare path needs no kernels of its own.

#include "compiler/Analysis/Chunks.h"
#include "compiler/Analysis/Functions.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_REDOSKIPPED
#include "compiler/Passes.h.inc"

namespace {

using kernel::LaunchOp;

void redo(kernel::FlagOp flag, ArrayRef<LaunchOp> launches, SymbolTable &symbols) {
  while (!llvm::is_contained(LaunchOp(launches.back()).getInputs(), flag.getResult()))
    launches = launches.drop_back();
  ImplicitLocOpBuilder builder(flag.getLoc(), launches.back()->getNextNode());
  SmallVector<Value> skipped = {flag.getFirst()};
  auto skips = [&](Value operand) { return llvm::is_contained(skipped, operand); };
  // These launches may finish other sums too, which must not go back to their estimates.
  for (LaunchOp launch : llvm::reverse(launches))
    if (llvm::any_of(launch.getInputs(), skips))
      for (Value operand : launch.getInputs())
        if (auto other = operand.getDefiningOp<kernel::FlagOp>())
          skipped.push_back(other.getFirst());
  Value none = arith::ConstantIndexOp::create(builder, 0);
  for (LaunchOp launch : launches) {
    if (llvm::none_of(launch.getInputs(), skips)) continue;
    SmallVector<Value> operands;
    for (Value operand : launch.getInputs()) operands.push_back(skips(operand) ? none : operand);
    llvm::append_range(operands, launch.getOutputs());
    operands.push_back(flag);
    const bool byRow =
        axisOfKernel(symbols.lookup<func::FuncOp>(launch.getCallee())) == Axis::Residue;
    LaunchOp::create(builder, TypeRange(), launch.getCallee(), operands,
                     byRow ? launch.getRows().front() : launch.getTasks(), launch.getCost())
        .setConditional(true);
  }
}

struct RedoSkipped : impl::RedoSkippedBase<RedoSkipped> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : hostFunctions(getOperation())) {
      const auto launches = llvm::to_vector(function.getOps<LaunchOp>());
      for (auto flag : function.getOps<kernel::FlagOp>()) redo(flag, launches, symbols);
    }
  }
};

} // namespace
} // namespace hec
