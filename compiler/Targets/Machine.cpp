#include "compiler/Targets/Machine.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace hec {
namespace {

// A CRT leaves values below 9p and each of 16 stages adds 2p, so a headroom of 41 lets a forward
// NTT run with no reduction.
constexpr Machine kAvx512 = {.lanes = 8,
                             .width = 52,
                             .headroom = 41,
                             .limbBits = 50,
                             .registerRows = 2,
                             .registerVectors = 4,
                             .pairsTerms = true,
                             .tile = 32,
                             .innerStages = 3,
                             .outerStages = 4,
                             .lastStages = 3,
                             .gap = 8,
                             .blockBits = 12,
                             .registerBits = 512};

// 60-bit limbs leave room in 128 bits for the sum of an iCRT.
constexpr Machine kPortable = {.lanes = 1,
                               .width = 64,
                               .headroom = 41,
                               .limbBits = 60,
                               .registerRows = 2,
                               .registerVectors = 2,
                               .pairsTerms = true,
                               .tile = 32,
                               .innerStages = 2,
                               .outerStages = 2,
                               .lastStages = 0,
                               .gap = 8,
                               .blockBits = 12};

// 26-bit limbs let 255 products with a 30-bit residue add up in 64 bits, one instruction each.
constexpr Machine kCuda = {.lanes = 32,
                           .width = 32,
                           .headroom = 4,
                           .limbBits = 26,
                           .registerRows = 8,
                           .registerVectors = 2,
                           .tile = 64,
                           .innerStages = 3,
                           .outerStages = 4,
                           .lastStages = 3,
                           .gap = 0,
                           .blockBits = 9,
                           .warps = 8,
                           .matrixRows = 8};

// Only the passes up to `rns` ask about it. Its auxiliary primes have 30 bits, as in the FV paper.
constexpr Machine kHls = {.lanes = 1,
                          .width = 32,
                          .headroom = 4,
                          .limbBits = 30,
                          .registerRows = 1,
                          .registerVectors = 1,
                          .tile = 1,
                          .innerStages = 1,
                          .outerStages = 1,
                          .lastStages = 0,
                          .gap = 0,
                          .blockBits = 0};

/// Signed doubles grow by half a modulus in each stage, so they need less headroom than words.
Machine withFloats() {
  Machine machine = kAvx512;
  machine.usesFloats = machine.hasNarrowLanes = true;
  machine.headroom = 16;
  return machine;
}

/// Eight doubles are two registers, whose butterflies hide each other's latency. With one row in a
/// tile of sums, no word of the input has to wait in a register.
Machine avx2() {
  Machine machine = withFloats();
  machine.registerBits = 256;
  machine.registerRows = 1;
  machine.registerVectors = 2;
  machine.tile = 16;
  // Radix 16 spills most of its words, and its lines meet in one set of the cache.
  machine.outerStages = 3;
  return machine;
}

Machine cpuFor(StringRef target, bool isPieced) {
  Machine machine = target == "avx512"     ? kAvx512
                    : target == "avx512dq" ? withFloats()
                    : target == "avx2"     ? avx2()
                                           : kPortable;
  if (!isPieced) return machine;
  machine.width = kPortable.width;
  machine.headroom = kPortable.headroom;
  machine.limbBits = kPortable.limbBits;
  machine.usesFloats = machine.hasNarrowLanes = false;
  return machine;
}

Machine cudaFor(int64_t degree, bool addsWithCarry) {
  constexpr int64_t kLargestRadix = 32, kLargestSingleKernel = 2048;
  Machine machine = kCuda;
  machine.lanes = std::clamp<int64_t>(degree / kLargestRadix, 1, machine.lanes);
  machine.tile = machine.registerVectors * machine.lanes;
  if (machine.lanes == 1) machine.lastStages = 0;
  if (degree <= kLargestSingleKernel) machine.blockBits = llvm::Log2_64(degree);
  if (addsWithCarry) {
    machine.limbBits = 32;
    machine.sumWords = 3;
  }
  return machine;
}

Machine machineFor(ModuleOp module, int64_t degree, const NttChoices &ntt) {
  auto target = module->getAttrOfType<StringAttr>(Machine::kTarget);
  if (target && target == "hls") return kHls;
  if (target && target == "cuda") return cudaFor(degree, module->hasAttr(Machine::kCarry));
  Machine machine =
      cpuFor(target ? target.getValue() : "avx512", module->hasAttr(Machine::kPieced));
  // IFMA is as quick as 32-bit lanes, which then gain only where the boundary's words are narrow.
  machine.hasNarrowLanes |= machine.width == 52 && module->hasAttr(Machine::kNarrowWords);
  // Doubles have one way to reduce, so any other takes words.
  if (machine.usesFloats &&
      (ntt.reduction != "shoup" || ntt.butterfly != "delayed" || ntt.halves())) {
    const bool hasNarrowLanes = machine.hasNarrowLanes;
    machine = cpuFor(target.getValue(), /*isPieced=*/true);
    machine.hasNarrowLanes = hasNarrowLanes;
  }
  // The last pass of an NTT transposes a square of lanes.
  if (degree < int64_t{machine.lanes} * machine.lanes) machine = kPortable;
  // No vector unit divides integers.
  if (ntt.reduction == "builtin") machine = kPortable;
  machine.tile = std::min(machine.tile, degree);
  machine.blockBits = std::min(machine.blockBits, llvm::Log2_64(degree));
  return machine;
}

} // namespace

Machine Machine::of(Operation *op, int64_t degree) {
  auto module = isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  const NttChoices ntt = NttChoices::of(module);
  Machine machine = machineFor(module, degree, ntt);
  machine.ntt = ntt;
  machine.headroom = std::max(machine.headroom, ntt.leastHeadroom());
  return machine;
}

Machine Machine::alongRows(unsigned multiplier) const {
  // Products that are pieced together need all the registers, and have no latency to hide.
  const unsigned filling = hasVectors() && multiplier != 52 ? registerBits / multiplier : lanes;
  if (filling == lanes || 2 * llvm::Log2_32(filling) > blockBits) return *this;
  Machine machine = *this;
  machine.lanes = filling;
  machine.lastStages = machine.laneBits();
  machine.innerStages = std::max(innerStages, machine.lastStages);
  return machine;
}

mod::ModulusType Machine::arithmeticFor(MLIRContext *context, ArrayRef<uint64_t> moduli) const {
  uint64_t largest = *llvm::max_element(moduli);
  auto fits = [&](unsigned bits) { return powerOfTwo(bits) / largest >= ntt.leastHeadroom(); };
  const unsigned bits = hasNarrowLanes && fits(32) ? 32 : fits(width) ? width : 64;
  BigInt room = powerOfTwo(bits) / largest;
  // A few classes, so that nearby primes share kernels.
  constexpr unsigned kAmple = 64;
  unsigned rounded = room >= kAmple ? kAmple
                     : room >= headroom && room < 2 * llvm::bit_floor(headroom)
                         ? headroom
                         : llvm::bit_floor(room.get_ui());
  return mod::ModulusType::get(context, bits, rounded);
}

} // namespace hec
