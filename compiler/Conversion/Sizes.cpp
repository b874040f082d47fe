#include "compiler/Conversion/Sizes.h"

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/TablePlanner.h"
#include "compiler/Targets/Layouts.h"

using namespace mlir;

namespace hec {

bool hasBoundaryLayout(Value value) {
  return !isa<rns::RNSDialect>(poly::itemTypeOf(value.getType()).getDialect());
}

int64_t rowBytes(Operation *scope, kernel::ArrayType type) {
  return pitchOf(Machine::of(scope, type.getDegree()), type) * type.getWordBytes();
}

int64_t stepBytes(poly::LoopOp loop, unsigned number) {
  Value given = calleeOf(loop).front().getTerminator()->getOperand(number);
  return hasBoundaryLayout(given) && !loop.carries(number) ? bytesOf(given)
                                                           : alignToLine(bytesOf(given));
}

int64_t bytesOf(Value value) {
  if (auto loop = value.getDefiningOp<poly::LoopOp>(); loop && !hasBoundaryLayout(value)) {
    const unsigned number = cast<OpResult>(value).getResultNumber();
    return stepBytes(loop, number) * (loop.carries(number) ? 1 : loop.getCountAttr().getInt());
  }
  if (auto launch = value.getDefiningOp<kernel::LaunchOp>())
    return launch.getRows()[cast<OpResult>(value).getResultNumber()] *
           rowBytes(launch, cast<kernel::ArrayType>(value.getType()));
  if (value.getDefiningOp<kernel::FlagOp>()) return sizeof(int32_t);
  if (auto publish = value.getDefiningOp<kernel::PublishOp>()) return bytesOf(publish.getInput());
  if (auto concat = value.getDefiningOp<kernel::ConcatOp>())
    return llvm::sum_of(llvm::map_range(concat.getParts(), bytesOf));
  return poly::boundaryBytes(value.getType());
}

bool isCarried(Value value) {
  auto loop = value.getDefiningOp<poly::LoopOp>();
  return loop && loop.carries(cast<OpResult>(value).getResultNumber());
}

int64_t roomFor(Value value) {
  return isCarried(value) ? 2 * alignToLine(bytesOf(value)) : bytesOf(value);
}

} // namespace hec
