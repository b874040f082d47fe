// What the commands do for `--target=hls`.
#pragma once

#include "compiler/Driver/Executable.h"
#include "compiler/Targets/HLS/Model.h"
#include "tools/hec/Command/Request.h"

namespace hec {

/// Reads the counters of a context's simulation, and starts them again.
class PortCounts {
public:
  static llvm::Expected<PortCounts> take(const Context &context);

  /// Fails where a loop needs more than the one cycle that it claims for an iteration.
  llvm::Error print() const;

private:
  struct Loop {
    std::string name, memory;
    uint64_t iterations, accesses, interval;
    int bank;
  };
  std::vector<Loop> loops;
};

/// A design and its model, whether or not it fits its part.
struct ModelledDesign {
  static llvm::Expected<ModelledDesign> of(mlir::ModuleOp program, Schedule schedule);

  /// Of the selected functions together.
  int64_t cycles(llvm::ArrayRef<std::string> functions) const;
  bool fits(const hls::Design::Part &part) const;

  hls::Model model;
};

llvm::Error explainDesign(mlir::ModuleOp program, const Request &request);
llvm::Error tuneDesign(mlir::ModuleOp program, const Request &request);

/// Runs Vitis HLS on the design, and prints its figures beside the model's.
llvm::Error synthesize(mlir::ModuleOp program, const Request &request, const hls::Model &model);

} // namespace hec
