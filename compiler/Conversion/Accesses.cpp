#include "compiler/Conversion/Accesses.h"

#include "dialects/Poly/Poly.h"

using namespace mlir;

namespace hec {

bool Accesses::mayOverwrite(Value operand, Value result, Type sameType) const {
  const auto ownReads = reads.lookup(operand);
  for (const auto &[write, writeTime] : writes.lookup(result))
    for (const auto &[read, readTime] : ownReads) {
      if (write.twin == operand || readTime < writeTime ||
          read.first - write.first >= write.bytes || write.first - read.first >= read.bytes)
        continue;
      const bool inStep =
          sameType && readTime == writeTime && write.number < 64 && read.before >> write.number & 1;
      if (!inStep || !(read.byRow ? read.first == write.first : isa<poly::ElementType>(sameType)))
        return false;
    }
  return true;
}

} // namespace hec
