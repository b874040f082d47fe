#pragma once

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace hec {

inline mlir::Value wordConstant(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                                uint64_t value) {
  return mlir::arith::ConstantOp::create(
      builder, builder.getIntegerAttr(type, llvm::APInt(type.getIntOrFloatBitWidth(), value)));
}

} // namespace hec
