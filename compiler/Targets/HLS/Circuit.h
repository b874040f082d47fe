// Writes hardware as loops over registers and tables. Data has exact widths, and addresses and
// counters are indices. What a design does not use folds away as it is built.
#pragma once

#include "dialects/HLS/HLS.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace hec::hls {

using Numbers = llvm::SmallVector<uint64_t, 0>;

class Circuit : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using Body = llvm::function_ref<void(Value index)>;

  explicit Circuit(mlir::ModuleOp module)
      : ImplicitLocOpBuilder(module.getLoc(), module.getContext()), module(module) {}

  /// Adds a function, and moves to before its return.
  mlir::func::FuncOp function(llvm::StringRef name,
                              llvm::ArrayRef<std::pair<llvm::StringRef, mlir::Type>> arguments);

  Value at(int64_t number);
  Value bits(unsigned width, uint64_t number);
  /// Cuts or widens a word, or makes one of an index.
  Value fit(Value value, unsigned width);
  Value toIndex(Value word);
  static unsigned widthOf(Value word) { return word.getType().getIntOrFloatBitWidth(); }
  /// Gives the printer a name for it.
  Value named(llvm::StringRef name, Value value);

  /// On indices, or on words of one width.
  template <typename Op> Value apply(Value lhs, Value rhs) { return createOrFold<Op>(lhs, rhs); }
  template <typename Op> Value apply(Value lhs, int64_t rhs) {
    return apply<Op>(lhs, lhs.getType().isIndex() ? at(rhs) : bits(widthOf(lhs), rhs));
  }
  /// On words of any widths, modulo 2^width.
  template <typename Op> Value apply(Value lhs, Value rhs, unsigned width) {
    Value left = fit(lhs, width);
    return apply<Op>(left, fit(rhs, width));
  }
  /// `width` bits of a word, from `low` up.
  Value slice(Value word, unsigned low, unsigned width);

  Value is(Value index, int64_t number);
  Value isEqual(Value lhs, Value rhs);
  Value isBelow(Value lhs, Value rhs);
  Value choose(Value condition, Value yes, Value no);
  /// The option of that number. Only the `possible` ones are built.
  Value select(Value index, llvm::ArrayRef<uint64_t> possible,
               llvm::function_ref<Value(uint64_t)> option);
  /// The XOR of the columns of the bits that are set in an index.
  Value linear(Value index, llvm::ArrayRef<int32_t> columns);

  Value registers(llvm::StringRef name, int64_t count, mlir::Type type);
  Value registers(llvm::StringRef name, int64_t count, unsigned width) {
    return registers(name, count, getIntegerType(width));
  }
  Value get(Value memory, mlir::ValueRange indices);
  void set(Value memory, mlir::ValueRange indices, Value value);

  /// A constant table as wide as its largest entry, or as `width`.
  mlir::memref::GlobalOp table(const llvm::Twine &name, llvm::ArrayRef<int64_t> shape,
                               llvm::ArrayRef<uint64_t> entries, unsigned width = 0);
  Value open(mlir::memref::GlobalOp global);
  /// An entry of a new table, or a constant if all entries are equal.
  Value lookUp(const llvm::Twine &name, llvm::ArrayRef<uint64_t> entries, Value index);
  /// The same from one table for each unit.
  Value lookUp(const llvm::Twine &name, llvm::ArrayRef<Numbers> tables, Value unit, Value index);

  void loop(llvm::StringRef counter, Value first, Value last, Body body);
  void unrolled(llvm::StringRef counter, int64_t count, Body body);
  mlir::scf::ForOp pipelined(llvm::StringRef name, Value count, Body body);
  void when(Value condition, llvm::function_ref<void()> body);

  /// Erases whatever has no effect on the chip's ports.
  void sweep();

  mlir::ModuleOp module;

private:
  mlir::scf::ForOp makeLoop(llvm::StringRef counter, Value first, Value last, Body body);
};

} // namespace hec::hls
