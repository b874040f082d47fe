// A program over encrypted vectors carries its description for runtime/keys/application.h.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace hec {

inline constexpr llvm::StringLiteral kApplicationAttribute = "hec.application";

/// Null for any other program.
inline mlir::StringAttr applicationOf(mlir::ModuleOp module) {
  return module->getAttrOfType<mlir::StringAttr>(kApplicationAttribute);
}

inline void setApplication(mlir::ModuleOp module, llvm::StringRef description) {
  module->setAttr(kApplicationAttribute, mlir::StringAttr::get(module.getContext(), description));
}

} // namespace hec
