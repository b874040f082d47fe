// Steps that work on one residue row at a time.

#include "compiler/Conversion/RNSToKernel/StepBuilder.h"
#include "compiler/Targets/Layouts.h"
#include "dialects/Support/Primes.h"

using namespace mlir;

namespace hec::rns_to_kernel {
namespace {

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
    BigInt inverse = modulus;
    mpz_invert(inverse.get_mpz_t(), inverse.get_mpz_t(), radix.get_mpz_t());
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

Value StepBuilder::scale(rns::ScaleOp op, Value input) {
  mod::ModulusType type = arithmeticFor(op.getType().getBasis());
  SmallVector<uint64_t> words;
  for (uint64_t modulus : op.getType().getBasis().getModuli())
    appendWithCompanion(words, residueOf(op.getValue(), modulus), modulus, type.getWidth());
  Value factors = literal(type.getWordType(), words, 2);
  return map(op.getType(), input,
             [&](BodyBuilder &body) { return body.mulByRow(body.argument(0), factors, 0, 2); });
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
  Value twiddles =
      table("twiddles", array.getMod().getWordType(), data,
            {array.getIndexBits(), array.getMod().getWidth(), machine.lastStages, machine.lanes}, 2,
            TwiddleLayout::rowWords(machine, array.getIndexBits()));
  return kernel::TransformOp::create(*this, array, input, count(rowsFor(type)), moduli, twiddles,
                                     scale, scale ? "intt" : "ntt", 0, nullptr);
}

Value StepBuilder::ntt(rns::NttOp op, Value input) {
  return transform(op.getType(), input, nullptr);
}

Value StepBuilder::intt(rns::InttOp op, Value input) {
  rns::BasisAttr basis = op.getType().getBasis();
  mod::ModulusType type = arithmeticFor(basis);
  const BigInt product = basis.getProduct();
  SmallVector<uint64_t> words;
  for (auto [prime, root] : llvm::zip(basis.getModuli(), basis.getRoots())) {
    BigInt divisor = degree;
    if (op.getType().getForm() == rns::Form::Weighted) divisor *= product / prime;
    uint64_t factor = mulMod(residueOf(op.getFactor(), prime),
                             inverseMod(residueOf(divisor, prime), prime), prime);
    appendWithCompanion(words, factor, prime, type.getWidth());
    appendWithCompanion(words, mulMod(factor, powMod(root, degree / 2, prime), prime), prime,
                        type.getWidth());
  }
  return transform(op.getType(), input, literal(type.getWordType(), words, 4));
}

} // namespace hec::rns_to_kernel
