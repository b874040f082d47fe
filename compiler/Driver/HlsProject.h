// What the target `hls` adds to a folder, and to a build for this machine.
#pragma once

#include "compiler/Driver/Package.h"

namespace hec {

inline constexpr RuntimePart kHlsPart = {"hls", "stdc++"};
inline constexpr llvm::StringLiteral kVitisScript = "vitis.tcl", kXrtLauncher = "hls/board/xrt.c";
/// Where that script leaves its report.
inline constexpr llvm::StringLiteral kVitisReport = "vitis/solution/syn/report/csynth.xml";

/// The flags that compile a design for simulation. Fails if the vendor's headers are not found.
llvm::Expected<std::vector<std::string>> simulationFlags(const hls::Design &design);

/// The test bench, the vendor's scripts and `CMakeLists.txt`, without their first lines.
FileSet hlsProjectFiles(const Package &package, const hls::Design &design);

/// Adds the test bench's file for each function: random arguments, and what `gmp` makes of them.
llvm::Error addTestVectors(FileSet &files, mlir::ModuleOp program, const Interface &interface);

} // namespace hec
