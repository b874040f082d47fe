// With one digit for each prime, a key switch takes each row back to coefficients on its own. Those
// are the same steps on neighbouring rows, so they become one launch, which threads can share and
// which fetches ahead.

#include "compiler/Analysis/Functions.h"
#include "compiler/Passes.h"
#include "compiler/Targets/Machine.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_JOINROWS
#include "compiler/Passes.h.inc"

namespace {

using rns::BasisAttr;

rns::ResiduesType typeOf(Value rows) { return cast<rns::ResiduesType>(rows.getType()); }

bool isLeaf(Operation *op) { return isa<rns::ToRowsOp, rns::SelectOp>(op); }

BasisAttr sourceBasisOf(Operation *leaf) {
  Type source = leaf->getOperand(0).getType();
  auto ring = dyn_cast<poly::ElementType>(source);
  return ring ? rns::basisOf(ring) : cast<rns::ResiduesType>(source).getBasis();
}

/// Whether the same steps make both values, `second` from the rows that follow those of `first`.
bool continues(Value first, Value second) {
  Operation *a = first.getDefiningOp(), *b = second.getDefiningOp();
  if (!a || !b || a->getName() != b->getName() ||
      typeOf(first).getForm() != typeOf(second).getForm())
    return false;
  if (isLeaf(a)) {
    const BasisAttr whole = sourceBasisOf(a), before = typeOf(first).getBasis(),
                    after = typeOf(second).getBasis();
    return a->getOperand(0) == b->getOperand(0) && before.hasNtt() == after.hasNtt() &&
           whole.findModuli(after) == whole.findModuli(before).value_or(0) + before.size();
  }
  return isa<rns::InttOp, rns::OffsetOp, rns::ScaleOp, rns::MulOp, rns::AddOp, rns::SubOp>(a) &&
         llvm::all_of(llvm::zip(a->getOperands(), b->getOperands()), [](auto operands) {
           auto [x, y] = operands;
           const bool isFree = x.getDefiningOp() && isLeaf(x.getDefiningOp());
           return (isFree || (x.hasOneUse() && y.hasOneUse())) && continues(x, y);
         });
}

/// The integer that is each part's constant modulo that part's primes.
BigInt jointConstant(ArrayRef<Value> parts, StringAttr name, BasisAttr basis) {
  const BigInt product = basis.getProduct();
  BigInt sum = 0;
  for (Value part : parts) {
    const BigInt own = typeOf(part).getBasis().getProduct(), others = product / own;
    const BigInt constant = part.getDefiningOp()->getAttrOfType<poly::BigAttr>(name).getValue();
    sum += floorMod(constant * inverseMod(others, own), own) * others;
  }
  return floorMod(sum, product);
}

Value join(OpBuilder &builder, ArrayRef<Value> parts, BasisAttr basis) {
  Operation *model = parts[0].getDefiningOp();
  SmallVector<Value> operands = model->getOperands();
  if (!isLeaf(model))
    for (auto [index, operand] : llvm::enumerate(operands))
      operand =
          join(builder,
               llvm::map_to_vector(
                   parts, [&](Value part) { return part.getDefiningOp()->getOperand(index); }),
               basis);
  Operation *joined = builder.clone(*model);
  joined->setOperands(operands);
  joined->getResult(0).setType(typeOf(parts[0]).with(basis));
  for (NamedAttribute attribute : model->getAttrDictionary())
    if (isa<poly::BigAttr>(attribute.getValue()))
      joined->setAttr(attribute.getName(),
                      poly::BigAttr::get(model->getContext(),
                                         jointConstant(parts, attribute.getName(), basis)));
  return joined->getResult(0);
}

void joinRun(ArrayRef<Value> parts) {
  SmallVector<uint64_t> moduli, roots;
  Operation *earliest = parts[0].getDefiningOp();
  for (Value part : parts) {
    llvm::append_range(moduli, typeOf(part).getBasis().getModuli());
    llvm::append_range(roots, typeOf(part).getBasis().getRoots());
    if (part.getDefiningOp()->isBeforeInBlock(earliest)) earliest = part.getDefiningOp();
  }
  OpBuilder builder(earliest);
  Value whole = join(builder, parts, BasisAttr::get(builder.getContext(), moduli, roots));
  for (Value part : parts)
    part.replaceAllUsesWith(rns::SelectOp::create(builder, part.getLoc(), part.getType(), whole));
}

struct JoinRows : impl::JoinRowsBase<JoinRows> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation())) {
      SetVector<Value> sources;
      for (auto spread : function.getOps<rns::SpreadOp>())
        if (Operation *source = spread.getInput().getDefiningOp(); source && !isLeaf(source))
          sources.insert(spread.getInput());
      auto arithmeticOf = [&](Value rows) {
        return Machine::of(function, typeOf(rows).getDegree())
            .arithmeticFor(&getContext(), typeOf(rows).getBasis().getModuli());
      };
      for (ArrayRef<Value> rest = sources.getArrayRef(); !rest.empty();) {
        size_t count = 1;
        while (count < rest.size() && continues(rest[count - 1], rest[count]) &&
               arithmeticOf(rest[count]) == arithmeticOf(rest[0]))
          ++count;
        if (count > 1) joinRun(rest.take_front(count));
        rest = rest.drop_front(count);
      }
      eraseUnused(function);
    }
  }
};

} // namespace
} // namespace hec
