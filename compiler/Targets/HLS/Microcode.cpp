#include "compiler/Targets/HLS/Microcode.h"

#include "dialects/Support/Primes.h"

#include <set>

using namespace mlir;

namespace hec::hls {
namespace {

using Slot = MicroPass::Slot;
using Factor = MicroPass::Factor;
using Addend = MicroPass::Addend;

/// Where the words of the items lie in memory of the given order. A bit that it lacks has no
/// effect.
Pattern patternOf(ArrayRef<int32_t> items, ArrayRef<int32_t> order) {
  Pattern pattern = {0};
  for (int32_t bit : items) {
    const auto *place = llvm::find(order, bit);
    pattern.push_back(place == order.end() ? 0 : 1 << (place - order.begin()));
  }
  return pattern;
}

/// Stands for the partner bit where a lane has only one word.
constexpr int32_t kNoBit = -1;

} // namespace

Microcode::Microcode(ModuleOp module) : chip(Coprocessor::of(module)) {
  std::set<Opcode> opcodes;
  module.walk([&](InstructionOp instruction) {
    opcodes.insert(instruction.getOpcode());
    if (isTransform(instruction.getOpcode()))
      cyclic = powMod(instruction.getRoot(), chip.degree, instruction.getModulus()) == 1;
  });
  for (Opcode opcode : opcodes) {
    const int64_t first = std::ssize(passes);
    if (isTransform(opcode))
      addTransform(opcode);
    else if (unitFor(opcode) == Unit::Residue)
      addElementwise(opcode);
    ranges[opcode] = {first, std::ssize(passes)};
  }
  placeSections();
}

ArrayRef<MicroPass> Microcode::passesOf(Opcode opcode) const {
  auto [first, last] = rangeOf(opcode);
  return ArrayRef(passes).slice(first, last - first);
}

bool Microcode::needsScratch(Opcode opcode) const {
  return llvm::any_of(passesOf(opcode),
                      [](const MicroPass &pass) { return pass.target == Slot::Scratch; });
}

/// A bank has one port to read, so two inputs take turns, and the first waits a cycle in registers.
void Microcode::addElementwise(Opcode opcode) {
  MicroPass pass = {.opcode = opcode, .iterations = chip.linesInRow() << readsTwoRows(opcode)};
  if (readsStream(opcode)) pass.factor = Factor::Stream;
  if (opcode == Opcode::Mul) pass.factor = Factor::Earlier;
  if (opcode == Opcode::Add || opcode == Opcode::MacStream) pass.addend = Addend::Earlier;
  const auto items = llvm::to_vector(llvm::seq<int32_t>(kNoBit, chip.indexBits()));
  pass.read = pass.write = patternOf(items, ArrayRef(items).drop_front());
  passes.push_back(pass);
}

void Microcode::addTransform(Opcode opcode) {
  Machine machine = {};
  machine.lanes = 1;
  machine.ntt.algorithm = chip.algorithm;
  const NttPlan plan = {.indexBits = chip.indexBits(),
                        .cyclic = cyclic,
                        .inverse = false,
                        .passes = forwardPasses(machine, chip.indexBits(), {2})};
  const size_t first = passes.size();
  struct Part {
    NttPass pass;
    std::optional<unsigned> partner;
    std::optional<Twiddle> twiddle;
  };
  SmallVector<Part, 0> parts;
  for (const NttPass &pass : plan.passes) {
    const std::optional<Twiddle> factors = plan.factorsOf(pass);
    if (!pass.stages.count) {
      parts.push_back({pass, std::nullopt, factors});
      continue;
    }
    // A lane has one multiplier, so factors before a butterfly take a pass of their own.
    if (factors) parts.push_back({{.load = pass.load, .store = pass.load}, std::nullopt, factors});
    parts.push_back(
        {pass, pass.stages.low, plan.twiddleOf(pass, pass.stages.low).value_or(Twiddle{})});
  }
  if (opcode == Opcode::Intt) std::ranges::reverse(parts);
  for (const Part &part : parts) addPass(opcode, part.pass, part.partner, part.twiddle);

  // From the last pass back, since that must end in the result.
  Slot target = Slot::Result;
  for (auto [part, pass] : llvm::zip(llvm::reverse(parts), llvm::reverse(passes))) {
    pass.target = target;
    if (part.pass.apart || pass.read != pass.write)
      target = target == Slot::Result ? Slot::Scratch : Slot::Result;
    pass.source = target;
  }
  passes[first].source = Slot::Input;
}

void Microcode::addPass(Opcode opcode, const NttPass &pass, std::optional<unsigned> partner,
                        std::optional<Twiddle> twiddle) {
  const bool inverse = opcode == Opcode::Intt;
  IndexBits items = {partner ? static_cast<int32_t>(*partner) : kNoBit};
  for (int32_t bit : pass.load)
    if (bit != items.front()) items.push_back(bit);
  MicroPass &made = passes.emplace_back(MicroPass{
      .opcode = opcode,
      .addend = partner ? Addend::X : Addend::Plus,
      .subtractsFirst = partner && (pass.butterfly == Butterfly::GentlemanSande) != inverse,
      .iterations = chip.linesInRow() >> partner.has_value(),
      .read = patternOf(items, inverse ? pass.store : pass.load),
      .write = patternOf(items, inverse ? pass.load : pass.store)});
  if (!twiddle) return;

  items.erase(items.begin());
  // With every frequency bit complemented, the root's power e becomes N - e, and the twiddle
  // becomes minus its inverse. So such an inverse butterfly reads the forward section backwards.
  const bool mirrors =
      inverse && made.subtractsFirst && twiddle->frequency.end() > chip.indexBits();
  const Section section = {
      .twiddle = *twiddle,
      .bits = llvm::filter_to_vector<20>(items, [&](int32_t b) { return twiddle->dependsOn(b); }),
      .inverted = inverse && !mirrors,
      .negated = made.subtractsFirst && !mirrors};
  if (!llvm::is_contained(sections, section)) sections.push_back(section);
  sectionOfPass[passes.size() - 1] = llvm::find(sections, section) - sections.begin();
  made.factor = Factor::Twiddle;
  made.twiddles = patternOf(items, section.bits);
  if (mirrors) made.twiddles.front() = (1 << section.bits.size()) - 1;
}

/// The largest first, so that each starts at a multiple of its size.
void Microcode::placeSections() {
  for (size_t bits = chip.indexBits() + 1; bits-- > 0;)
    for (Section &section : sections)
      if (section.bits.size() == bits)
        section.first = std::exchange(tableWords, tableWords + (int64_t{1} << bits));
  tableWords = llvm::alignTo(tableWords, chip.butterflies);
  for (auto [pass, section] : sectionOfPass)
    passes[pass].twiddles.front() |= sections[section].first;
}

SmallVector<uint64_t> Microcode::twiddlesFor(uint64_t prime, uint64_t root) const {
  const unsigned top = chip.indexBits() - cyclic;
  const uint64_t order = uint64_t{2} << top;
  SmallVector<uint64_t> powers = {1}, table(tableWords, 0);
  while (powers.size() < order) powers.push_back(mulMod(powers.back(), root, prime));
  for (const Section &section : sections)
    for (uint64_t entry : llvm::seq(uint64_t{1} << section.bits.size())) {
      const Twiddle &twiddle = section.twiddle;
      uint64_t index = chip.degree | (twiddle.stage ? uint64_t{1} << *twiddle.stage : 0);
      for (auto [place, bit] : llvm::enumerate(section.bits)) index |= (entry >> place & 1) << bit;
      uint64_t time = 0, frequency = 0;
      for (unsigned bit = 0; bit <= chip.indexBits(); ++bit) {
        if (twiddle.time.contains(bit)) time |= index & uint64_t{1} << bit;
        if (twiddle.frequency.contains(bit)) frequency |= (index >> bit & 1) << (top - bit);
      }
      const uint64_t power = powers[(section.inverted ? -time : time) * frequency % order];
      table[section.first + entry] = section.negated ? prime - power : power;
    }
  return table;
}

} // namespace hec::hls
