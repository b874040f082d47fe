#include "compiler/Pipeline.h"

#include "dialects/Poly/Poly.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace hec {

void registerDialects(DialectRegistry &registry) {
  registry.insert<poly::PolyDialect, arith::ArithDialect, func::FuncDialect, memref::MemRefDialect,
                  scf::SCFDialect>();
}

} // namespace hec
