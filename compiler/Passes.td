// Every pass, in the order of Pipeline.cpp.

include "mlir/Pass/PassBase.td"

def PolyToBigint : Pass<"poly-to-bigint", "::mlir::ModuleOp"> {
  let summary = "Turns each `poly.bigint` function into calls of the runtime's GMP code";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"];
}
