// Work that is the same in every step moves before its loop. Work on the items of an array that is
// known earlier than the rest, such as a key or the vector in a product with a matrix, gets a loop
// of its own, which `hoist-keys` or the loop around it then moves further.

#include "compiler/Passes.h"
#include "compiler/Transforms/LoopEditor.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_SPLITLOOPS
#include "compiler/Passes.h.inc"

namespace {

/// When a value is known. After `kCall` come the steps of the loops, from the outermost inward.
using Time = int;
constexpr Time kLoad = 0, kKey = 1, kCall = 2, kNever = INT_MAX;

struct Stage {
  /// The earliest time at which the value could be computed, for all steps at once.
  Time known = kLoad;
  /// At `kKey`: the keys' group.
  int64_t group = 0;
  /// The innermost step that it varies with.
  Time step = kLoad;
  /// From this time on, computing it for all steps at once would gain nothing.
  Time limit = kNever;

  static Stage at(Time time) { return {.known = time, .step = time}; }

  void join(const Stage &other) {
    if (known == kKey && other.known == kKey && group != other.group) known = kCall;
    if (other.known > known) group = other.group;
    known = std::max(known, other.known);
    step = std::max(step, other.step);
    limit = std::min(limit, other.limit);
    if (known >= limit) known = std::max(known, step);
  }
};

using Stages = DenseMap<Value, Stage>;

/// Moving one of these alone would only add a copy.
bool isView(Operation *op) {
  return isa<poly::ExtractOp, poly::DataOp, rns::ToRowsOp, rns::SelectOp, rns::OneOp,
             arith::ConstantOp>(op);
}

Stage stageOf(Operation *op, const Stages &stages) {
  // A loop over numbers says how often, not what to store.
  Stage stage = Stage::at(
      isa<poly::DataOp>(op) && poly::itemTypeOf(op->getResult(0).getType()).isInteger() ? kCall
                                                                                        : kLoad);
  for (Value operand : op->getOperands()) stage.join(stages.at(operand));
  return stage;
}

/// Repeats an operation at `builder`, and the views that it reads through.
Operation *repeat(OpBuilder &builder, Operation *op, IRMapping &copies) {
  for (Value operand : op->getOperands())
    if (!copies.contains(operand)) repeat(builder, operand.getDefiningOp(), copies);
  return builder.clone(*op, copies);
}

class Splitter {
public:
  explicit Splitter(ModuleOp module) : symbols(module) {}

  /// The function runs at the time `now`. `stages` has its arguments, and gains its other values.
  void splitWithin(func::FuncOp function, Time now, Stages &stages) {
    Block &block = function.front();
    for (auto next = block.begin(); next != block.end();) {
      auto loop = dyn_cast<poly::LoopOp>(*next);
      Operation *previous = next->getPrevNode();
      ++next;
      if (loop) split(loop, now, stages);
      for (Operation &op :
           llvm::make_range(previous ? std::next(previous->getIterator()) : block.begin(), next))
        for (Value result : op.getResults()) stages[result] = Stage(stageOf(&op, stages));
    }
    eraseUnused(function);
  }

private:
  static Stages stagesOfArguments(poly::LoopOp loop, Time now, const Stages &outer) {
    const Time limit = std::min(now, stageOf(loop, outer).known);
    Stages stages;
    for (BlockArgument argument : calleeOf(loop).getArguments()) {
      const unsigned number = argument.getArgNumber();
      Stage stage = loop.carries(number) ? Stage::at(now + 1) : outer.at(loop.getOperand(number));
      if (loop.steps(number)) stage.join({.step = now + 1, .limit = limit});
      stages[argument] = stage;
    }
    return stages;
  }

  void split(poly::LoopOp loop, Time now, const Stages &outer) {
    func::FuncOp body = calleeOf(loop);
    Stages stages = stagesOfArguments(loop, now, outer);
    splitWithin(body, now + 1, stages);

    SmallVector<Operation *> invariants;
    std::map<std::pair<Time, int64_t>, SmallVector<Operation *>> early;
    for (Operation &op : body.front().without_terminator()) {
      const Stage stage = stages.at(op.getResult(0));
      if (isView(&op)) continue;
      if (stage.step <= now)
        invariants.push_back(&op);
      else if (stage.known < now)
        early[{stage.known, stage.known == kKey ? stage.group : 0}].push_back(&op);
    }
    LoopEditor editor(loop);
    moveBefore(loop, editor, invariants);
    SmallVector<LoopEditor, 1> makers;
    for (const auto &[stage, ops] : early)
      moveToLoop(makers.emplace_back(LoopEditor::before(loop, symbols)), editor, ops);
    editor.commit();
    for (LoopEditor &maker : llvm::reverse(makers)) maker.commit();
  }

  static void replace(LoopEditor &editor, Value old, Value argument) {
    old.replaceAllUsesWith(argument);
    for (LoopEditor::Carried &each : editor.carried)
      if (each.next == old) each.next = argument;
    for (LoopEditor::Mapped &each : editor.mapped)
      if (each.item == old) each.item = argument;
  }

  static void moveBefore(poly::LoopOp loop, LoopEditor &editor, ArrayRef<Operation *> ops) {
    OpBuilder builder(loop);
    IRMapping copies;
    for (const LoopEditor::Input &input : editor.captured)
      copies.map(input.argument, input.operand);
    for (Operation *op : ops) repeat(builder, op, copies);
    for (Operation *op : ops)
      for (Value result : op->getResults())
        replace(editor, result, editor.capture(copies.lookup(result)));
  }

  static void moveToLoop(LoopEditor &maker, LoopEditor &editor, ArrayRef<Operation *> ops) {
    OpBuilder builder = maker.inside();
    IRMapping copies;
    for (const LoopEditor::Input &input : editor.arrays)
      copies.map(input.argument, maker.stepThrough(input.operand, input.argument.getType()));
    for (const LoopEditor::Input &input : editor.captured)
      copies.map(input.argument, maker.capture(input.operand));
    for (Operation *op : ops) repeat(builder, op, copies);
    for (Operation *op : ops)
      for (Value result : op->getResults())
        replace(editor, result,
                editor.stepThrough(maker.map(copies.lookup(result)), result.getType()));
  }

  SymbolTable symbols;
};

struct SplitLoops : impl::SplitLoopsBase<SplitLoops> {
  void runOnOperation() override {
    Splitter splitter(getOperation());
    for (func::FuncOp function : hostFunctions(getOperation())) {
      if (isLoopBody(function) || function.getOps<poly::LoopOp>().empty()) continue;
      Stages stages;
      for (BlockArgument argument : function.getArguments()) {
        auto key = function.getArgAttrOfType<DenseI64ArrayAttr>(argument.getArgNumber(),
                                                                rns::RNSDialect::kKeyOf);
        stages[argument] = key ? Stage{.known = kKey, .group = key[0]} : Stage::at(kCall);
      }
      splitter.splitWithin(function, kCall, stages);
    }
    eraseUnusedBodies(getOperation());
  }
};

} // namespace
} // namespace hec
