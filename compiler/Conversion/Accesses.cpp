#include "compiler/Conversion/Accesses.h"

#include "dialects/Poly/Poly.h"

using namespace mlir;

namespace hec {

void Accesses::read(Value buffer, Span span, Task task) {
  reads[buffer].push_back({span, now, task, nullptr});
}

void Accesses::write(Value buffer, Span span, Value twin) {
  writes[buffer].push_back({span, now, Task::Nothing, twin});
}

bool Accesses::mayOverwrite(Value operand, Value result, Type sameType) const {
  const SmallVector<Access> ownReads = reads.lookup(operand);
  auto spoils = [&](const Access &write, const Access &read) {
    if (read.time < write.time || read.span.first - write.span.first >= write.span.bytes ||
        write.span.first - read.span.first >= read.span.bytes)
      return false;
    if (read.time > write.time || !sameType) return true;
    if (read.task == Task::Row) return read.span.first != write.span.first;
    return read.task == Task::Nothing || !isa<poly::ElementType>(sameType);
  };
  return llvm::all_of(writes.lookup(result), [&](const Access &write) {
    return write.twin == operand ||
           llvm::none_of(ownReads, [&](const Access &read) { return spoils(write, read); });
  });
}

} // namespace hec
