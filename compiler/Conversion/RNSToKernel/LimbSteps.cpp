// Steps that couple the limbs of one coefficient.

#include "compiler/Conversion/RNSToKernel/StepBuilder.h"

using namespace mlir;

namespace hec::rns_to_kernel {
namespace {

int64_t bitsInMemory(poly::ElementType ring) {
  return ring.getWordsPerCoefficient() * ring.getWordBits();
}

} // namespace

kernel::ArrayType StepBuilder::boundaryLimbs(poly::ElementType ring) {
  const unsigned bits = std::min(ring.getWordBits(), machine.wordBits());
  return kernel::ArrayType::ofLimbs(degree, getIntegerType(bits), bits)
      .with({.packed = bitsInMemory(ring) > bits});
}

Value StepBuilder::recut(Value input, int64_t size, kernel::ArrayType result, int64_t bits,
                         StringRef role) {
  Value shift = count(0), sizeValue = count(size), bitsValue = count(bits);
  Value rows = count(llvm::divideCeilSigned(bits, int64_t{result.getLimb()}));
  auto step = kernel::ScanOp::create(*this, result, input, shift, sizeValue, rows, role, nullptr);
  BodyBuilder body(step, result.getWord());
  body.yield(arith::AndIOp::create(body, body.argument(0),
                                   kernel::LimbMaskOp::create(body, result.getWord(), bitsValue))
                 .getResult());
  return step;
}

Value StepBuilder::unpack(rns::UnpackOp op) {
  poly::ElementType ring = op.getInput().getType();
  Value words = kernel::ViewOp::create(*this, boundaryLimbs(ring), op.getInput(), 0);
  return recut(words, bitsInMemory(ring) / boundaryLimbs(ring).getLimb(), arrayFor(op.getType()),
               op.getType().getBits(), "unpack");
}

Value StepBuilder::pack(rns::PackOp op, Value limbs) {
  Value words = recut(limbs, rowsFor(op.getInput().getType()), boundaryLimbs(op.getType()),
                      bitsInMemory(op.getType()), "pack");
  return kernel::PublishOp::create(*this, op.getType(), words);
}

Value StepBuilder::one(rns::OneOp op) {
  // The words that the data does not fill are zero.
  return kernel::ViewOp::create(*this, arrayFor(op.getType()),
                                table("words", limbWord(), {1}, {}, 1, degree), 0);
}

Value StepBuilder::combine(rns::CombineOp op, ValueRange inputs) {
  const int64_t rows = rowsFor(op.getType());
  SmallVector<Value> shifts, sizes;
  BigInt addend = op.getAddend();
  bool wide = inputs.size() + 2 > size_t{1} << (machine.wordBits() - machine.limbBits);
  for (auto [input, shift, factor] : llvm::zip(op.getInputs(), op.getShifts(), op.getFactors())) {
    shifts.push_back(count(shift));
    sizes.push_back(count(rowsFor(input.getType())));
    // -x is its complement plus one.
    if (factor < 0) addend -= factor;
    wide |= std::abs(factor) != 1;
  }
  Value addends;
  if (addend != 0) {
    SmallVector<uint64_t> limbs;
    for (int64_t row : llvm::seq(rows))
      limbs.push_back(
          floorMod(addend >> (row * machine.limbBits), powerOfTwo(machine.limbBits)).get_ui());
    addends = literal(limbWord(), limbs, 1);
  }
  Value bits = count(op.getType().getBits());
  auto step = kernel::ScanOp::create(*this, arrayFor(op.getType()), inputs, shifts, sizes,
                                     count(rows), "limbs", nullptr);

  SmallVector<Type> arguments(inputs.size(), limbWord());
  arguments.push_back(wide ? Type(getType<mod::WideType>(machine.width, 1, machine.sumWords))
                           : limbWord());
  BodyBuilder body(step, arguments);
  // The sum is wide only if plain words could overflow.
  Value sum = body.argument(inputs.size());
  auto add = [&](Value limb, uint64_t factor) {
    sum = wide ? Value(mod::MacOp::create(body, sum, limb, body.word(limbWord(), factor)))
               : arith::AddIOp::create(body, sum, limb);
  };
  if (addends)
    add(kernel::RowConstantOp::create(body, limbWord(), addends, 0, 1,
                                      getI32IntegerAttr(static_cast<int>(machine.limbBits))),
        1);
  for (auto [index, factor] : llvm::enumerate(op.getFactors())) {
    Value limb = body.argument(index);
    if (factor < 0)
      limb = arith::XOrIOp::create(
          body, limb, body.word(limbWord(), llvm::maskTrailingOnes<uint64_t>(machine.limbBits)));
    add(limb, std::abs(factor));
  }
  yieldLimb(body, sum, bits);
  return step;
}

void StepBuilder::yieldLimb(BodyBuilder &body, Value sum, Value bits) {
  Value mask = kernel::LimbMaskOp::create(body, limbWord(), bits);
  const bool wide = isa<mod::WideType>(sum.getType());
  Value low = wide ? mod::LowOp::create(body, limbWord(), sum) : sum;
  Value limb = arith::AndIOp::create(body, low, mask);
  if (wide) return body.yield({limb, mod::WideShiftOp::create(body, sum, machine.limbBits)});
  body.yield({limb, arith::ShRUIOp::create(body, sum, body.word(limbWord(), machine.limbBits))});
}

Value StepBuilder::fill(rns::FillOp op) {
  auto words = kernel::ArrayType::ofLimbs(degree, limbWord(), machine.wordBits());
  return recut(kernel::ViewOp::create(*this, words.repeating(false, true), op.getInput(), 0),
               64 / machine.wordBits(), arrayFor(op.getType()), 64, "limbs");
}

} // namespace hec::rns_to_kernel
