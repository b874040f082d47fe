// `poly-to-rns` leaves what a loop carries or captures in its boundary layout. As residues it may
// take any layout, and the Montgomery factor of a sum of products can wait until the loop has
// ended.

#include "compiler/Passes.h"
#include "compiler/Transforms/LoopEditor.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_CARRYRESIDUES
#include "compiler/Passes.h.inc"

namespace {

using rns::ResiduesType;

/// Has those who read the rows of `element` read `rows`, which hold the same.
void readDirectly(Value element, Value rows) {
  for (Operation *user : element.getUsers()) {
    auto read = dyn_cast<rns::ToRowsOp>(user);
    if (!read) continue;
    OpBuilder builder(read);
    read.replaceAllUsesWith(
        read.getType() == rows.getType()
            ? rows
            : rns::SelectOp::create(builder, read.getLoc(), read.getType(), rows));
  }
}

Value rowsOf(OpBuilder &builder, Value element, ResiduesType type) {
  if (auto written = element.getDefiningOp<rns::FromRowsOp>()) return written.getInput();
  return rns::ToRowsOp::create(builder, element.getLoc(), type, element);
}

/// If the next value is the last plus f times a term, adds the term alone and returns f.
BigInt takeOutFactor(Value argument, Value next) {
  auto sum = next.getDefiningOp<rns::AddOp>();
  if (!sum || !argument.hasOneUse() || *argument.user_begin() != sum || !next.hasOneUse()) return 1;
  OpOperand &other = sum->getOpOperand(sum.getLhs() == argument ? 1 : 0);
  auto scaled = other.get().getDefiningOp<rns::ScaleOp>();
  if (!scaled || gcd(scaled.getValue(), sum.getType().getBasis().getProduct()) != 1) return 1;
  other.set(scaled.getInput());
  return scaled.getValue();
}

/// Applies the factor to a loop's result, within its inverse transforms where it has any.
void putBackFactor(poly::LoopOp loop, Value result, const BigInt &factor) {
  OpBuilder builder(loop.getContext());
  builder.setInsertionPointAfter(loop);
  Value scaled = rns::ScaleOp::create(builder, loop.getLoc(), result, factor);
  result.replaceUsesWithIf(scaled, [&](OpOperand &use) {
    return use.getOwner() != scaled.getDefiningOp() && !isa<rns::InttOp>(use.getOwner());
  });
  for (Operation *user : result.getUsers())
    if (auto inverse = dyn_cast<rns::InttOp>(user)) inverse.setFactor(inverse.getFactor() * factor);
}

void carryResidues(poly::LoopOp loop) {
  LoopEditor editor(loop);
  OpBuilder before(loop), after(loop->getNextNode());
  for (size_t index : llvm::seq(editor.carried.size())) {
    const LoopEditor::Carried old = editor.carried[index];
    auto written = old.next.getDefiningOp<rns::FromRowsOp>();
    if (!written || !llvm::all_of(old.argument.getUsers(), llvm::IsaPred<rns::ToRowsOp>)) continue;
    const ResiduesType type = written.getInput().getType();
    LoopEditor::Carried &rows = editor.carry(rowsOf(before, old.initial, type));
    readDirectly(old.argument, rows.argument);
    rows.next = written.getInput();
    readDirectly(old.result, rows.result);
    Value result = old.result;
    result.replaceAllUsesWith(
        rns::FromRowsOp::create(after, loop.getLoc(), result.getType(), rows.result));
  }
  for (const LoopEditor::Input &input : llvm::to_vector(editor.captured))
    if (auto written = input.operand.getDefiningOp<rns::FromRowsOp>())
      readDirectly(input.argument, editor.capture(written.getInput()));
  loop = editor.commit();
  if (!loop) return;

  Block &body = calleeOf(loop).front();
  before.setInsertionPoint(loop);
  for (auto [number, initial] : llvm::enumerate(loop.getInitialMutable())) {
    const BigInt factor =
        takeOutFactor(body.getArgument(number), body.getTerminator()->getOperand(number));
    if (factor == 1) continue;
    const BigInt modulus = cast<ResiduesType>(initial.get().getType()).getBasis().getProduct();
    initial.set(rns::ScaleOp::create(before, loop.getLoc(), initial.get(),
                                     inverseMod(factor, modulus), /*modular=*/true));
    putBackFactor(loop, loop.getResult(number), factor);
  }
}

void carryWithin(func::FuncOp function) {
  for (poly::LoopOp loop : llvm::to_vector(function.getOps<poly::LoopOp>())) {
    func::FuncOp body = calleeOf(loop);
    carryWithin(body);
    carryResidues(loop);
    eraseUnused(body);
  }
  eraseUnused(function);
}

struct CarryResidues : impl::CarryResiduesBase<CarryResidues> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation()))
      if (!isLoopBody(function)) carryWithin(function);
    eraseUnusedBodies(getOperation());
  }
};

} // namespace
} // namespace hec
