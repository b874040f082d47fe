// The units of a coprocessor. Each is a function with one pipelined loop, which all operations
// share: it reads the fields of the instruction at `pc` from tables of its own.
#pragma once

#include "compiler/Targets/HLS/Circuit.h"
#include "compiler/Targets/HLS/Microcode.h"

namespace hec::hls {

struct UnitBuilder : Circuit {
  explicit UnitBuilder(mlir::ModuleOp module);

  /// `bundles` are those of the unit, and `pc` counts in them.
  mlir::func::FuncOp buildResidueUnits(llvm::ArrayRef<Bundle> bundles);
  mlir::func::FuncOp buildLiftUnit(llvm::ArrayRef<Bundle> bundles);
  mlir::func::FuncOp buildPermutationUnit(llvm::ArrayRef<Bundle> bundles);

  /// Where an access goes in the memory file.
  struct Access {
    Value unit, slot, mode, iteration;
    llvm::ArrayRef<Pattern> patterns;
  };
  Value read(llvm::StringRef name, mlir::memref::GlobalOp memory, const Access &access,
             int64_t lanes);
  void write(const Access &access, Value words, Value enable, llvm::ArrayRef<bool> apart);
  /// For a unit that is no residue unit: `access.unit` is known only as it runs.
  Value readAnyUnit(Access access, int64_t lanes);
  void writeAnyUnit(Access access, Value words, Value enable);

  /// Whether the bundle at `pc` first fills the tables of `reduction=window`.
  Value needsWindows(llvm::ArrayRef<Bundle> bundles, Value pc);

  static int64_t unitOf(Value row);
  static int64_t slotOf(Value row);

  mlir::MemRefType streamType();

  const Coprocessor chip;
  const Microcode microcode;
  const llvm::SmallVector<uint64_t> primes;
  mlir::memref::GlobalOp file;
};

} // namespace hec::hls
