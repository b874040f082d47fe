// The four butterflies of a radix-8 stage are done sooner than their results arrive, and a whole
// pass is longer than a CPU looks ahead. So two items take turns, operation by operation.

#include "compiler/Targets/PairItems.h"

#include "compiler/Analysis/Kernels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace hec {
namespace {

/// With more words, two items would not fit 32 registers. Shorter items overlap by themselves.
constexpr size_t kWords = 8;
/// Shorter rows gain too little for twice the code.
constexpr unsigned kLeastIndexBits = 9;

void interleave(scf::ForOp loop) {
  Block &body = *loop.getBody();
  const auto first = llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value one = loop.getStep();
  loop.setStep(arith::ConstantIndexOp::create(builder, 2));
  builder.setInsertionPointToStart(&body);
  IRMapping second;
  second.map(loop.getInductionVar(),
             arith::AddIOp::create(builder, loop.getInductionVar(), one).getResult());
  for (Operation *op : first) {
    builder.setInsertionPointAfter(op);
    builder.clone(*op, second);
  }
}

} // namespace

void pairItems(func::FuncOp kernel, ArrayRef<scf::ForOp> loops) {
  const Machine machine = machineOfKernel(kernel);
  if (machine.registerBits < 512 || machine.blockBits < kLeastIndexBits ||
      !kernel->hasAttr(kernel::KernelDialect::kWidth) ||
      kernel->hasAttr(kernel::KernelDialect::kScalar))
    return;
  for (scf::ForOp loop : loops)
    if (llvm::range_size(loop.getOps<vector::StoreOp>()) == kWords &&
        getConstantIntValue(loop.getUpperBound()).value_or(1) % 2 == 0)
      interleave(loop);
}

} // namespace hec
