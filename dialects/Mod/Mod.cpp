#include "dialects/Mod/Mod.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "dialects/Mod/ModDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Mod/ModTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/Mod/ModOps.cpp.inc"

namespace hec::mod {

void ModDialect::initialize() {
  addTypes<ModulusType, WideType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/Mod/ModOps.cpp.inc"
      >();
}

IntegerType wordFor(MLIRContext *context, unsigned width) {
  return IntegerType::get(context, width <= 32 ? 32 : 64);
}

IntegerType ModulusType::getWordType() const { return wordFor(getContext(), getWidth()); }

LogicalResult WideType::verify(function_ref<InFlightDiagnostic()> emitError, unsigned width,
                               unsigned lanes, unsigned words) {
  if (words != 2 && (words != 3 || width != 32))
    return emitError() << "a sum of " << width << "-bit products cannot have " << words << " words";
  if (!llvm::is_contained({32U, 52U, 64U}, width))
    return emitError() << "a multiplier has 32, 52 or 64 bits, not " << width;
  return success();
}

LogicalResult ModulusType::verify(function_ref<InFlightDiagnostic()> emitError, unsigned width,
                                  unsigned headroom) {
  if (headroom < 4) return emitError() << "a butterfly needs a headroom of 4, not " << headroom;
  return WideType::verify(emitError, width, 1, 2);
}

LogicalResult ReduceOp::verify() {
  if (getTo() >= 1 && getTo() <= 2 && getTo() < getFrom()) return success();
  return emitOpError("must lower the bound, to 1 or 2");
}

LogicalResult MontgomeryOp::verify() {
  if (getInput().getType().getWidth() == getModulus().getType().getWidth()) return success();
  return emitOpError() << "mixes the widths of " << getInput().getType() << " and "
                       << getModulus().getType();
}

LogicalResult WideShiftOp::verify() {
  if (getBits() >= 1 && getBits() <= getType().getWidth()) return success();
  return emitOpError() << "cannot shift " << getType() << " by " << getBits();
}

} // namespace hec::mod
