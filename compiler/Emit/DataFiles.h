// Large constants stand in files of their own, so that the source stays readable.
#pragma once

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace hec {

/// On a `memref.global`: the file that holds its words.
constexpr llvm::StringLiteral kDataFile = "hec.data_file";

/// The lines between the braces of the global's initialiser.
std::string spellWords(mlir::memref::GlobalOp global);

/// Gives each large global a file, and returns the files. Each is named after its contents, so the
/// code paths of a program share them.
std::map<std::string, std::string> moveDataToFiles(mlir::ModuleOp lowered);

} // namespace hec
