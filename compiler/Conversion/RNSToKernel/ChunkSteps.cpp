// The steps for chunks. Those for one residue each are the usual ones, with `kernel.chunks` for
// their rows.

#include "compiler/Conversion/RNSToKernel/StepBuilder.h"
#include "compiler/Math/ChunkPlan.h"

using namespace mlir;

namespace hec::rns_to_kernel {
namespace {

using rns::ChunksType;
using rns::Form;

/// Convolutions and CRTs with up to this many terms share their kernels.
constexpr uint64_t kCommonProducts = 32, kCommonChunkLimbs = 8;

/// With less headroom, a convolution's factors are fully reduced.
constexpr unsigned kLeastLazyHeadroom = 32;

Value withRows(Value array, Value rows) {
  llvm::TypeSwitch<Operation *>(array.getDefiningOp())
      .Case<kernel::MapOp, kernel::TransformOp, kernel::ScanOp, kernel::ContractOp>(
          [&](auto step) { step.getRowsMutable().assign(rows); });
  return array;
}

Value asFactor(Value array) {
  auto step = array.getDefiningOp<kernel::Step>();
  if (!step || step.getOutputType().getMod().getHeadroom() < kLeastLazyHeadroom)
    return keepReduced(array);
  if (!step->hasAttr(kernel::KernelDialect::kReduced))
    step->setAttr(kernel::KernelDialect::kReduced, Builder(step).getI32IntegerAttr(2));
  return array;
}

} // namespace

Value StepBuilder::inChunks(int64_t size, int64_t each, Value first) {
  Value sizeValue = count(size), eachValue = count(each);
  return kernel::ChunksOp::create(*this, sizeValue, eachValue, first ? first : count(0));
}

Value StepBuilder::rowsOf(ChunksType type) {
  return inChunks(rowsFor(type), type.getBasis().size());
}

Value StepBuilder::copy(ChunksType type, Value input) {
  Value rows = rowsOf(type);
  return withRows(
      map(type.residues(Form::Ntt), input, [](BodyBuilder &body) { return body.argument(0); }),
      rows);
}

Value StepBuilder::cut(rns::CutOp op, Value limbs) {
  const ChunksType type = op.getType();
  const rns::ResiduesType coefficients = type.residues(Form::Coefficient);
  const int64_t each = type.getBits() / machine.limbBits;
  Value rows = rowsOf(type);
  Value terms = inChunks(rowsFor(op.getInput().getType()), each);
  Value array =
      contractToResidues(coefficients, limbs, powers(coefficients, machine.limbBits, each), each,
                         kCommonChunkLimbs, {}, "crt");
  withRows(array, rows).getDefiningOp<kernel::ContractOp>().getTermsMutable().assign(terms);
  if (op.getBias() != 0) {
    SmallVector<uint64_t> words;
    for (int64_t chunk : llvm::seq(type.getCount()))
      for (uint64_t prime : type.getBasis().getModuli())
        words.push_back(
            floorMod(-floorMod(op.getBias() >> chunk * type.getBits(), powerOfTwo(type.getBits())),
                     prime)
                .get_ui());
    const Type word = arrayFor(coefficients).getWord();
    Value addends = literal(word, words, 1);
    array =
        withRows(map(coefficients, array,
                     [&](BodyBuilder &body) {
                       return body.add(body.argument(0),
                                       kernel::RowConstantOp::create(body, word, addends, 0, 1,
                                                                     nullptr, /*per_chunk=*/true));
                     }),
                 rows);
  }
  return withRows(transform(type.residues(Form::Ntt), array, nullptr), rows);
}

Value StepBuilder::convolve(rns::ConvolveOp op, ValueRange arrays) {
  const auto format = cast<ChunksType>(op.getLhs()[0].getType());
  const rns::BasisAttr basis = format.getBasis();
  const size_t products = op.getLhs().size();
  SmallVector<Value> inputs, sizes, places;
  int64_t terms = 0, chunks = 0;
  for (size_t index : llvm::seq(products)) {
    const auto lhs = cast<ChunksType>(op.getLhs()[index].getType()),
               rhs = cast<ChunksType>(op.getRhs()[index].getType());
    Value scaled = arrays[index];
    if (const int64_t factor = op.getFactors()[index]; factor != 1) {
      Value rows = rowsOf(lhs);
      scaled = withRows(
          scale(lhs.residues(Form::Ntt), scaled, [&](uint64_t) { return BigInt(factor); }), rows);
    }
    inputs.append({asFactor(scaled), asFactor(arrays[products + index])});
    sizes.append({count(lhs.getCount()), count(rhs.getCount())});
    places.push_back(count(op.getPlaces()[index]));
    terms += std::min(lhs.getCount(), rhs.getCount());
    chunks = std::max(chunks, op.getPlaces()[index] + lhs.getCount() + rhs.getCount() - 1);
  }
  chunks = std::min(chunks, llvm::divideCeilSigned(op.getType().getBits(), format.getBits()));
  const int64_t skipped =
      std::min(chunks - 1, skippableChunks(machine, basis, format.getBits(),
                                           static_cast<int64_t>(op.getUnusedBits())));
  Value first = count(skipped), rows = inChunks(chunks * basis.size(), basis.size(), first);

  const kernel::ArrayType array = arrayFor(format);
  const mod::ModulusType modulus = array.getMod();
  Value moduli = moduliTable(basis);
  auto step = kernel::ConvolveOp::create(*this, array, inputs, sizes, places, rows, "convolve",
                                         std::max(kCommonProducts, llvm::PowerOf2Ceil(terms)),
                                         getI32IntegerAttr(1));
  BodyBuilder body(step, {getType<mod::WideType>(modulus.getWidth(), 1, 2), array.getWord()});
  body.readModulus(moduli, modulus);
  body.yield(body.add(body.argument(1), body.montgomery(body.argument(0))));

  Value weighted = intt(format.residues(Form::Weighted), powerOfTwo(modulus.getWidth()), step);
  kernel::ContractOp sum = join(op, withRows(weighted, rows), chunks, first);
  if (skipped == 0) return sum;
  InsertionGuard guard(*this);
  setInsertionPoint(sum);
  sum.getGuardMutable().assign(
      count(static_cast<int64_t>(op.getUnusedBits()) / machine.limbBits - 1));
  Value zero = literal(getI32Type(), 0, 1);
  sum.getFlagMutable().assign(kernel::FlagOp::create(*this, zero.getType(), zero, first));
  return sum;
}

/// Each chunk is sum(y * P / p) + (V - v) * P, for V = `kChunkSurplus`. One constant takes the
/// V * P of all chunks off again.
kernel::ContractOp StepBuilder::join(rns::ConvolveOp op, Value weighted, int64_t chunks,
                                     Value first) {
  const auto format = cast<ChunksType>(op.getLhs()[0].getType());
  const rns::BasisAttr basis = format.getBasis();
  const BigInt product = basis.getProduct();
  Value rows = cast<kernel::Step>(weighted.getDefiningOp()).getRows();
  Value panel = withRows(withQuotient(weighted, basis, rns::Representative::Small,
                                      cast<kernel::ArrayType>(weighted.getType())),
                         rows);
  panel.getDefiningOp<kernel::ScanOp>().setTailFrom(kChunkSurplus);
  if (machine.width * machine.sumWords == 64) keepReduced(weighted);

  auto wholeGroups = [&](int64_t limbs) {
    return static_cast<int64_t>(llvm::alignTo(limbs, machine.matrixRows));
  };
  const int64_t terms = basis.size() + 1, limbs = rowsFor(op.getType());
  const int64_t reach =
      wholeGroups(llvm::divideCeilSigned(bitLength(product), int64_t{machine.limbBits}));
  Value entries = matrix(limbWord(), reach, terms, [&](int64_t row, int64_t term) {
    return limbOf(term < basis.size() ? BigInt(product / basis.getModuli()[term]) : product, row,
                  machine.limbBits);
  });
  BigInt addend = op.getAddend();
  for (int64_t chunk : llvm::seq(chunks))
    addend -= product * kChunkSurplus << chunk * format.getBits();
  Value addends = literal(
      limbWord(),
      llvm::map_to_vector(llvm::seq(wholeGroups(limbs)),
                          [&](int64_t row) { return limbOf(addend, row, machine.limbBits); }),
      1);
  Value reachValue = count(reach), termsValue = inChunks(chunks * terms, terms, first);
  const int64_t each = format.getBits() / machine.limbBits;
  kernel::ContractOp step =
      contractToLimbs(op.getType(), panel, entries, termsValue, inChunks(limbs, each, first),
                      nullptr, llvm::divideCeilSigned(reach, each) * terms + 1);
  step.getReachMutable().assign(reachValue);
  step.getAddendsMutable().assign(addends);
  return step;
}

} // namespace hec::rns_to_kernel
