#include "dialects/HLS/HLS.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "dialects/HLS/HLSDialect.cpp.inc"
#include "dialects/HLS/HLSEnums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/HLS/HLSTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/HLS/HLSOps.cpp.inc"

namespace hec::hls {

constexpr size_t kStepWords = 3;

void HLSDialect::initialize() {
  addTypes<RowType>();
  addOperations<InstructionOp, ReadOp, WriteOp, PopOp, PushOp>();
}

SmallVector<Step> stepsOf(InstructionOp instruction) {
  SmallVector<Step> steps;
  for (ArrayRef<int64_t> words = instruction.getSteps().value_or(ArrayRef<int64_t>());
       words.size() >= kStepWords; words = words.drop_front(kStepWords))
    steps.push_back({words[0], static_cast<uint64_t>(words[1]), static_cast<StepEnd>(words[2])});
  return steps;
}

void setSteps(InstructionOp instruction, ArrayRef<Step> steps) {
  SmallVector<int64_t> words;
  for (const Step &step : steps)
    words.append({step.input, static_cast<int64_t>(step.constant), static_cast<int64_t>(step.end)});
  instruction.setSteps(words);
}

LogicalResult InstructionOp::verify() {
  int64_t inputs = getOpcode() == Opcode::Load ? 0 : 1 + readsTwoRows(getOpcode());
  int64_t outputs = getOpcode() != Opcode::Store;
  if (getOpcode() == Opcode::Convert) {
    const SmallVector<Step> steps = stepsOf(*this);
    if (steps.empty()) return emitOpError("needs steps");
    inputs = 0;
    for (const Step &step : steps) {
      inputs = std::max(inputs, step.input + 1);
      outputs += step.end == StepEnd::Emit;
    }
  }
  if (getNumOperands() != inputs || getNumResults() != outputs)
    return emitOpError("should take ") << inputs << " rows and give " << outputs;
  return success();
}

MemRefType streamOf(int64_t depth, IntegerType entry) {
  return MemRefType::get({depth}, entry, AffineMap(),
                         StringAttr::get(entry.getContext(), "stream"));
}

bool isStream(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.getMemorySpace();
}

} // namespace hec::hls
