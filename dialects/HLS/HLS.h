#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "dialects/HLS/HLSDialect.h.inc"
#include "dialects/HLS/HLSEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/HLS/HLSTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/HLS/HLSOps.h.inc"

namespace hec::hls {

/// What follows a step's product being added to the sum. A limb has a word's bits, and a piece has
/// a constant's. `Emit` makes the lowest limb the next result before it drops it.
enum class StepEnd : uint8_t { None, DropPiece, DropLimb, Emit };

struct Step {
  /// In place of an input: the number 1.
  static constexpr int64_t kOne = -1;

  int64_t input;
  uint64_t constant;
  StepEnd end = StepEnd::None;
};

llvm::SmallVector<Step> stepsOf(InstructionOp instruction);
void setSteps(InstructionOp instruction, llvm::ArrayRef<Step> steps);

inline bool readsStream(Opcode opcode) {
  return opcode == Opcode::Load || opcode == Opcode::MulStream || opcode == Opcode::MacStream;
}
inline bool usesStream(Opcode opcode) { return readsStream(opcode) || opcode == Opcode::Store; }
inline bool readsTwoRows(Opcode opcode) {
  return opcode == Opcode::Add || opcode == Opcode::Mul || opcode == Opcode::MacStream;
}
inline bool isTransform(Opcode opcode) { return opcode == Opcode::Ntt || opcode == Opcode::Intt; }

enum class Unit : uint8_t { Residue, Lift, Permutation };

inline Unit unitFor(Opcode opcode) {
  if (opcode == Opcode::Convert) return Unit::Lift;
  return opcode == Opcode::Permute || opcode == Opcode::Reorder ? Unit::Permutation : Unit::Residue;
}

/// A queue between two tasks is a memref in a memory space of its own.
mlir::MemRefType streamOf(int64_t depth, mlir::IntegerType entry);
bool isStream(mlir::Type type);

} // namespace hec::hls
