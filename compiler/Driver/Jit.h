// Builds a program for this machine, as a shared object in the cache.
#pragma once

#include "compiler/Driver/Target.h"

namespace hec {

/// The one path of a target that this process will run.
struct HostPath {
  Variant variant;
  /// Whether plain C stands in for instructions that the path uses, or the CPU for a GPU.
  bool emulated = false;
  std::vector<std::string> flags = {};

  /// With `emulate`, the target's first path runs whatever the machine.
  static llvm::Expected<HostPath> choose(const Target &target, bool emulate);
};

/// The `hec_variant` in each shared object.
inline constexpr llvm::StringLiteral kJitSymbol = "hec_program";

struct SharedObject {
  std::string path;
  bool wasCached;
  /// The GPU emulator, which must be loaded first; or empty.
  std::string emulatorPath = {};
};

/// Remarks go to the context's diagnostic handler even when the cache spares the lowering.
llvm::Expected<SharedObject> buildSharedObject(mlir::ModuleOp program, const HostPath &host,
                                               const Schedule &schedule);

} // namespace hec
