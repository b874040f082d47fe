// The schedules that size a coprocessor, and that name its tool and its part.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace hec::hls {

struct Design {
  std::string vendor = "vitis", part = "zcu102", banking = "on";
  unsigned residueUnits = 1;
  /// Of each residue unit.
  unsigned butterflies = 8;
  /// The coefficients that the Lift and Scale unit converts at once.
  unsigned liftLanes = 8;
  /// Of each residue unit's memory; 0 leaves it to the scheduler.
  unsigned rows = 0;
  unsigned coprocessors = 1;
  unsigned megahertz = 200;
  /// The budget; 0 for all that the part has.
  unsigned dsps = 0, brams = 0;

  static llvm::SmallVector<llvm::StringRef> names();
  /// `name` is one of `names()`.
  llvm::Error set(llvm::StringRef name, llvm::StringRef value);
  /// `name=value` for each choice that is not the default.
  llvm::SmallVector<std::string> choices() const;

  struct Part {
    /// As the vendor's tools name it.
    std::string device;
    int64_t dsps, brams;
  };
  /// With the budget in place of what the part has. Fails where neither is known.
  llvm::Expected<Part> findPart() const;
};

} // namespace hec::hls
