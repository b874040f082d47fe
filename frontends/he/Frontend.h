// From .he source to `poly` IR.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace hec::he {

/// Evaluates a .he file. Each override is `name=expression`, and replaces the default of a `param`.
/// Returns null after an error, which goes to the context's diagnostic engine. Every text that is
/// read, imports and overrides too, is added to `sources` under the name that locations use.
mlir::OwningOpRef<mlir::ModuleOp> loadFile(llvm::StringRef path, llvm::SourceMgr &sources,
                                           mlir::MLIRContext &context,
                                           llvm::ArrayRef<std::string> overrides = {});

/// Like `loadFile`, as if `text` were the contents of the file `path`.
mlir::OwningOpRef<mlir::ModuleOp> loadSource(llvm::StringRef text, llvm::StringRef path,
                                             llvm::SourceMgr &sources, mlir::MLIRContext &context,
                                             llvm::ArrayRef<std::string> overrides = {});

/// The innermost place of a location that is outside the standard library. Null if it has no place.
mlir::FileLineColLoc userPlace(mlir::Location location);

/// While it lives, prints diagnostics with the user's line and a caret first, and the calls that
/// led from there as notes. `sources` is the one that the program is loaded into.
class DiagnosticPrinter : public mlir::ScopedDiagnosticHandler {
public:
  DiagnosticPrinter(llvm::SourceMgr &sources, mlir::MLIRContext &context,
                    llvm::raw_ostream &os = llvm::errs());
};

} // namespace hec::he
