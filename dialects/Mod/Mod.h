#pragma once

#include "dialects/Support/BigInt.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/Mod/ModDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Mod/ModTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/Mod/ModOps.h.inc"

namespace hec::mod {

/// The word that holds the operands of a multiplier.
mlir::IntegerType wordFor(mlir::MLIRContext *context, unsigned width);

} // namespace hec::mod
