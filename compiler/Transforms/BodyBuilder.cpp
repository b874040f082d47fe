#include "compiler/Transforms/BodyBuilder.h"

using namespace mlir;

namespace hec {

BodyBuilder::BodyBuilder(Operation *step, TypeRange arguments)
    : ImplicitLocOpBuilder(step->getLoc(), step->getContext()) {
  createBlock(&step->getRegion(0), {}, arguments,
              SmallVector<Location>(arguments.size(), getLoc()));
}

Value BodyBuilder::wideZero(unsigned width) {
  return mod::WidenOp::create(*this, getType<mod::WideType>(width, 1, 2),
                              word(mod::wordFor(getContext(), width), 0));
}

Value BodyBuilder::readModulus(Value table, mod::ModulusType type) {
  return modulus = kernel::ModulusOp::create(*this, type, table);
}

Value BodyBuilder::reduced(Value belowTwice) {
  return mod::ReduceOp::create(*this, belowTwice, modulus, 2, 1);
}

Value BodyBuilder::add(Value lhs, Value rhs) {
  return reduced(mod::AddOp::create(*this, lhs, rhs, modulus));
}

Value BodyBuilder::sub(Value lhs, Value rhs) {
  return reduced(mod::SubOp::create(*this, lhs, rhs, modulus, 1));
}

Value BodyBuilder::mulFixed(Value input, Value factor, Value companion) {
  return reduced(mod::MulFixedOp::create(*this, input, factor, companion, modulus));
}

Value BodyBuilder::mulByRow(Value input, Value table, unsigned column, unsigned columns) {
  auto read = [&](unsigned at) {
    return kernel::RowConstantOp::create(*this, input.getType(), table, at, columns, nullptr);
  };
  Value factor = read(column);
  return mulFixed(input, factor, read(column + 1));
}

Value BodyBuilder::montgomery(Value sum) {
  Type type = cast<mod::ModulusType>(modulus.getType()).getWordType();
  return reduced(mod::MontgomeryOp::create(*this, type, sum, modulus));
}

} // namespace hec
