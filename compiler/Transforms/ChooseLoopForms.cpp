// What enters a body keeps the form that it has: `split-loops` takes its transform out again where
// it can. What is carried takes the form that costs each step the fewest transforms.

#include "compiler/Analysis/Loops.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_CHOOSELOOPFORMS
#include "compiler/Passes.h.inc"

namespace {

using poly::PolyDialect;

struct Forms {
  bool coefficient = false, ntt = false;

  static Forms only(bool ntt) { return {.coefficient = !ntt, .ntt = ntt}; }
  void add(Forms other) {
    coefficient |= other.coefficient;
    ntt |= other.ntt;
  }
};

/// Whether an operation is as cheap in one form as in the other.
bool keepsForm(Operation *op) {
  return isa<poly::AddOp, poly::SubOp, poly::ScaleOp, poly::ReduceOp, poly::AutomorphismOp,
             poly::ExtractOp, poly::PackOp, poly::DataOp, poly::ConstantOp, poly::ScalarOp,
             arith::ConstantOp>(op);
}

class Chooser {
public:
  explicit Chooser(bool oracle) : oracle(oracle) {}

  /// `results` holds the forms that are already settled. The first `open` arguments have none yet.
  void visit(func::FuncOp function, ArrayRef<std::optional<bool>> results, unsigned open = 0) {
    Block &block = function.front();
    for (BlockArgument argument : block.getArguments())
      terms[argument] =
          argument.getArgNumber() < open || poly::itemTypeOf(argument.getType()).isInteger()
              ? Forms()
              : Forms::only(arrivesInNttForm(argument));
    const DenseMap<Value, bool> returned = findReturned(block, results);
    for (Operation &op : block.without_terminator()) {
      if (auto loop = dyn_cast<poly::LoopOp>(op)) choose(loop, returned);
      for (Value result : op.getResults()) terms[result] = termsOf(&op, result);
    }
    findNeeds(block);
  }

private:
  /// The values that leave as they are, and their forms then.
  static DenseMap<Value, bool> findReturned(Block &block, ArrayRef<std::optional<bool>> results) {
    DenseMap<Value, bool> returned;
    for (auto [value, ntt] : llvm::zip(block.getTerminator()->getOperands(), results))
      if (ntt) returned[value] = *ntt;
    for (Operation &op : llvm::reverse(block))
      if (isa<poly::ExtractOp, poly::PackOp>(op) && returned.contains(op.getResult(0)))
        for (Value operand : op.getOperands())
          returned.insert({operand, returned.lookup(op.getResult(0))});
    return returned;
  }

  Forms termsOf(Operation *op, Value result) {
    if (calleeOf(op)) return Forms::only(arrivesInNttForm(result));
    if (!keepsForm(op)) return Forms::only(isa<poly::MulOp>(op));
    Forms forms;
    for (Value operand : op->getOperands()) forms.add(terms.lookup(operand));
    return forms;
  }

  void findNeeds(Block &block) {
    for (Value argument : block.getArguments()) needs.erase(argument);
    for (Operation &op : block)
      for (Value result : op.getResults()) needs.erase(result);
    for (Operation &op : llvm::reverse(block.without_terminator()))
      for (auto [number, operand] : llvm::enumerate(op.getOperands())) {
        Forms needed = Forms::only(isa<poly::MulOp>(op));
        if (isa<poly::LoopOp>(op)) needed = needs.lookup(calleeOf(&op).getArgument(number));
        if (keepsForm(&op)) needed = needs.lookup(op.getResult(0));
        needs[operand].add(needed);
      }
  }

  bool mayChoose(Value value) const {
    auto ring = dyn_cast<poly::ElementType>(poly::itemTypeOf(value.getType()));
    return !oracle && ring && ring.hasNtt() && rns::basisOf(ring);
  }

  bool formOf(Value value) const {
    return liesInMemory(value) ? arrivesInNttForm(value)
                               : mayChoose(value) && terms.lookup(value).ntt;
  }

  bool carriedForm(Value initial, Value argument, Value next) const {
    // A change of form would cost an array code for each item.
    if (isa<poly::ArrayType>(initial.getType()) && liesInMemory(initial)) return formOf(initial);
    if (!mayChoose(initial)) return false;
    const Forms needed = needs.lookup(argument), made = terms.lookup(next);
    const int gain = needed.ntt + made.ntt - needed.coefficient - made.coefficient;
    return gain == 0 ? formOf(initial) : gain > 0;
  }

  static void setArgumentForm(func::FuncOp body, unsigned number, bool ntt) {
    body.removeArgAttr(number, PolyDialect::kNtt);
    if (ntt) body.setArgAttr(number, PolyDialect::kNtt, UnitAttr::get(body.getContext()));
  }

  void choose(poly::LoopOp loop, const DenseMap<Value, bool> &returned) {
    func::FuncOp body = calleeOf(loop);
    for (auto [number, operand] : llvm::enumerate(loop.getOperands()))
      setArgumentForm(body, number, formOf(operand));
    SmallVector<std::optional<bool>> results(loop.getNumResults());
    for (auto [number, result] : llvm::enumerate(loop.getResults()))
      if (!loop.carries(number) && returned.contains(result))
        results[number] = returned.lookup(result);
    visit(body, results, loop.getInitial().size());

    for (auto [number, value] : llvm::enumerate(body.front().getTerminator()->getOperands())) {
      const bool ntt = loop.carries(number)
                           ? carriedForm(loop.getOperand(number), body.getArgument(number), value)
                           : results[number].value_or(formOf(value));
      results[number] = ntt;
      if (loop.carries(number)) setArgumentForm(body, number, ntt);
      body.removeResultAttr(number, StringAttr::get(loop.getContext(), PolyDialect::kNtt));
      if (ntt) body.setResultAttr(number, PolyDialect::kNtt, UnitAttr::get(loop.getContext()));
    }
    // The loops within now know what they are given.
    visit(body, results);
  }

  bool oracle;
  /// The forms in which the terms of a value arise, and those in which its users need it.
  DenseMap<Value, Forms> terms, needs;
};

struct ChooseLoopForms : impl::ChooseLoopFormsBase<ChooseLoopForms> {
  using Base::Base;

  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation())) {
      if (isLoopBody(function) || function.getOps<poly::LoopOp>().empty()) continue;
      SmallVector<std::optional<bool>> results;
      for (unsigned number : llvm::seq(function.getNumResults()))
        results.emplace_back(function.getResultAttr(number, PolyDialect::kNtt) != nullptr);
      Chooser(oracle).visit(function, results);
    }
  }
};

} // namespace
} // namespace hec
