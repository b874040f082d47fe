// The last row of a scan: the whole part of a sum of fractions.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace hec::kernel_to_loops {

LoopBuilder::Values LoopBuilder::tailOf(kernel::ScanOp op, ArrayRef<Position> columns,
                                        ValueRange carries) {
  if (op.getAlwaysExact()) return exactTail(op, columns);
  const unsigned bits = op.getTail().value_or(0);
  const Type type = carries[0].getType();
  Values sums, estimates;
  for (Value carry : carries) {
    sums.push_back(op.getFloor() ? carry : add(carry, word(type, uint64_t{1} << (bits - 1))));
    estimates.push_back(arith::ShRUIOp::create(*this, sums.back(), word(type, bits)));
  }
  if (!op.getReciprocals()) return estimates;

  Value nearlyWhole =
      toWord(sub(index(int64_t{1} << bits), mul(captures.lookup(op.getRows()), 2)), type);
  Value doubtful;
  for (Value sum : sums) {
    Value fraction =
        arith::AndIOp::create(*this, sum, word(type, llvm::maskTrailingOnes<uint64_t>(bits)));
    Value here = mod::AnyAboveOp::create(*this, fraction, nearlyWhole);
    doubtful = doubtful ? arith::OrIOp::create(*this, doubtful, here) : here;
  }
  // A loop of one turn or none, so that the estimates need no second name.
  Value turns = arith::SelectOp::create(*this, doubtful, index(1), index(0));
  return loop("redo", index(0), turns, 1, estimates,
              [&](Value, ValueRange) { return exactTail(op, columns); });
}

/// What carries out of the fraction's top limb is twice the sum, rounded down.
LoopBuilder::Values LoopBuilder::exactTail(kernel::ScanOp op, ArrayRef<Position> columns) {
  const mod::ModulusType modulus = cast<kernel::ArrayType>(op.getInputs()[0].getType()).getMod();
  const Type type = modulus.getWordType();
  const Place &input = places.at(op.getInputs()[0]);
  Value rows = captures.lookup(op.getRows());
  Values doubled = loop(
      "limb", index(0), captures.lookup(op.getPrecision()), 1,
      Values(columns.size(), zero(getType<mod::WideType>(modulus.getWidth(), 1, 2))),
      [&](Value limb, ValueRange carries) {
        Values sums = loop("term", index(0), rows, 1, carries, [&](Value row, ValueRange partial) {
          Value entry =
              lookup(op.getReciprocals(), add(arith::MulIOp::create(*this, limb, rows), row));
          Values next;
          for (auto [sum, column] : llvm::zip(partial, columns))
            next.push_back(mod::MacOp::create(
                *this, sum, load(input, address(input, row, column), type), entry));
          return next;
        });
        for (Value &sum : sums)
          sum = mod::WideShiftOp::create(*this, sum, op.getFractionLimb().value_or(0));
        return sums;
      });
  for (Value &sum : doubled)
    sum = arith::ShRUIOp::create(
        *this, add(mod::LowOp::create(*this, type, sum), word(type, !op.getFloor())),
        word(type, 1));
  return doubled;
}

} // namespace hec::kernel_to_loops
