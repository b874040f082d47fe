#include "compiler/Math/TwiddleTable.h"

using namespace mlir;

namespace hec {
namespace {

/// No vector of entries straddles a cache line.
constexpr int64_t kAlignedWords = 16;

/// The index bits that a pass does not hold, from the one that changes fastest.
IndexBits walkOf(const NttPass &pass, unsigned indexBits) {
  IndexBits bits;
  for (const IndexBits &loop : pass.loops) bits.append(loop);
  if (pass.loops.empty())
    for (int32_t bit : llvm::seq(static_cast<int32_t>(indexBits)))
      if (!pass.held.contains(bit)) bits.push_back(bit);
  return bits;
}

} // namespace

bool TwiddleTable::isNeeded(const Machine &machine, const NttPlan &plan) {
  const NttChoices &choices = machine.ntt;
  return choices.algorithm != "merged" || choices.reduction != "shoup" || plan.cyclic ||
         (plan.inverse && choices.scaling == "twiddle");
}

TwiddleTable::TwiddleTable(const Machine &machine, const NttPlan &plan)
    : indexBits(plan.indexBits), cyclic(plan.cyclic) {
  for (const NttPass &pass : plan.passes) {
    if (std::optional<Twiddle> factors = plan.factorsOf(pass))
      add(machine, pass, *factors, /*halved=*/false);
    for (unsigned stage : llvm::seq(pass.stages.low, pass.stages.end()))
      if (std::optional<Twiddle> twiddle = plan.twiddleOf(pass, stage))
        add(machine, pass, *twiddle, plan.inverse && machine.ntt.scaling == "twiddle");
  }
}

void TwiddleTable::add(const Machine &machine, const NttPass &pass, const Twiddle &twiddle,
                       bool halved) {
  auto matters = [&](int32_t bit) { return twiddle.dependsOn(bit); };
  const IndexBits walk = walkOf(pass, indexBits);
  ArrayRef<int32_t> lanes = ArrayRef(walk).take_front(machine.laneBits());
  IndexBits bits;
  // A vector reads one entry or a run of them, so entries repeat where only some lanes differ.
  if (machine.hasVectors() && llvm::any_of(lanes, matters))
    bits.append(lanes.begin(), lanes.end());
  else
    llvm::copy_if(lanes, std::back_inserter(bits), matters);
  for (unsigned bit : llvm::seq(pass.held.low, pass.held.end()))
    if (twiddle.dependsOn(bit)) bits.push_back(static_cast<int32_t>(bit));
  llvm::copy_if(ArrayRef(walk).drop_front(lanes.size()), std::back_inserter(bits), matters);

  Section section = {.twiddle = twiddle, .first = 0, .bits = bits, .halved = halved};
  section.first =
      static_cast<int64_t>(llvm::alignTo(used, std::min(section.size(), kAlignedWords)));
  used = section.first + section.size() * (machine.ntt.reduction == "shoup" ? 2 : 1);
  sections.push_back(section);
}

Strides TwiddleTable::Section::strides(unsigned indexBits) const {
  Strides strides(indexBits);
  for (auto [rank, bit] : llvm::enumerate(bits)) strides[bit] = int64_t{1} << rank;
  return strides;
}

const TwiddleTable::Section &TwiddleTable::sectionOf(const Twiddle &twiddle) const {
  return *llvm::find_if(sections, [&](const Section &own) { return own.twiddle == twiddle; });
}

int64_t TwiddleTable::rowWords() const {
  return static_cast<int64_t>(llvm::alignTo(used, kAlignedWords));
}

SmallVector<int64_t> TwiddleTable::recipe() const {
  SmallVector<int64_t> recipe = {std::ssize(sections)};
  for (const Section &section : sections) {
    const Twiddle &twiddle = section.twiddle;
    auto time = [&](unsigned bit) { return twiddle.time.contains(bit) ? int64_t{1} << bit : 0; };
    // A cyclic ring's root is the square of a negacyclic one's.
    auto frequency = [&](unsigned bit) {
      return twiddle.frequency.contains(bit) ? int64_t{1} << (indexBits - bit) >> cyclic : 0;
    };
    const unsigned own = twiddle.stage.value_or(indexBits + 1);
    recipe.append({section.first, section.halved, std::ssize(section.bits), time(own),
                   frequency(own) + frequency(indexBits)});
    for (unsigned bit : section.bits) recipe.append({time(bit), frequency(bit)});
  }
  return recipe;
}

} // namespace hec
