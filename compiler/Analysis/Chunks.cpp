#include "compiler/Analysis/Chunks.h"

using namespace mlir;

namespace hec {
namespace {

constexpr std::array<StringLiteral, 4> kAxisNames = {"coefficient", "residue", "block", "column"};

} // namespace

StringRef nameOf(Axis axis) { return kAxisNames[static_cast<size_t>(axis)]; }

Axis axisOf(Operation *step) {
  if (!runsByResidue(step)) return Axis::Coefficient;
  if (isa<kernel::ConvolveOp>(step)) return Axis::Block;
  if (!chunksOf(cast<kernel::Step>(step)) || machineOf(cast<kernel::Step>(step)).hasThreads())
    return Axis::Residue;
  auto transform = dyn_cast<kernel::TransformOp>(step);
  if (!transform)
    return isa<kernel::Step>(*step->user_begin()) ? axisOf(*step->user_begin()) : Axis::Residue;
  if (!transform.getPlan()) return Axis::Residue;
  return transform.getLow() ? Axis::Column : Axis::Block;
}

Axis axisOfKernel(func::FuncOp kernel) {
  StringRef name = kernel->getAttrOfType<StringAttr>(kernel::KernelDialect::kTasks);
  return static_cast<Axis>(llvm::find(kAxisNames, name) - kAxisNames.begin());
}

Value sizeOf(Value count) {
  auto chunks = count.getDefiningOp<kernel::ChunksOp>();
  return chunks ? chunks.getSize() : count;
}

unsigned blockBitsOfChunks(const Machine &machine, unsigned indexBits) {
  if (machine.hasThreads()) return llvm::Log2_64(machine.tile);
  if (indexBits <= 10) return indexBits;
  return indexBits - 4;
}

std::optional<uint32_t> runOf(Operation *step) {
  if (auto convolution = dyn_cast<kernel::ConvolveOp>(step)) return convolution.getRun();
  auto contract = dyn_cast<kernel::ContractOp>(step);
  return contract ? contract.getChunk() : std::nullopt;
}

} // namespace hec
