// Steps that work on one residue row at a time.

#include "compiler/Conversion/RNSToKernel/StepBuilder.h"
#include "compiler/Targets/Layouts.h"
#include "dialects/Support/Primes.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace hec::rns_to_kernel {
namespace {

/// Any residue, less its low bits, fits a 52-bit multiplier.
constexpr unsigned kRowBits = 62, kLowBits = 12;

uint64_t residueOf(const BigInt &value, uint64_t modulus) {
  return floorMod(value, modulus).get_ui();
}

void appendWithCompanion(SmallVectorImpl<uint64_t> &words, uint64_t factor, uint64_t modulus,
                         unsigned width) {
  words.append({factor, companionOf(factor, modulus, width)});
}

} // namespace

Value StepBuilder::moduliTable(rns::BasisAttr basis) {
  mod::ModulusType type = arithmeticFor(basis);
  const BigInt radix = powerOfTwo(type.getWidth());
  SmallVector<uint64_t> words;
  for (uint64_t modulus : basis.getModuli()) {
    const BigInt inverse = inverseMod(BigInt(modulus), radix);
    words.append({modulus, BigInt(radix / modulus).get_ui(), inverse.get_ui()});
  }
  return literal(type.getWordType(), words, kernel::kModulusWords);
}

Value StepBuilder::map(rns::ResiduesType type, ValueRange inputs, Formula formula) {
  kernel::ArrayType array = arrayFor(type);
  Value moduli = moduliTable(type.getBasis());
  auto step = kernel::MapOp::create(*this, array, inputs, count(rowsFor(type)), "pointwise");
  BodyBuilder body(step, SmallVector<Type>(inputs.size(), array.getMod().getWordType()));
  body.readModulus(moduli, array.getMod());
  body.yield(formula(body));
  return step;
}

Value StepBuilder::multiply(rns::MulOp op, ValueRange inputs) {
  unsigned width = arithmeticFor(op.getType().getBasis()).getWidth();
  return map(op.getType(), inputs, [&](BodyBuilder &body) {
    return body.montgomery(
        mod::MacOp::create(body, body.wideZero(width), body.argument(0), body.argument(1)));
  });
}

Value StepBuilder::factorTable(rns::BasisAttr basis, function_ref<BigInt(uint64_t)> factorFor) {
  mod::ModulusType type = arithmeticFor(basis);
  SmallVector<uint64_t> words;
  for (uint64_t modulus : basis.getModuli())
    appendWithCompanion(words, residueOf(factorFor(modulus), modulus), modulus, type.getWidth());
  return literal(type.getWordType(), words, 2);
}

Value StepBuilder::scale(rns::ResiduesType result, Value input,
                         function_ref<BigInt(uint64_t)> factorFor) {
  Value factors = factorTable(result.getBasis(), factorFor);
  return map(result, input,
             [&](BodyBuilder &body) { return body.mulByRow(body.argument(0), factors, 0, 2); });
}

Value StepBuilder::weigh(rns::WeighOp op, Value input) {
  const BigInt product = op.getType().getBasis().getProduct();
  return scale(op.getType(), input, [&](uint64_t modulus) -> BigInt {
    return op.getFactor() * inverseMod(BigInt(product / modulus), BigInt(modulus));
  });
}

Value StepBuilder::spread(rns::ResiduesType type, Value source, const BigInt &limit) {
  const mod::ModulusType modulus = arithmeticFor(type.getBasis());
  const uint64_t least = *llvm::min_element(type.getBasis().getModuli());
  const bool fits = limit <= powerOfTwo(factorBitsOf(modulus.getWidth()));
  if (!fits && (modulus.getWidth() != 52 || machine.usesFloats || least >> kLowBits == 0))
    return nullptr;
  const IntegerType word = cast<kernel::ArrayType>(source.getType()).getWord();
  auto view = [&](kernel::ArrayType array) -> Value {
    return kernel::ViewOp::create(*this, array.repeating(true, false), keepReduced(source), 0);
  };
  if (!fits) {
    Value factors = factorTable(type.getBasis(), [](uint64_t) { return powerOfTwo(kLowBits); });
    return map(type, view(kernel::ArrayType::ofLimbs(degree, word, kRowBits)),
               [&](BodyBuilder &body) {
                 Value x = body.argument(0), mask = body.word(word, (1 << kLowBits) - 1);
                 Value upper = arith::ShRUIOp::create(body, x, body.word(word, kLowBits));
                 Value raised = body.mulByRow(upper, factors, 0, 2);
                 return body.add(raised, arith::AndIOp::create(body, x, mask));
               });
  }
  if (limit > 2 * BigInt(least))
    return scale(type,
                 view(kernel::ArrayType::ofLimbs(
                     degree, word, std::min(word.getWidth(), factorBitsOf(modulus.getWidth())))),
                 [](uint64_t) { return BigInt(1); });
  // Such words are lazy residues already.
  return map(type, view(kernel::ArrayType::ofResidues(degree, word, modulus).withBelow(2)),
             [](BodyBuilder &body) { return body.reduced(body.argument(0)); });
}

Value StepBuilder::permute(Operation *op, Value input) {
  using kernel::Permutation;
  const Type type = op->getResult(0).getType();
  auto residues = dyn_cast<rns::ResiduesType>(type);
  const Permutation kind = isa<rns::ShiftOp>(op) ? Permutation::Shift
                           : residues && residues.getForm() == rns::Form::Ntt
                               ? Permutation::Evaluations
                               : Permutation::Coefficients;
  Value amount, table, bits;
  if (std::optional<int64_t> known = getConstantIntValue(op->getOperand(1)))
    amount = literal(getI64Type(), static_cast<uint64_t>(*known), 1);
  else
    amount = kernel::AmountOp::create(*this, kernel::bufferOf(getI64Type()), op->getOperand(1),
                                      kind != Permutation::Shift);
  if (kind == Permutation::Evaluations) {
    SmallVector<uint64_t> reversals;
    for (uint32_t index : llvm::seq(1U << kernel::kReversedBits))
      reversals.push_back(llvm::reverseBits(index) >> (32 - kernel::kReversedBits));
    table = literal(getI32Type(), reversals, std::ssize(reversals));
  } else if (residues) {
    table = moduliTable(residues.getBasis());
  } else {
    bits = count(cast<rns::LimbsType>(type).getBits());
  }
  return kernel::PermuteOp::create(*this, arrayFor(type), keepReduced(input), amount,
                                   count(rowsFor(type)), table, bits, kind, "permute");
}

Value StepBuilder::offset(rns::OffsetOp op, Value input) {
  Type word = arithmeticFor(op.getType().getBasis()).getWordType();
  SmallVector<uint64_t> words;
  for (uint64_t modulus : op.getType().getBasis().getModuli())
    words.push_back(residueOf(op.getValue(), modulus));
  Value addends = literal(word, words, 1);
  return map(op.getType(), input, [&](BodyBuilder &body) {
    return body.add(body.argument(0),
                    kernel::RowConstantOp::create(body, word, addends, 0, 1, nullptr));
  });
}

Value StepBuilder::transform(rns::ResiduesType type, Value input, Value scale) {
  kernel::ArrayType array = arrayFor(type);
  SmallVector<uint64_t> data;
  for (auto [modulus, root] : llvm::zip(type.getBasis().getModuli(), type.getBasis().getRoots()))
    data.append({modulus, root});
  Value moduli = moduliTable(type.getBasis());
  const Machine along = machine.alongRows(array.getMod().getWidth());
  Value twiddles = table("twiddles", array.getMod().getWordType(), data,
                         {array.getIndexBits(), array.getMod().getWidth(), along.lastStages,
                          along.lanes, TwiddleLayout::blockBits(along, array.getIndexBits())},
                         2, TwiddleLayout::rowWords(along, array.getIndexBits()));
  return kernel::TransformOp::create(*this, array, input, count(rowsFor(type)), moduli, twiddles,
                                     scale, scale ? "intt" : "ntt", 0, nullptr);
}

Value StepBuilder::ntt(rns::NttOp op, Value input) {
  return transform(op.getType(), input, nullptr);
}

Value StepBuilder::intt(rns::ResiduesType result, const BigInt &scale, Value input) {
  rns::BasisAttr basis = result.getBasis();
  mod::ModulusType type = arithmeticFor(basis);
  const BigInt product = basis.getProduct();
  SmallVector<uint64_t> words;
  for (auto [prime, root] : llvm::zip(basis.getModuli(), basis.getRoots())) {
    BigInt divisor = degree;
    if (result.getForm() == rns::Form::Weighted) divisor *= product / prime;
    uint64_t factor =
        mulMod(residueOf(scale, prime), inverseMod(residueOf(divisor, prime), prime), prime);
    appendWithCompanion(words, factor, prime, type.getWidth());
    appendWithCompanion(words, mulMod(factor, powMod(root, degree / 2, prime), prime), prime,
                        type.getWidth());
  }
  return transform(result, input, literal(type.getWordType(), words, 4));
}

} // namespace hec::rns_to_kernel
