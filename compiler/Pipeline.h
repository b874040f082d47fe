// From `poly` IR to the source of one variant.
#pragma once

#include "compiler/Schedule.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"

namespace hec {

/// One code path of a target. The target `cpu` holds those up to `C`.
enum class Variant : uint8_t { Avx512, Avx512Dq, Avx2, C, Gmp, Cuda, Hls };

/// `Source` is the loops as they are printed, and has no name of its own.
enum class Stage : uint8_t { Poly, Rns, Kernel, Loops, Source };
inline constexpr std::array<llvm::StringLiteral, 4> kStageNames = {"poly", "rns", "kernel",
                                                                   "loops"};

llvm::StringRef nameOf(Variant variant);

void registerDialects(mlir::DialectRegistry &registry);

/// Gives each ring whose moduli all fit rows of `uint32_t`. That changes a program's `Interface`,
/// so it comes before that is read, and before `lower`.
void narrowWords(mlir::ModuleOp module);

/// Lowers a module of `poly` IR in place, as far as `stage`. Errors, and a remark for each
/// fallback, go to the context's diagnostic handler.
mlir::LogicalResult lower(mlir::ModuleOp module, Variant variant, const Schedule &schedule,
                          Stage stage);

/// Whether a lowered module calls the runtime's big-integer part.
bool needsBigint(mlir::ModuleOp lowered);

/// Prints a module at the `Loops` stage as one source file that defines `const hec_variant
/// <symbol>`. It includes the runtime's headers as "core/program.h" and so on.
mlir::LogicalResult emitSource(mlir::ModuleOp lowered, llvm::StringRef symbol,
                               llvm::raw_ostream &os);

} // namespace hec
