#include "compiler/Transforms/LoopEditor.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace hec {
namespace {

/// Whether an operand of `second` is an array that `first` makes in the same steps.
bool isInStep(poly::LoopOp first, poly::LoopOp second, OpOperand &use) {
  auto result = dyn_cast<OpResult>(use.get());
  return result && result.getOwner() == first && !first.carries(result.getResultNumber()) &&
         second.steps(use.getOperandNumber()) &&
         calleeOf(first).getResultTypes()[result.getResultNumber()] ==
             calleeOf(second).getArgumentTypes()[use.getOperandNumber()];
}

bool canFuse(poly::LoopOp first, poly::LoopOp second) {
  if (first.getCount() != second.getCount()) return false;
  DenseSet<Operation *> waiting = {first};
  auto waits = [&](Value value) { return waiting.contains(value.getDefiningOp()); };
  for (Operation &op : llvm::make_range(first->getIterator(), second->getIterator()))
    if (llvm::any_of(op.getOperands(), waits)) waiting.insert(&op);
  return llvm::all_of(second->getOpOperands(), [&](OpOperand &use) {
    return !waits(use.get()) || isInStep(first, second, use);
  });
}

bool fuseOnePair(func::FuncOp function, function_ref<bool(poly::LoopOp, poly::LoopOp)> wanted) {
  SmallVector<poly::LoopOp> loops = llvm::to_vector(function.getOps<poly::LoopOp>());
  for (auto [index, second] : llvm::enumerate(loops))
    for (poly::LoopOp first : ArrayRef(loops).take_front(index)) {
      if (!wanted(first, second) || !canFuse(first, second)) continue;
      LoopEditor editor(first);
      editor.absorb(second);
      editor.commit();
      // The second loop's operands may come after the first loop.
      sortTopologically(&function.front());
      return true;
    }
  return false;
}

template <typename Parts, typename Part>
SmallVector<Value> valuesOf(const Parts &parts, Value Part::*field) {
  return llvm::map_to_vector(parts, [&](const Part &part) { return part.*field; });
}

} // namespace

LoopEditor::LoopEditor(poly::LoopOp loop) : loop(loop), body(calleeOf(loop)), obsolete{loop} {
  ValueRange returned = block().getTerminator()->getOperands();
  for (auto [number, operand] : llvm::enumerate(loop.getOperands())) {
    Value argument = body.getArgument(number);
    argumentAttributes[argument] = body.getArgAttrDict(number);
    if (loop.carries(number))
      carried.push_back({operand, argument, returned[number], loop.getResult(number)});
    else
      (loop.steps(number) ? arrays : captured).push_back({operand, argument});
  }
  for (size_t number : llvm::seq(carried.size(), returned.size()))
    mapped.push_back({returned[number], loop.getResult(number)});
}

LoopEditor LoopEditor::before(poly::LoopOp model, SymbolTable &symbols) {
  func::FuncOp body = createLoopBody(model.getLoc(), model.getCallee());
  body->setDiscardableAttrs(calleeOf(model)->getDiscardableAttrDictionary());
  symbols.insert(body);
  OpBuilder builder = OpBuilder::atBlockEnd(&body.front());
  func::ReturnOp::create(builder, model.getLoc());
  builder.setInsertionPoint(model);
  return LoopEditor(poly::LoopOp::create(builder, model.getLoc(), TypeRange(), body.getName(),
                                         model.getCount(), {}, {}, {}));
}

Value LoopEditor::standIn(Type type) {
  OpBuilder builder(loop);
  obsolete.push_back(
      UnrealizedConversionCastOp::create(builder, loop.getLoc(), type, ValueRange()));
  return obsolete.back()->getResult(0);
}

LoopEditor::Carried &LoopEditor::carry(Value initial) {
  Type type = initial.getType();
  carried.push_back({initial, block().addArgument(type, loop.getLoc()), nullptr, standIn(type)});
  return carried.back();
}

Value LoopEditor::stepThrough(Value array, Type item) {
  arrays.push_back({array, block().addArgument(item, array.getLoc())});
  return arrays.back().argument;
}

Value LoopEditor::capture(Value value) {
  captured.push_back({value, block().addArgument(value.getType(), value.getLoc())});
  return captured.back().argument;
}

Value LoopEditor::map(Value item) {
  mapped.push_back({item, standIn(poly::repeated(item.getType(), loop.getCountAttr().getInt()))});
  return mapped.back().result;
}

void LoopEditor::absorb(poly::LoopOp later) {
  LoopEditor other(later);
  IRMapping copies;
  auto adopt = [&](Value theirs) {
    Value argument = block().addArgument(theirs.getType(), theirs.getLoc());
    argumentAttributes[argument] = other.argumentAttributes.lookup(theirs);
    copies.map(theirs, argument);
    return argument;
  };
  for (Carried &each : other.carried) each.argument = adopt(each.argument);
  for (const Input &input : other.captured)
    captured.push_back({input.operand, adopt(input.argument)});
  for (const Input &input : other.arrays) {
    auto *own =
        llvm::find_if(mapped, [&](const Mapped &each) { return each.result == input.operand; });
    if (own == mapped.end())
      arrays.push_back({input.operand, adopt(input.argument)});
    else
      copies.map(input.argument, own->item);
  }
  OpBuilder builder = inside();
  for (Operation &op : other.block().without_terminator()) builder.clone(op, copies);
  for (const Carried &each : other.carried)
    carried.push_back({each.initial, each.argument, copies.lookup(each.next), each.result});
  for (const Mapped &each : other.mapped) mapped.push_back({copies.lookup(each.item), each.result});
  later->setOperands({});
  obsolete.push_back(later);
}

void LoopEditor::mergeRepeated() {
  DenseMap<std::pair<Value, Type>, Value> arguments;
  DenseMap<Value, Value> replaced, results;
  for (Input &input : llvm::concat<Input>(arrays, captured)) {
    Value first = arguments.try_emplace({input.operand, input.argument.getType()}, input.argument)
                      .first->second;
    if (first != input.argument)
      input.argument.replaceAllUsesWith(replaced[input.argument] = first);
  }
  for (Carried &each : carried) each.next = replaced.lookup_or(each.next, each.next);
  for (Mapped &each : mapped) {
    each.item = replaced.lookup_or(each.item, each.item);
    Value first = results.try_emplace(each.item, each.result).first->second;
    if (first != each.result) each.result.replaceAllUsesWith(first);
  }
}

void LoopEditor::dropUnused() {
  llvm::erase_if(mapped, [](const Mapped &each) { return each.result.use_empty(); });
  SetVector<Value> needed;
  DenseMap<Value, Value> nexts;
  needed.insert_range(valuesOf(mapped, &Mapped::item));
  for (const Carried &each : carried) {
    nexts[each.argument] = each.next;
    if (!each.result.use_empty()) needed.insert(each.argument);
  }
  for (size_t index = 0; index < needed.size(); ++index)
    if (Operation *op = needed[index].getDefiningOp())
      needed.insert_range(op->getOperands());
    else if (Value next = nexts.lookup(needed[index]))
      needed.insert(next);
  auto isUnused = [&](const auto &part) { return !needed.contains(part.argument); };
  llvm::erase_if(carried, isUnused);
  llvm::erase_if(arrays, isUnused);
  llvm::erase_if(captured, isUnused);
}

void LoopEditor::rebuildBody() {
  Operation *exit = block().getTerminator();
  SmallVector<Value> returned = valuesOf(carried, &Carried::next);
  returned.append(valuesOf(mapped, &Mapped::item));
  exit->setOperands(returned);
  eraseUnused(body);

  SmallVector<Value> arguments = valuesOf(carried, &Carried::argument);
  arguments.append(valuesOf(arrays, &Input::argument));
  arguments.append(valuesOf(captured, &Input::argument));
  const unsigned old = block().getNumArguments();
  SmallVector<DictionaryAttr> attributes;
  for (Value argument : arguments) {
    argument.replaceAllUsesWith(block().addArgument(argument.getType(), argument.getLoc()));
    attributes.push_back(argumentAttributes.lookup(argument));
  }
  block().eraseArguments(0, old);
  body.removeResAttrsAttr();
  body.removeArgAttrsAttr();
  body.setType(
      FunctionType::get(body.getContext(), block().getArgumentTypes(), exit->getOperandTypes()));
  body.setAllArgAttrs(attributes);
}

poly::LoopOp LoopEditor::commit() {
  mergeRepeated();
  dropUnused();
  rebuildBody();
  SmallVector<Value> results = valuesOf(carried, &Carried::result);
  results.append(valuesOf(mapped, &Mapped::result));
  poly::LoopOp fresh;
  if (!results.empty()) {
    SmallVector<Type> types(body.getResultTypes());
    for (Type &type : llvm::drop_begin(types, carried.size()))
      type = poly::repeated(type, loop.getCountAttr().getInt());
    OpBuilder builder(loop);
    fresh = poly::LoopOp::create(builder, loop.getLoc(), types, loop.getCallee(), loop.getCount(),
                                 valuesOf(carried, &Carried::initial),
                                 valuesOf(arrays, &Input::operand),
                                 valuesOf(captured, &Input::operand));
    for (auto [old, result] : llvm::zip(results, fresh.getResults()))
      old.replaceAllUsesWith(result);
  }
  for (Operation *op : obsolete) op->erase();
  return fresh;
}

void fuseLoops(func::FuncOp function, function_ref<bool(poly::LoopOp, poly::LoopOp)> wanted) {
  while (fuseOnePair(function, wanted)) {
  }
}

} // namespace hec
