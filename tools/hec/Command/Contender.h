// One schedule of a program, loaded and ready to be checked and timed.
#pragma once

#include "tools/hec/Command/Results.h"

namespace hec {

class Contender {
public:
  /// Builds the code, and calls each selected export once.
  static llvm::Expected<std::shared_ptr<Contender>> create(mlir::ModuleOp program,
                                                           const CompileOptions &options,
                                                           const Workload &workload,
                                                           unsigned threads);

  /// Fails unless that call gave the results of `oracle`.
  llvm::Error check(const Contender &oracle) const;

  /// How many times faster than `other` this is: the geometric mean over the exports, of each one's
  /// least time. The two take turns, so that a change in the machine's speed reaches both.
  llvm::Expected<double> speedupOver(Contender &other, unsigned rounds);

private:
  Contender(const Workload &workload, Context context)
      : workload(workload), context(std::move(context)) {}

  const Workload &workload;
  Context context;
  std::vector<Call> calls;
};

} // namespace hec
