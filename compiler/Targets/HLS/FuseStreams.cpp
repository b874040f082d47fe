// Keys are far larger than the memory file. A row that only one product uses goes from the stream
// straight into the multiplier, and the sum that takes the product joins it.

#include "compiler/Targets/HLS/Passes.h"

using namespace mlir;

namespace hec::hls {
#define GEN_PASS_DEF_FUSESTREAMS
#include "compiler/Targets/HLS/Passes.h.inc"

namespace {

/// Absorbs the instruction behind either input, if it is an `inner` that nothing else uses.
void absorb(InstructionOp outer, Opcode inner, Opcode fused) {
  for (unsigned side : {1, 0}) {
    auto source = outer.getOperand(side).getDefiningOp<InstructionOp>();
    if (source.getOpcode() != inner || !source->hasOneUse()) continue;
    SmallVector<Value> inputs = {outer.getOperand(1 - side)};
    llvm::append_range(inputs, source.getInputs());
    outer->setOperands(inputs);
    outer.setOpcode(fused);
    outer.setPort(source.getPort());
    outer.setOffset(source.getOffset());
    return source.erase();
  }
}

struct FuseStreams : impl::FuseStreamsBase<FuseStreams> {
  void runOnOperation() override {
    getOperation().walk([](InstructionOp instruction) {
      if (instruction.getOpcode() == Opcode::Mul)
        absorb(instruction, Opcode::Load, Opcode::MulStream);
      else if (instruction.getOpcode() == Opcode::Add && instruction.getTimes() == 1)
        absorb(instruction, Opcode::MulStream, Opcode::MacStream);
    });
  }
};

} // namespace
} // namespace hec::hls
