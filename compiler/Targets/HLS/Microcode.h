// The passes that each instruction makes over its rows on a residue unit. Those of a transform come
// from its `NttPlan`.
#pragma once

#include "compiler/Math/NttPlan.h"
#include "compiler/Targets/HLS/Coprocessor.h"

namespace hec::hls {

/// As in `hls.read`: a constant, then the columns of the lane's and the iteration's bits.
using Pattern = llvm::SmallVector<int32_t, 20>;

/// A lane reads x and y, and with a factor w and an addend c it writes c + w * y and x - w * y.
struct MicroPass {
  enum class Slot : uint8_t { Input, Scratch, Result };
  enum class Factor : uint8_t { Twiddle, Times, Earlier, Stream };
  enum class Addend : uint8_t { X, Plus, Earlier };

  Opcode opcode;
  Slot source = Slot::Input, target = Slot::Result;
  Factor factor = Factor::Times;
  Addend addend = Addend::Plus;
  /// Whether it writes x + y and (y - x) * w instead.
  bool subtractsFirst = false;
  int64_t iterations = 0;
  Pattern read = {}, write = {}, twiddles = {};
};

class Microcode {
public:
  /// For the opcodes that the module uses.
  explicit Microcode(mlir::ModuleOp module);

  /// The first pass of an opcode, and the one after its last.
  std::pair<int64_t, int64_t> rangeOf(Opcode opcode) const { return ranges.at(opcode); }
  llvm::ArrayRef<MicroPass> passesOf(Opcode opcode) const;
  bool needsScratch(Opcode opcode) const;

  /// One prime's twiddles, as the patterns address them.
  llvm::SmallVector<uint64_t> twiddlesFor(uint64_t prime, uint64_t root) const;

  llvm::SmallVector<MicroPass, 0> passes;

private:
  struct Section {
    Twiddle twiddle;
    /// The index bit behind each bit of an entry's place.
    IndexBits bits;
    bool inverted, negated;
    int64_t first = 0;

    bool operator==(const Section &) const = default;
  };

  void addElementwise(Opcode opcode);
  void addTransform(Opcode opcode);
  /// `partner` is the bit that a butterfly pairs; without one, each lane scales one word.
  void addPass(Opcode opcode, const NttPass &pass, std::optional<unsigned> partner,
               std::optional<Twiddle> twiddle);
  void placeSections();

  const Coprocessor chip;
  bool cyclic = false;
  std::map<Opcode, std::pair<int64_t, int64_t>> ranges;
  llvm::SmallVector<Section, 0> sections;
  /// The section that each pass with twiddles reads.
  std::map<size_t, size_t> sectionOfPass;
  int64_t tableWords = 0;
};

} // namespace hec::hls
