// The builder's checks of its limits and its budget.

#include "frontends/builder/Builder.h"

namespace hec::builder {

void Builder::checkLimit(const BigInt &count, int64_t most, llvm::StringRef what,
                         llvm::StringRef units) const {
  if (count > most) fail("{0} {1} {2}, and the limit is {3}", what, spell(count), units, most);
}

void Builder::checkBits(const BigInt &bits) const {
  checkLimit(bits, kMostBits, "this needs numbers of about", "bits");
}

void Builder::checkItems(const BigInt &count) const {
  checkLimit(count, kMostItems, "this would hold", "items");
}

void Builder::checkCoefficients(const BigInt &largest) const {
  checkLimit(bitLength(largest), kMostCoefficientBits, "this needs coefficients of", "bits");
  spend(stepsToMultiply(largest, largest));
  // The two ends of its interval.
  retain(bitLength(largest) / CHAR_BIT * 2);
}

void Builder::refuseSteps() const {
  fail("this takes more than {0} steps at compile time; look for a loop or a recursion that runs "
       "away, or compute large tables elsewhere and load them",
       spell(BigInt(budget.stepsInRow)));
}

void Builder::endRowOfSteps() {
  earlierSteps += budget.stepsInRow - std::exchange(stepsLeft, budget.stepsInRow);
  if (earlierSteps > budget.steps)
    fail("the program takes more than {0} steps at compile time; split it into several",
         spell(BigInt(budget.steps)));
}

void Builder::renewSteps() {
  if (!callers.empty()) return;
  stepsLeft = budget.stepsInRow;
  earlierSteps = 0;
}

void Builder::checkRoom(int64_t bytes) const {
  if (bytes > *bytesLeft)
    fail("the program needs more than {0} MiB for its compile-time values; keep fewer or smaller "
         "ones, or pass large data as an argument",
         budget.bytes >> 20);
}

void Builder::retain(int64_t bytes) const {
  checkRoom(bytes);
  spend(bytes / kBytesInStep);
  *bytesLeft -= bytes;
}

Lease Builder::lease(int64_t bytes) const {
  retain(bytes);
  return {bytesLeft, bytes};
}

void Builder::enclose(Object &object, llvm::ArrayRef<Value> parts) const {
  for (const Value &part : parts)
    if (const auto *inner = part.as<Object>())
      object.depth = std::max(object.depth, inner->depth + 1);
  if (object.depth > kMostValueLevels)
    fail("values nest more than {0} deep; use a flat list", kMostValueLevels);
  object.memory = lease(int64_t{sizeof(Sequence)} + bytesOf(parts));
}

} // namespace hec::builder
