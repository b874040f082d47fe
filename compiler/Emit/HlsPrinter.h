// Prints a coprocessor's module as the files of a design.
#pragma once

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace hec::hls {

inline constexpr llvm::StringLiteral kDesignFile = "coprocessor.cpp",
                                     kSimulationFile = "simulation.cpp",
                                     kDirectivesFile = "directives.tcl";

/// Adds the design, its header and its tables, the `hec_hls_launch` that simulates it, and for
/// Catapult the directives.
mlir::LogicalResult printDesign(mlir::ModuleOp module, std::map<std::string, std::string> &files);

} // namespace hec::hls
