#pragma once

#include "dialects/Support/BigInt.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/Poly/PolyDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/Poly/PolyAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Poly/PolyTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/Poly/PolyOps.h.inc"

namespace hec::poly {

/// The degree of a ring element or an integer polynomial.
int64_t degreeOf(mlir::Type type);

/// Integer polynomials never are.
bool isCyclic(mlir::Type type);

/// What is no array counts as one item of its own type.
mlir::Type itemTypeOf(mlir::Type type);
int64_t itemCountOf(mlir::Type type);

/// The array of the items of `count` values of type `part`.
ArrayType repeated(mlir::Type part, int64_t count);

/// The size at the boundary of a ring element, an i64 or an array of either.
int64_t boundaryBytes(mlir::Type type);

/// The bits of each word of such a value.
unsigned boundaryWordBits(mlir::Type type);

} // namespace hec::poly
