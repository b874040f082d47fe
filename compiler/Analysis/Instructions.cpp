// The costs follow the primitives' spellings in runtime/core/word_*.h. The C compiler may still
// share or drop a few of the instructions.

#include "compiler/Analysis/Instructions.h"

#include "compiler/Analysis/Executions.h"
#include "compiler/Analysis/Kernels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace hec {
namespace {

/// Four 32-bit products with their shifts, masks and additions; and what the upper word needs.
constexpr int64_t kPiecedProduct = 17, kPiecedHighHalf = 14;
/// AVX2 pieces the low word together too, from three products.
constexpr int64_t kPiecedLowHalf = 8;
/// Both words, a comparison for the carry, and its addition.
constexpr int64_t kAddWithCarry = 4;
/// The even and the odd 32-bit lanes go apart.
constexpr int64_t kNarrowHighHalf = 2, kNarrowProduct = 4;
/// Two FMAs and three additions; and as many again to turn words into doubles and back.
constexpr int64_t kFloatProduct = 5, kFloatProductOfWords = 11;
/// A sum that stays in doubles takes one addition less.
constexpr int64_t kShortSumProduct = 4;

bool isVector(Type type) {
  auto wide = dyn_cast<mod::WideType>(type);
  return wide ? wide.getLanes() > 1 : isa<VectorType>(type);
}

int64_t costOfHalf(bool isHigh, unsigned width, Value sum, const Machine &machine) {
  if (width == 52) return machine.usesFloats ? kFloatProductOfWords : 1;
  const int64_t addition = matchPattern(sum, m_Zero()) ? 0 : 1;
  if (isHigh) return addition + (width == 32 ? kNarrowHighHalf : kPiecedHighHalf);
  return addition + (width == 64 && machine.registerBits < 512 ? kPiecedLowHalf : 1);
}

/// Sums of narrower products are two vectors, between which nothing carries.
int64_t costOfSum(mod::WideType sum) { return sum.getWidth() == 64 ? kAddWithCarry : 2; }

int64_t costOf(Operation *operation, const Machine &machine) {
  return llvm::TypeSwitch<Operation *, int64_t>(operation)
      .Case<mod::MulLoOp, mod::MulHiOp>([&](auto op) {
        return costOfHalf(isa<mod::MulHiOp>(operation), op.getWidth(), op.getSum(), machine);
      })
      .Case([&](mod::MacOp op) -> int64_t {
        if (isa<FloatType>(getElementTypeOrSelf(op.getLhs())))
          return op.getType().getWidth() == 64 ? kShortSumProduct : kFloatProduct;
        if (op.getType().getWidth() == 64) return kPiecedProduct + kAddWithCarry;
        if (op.getType().getWidth() == 32) return kNarrowProduct;
        return machine.usesFloats ? kFloatProductOfWords : 2;
      })
      .Case<mod::WideAddOp, mod::WideSubOp>([](auto op) { return costOfSum(op.getType()); })
      .Case([](mod::WideShiftOp) { return 4; })
      .Case([](mod::SubIfAboveOp) { return 2; })
      .Case<mod::WidenOp, mod::JoinOp, mod::LowOp, arith::ConstantOp, arith::BitcastOp>(
          [](auto) { return 0; })
      .Default([](Operation *op) {
        return llvm::is_contained({"arith", "math", "mod"}, op->getName().getDialectNamespace());
      });
}

} // namespace

std::map<std::string, int64_t> instructionsOf(func::FuncOp function) {
  std::map<std::string, int64_t> counts;
  // A step marks its first loop, and lasts until the next mark.
  StringAttr role;
  Executions().walk(function, [&](Operation *op, int64_t times) {
    if (isa<kernel::LaunchOp>(op)) role = nullptr;
    if (auto mark = op->getAttrOfType<StringAttr>(kernel::KernelDialect::kStepRole)) role = mark;
    if (!role || llvm::none_of(op->getOperandTypes(), isVector)) return;
    if (int64_t cost = costOf(op, machineOfKernel(op->getParentOfType<func::FuncOp>())))
      counts[role.str()] += times * cost;
  });
  return counts;
}

} // namespace hec
