// Only the boundary's layouts are fixed. Without this pass every intermediate has one of those.

#include "compiler/Analysis/Chunks.h"
#include "compiler/Analysis/Functions.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/BodyBuilder.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_TRANSPOSELAYOUTS
#include "compiler/Passes.h.inc"

namespace {

using kernel::ArrayType;
using kernel::Step;

/// A function with an array this large outgrows the cache before it reads the array back.
constexpr int64_t kStreamedBytes = int64_t{8} << 20;

constexpr StringLiteral kReorder = "reorder";

ArrayType typeOf(Value array) { return cast<ArrayType>(array.getType()); }

bool isPrepared(Type type) { return isa<rns::LimbsType, rns::ResiduesType, rns::ChunksType>(type); }

/// Arrays that must agree on something, and whether any of them forbids it.
class Classes {
public:
  void join(Value a, Value b) { classes.unionSets(a.getAsOpaquePointer(), b.getAsOpaquePointer()); }
  void mark(Value value) { marked.push_back(value); }

  bool isMarked(Value value) {
    for (Value pending : std::exchange(marked, {})) leaders.insert(leaderOf(pending));
    return leaders.contains(leaderOf(value));
  }

private:
  void *leaderOf(Value value) { return classes.getOrInsertLeaderValue(value.getAsOpaquePointer()); }

  llvm::EquivalenceClasses<void *> classes;
  SmallVector<Value> marked;
  DenseSet<void *> leaders;
};

class LayoutPicker {
public:
  explicit LayoutPicker(ModuleOp module) {
    for (func::FuncOp function : hostFunctions(module)) {
      linkPreparedKeys(function);
      for (Operation &op : function.front()) constrain(&op);
    }
  }

  void assign(func::FuncOp function) {
    bool large = llvm::any_of(function.getOps<Step>(), [](Step step) {
      ArrayType type = step.getOutputType();
      return getConstantIntValue(sizeOf(step.getRows())).value_or(0) * type.getDegree() *
                 type.getWordBytes() >=
             kStreamedBytes;
    });
    for (Operation &op : function.front()) {
      if (!isa<Step, kernel::ViewOp>(op) || atBoundary.isMarked(op.getResult(0))) {
        continue;
      }
      Value array = op.getResult(0);
      const Machine machine = Machine::of(&op, typeOf(array).getDegree());
      const bool vectors = machine.lanes > 1;
      // Streaming gains only where each store fills a line of the cache.
      const Machine writer = isa<Step>(op) ? machineOf(cast<Step>(op)) : machine;
      const bool fillsLines =
          writer.hasVectors() && writer.lanes == 8 && typeOf(array).getWordBytes() == 8;
      array.setType(typeOf(array).with({.padded = true,
                                        .interleaved = vectors && !inNaturalOrder.isMarked(array),
                                        .streamed = fillsLines && large && isa<Step>(op)}));
    }
  }

private:
  void link(Value a, Value b) {
    atBoundary.join(a, b);
    inNaturalOrder.join(a, b);
  }

  void linkPreparedKeys(func::FuncOp function) {
    auto linkSlot = [&](int64_t group, int64_t slot, Value value) {
      link(slots.try_emplace({group, slot}, value).first->second, value);
    };
    if (auto group = function->getAttrOfType<IntegerAttr>(rns::RNSDialect::kPrepares))
      for (OpOperand &result : function.front().getTerminator()->getOpOperands())
        linkSlot(group.getInt(), result.getOperandNumber(), result.get());
    for (BlockArgument argument : function.getArguments())
      if (auto slot = function.getArgAttrOfType<DenseI64ArrayAttr>(argument.getArgNumber(),
                                                                   rns::RNSDialect::kPrepared))
        linkSlot(slot[0], slot[1], argument);
  }

  void linkLoop(poly::LoopOp loop) {
    Block &body = calleeOf(loop).front();
    for (auto [operand, argument] : llvm::zip(loop.getOperands(), body.getArguments()))
      link(operand, argument);
    for (auto [result, value] : llvm::zip(loop.getResults(), body.getTerminator()->getOperands()))
      link(result, value);
    for (auto [initial, result] : llvm::zip(loop.getInitial(), loop.getResults()))
      link(initial, result);
  }

  /// Between a forward and an inverse transform the order of a row is free.
  void constrain(Operation *op) {
    if (isa<kernel::ViewOp, kernel::PublishOp>(op)) {
      link(op->getOperand(0), op->getResult(0));
      Value outer = isa<kernel::ViewOp>(op) ? op->getOperand(0) : op->getResult(0);
      if (isPrepared(outer.getType()) || isa<ArrayType>(outer.getType())) return;
      atBoundary.mark(outer);
      inNaturalOrder.mark(outer);
    } else if (auto run = dyn_cast<poly::ExtractOp>(op)) {
      link(run.getArray(), run);
    } else if (auto loop = dyn_cast<poly::LoopOp>(op)) {
      linkLoop(loop);
    } else if (auto concat = dyn_cast<kernel::ConcatOp>(op)) {
      for (Value part : concat.getParts()) link(part, concat);
      if (isPrepared(concat.getType())) return;
      atBoundary.mark(concat);
      inNaturalOrder.mark(concat);
    } else if (isa<kernel::MapOp, kernel::ConvolveOp>(op)) {
      if (cast<Step>(op).getRole() == kReorder) return;
      for (Value input : cast<Step>(op).getInputs()) inNaturalOrder.join(input, op->getResult(0));
    } else if (auto transform = dyn_cast<kernel::TransformOp>(op)) {
      inNaturalOrder.mark(transform.getScale() ? transform.getResult() : transform.getInputs()[0]);
    } else if (auto step = dyn_cast<Step>(op)) {
      for (Value input : step.getInputs()) inNaturalOrder.mark(input);
      inNaturalOrder.mark(step.getOutput());
    }
  }

  Classes atBoundary, inNaturalOrder;
  DenseMap<std::pair<int64_t, int64_t>, Value> slots;
};

/// Lanes that read or write a packed array would gather and scatter, so they go through a tile that
/// is transposed in registers.
void transposePacked(kernel::ScanOp scan) {
  if (machineOf(scan).lanes == 1) return;
  OpBuilder builder(scan);
  for (auto [input, size] : llvm::zip(scan.getInputsMutable(), scan.getSizes()))
    if (ArrayType type = typeOf(input.get()); type.getPacked())
      input.set(kernel::TransposeOp::create(builder, scan.getLoc(), type.with({.padded = true}),
                                            input.get(), size, scan.getRole()));
  ArrayType type = scan.getType();
  if (!type.getPacked()) return;
  builder.setInsertionPointAfter(scan);
  auto packed = kernel::TransposeOp::create(builder, scan.getLoc(), type, scan.getResult(),
                                            scan.getRows(), scan.getRole());
  scan.getResult().replaceAllUsesExcept(packed, packed);
  scan.getResult().setType(type.with({.padded = true}));
}

/// A key that arrives in NTT form has the natural order, which would bind every transform that it
/// meets. So it is stored by a step that can turn each square of words over.
kernel::MapOp storeInAnyOrder(kernel::PublishOp publish) {
  auto stored = dyn_cast<rns::ResiduesType>(publish.getType());
  auto source = publish.getInput().getDefiningOp<Step>();
  const Machine machine = machineOf(source);
  if (!stored || stored.getForm() != rns::Form::Ntt || isa<kernel::TransformOp>(*source) ||
      !machine.hasVectors() || machine.ntt.algorithm != NttChoices().algorithm)
    return nullptr;
  OpBuilder builder(publish);
  auto step =
      kernel::MapOp::create(builder, publish.getLoc(), source.getOutputType(), source.getOutput(),
                            source.getRows(), kReorder, 0, machine.lastStages);
  BodyBuilder body(step, SmallVector<Type>(machine.lanes, step.getType().getMod().getWordType()));
  body.yield(step.getBody()->getArguments());
  step->setAttr(kernel::KernelDialect::kReduced, builder.getUnitAttr());
  publish.getInputMutable().set(step);
  return step;
}

struct TransposeLayouts : impl::TransposeLayoutsBase<TransposeLayouts> {
  void runOnOperation() override {
    SmallVector<kernel::MapOp> reorders;
    for (func::FuncOp function : hostFunctions(getOperation()))
      if (preparedGroupOf(function))
        for (auto publish : function.getOps<kernel::PublishOp>())
          if (kernel::MapOp step = storeInAnyOrder(publish)) reorders.push_back(step);
    LayoutPicker picker(getOperation());
    for (func::FuncOp function : hostFunctions(getOperation())) {
      picker.assign(function);
      for (auto scan : llvm::to_vector(function.getOps<kernel::ScanOp>())) transposePacked(scan);
    }
    for (kernel::MapOp step : reorders)
      if (Value input = step.getInputs()[0]; input.getType() == step.getType()) {
        step.replaceAllUsesWith(input);
        step.erase();
      }
  }
};

} // namespace
} // namespace hec
