// What the driver knows about each target and each of its code paths.
#pragma once

#include "compiler/Pipeline.h"

#include "llvm/Support/Error.h"

namespace hec {

/// Instructions that not every CPU has.
struct InstructionSet {
  llvm::StringRef description;
  /// The C compilers of the one architecture that has them define this macro.
  llvm::StringRef architectureMacro;
  llvm::SmallVector<llvm::StringRef> flags;
  /// With this macro in place of `flags`, the same source runs on any CPU.
  llvm::StringRef emulationMacro;
  /// The runtime's test for them, and its name in C.
  bool (*isPresent)();
  llvm::StringRef testName;
};

struct CodePath {
  Variant variant;
  /// Null where any CPU will do.
  const InstructionSet *instructions = nullptr;

  bool runsHere() const { return !instructions || instructions->isPresent(); }
};

struct Target {
  llvm::StringRef name, description;
  /// The fastest first.
  llvm::SmallVector<CodePath, 2> paths;

  /// Whether its buffers are in a GPU's memory.
  bool isCuda() const { return paths.front().variant == Variant::Cuda; }

  bool isHls() const { return paths.front().variant == Variant::Hls; }

  /// The first is the default.
  static llvm::ArrayRef<Target> all();
  static llvm::Expected<const Target &> named(llvm::StringRef name);
  /// The big-integer reference.
  static const Target &oracle();
};

struct CompileOptions {
  const Target *target = &Target::all().front();
  Schedule schedule;
};

/// The C compiler's flags for the runtime and for all generated code.
inline constexpr llvm::StringLiteral kOptimiseFlag = "-O2";
/// Kernels read one buffer as words of several types.
inline constexpr llvm::StringLiteral kGccFlag = "-fno-strict-aliasing";
/// Emulated vectors pass by value between inline functions, where the ABI plays no part.
inline constexpr llvm::StringLiteral kEmulationFlag = "-Wno-psabi";

} // namespace hec
