#include "compiler/Targets/HLS/Coprocessor.h"

#include "compiler/Targets/Machine.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace mlir;

namespace hec::hls {

int64_t dspsFor(unsigned lhsBits, unsigned rhsBits) {
  auto tiles = [](unsigned wide, unsigned narrow) {
    return llvm::divideCeil(wide, 26U) * llvm::divideCeil(narrow, 17U);
  };
  return std::min(tiles(lhsBits, rhsBits), tiles(rhsBits, lhsBits));
}

Coprocessor Coprocessor::of(ModuleOp module) {
  Design design;
  if (auto choices = module->getAttrOfType<StringAttr>(HLSDialect::kDesign))
    for (StringRef choice : llvm::split(choices.getValue(), ' '))
      llvm::cantFail(design.set(choice.split('=').first, choice.split('=').second));
  auto number = [&](StringRef name) { return module->getAttrOfType<IntegerAttr>(name).getInt(); };
  const int64_t degree = number(HLSDialect::kDegree);
  const NttChoices ntt = NttChoices::of(module);
  return {.design = design,
          .degree = degree,
          .width = static_cast<unsigned>(number(HLSDialect::kWidth)),
          .units = design.residueUnits,
          .butterflies = std::min<int64_t>(design.butterflies, degree / 2),
          .liftLanes = std::min<int64_t>(design.liftLanes, degree),
          // No-copy Pease has the merged twiddles too, and needs the least wiring.
          .algorithm = ntt.algorithm == "merged" ? "pease_nc" : ntt.algorithm,
          .reduction = ntt.reduction};
}

unsigned Coprocessor::pieceBits() const {
  constexpr unsigned kMostBits = 62;
  unsigned bits = width;
  while (bits < kMostBits && dspsFor(width, bits + 1) == dspsFor(width, width)) ++bits;
  return bits;
}

/// Four rows keep the link busy through a long instruction. A block RAM has 512 entries anyway.
int64_t Coprocessor::streamLines() const {
  constexpr int64_t kRows = 4, kMostWords = 16384, kLeastDepth = 512;
  return std::min(kRows * linesInRow(), std::max(kLeastDepth, kMostWords / butterflies));
}

bool isTargetOf(Operation *op) {
  auto target = op->getParentOfType<ModuleOp>()->getAttrOfType<StringAttr>(Machine::kTarget);
  return target && target == kTargetName;
}

ModuleOp coprocessorOf(ModuleOp host) { return *host.getOps<ModuleOp>().begin(); }

SmallVector<func::FuncOp> programsOf(ModuleOp module) {
  return llvm::filter_to_vector(module.getOps<func::FuncOp>(), [](func::FuncOp function) {
    return function->hasAttr(HLSDialect::kProgram);
  });
}

SmallVector<uint64_t> primesOf(ModuleOp module) {
  std::set<uint64_t, std::greater<>> primes;
  module.walk([&](InstructionOp instruction) { primes.insert(instruction.getModulus()); });
  primes.erase(0);
  return {primes.begin(), primes.end()};
}

SmallVector<Bundle, 0> bundlesOf(func::FuncOp program) {
  SmallVector<Bundle, 0> bundles;
  for (InstructionOp instruction : program.getOps<InstructionOp>())
    (instruction.getJoins() ? bundles.back() : bundles.emplace_back()).push_back(instruction);
  return bundles;
}

} // namespace hec::hls
