// Runs the pipeline on a copy of a program, and keeps what it says.
#pragma once

#include "compiler/Pipeline.h"

#include "llvm/Support/Error.h"

#include <map>

namespace hec {

/// The remarks of one or more lowerings, each once, in a form that a cache can store.
class Remarks {
public:
  void add(const mlir::Diagnostic &remark);
  /// Sends them to the context's diagnostic handler.
  void report(mlir::MLIRContext &context) const;

  std::string serialize() const;
  static Remarks parse(llvm::StringRef text);

private:
  /// A location and a message, then the same for each note.
  using Remark = std::vector<std::string>;
  std::vector<Remark> remarks;
};

/// Errors go to the context's diagnostic handler, and remarks to `remarks`.
llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> lowerCopy(mlir::ModuleOp program, Variant variant,
                                                            const Schedule &schedule, Stage stage,
                                                            Remarks &remarks);

/// The memory that a context reserves. `localBytes` is for each thread.
struct Scratch {
  int64_t tableBytes = 0, workspaceBytes = 0, localBytes = 0;
};

/// Of a module at the `Loops` stage.
Scratch scratchOf(mlir::ModuleOp lowered);

inline llvm::StringRef extensionOf(Variant variant) {
  return variant == Variant::Cuda ? ".cu" : ".c";
}

/// The C or CUDA source of one variant.
struct Source {
  Variant variant;
  /// The name of the `hec_variant` that `text` defines.
  std::string symbol;
  std::string text;
  /// The files of large constants that `text` includes, by name.
  std::map<std::string, std::string> data;
  bool needsBigint = false;
  Scratch scratch;

  static llvm::Expected<Source> generate(mlir::ModuleOp program, Variant variant,
                                         const Schedule &schedule, llvm::StringRef symbol,
                                         Remarks &remarks);
};

} // namespace hec
