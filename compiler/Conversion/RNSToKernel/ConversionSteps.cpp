// Steps between limbs and residues, and between bases. Each is a matrix product for each
// coefficient, in which the multiple of P that a CRT sum overshoots by is one more term.

#include "compiler/Conversion/RNSToKernel/StepBuilder.h"
#include "compiler/Math/AuxiliaryPrimes.h"

using namespace mlir;

namespace hec::rns_to_kernel {
namespace {

using rns::BasisAttr;
using rns::Representative;

/// For a small integer, sum(y / p) is within 1/4 of a whole number, and each of at most 511 terms
/// loses under two units of the last place, so these bits round it exactly.
constexpr unsigned kQuotientBits = 16;

/// For any other, 511 terms of the most bits fit a 32-bit word. With fewer than the least, most
/// tiles would be summed twice.
constexpr unsigned kMostEstimateBits = 22, kLeastEstimateBits = 14;

/// Products with up to this many terms share their kernels.
constexpr uint64_t kCommonLimbs = 32, kCommonResidues = 12;

/// The terms of an iCRT that two words can sum, on every target.
constexpr int64_t kTwoWordTerms = 255;

/// What each row of a panel is multiplied by in the CRT sum.
std::vector<BigInt> weightsOf(const Panel &panel, BasisAttr basis, Representative representative) {
  const BigInt product = basis.getProduct();
  std::vector<BigInt> weights;
  auto append = [&](const BigInt &weight) {
    for (unsigned piece : llvm::seq(panel.pieces))
      weights.emplace_back(weight << (piece * panel.pieceBits));
  };
  for (uint64_t modulus : basis.getModuli()) append(product / modulus);
  if (representative != Representative::Fast) append(-product);
  return weights;
}

} // namespace

/// In the order that `machine.matrixRows` asks for. The last row fills the last group.
Value StepBuilder::matrix(Type word, int64_t rows, int64_t terms,
                          function_ref<uint64_t(int64_t row, int64_t term)> entry) {
  SmallVector<uint64_t> words;
  for (int64_t first = 0; first < rows; first += machine.matrixRows)
    for (int64_t term : llvm::seq(terms))
      for (int64_t row : llvm::seq(first, first + machine.matrixRows))
        words.push_back(entry(std::min(row, rows - 1), term));
  return literal(word, words, terms * machine.matrixRows);
}

/// The weighted residues as `result`, and then their quotient by P.
Value StepBuilder::withQuotient(Value residues, BasisAttr basis, Representative representative,
                                kernel::ArrayType result) {
  const Type word = result.getWord();
  const unsigned width = arithmeticFor(basis).getWidth();
  const bool small = representative == Representative::Small;
  const unsigned bits =
      small ? kQuotientBits
            : std::min(kMostEstimateBits, llvm::Log2_64(*llvm::min_element(basis.getModuli())));
  SmallVector<uint64_t> estimates;
  for (uint64_t modulus : basis.getModuli())
    estimates.push_back(BigInt(powerOfTwo(width + bits) / modulus).get_ui());
  Value estimateTable = literal(word, estimates, 1), reciprocals, precision;

  // The reciprocals' rounding must add less than 1 / P to the sum.
  const unsigned limb = std::min(machine.limbBits, width == 32 ? 26U : 50U);
  if (!small) {
    const int64_t limbs = llvm::divideCeilSigned(
        bitLength(basis.getProduct() * basis.size() * *llvm::max_element(basis.getModuli())),
        int64_t{limb});
    SmallVector<uint64_t> words;
    for (int64_t row : llvm::seq(limbs))
      for (uint64_t modulus : basis.getModuli())
        words.push_back(limbOf(powerOfTwo(limbs * limb + 1) / modulus + 1, row, limb));
    reciprocals = literal(word, words, basis.size());
    precision = count(limbs);
  }
  auto step = kernel::ScanOp::create(
      *this, result, residues, ValueRange(), ValueRange(), count(basis.size()), "icrt",
      getI32IntegerAttr(static_cast<int>(bits)), reciprocals, precision,
      small ? nullptr : getI32IntegerAttr(static_cast<int>(limb)),
      representative == Representative::Unsigned, !small && (secret || bits < kLeastEstimateBits));

  BodyBuilder body(step, {word, word});
  const unsigned estimateBits =
      small ? bits + llvm::Log2_32_Ceil(machine.headroom) + AuxiliaryPrimes::kSpreadBits : width;
  Value estimate = kernel::RowConstantOp::create(body, word, estimateTable, 0, 1,
                                                 getI32IntegerAttr(static_cast<int>(estimateBits)));
  Value residue = body.argument(0), sum = body.argument(1);
  if (small) {
    sum = mod::MulHiOp::create(body, sum, residue, estimate, width);
  } else {
    // The mask changes nothing. It shows `check-bounds` that a fraction is below one.
    Value fraction = mod::MulHiOp::create(body, body.word(word, 0), residue, estimate, width);
    Value mask = body.word(word, llvm::maskTrailingOnes<uint64_t>(bits));
    sum = arith::AddIOp::create(body, sum, arith::AndIOp::create(body, fraction, mask));
  }
  body.yield({residue, sum});
  return step;
}

/// The terms of a CRT sum as plain words, cut into pieces of at most `mostBits`. Conversions of one
/// value share them.
Panel StepBuilder::panelOf(Value residues, BasisAttr basis, Representative representative,
                           unsigned mostBits, Panels &panels) {
  const mod::ModulusType source = arithmeticFor(basis);
  const auto bits = static_cast<unsigned>(bitLength(source.getCeiling() - 1));
  Panel panel = {.words = nullptr, .pieces = llvm::divideCeil(bits, mostBits), .pieceBits = 0};
  panel.pieceBits = llvm::divideCeil(bits, panel.pieces);
  Value &words = panels[{residues, static_cast<unsigned>(representative), panel.pieces}];
  panel.words = words;
  if (words) return panel;

  auto whole =
      kernel::ArrayType::ofLimbs(degree, source.getWordType(), panel.pieces * panel.pieceBits);
  int64_t rows = basis.size();
  keepReduced(residues);
  if (representative == Representative::Fast) {
    auto copy = kernel::ScanOp::create(*this, whole, residues, ValueRange(), ValueRange(),
                                       count(rows), "icrt", nullptr);
    BodyBuilder body(copy, whole.getWord());
    body.yield(body.argument(0));
    words = copy;
  } else {
    words = withQuotient(residues, basis, representative, whole);
    ++rows;
  }
  if (panel.pieces > 1)
    words = recut(
        words, rows,
        kernel::ArrayType::ofLimbs(
            degree, mod::wordFor(getContext(), std::min(mostBits, machine.width)), panel.pieceBits),
        rows * whole.getLimb(), "icrt");
  panel.words = words;
  return panel;
}

unsigned StepBuilder::sumWordsFor(mod::ModulusType modulus) const {
  return modulus.getWidth() == machine.width ? machine.sumWords : 2;
}

/// `entries` is in Montgomery form.
Value StepBuilder::contractToResidues(rns::ResiduesType type, Value input, Value entries,
                                      int64_t terms, uint64_t commonTerms, ValueRange gap,
                                      StringRef role) {
  kernel::ArrayType array = arrayFor(type);
  const mod::ModulusType modulus = array.getMod();
  Value moduli = moduliTable(type.getBasis()), termsValue = count(terms);
  const auto most = static_cast<uint64_t>(terms);
  auto step = kernel::ContractOp::create(
      *this, array, input, entries, termsValue, count(rowsFor(type)), nullptr, role,
      most <= commonTerms ? commonTerms : llvm::PowerOf2Ceil(most), getI32IntegerAttr(1), nullptr,
      gap);
  BodyBuilder body(step, {getType<mod::WideType>(modulus.getWidth(), 1, sumWordsFor(modulus)),
                          modulus.getWordType()});
  body.readModulus(moduli, modulus);
  body.yield(body.add(body.argument(1), body.montgomery(body.argument(0))));
  return step;
}

/// Each residue is the sum of limb k times 2^(k * limb bits).
Value StepBuilder::crt(rns::ResiduesType type, Value limbs, int64_t bits) {
  if (bits <= machine.limbBits)
    if (Value words = spread(type, limbs, powerOfTwo(bits))) return words;
  const mod::ModulusType modulus = arithmeticFor(type.getBasis());
  int64_t limbBits = machine.limbBits;
  if (limbBits > modulus.getWidth()) {
    // The limbs of a 52-bit machine are cut in two for its 32-bit multiplier.
    limbBits /= 2;
    limbs = recut(limbs, llvm::divideCeilSigned(bits, 2 * limbBits),
                  kernel::ArrayType::ofLimbs(degree, modulus.getWordType(), limbBits), bits, "crt");
  }
  const int64_t terms = llvm::divideCeilSigned(bits, limbBits);
  return contractToResidues(type, limbs, powers(type, limbBits, terms), terms, kCommonLimbs, {},
                            "crt");
}

Value StepBuilder::powers(rns::ResiduesType type, int64_t limbBits, int64_t terms) {
  const mod::ModulusType modulus = arithmeticFor(type.getBasis());
  // The last modulus fills the last group of rows.
  auto filled = llvm::to_vector(type.getBasis().getModuli());
  filled.resize(llvm::alignTo(filled.size(), machine.matrixRows), filled.back());
  return table(
      "powers", modulus.getWordType(), filled,
      {limbBits, int64_t{modulus.getWidth()} * (sumWordsFor(modulus) - 1), machine.matrixRows},
      machine.matrixRows, machine.matrixRows * terms);
}

Value StepBuilder::extend(rns::ExtendOp op, Value residues, Panels &panels) {
  const BasisAttr source = op.getInput().getType().getBasis(), target = op.getType().getBasis();
  const mod::ModulusType modulus = arithmeticFor(target);
  const Panel panel =
      panelOf(residues, source, op.getRepresentative(), factorBitsOf(modulus.getWidth()), panels);
  std::vector<BigInt> weights = weightsOf(panel, source, op.getRepresentative());
  for (BigInt &weight : weights)
    weight = weight * op.getFactor() << modulus.getWidth() * (sumWordsFor(modulus) - 1);
  Value entries = matrix(modulus.getWordType(), target.size(), std::ssize(weights),
                         [&](int64_t row, int64_t term) {
                           return floorMod(weights[term], target.getModuli()[row]).get_ui();
                         });
  SmallVector<Value, 2> gap;
  if (op.getSkipsOwn()) {
    auto isOwn = [&](uint64_t prime) { return source.contains(prime); };
    const int64_t first = llvm::find_if(target.getModuli(), isOwn) - target.getModuli().begin();
    gap = {count(first), count(first + llvm::count_if(target.getModuli(), isOwn))};
  }
  return contractToResidues(op.getType(), panel.words, entries, std::ssize(weights),
                            kCommonResidues, gap, "extend");
}

/// z = sum(y * P / p) - v * P, of which only the low limbs are needed.
Value StepBuilder::icrt(rns::IcrtOp op, Value residues, Panels &panels) {
  const BasisAttr basis = op.getInput().getType().getBasis();
  const Representative representative = op.getRepresentative();
  const Type word = limbWord();
  const int64_t rows = rowsFor(op.getType());
  int64_t terms = basis.size() + 1;
  Value input, entries;
  if (representative == Representative::Small) {
    // Auxiliary primes leave room for lazy residues, and are too many for a printed matrix.
    input =
        withQuotient(residues, basis, representative, cast<kernel::ArrayType>(residues.getType()));
    entries =
        table("cofactors", word, basis.getModuli(), {machine.limbBits, machine.matrixRows},
              basis.size(), static_cast<int64_t>(llvm::alignTo(rows, machine.matrixRows)) * terms);
  } else {
    const Panel panel = panelOf(residues, basis, representative,
                                std::min(factorBitsOf(machine.width), 60U), panels);
    const std::vector<BigInt> weights = weightsOf(panel, basis, representative);
    input = panel.words;
    terms = std::ssize(weights);
    entries = matrix(word, rows, terms, [&](int64_t row, int64_t term) {
      return limbOf(weights[term], row, machine.limbBits);
    });
  }
  // Two 32-bit words leave no room for lazy residues.
  if (machine.width * machine.sumWords == 64 && terms <= kTwoWordTerms) keepReduced(residues);
  Value first;
  if (auto unused = static_cast<int64_t>(op.getUnusedBits()))
    first = count(std::max<int64_t>(0, unused / machine.limbBits - 2));
  Value termsValue = count(terms);
  return contractToLimbs(op.getType(), input, entries, termsValue, count(rows), first, terms);
}

kernel::ContractOp StepBuilder::contractToLimbs(rns::LimbsType type, Value input, Value entries,
                                                Value terms, Value rows, Value first,
                                                int64_t mostTerms) {
  const bool many = mostTerms > kTwoWordTerms;
  Value bits = count(type.getBits());
  auto step = kernel::ContractOp::create(*this, arrayFor(type), input, entries, terms, rows, first,
                                         "icrt", many ? kernel::kMaxCarryingTerms : kTwoWordTerms,
                                         nullptr, nullptr, ValueRange());
  Type wide = getType<mod::WideType>(machine.width, 1, many ? 3 : machine.sumWords);
  BodyBuilder body(step, {wide, wide});
  yieldLimb(body, mod::WideAddOp::create(body, body.argument(0), body.argument(1)), bits);
  return step;
}

} // namespace hec::rns_to_kernel
