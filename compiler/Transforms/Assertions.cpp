#include "compiler/Transforms/Assertions.h"

#include "dialects/Kernel/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace hec {

void assertBelow(ImplicitLocOpBuilder &builder, Value word, Value bound, Value subject,
                 const Twine &claim) {
  Value isAbove = mod::AnyAboveOp::create(builder, word, bound);
  Value holds =
      arith::XOrIOp::create(builder, isAbove, arith::ConstantIntOp::create(builder, 1, 1));
  Operation *source = subject.getDefiningOp();
  auto step = cast<kernel::Step>(subject.getParentBlock()->getParentOp());
  cf::AssertOp::create(builder, holds,
                       (step.getRole() + ": " +
                        (source ? source->getName().getStringRef() : "an input") + " " + claim)
                           .str());
}

bool mayBeUnwritten(Value value) {
  llvm::SetVector<Value> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next)
    for (OpOperand &use : reached[next].getUses()) {
      auto choice = dyn_cast<kernel::ChooseOp>(use.getOwner());
      if (choice && &use == &choice.getOutsideMutable()) return true;
      reached.insert_range(use.getOwner()->getResults());
    }
  return false;
}

} // namespace hec
