// Steps that couple the limbs or residues of one coefficient.

#include "compiler/Conversion/RNSToKernel/StepBuilder.h"
#include "compiler/Math/AuxiliaryPrimes.h"

using namespace mlir;

namespace hec::rns_to_kernel {
namespace {

/// The iCRT's quotient sum(y / p) is within 1/4 of an integer, and each of at most 511 terms loses
/// under two units of the last place, so these bits round it exactly.
constexpr unsigned kQuotientBits = 16;

/// Limbs below this many share the kernels of a CRT.
constexpr uint64_t kCommonTerms = 32;

/// The terms of an iCRT that two words can sum, on every target.
constexpr int64_t kTwoWordTerms = 255;

int64_t bitsInMemory(poly::ElementType ring) {
  return ring.getWordsPerCoefficient() * ring.getWordBits();
}

/// Adds up one limb of an `rns.combine`; a wide sum if plain words could overflow.
class LimbAdder {
public:
  LimbAdder(BodyBuilder &body, Value carry, const Machine &machine)
      : body(body), sum(carry), machine(machine), wide(isa<mod::WideType>(carry.getType())) {}

  void add(Value limb, uint64_t factor) {
    if (wide)
      sum = mod::MacOp::create(body, sum, limb, body.word(limb.getType(), factor));
    else
      sum = arith::AddIOp::create(body, sum, limb);
  }

  void finish(Value mask) {
    Value low = wide ? mod::LowOp::create(body, mask.getType(), sum) : sum;
    Value limb = arith::AndIOp::create(body, low, mask);
    if (wide) return body.yield({limb, mod::WideShiftOp::create(body, sum, machine.limbBits)});
    body.yield(
        {limb, arith::ShRUIOp::create(body, sum, body.word(sum.getType(), machine.limbBits))});
  }

private:
  BodyBuilder &body;
  Value sum;
  const Machine &machine;
  bool wide;
};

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
  LimbAdder adder(body, body.argument(inputs.size()), machine);
  if (addends)
    adder.add(kernel::RowConstantOp::create(body, limbWord(), addends, 0, 1,
                                            getI32IntegerAttr(static_cast<int>(machine.limbBits))),
              1);
  for (auto [index, factor] : llvm::enumerate(op.getFactors())) {
    Value limb = body.argument(index);
    if (factor < 0)
      limb = arith::XOrIOp::create(
          body, limb, body.word(limbWord(), llvm::maskTrailingOnes<uint64_t>(machine.limbBits)));
    adder.add(limb, std::abs(factor));
  }
  adder.finish(kernel::LimbMaskOp::create(body, limbWord(), bits));
  return step;
}

/// Each residue is the sum of limb k times 2^(k * limb bits), which the matrix holds in Montgomery
/// form.
Value StepBuilder::crt(rns::CrtOp op, Value limbs) {
  rns::BasisAttr basis = op.getType().getBasis();
  kernel::ArrayType array = arrayFor(op.getType());
  const unsigned width = array.getMod().getWidth();
  const Type word = array.getMod().getWordType();
  const int64_t terms = rowsFor(op.getInput().getType());
  Value moduli = moduliTable(basis);
  const unsigned sumWords = width == machine.width ? machine.sumWords : 2;
  // The last modulus fills the last group of rows.
  auto filled = llvm::to_vector(basis.getModuli());
  filled.resize(llvm::alignTo(filled.size(), machine.matrixRows), filled.back());
  Value matrix = table("powers", word, filled,
                       {machine.limbBits, int64_t{width} * (sumWords - 1), machine.matrixRows},
                       machine.matrixRows, machine.matrixRows * terms);
  Value termsValue = count(terms);
  auto step = kernel::ContractOp::create(
      *this, array, limbs, matrix, termsValue, count(basis.size()), nullptr, "crt",
      std::max(kCommonTerms, llvm::PowerOf2Ceil(terms)), getI32IntegerAttr(1), nullptr);
  BodyBuilder body(step, {getType<mod::WideType>(width, 1, sumWords), word});
  body.readModulus(moduli, array.getMod());
  body.yield(body.add(body.argument(1), body.montgomery(body.argument(0))));
  return step;
}

/// z = sum(y * P / p) - v * P, where v = round(sum(y / p)). With v as one more row, that is one
/// matrix product, of which only the low limbs are needed.
Value StepBuilder::icrt(rns::IcrtOp op, Value residues) {
  rns::BasisAttr basis = op.getInput().getType().getBasis();
  const Type word = limbWord();
  SmallVector<uint64_t> reciprocals;
  for (uint64_t prime : basis.getModuli())
    reciprocals.push_back(BigInt(powerOfTwo(machine.width + kQuotientBits) / prime).get_ui());
  Value reciprocalTable = literal(word, reciprocals, 1);
  auto panel =
      kernel::ScanOp::create(*this, residues.getType(), residues, ValueRange(), ValueRange(),
                             count(basis.size()), "icrt", getI32IntegerAttr(kQuotientBits));
  BodyBuilder quotient(panel, {word, word});

  const auto bits = static_cast<int>(kQuotientBits + llvm::Log2_32_Ceil(machine.headroom) +
                                     AuxiliaryPrimes::kSpreadBits);
  Value reciprocal =
      kernel::RowConstantOp::create(quotient, word, reciprocalTable, 0, 1, getI32IntegerAttr(bits));
  quotient.yield({quotient.argument(0),
                  mod::MulHiOp::create(quotient, quotient.argument(1), quotient.argument(0),
                                       reciprocal, machine.width)});

  const int64_t rows = rowsFor(op.getType()), terms = basis.size() + 1;
  Value matrix =
      table("cofactors", word, basis.getModuli(), {machine.limbBits, machine.matrixRows},
            basis.size(), static_cast<int64_t>(llvm::alignTo(rows, machine.matrixRows)) * terms);
  const bool many = terms > kTwoWordTerms;
  const unsigned sumWords = many ? 3 : machine.sumWords;
  // Two 32-bit words leave no room for lazy residues.
  if (machine.width * sumWords == 64) keepReduced(residues);
  Value first;
  if (auto unused = static_cast<int64_t>(op.getUnusedBits()))
    first = count(std::max<int64_t>(0, unused / machine.limbBits - 2));
  Value termsValue = count(terms), bitsValue = count(op.getType().getBits());
  auto step = kernel::ContractOp::create(
      *this, arrayFor(op.getType()), panel.getResult(), matrix, termsValue, count(rows), first,
      "icrt", many ? kernel::kMaxCarryingTerms : kTwoWordTerms, nullptr, nullptr);
  Type wide = getType<mod::WideType>(machine.width, 1, sumWords);
  BodyBuilder body(step, {wide, wide});
  LimbAdder(body, mod::WideAddOp::create(body, body.argument(0), body.argument(1)), machine)
      .finish(kernel::LimbMaskOp::create(body, word, bitsValue));
  return step;
}

} // namespace hec::rns_to_kernel
