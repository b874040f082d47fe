#include "compiler/Targets/HLS/RowBuilder.h"

#include "dialects/Support/Primes.h"

using namespace mlir;

namespace hec::hls {

using rns::Representative;

InstructionOp RowBuilder::instruct(Opcode opcode, ValueRange inputs, uint64_t modulus,
                                   int64_t outputs) {
  InstructionOp::Properties properties;
  properties.setOpcode(OpcodeAttr::get(getContext(), opcode));
  auto instruction = InstructionOp::create(*this, SmallVector<Type>(outputs, getType<RowType>()),
                                           inputs, properties);
  instruction.setModulus(modulus);
  return instruction;
}

Row RowBuilder::load(int64_t port, int64_t offset, uint64_t modulus) {
  InstructionOp instruction = instruct(Opcode::Load, {}, modulus);
  instruction.setPort(port);
  instruction.setOffset(offset);
  return {instruction.getResult(0), modulus};
}

void RowBuilder::store(const Row &row, int64_t offset) {
  instruct(Opcode::Store, exact(row), row.modulus, 0).setOffset(offset);
}

Row RowBuilder::scale(Row row, const BigInt &factor) {
  const uint64_t residue = floorMod(factor, row.modulus).get_ui();
  row.times = mulMod(row.times, residue, row.modulus);
  row.plus = mulMod(row.plus, residue, row.modulus);
  return row;
}

Row RowBuilder::offset(Row row, const BigInt &addend) {
  row.plus = floorMod(addend + row.plus, row.modulus).get_ui();
  return row;
}

Value RowBuilder::exact(const Row &row) {
  if (row.times == 1 && row.plus == 0) return row.words;
  Value &known = exactRows[{row.words, row.times, row.plus}];
  if (known) return known;
  InstructionOp instruction = instruct(Opcode::Scale, row.words, row.modulus);
  instruction.setTimes(row.times);
  instruction.setPlus(row.plus);
  return known = instruction.getResult(0);
}

Row RowBuilder::add(Row lhs, Row rhs) {
  const uint64_t modulus = lhs.modulus;
  auto divides = [&](const Row &row) { return std::gcd(row.times, modulus) == 1; };
  if (!divides(lhs) || (lhs.times != 1 && rhs.times == 1)) std::swap(lhs, rhs);
  if (!divides(lhs)) lhs = {exact(lhs), modulus};
  InstructionOp instruction = instruct(Opcode::Add, {lhs.words, rhs.words}, modulus);
  instruction.setTimes(mulMod(rhs.times, inverseMod(lhs.times, modulus), modulus));
  return {instruction.getResult(0), modulus, lhs.times, (lhs.plus + rhs.plus) % modulus};
}

Row RowBuilder::multiply(const Row &lhs, const Row &rhs) {
  const Row a = linear(lhs), b = linear(rhs);
  return {instruct(Opcode::Mul, {a.words, b.words}, a.modulus).getResult(0), a.modulus,
          mulMod(a.times, b.times, a.modulus)};
}

Row RowBuilder::transform(Opcode direction, const Row &row, uint64_t root) {
  Row result = linear(row);
  InstructionOp instruction = instruct(direction, result.words, row.modulus);
  instruction.setRoot(root);
  result.words = instruction.getResult(0);
  if (direction == Opcode::Ntt) return result;
  return scale(result, inverseMod(BigInt(chip.degree), BigInt(row.modulus)));
}

Row RowBuilder::permute(Opcode opcode, const Row &row, uint64_t times, uint64_t plus,
                        uint64_t mask) {
  Row result = linear(row);
  InstructionOp instruction = instruct(opcode, result.words, row.modulus);
  instruction.setTimes(times);
  instruction.setPlus(plus);
  instruction.setMask(mask);
  result.words = instruction.getResult(0);
  return result;
}

int64_t RowBuilder::limbsFor(int64_t bits) const {
  return std::max<int64_t>(1, llvm::divideCeilSigned(bits, int64_t{chip.width}));
}

uint64_t RowBuilder::maskOf(int64_t bits, int64_t index) const {
  return llvm::maskTrailingOnes<uint64_t>(std::min<int64_t>(chip.width, bits - index * chip.width));
}

void RowBuilder::addLimbs(WeightedSum &sum, ArrayRef<Row> limbs, const BigInt &factor) const {
  for (auto [index, limb] : llvm::enumerate(limbs))
    sum.weights[limb.words] += factor << (index * chip.width);
}

SmallVector<Step> RowBuilder::stepsFor(const WeightedSum &sum, ArrayRef<StepEnd> ends,
                                       int64_t lastBits) const {
  auto bitsOf = [&](StepEnd end) {
    return end == StepEnd::DropPiece ? chip.pieceBits() : chip.width;
  };
  const BigInt range = powerOfTwo(llvm::sum_of(llvm::map_range(ends, bitsOf)) + lastBits);
  std::vector<BigInt> rests = {floorMod(sum.addend, range)};
  for (const auto &term : sum.weights) rests.push_back(floorMod(term.second, range));

  SmallVector<Step> steps;
  for (size_t place = 0; place <= ends.size(); ++place) {
    const size_t first = steps.size();
    for (auto [index, rest] : llvm::enumerate(rests)) {
      const BigInt piece = floorMod(rest, powerOfTwo(chip.pieceBits()));
      if (piece != 0) steps.push_back({static_cast<int64_t>(index) + Step::kOne, piece.get_ui()});
      if (place < ends.size()) rest = (rest - piece) >> bitsOf(ends[place]);
    }
    if (steps.size() == first) steps.push_back({Step::kOne, 0});
    if (place < ends.size()) steps.back().end = ends[place];
  }
  return steps;
}

/// Takes only the rows that a step reads.
InstructionOp RowBuilder::convert(const WeightedSum &sum, SmallVector<Step> steps,
                                  uint64_t modulus) {
  llvm::MapVector<Value, int64_t> inputs;
  for (Step &step : steps)
    if (step.input != Step::kOne)
      step.input =
          inputs.try_emplace(sum.weights.begin()[step.input].first, inputs.size()).first->second;
  const int64_t emitted =
      llvm::count_if(steps, [](const Step &step) { return step.end == StepEnd::Emit; });
  InstructionOp instruction =
      instruct(Opcode::Convert, llvm::to_vector(inputs.keys()), modulus, emitted + 1);
  setSteps(instruction, steps);
  return instruction;
}

Row RowBuilder::residueOf(const WeightedSum &sum, uint64_t modulus) {
  WeightedSum reduced = sum;
  for (auto &term : reduced.weights) term.second = floorMod(term.second, modulus);
  reduced.addend = floorMod(sum.addend, modulus);
  return {convert(reduced, stepsFor(reduced, {}, chip.width), modulus).getResult(0), modulus};
}

Rows RowBuilder::limbsOf(const WeightedSum &sum, int64_t bits, int64_t dropped) {
  const int64_t last = limbsFor(bits) - 1;
  SmallVector<StepEnd> ends(dropped, StepEnd::DropLimb);
  ends.append(last, StepEnd::Emit);
  InstructionOp instruction = convert(sum, stepsFor(sum, ends, bits - last * chip.width), 0);
  instruction.setMask(maskOf(bits, last));
  return llvm::map_to_vector<0>(instruction.getResults(), [](Value limb) { return Row{limb}; });
}

Rows RowBuilder::shiftRight(ArrayRef<Row> limbs, int64_t shift, int64_t bits) {
  limbs = limbs.drop_front(std::min<size_t>(limbs.size(), shift / chip.width));
  if (shift % chip.width == 0 || limbs.empty()) return Rows(limbs);
  WeightedSum sum;
  addLimbs(sum, limbs, powerOfTwo(chip.width - shift % chip.width));
  return limbsOf(sum, std::min<int64_t>(bits, std::ssize(limbs) * chip.width), 1);
}

/// The sum of the fractions y / p, rounded. Each reciprocal is rounded up, and all together add
/// less than the least distance from the sum to the next threshold, so no coefficient is ambiguous.
Value RowBuilder::quotientOf(ArrayRef<Row> weighted, Representative representative) {
  BigInt product = 1, total = 0;
  std::vector<void *> words;
  for (const Row &row : weighted) {
    product *= row.modulus;
    total += row.modulus;
    words.push_back(exact(row).getAsOpaquePointer());
  }
  Value &known = quotients[{words, representative}];
  if (known) return known;
  const int64_t precision =
      bitLength(total * (representative == Representative::Small ? BigInt(4) : 2 * product));
  const int64_t bits = bitLength(BigInt(weighted.size()));

  // The binary point must fall between two pieces. Take the cut with the fewest steps.
  WeightedSum sum;
  SmallVector<Step> best;
  for (int64_t pieces = 0; (pieces - 1) * chip.pieceBits() < precision; ++pieces) {
    SmallVector<StepEnd> ends(pieces, StepEnd::DropPiece);
    int64_t point = pieces * chip.pieceBits();
    for (; point < precision; point += chip.width) ends.push_back(StepEnd::DropLimb);
    sum = {};
    for (const Row &row : weighted) sum.weights[exact(row)] += powerOfTwo(point) / row.modulus + 1;
    if (representative != Representative::Unsigned) sum.addend = powerOfTwo(point - 1);
    SmallVector<Step> steps = stepsFor(sum, ends, bits);
    if (best.empty() || steps.size() < best.size()) best = std::move(steps);
  }
  InstructionOp instruction = convert(sum, best, 0);
  instruction.setMask(maskOf(bits, 0));
  return known = instruction.getResult(0);
}

WeightedSum RowBuilder::crtSum(ArrayRef<Row> weighted, Representative representative) {
  BigInt product = 1;
  for (const Row &row : weighted) product *= row.modulus;
  WeightedSum sum;
  for (const Row &row : weighted) sum.weights[exact(row)] += product / row.modulus;
  if (representative != Representative::Fast)
    sum.weights[quotientOf(weighted, representative)] = -product;
  return sum;
}

} // namespace hec::hls
