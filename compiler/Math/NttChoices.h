// The schedules that choose how an NTT is computed. They are attributes of the module, since they
// reach from the choice of auxiliary primes to the last pass.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace hec {

/// Each member is one of the words that Schedule.cpp lists.
struct NttChoices {
  llvm::StringRef algorithm = "merged", reduction = "shoup", butterfly = "delayed",
                  scaling = "folded";

  static NttChoices of(mlir::ModuleOp module);

  /// Leaves out those that are the default.
  void writeTo(mlir::ModuleOp module) const;

  /// A multiplier takes the moduli that it can hold so many times.
  unsigned leastHeadroom() const;

  bool isLazy() const { return butterfly == "lazy"; }
  /// Whether an inverse transform gains its 1/N as a half in each stage.
  bool halves() const { return scaling == "butterfly" || scaling == "twiddle"; }
};

} // namespace hec
