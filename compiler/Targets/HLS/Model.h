// Cycles, DSPs and block RAMs, counted from the IR that is printed. docs/hls.md has the
// assumptions.
#pragma once

#include "compiler/Targets/HLS/Coprocessor.h"

namespace hec::hls {

struct Model {
  /// All the bundles of one opcode in one function.
  struct Instructions {
    int64_t bundles = 0, rows = 0, starts = 0, iterations = 0, cycles = 0;
    /// The most cycles that one of its passes takes for a word in each lane.
    int64_t interval = 1;
  };
  struct Function {
    std::string name;
    std::map<Opcode, Instructions> instructions = {};
    /// From the first operand leaving the host to the last result reaching it.
    int64_t cycles = 0;
    int64_t linkCycles = 0, linkBytes = 0;
    /// How often a unit fills the tables of `reduction=window` for another prime.
    int64_t windowFills = 0;

    int64_t windowCycles() const;
    /// The rest is spent waiting for the link.
    int64_t busyCycles() const;
  };
  struct Multipliers {
    std::string unit;
    unsigned lhsBits, rhsBits;
    int64_t count, dsps;
  };
  struct Memory {
    std::string name;
    int64_t banks, depth;
    unsigned width;
    /// A BRAM36 is two BRAM18s.
    int64_t halfBrams;
    bool isFile = false;
  };

  /// `module` is the coprocessor's, and is banked.
  static Model of(mlir::ModuleOp module);

  /// Of one coprocessor.
  int64_t dsps() const;
  int64_t brams() const;
  /// The most rows with which it would have no more block RAMs than that.
  int64_t rowsWithin(int64_t budget) const;

  Coprocessor chip;
  int64_t rows = 0, primes = 0;
  std::vector<Function> functions = {};
  std::vector<Multipliers> multipliers = {};
  std::vector<Memory> memories = {};
  /// The bits of all tables that are not in block RAM, with their copies.
  int64_t logicBits = 0;
};

/// Whether a global is block RAM; otherwise it is logic.
bool isBlockRam(mlir::Operation *global);

} // namespace hec::hls
