// The folder that `hec compile` writes: it builds with CMake and a C compiler or nvcc alone.
#pragma once

#include "compiler/Driver/CNames.h"
#include "compiler/Driver/RuntimeFiles.h"
#include "compiler/Driver/Source.h"

namespace hec {

/// Compiles every path of the target. `name` comes from `programName`, and each generated file
/// opens with `command`. Remarks and errors go to the context's diagnostic handler.
llvm::Expected<FileSet> generatePackage(mlir::ModuleOp program, const CompileOptions &options,
                                        llvm::StringRef name, llvm::StringRef command);

/// What the printers of a package's files read.
struct Package {
  const Target &target;
  const CNames &names;
  /// One for each of the target's paths.
  llvm::ArrayRef<Source> sources;
  bool hasSecrets;

  bool needsBigint() const;
  std::string fileOf(Variant variant) const;
};

inline constexpr llvm::StringLiteral kCudaModule = "cuda/cuda.cmake";

void printHeader(const Package &package, llvm::raw_ostream &os);
void printWrappers(const Package &package, llvm::raw_ostream &os);
void printCMakeLists(const Package &package, llvm::raw_ostream &os);

/// The preprocessor's condition for code that uses `instructions` to be compiled at all.
std::string compileCondition(const InstructionSet &instructions);

} // namespace hec
