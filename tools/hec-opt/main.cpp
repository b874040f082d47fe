// Runs any of hec's passes on any of its IR.

#include "compiler/Passes.h"
#include "compiler/Pipeline.h"
#include "compiler/Targets/HLS/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  hec::registerDialects(registry);
  hec::registerHecPasses();
  hec::hls::registerHlsPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "hec's passes\n", registry));
}
