#include "compiler/Analysis/Kernels.h"

#include "compiler/Analysis/Chunks.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace hec {

SmallVector<func::FuncOp> kernelsOf(ModuleOp module) {
  return llvm::filter_to_vector(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
    return function->hasAttr(kernel::KernelDialect::kTasks);
  });
}

Machine machineOf(kernel::Step step) {
  const kernel::ArrayType type = step.getOutputType();
  const Machine machine = Machine::of(step, type.getDegree());
  return runsByResidue(step) && type.getMod() ? machine.alongRows(type.getMod().getWidth())
                                              : machine;
}

Machine machineOfKernel(func::FuncOp kernel) {
  if (auto steps = kernel.getOps<kernel::Step>(); !steps.empty()) return machineOf(*steps.begin());
  const Machine machine = Machine::of(
      kernel, kernel->getAttrOfType<IntegerAttr>(kernel::KernelDialect::kDegree).getInt());
  auto width = kernel->getAttrOfType<IntegerAttr>(kernel::KernelDialect::kWidth);
  return width ? machine.alongRows(width.getInt()) : machine;
}

int64_t extraRows(kernel::Step step) {
  auto scan = dyn_cast<kernel::ScanOp>(*step);
  return scan && scan.getTail() ? 1 : 0;
}

void dissolve(scf::ParallelOp loop, OpBuilder &builder) {
  Block *body = loop.getBody();
  builder.getBlock()->getOperations().splice(builder.getInsertionPoint(), body->getOperations(),
                                             body->begin(), std::prev(body->end()));
  loop.erase();
}

Launches::Launches(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    for (auto launch : function.getOps<kernel::LaunchOp>())
      byKernel[launch.getCalleeAttr().getAttr()].push_back(launch);
}

SmallVector<Value> Launches::actuals(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument) return {value};
  auto kernel = cast<func::FuncOp>(argument.getOwner()->getParentOp());
  return llvm::map_to_vector(byKernel.lookup(kernel.getNameAttr()), [&](kernel::LaunchOp launch) {
    return launch.getOperand(argument.getArgNumber());
  });
}

int64_t Launches::largest(Value count) const {
  int64_t most = 0;
  for (Value actual : actuals(sizeOf(count)))
    most = std::max(most, getConstantIntValue(actual).value_or(0));
  return most;
}

int64_t Launches::mostChunks(Value count) const {
  int64_t most = 1;
  if (auto chunks = count.getDefiningOp<kernel::ChunksOp>())
    for (auto [size, each] : llvm::zip(actuals(chunks.getSize()), actuals(chunks.getEach())))
      most = std::max(most, llvm::divideCeilSigned(getConstantIntValue(size).value_or(0),
                                                   getConstantIntValue(each).value_or(1)));
  return most;
}

int64_t Launches::mostRows(kernel::Step step) const {
  return largest(step.getRows()) + extraRows(step) * mostChunks(step.getRows());
}

} // namespace hec
