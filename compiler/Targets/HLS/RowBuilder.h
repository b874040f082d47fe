// Builds the instructions for arithmetic on rows.
#pragma once

#include "compiler/Targets/HLS/Coprocessor.h"
#include "dialects/RNS/RNS.h"

#include "llvm/ADT/MapVector.h"

namespace hec::hls {

/// `plus + times * words`. The constants wait for an instruction that takes them for nothing.
struct Row {
  mlir::Value words;
  /// 0 for a limb.
  uint64_t modulus = 0;
  uint64_t times = 1, plus = 0;
};

/// Residues, or limbs from the lowest up; the items of an array follow each other.
using Rows = llvm::SmallVector<Row, 0>;

/// For each coefficient, the sum of its words times their weights, plus a constant.
struct WeightedSum {
  llvm::MapVector<mlir::Value, BigInt> weights;
  BigInt addend = 0;
};

class RowBuilder : public mlir::ImplicitLocOpBuilder {
public:
  RowBuilder(mlir::func::FuncOp program, const Coprocessor &chip)
      : ImplicitLocOpBuilder(program.getLoc(), program.getContext()), chip(chip) {
    setInsertionPointToEnd(&program.front());
  }

  Row load(int64_t port, int64_t offset, uint64_t modulus);
  void store(const Row &row, int64_t offset);

  static Row scale(Row row, const BigInt &factor);
  static Row offset(Row row, const BigInt &addend);
  Row add(Row lhs, Row rhs);
  Row multiply(const Row &lhs, const Row &rhs);
  Row transform(Opcode direction, const Row &row, uint64_t root);
  /// `mask` has the bits of a limb.
  Row permute(Opcode opcode, const Row &row, uint64_t times, uint64_t plus, uint64_t mask);

  /// The words with their constants applied.
  mlir::Value exact(const Row &row);

  /// Adds `factor` times the number that these limbs make.
  void addLimbs(WeightedSum &sum, llvm::ArrayRef<Row> limbs, const BigInt &factor) const;
  /// The integer that weighted residues stand for, as their CRT sum less a multiple of P.
  WeightedSum crtSum(llvm::ArrayRef<Row> weighted, rns::Representative representative);
  Row residueOf(const WeightedSum &sum, uint64_t modulus);
  /// The lowest `bits` bits of the sum, once `dropped` limbs are shifted out.
  Rows limbsOf(const WeightedSum &sum, int64_t bits, int64_t dropped = 0);
  Rows shiftRight(llvm::ArrayRef<Row> limbs, int64_t shift, int64_t bits);

  int64_t limbsFor(int64_t bits) const;
  /// The bits that limb `index` of such a number has.
  uint64_t maskOf(int64_t bits, int64_t index) const;

private:
  InstructionOp instruct(Opcode opcode, mlir::ValueRange inputs, uint64_t modulus,
                         int64_t outputs = 1);
  /// The same with nothing added.
  Row linear(const Row &row) { return row.plus ? Row{exact(row), row.modulus} : row; }
  /// The steps that sum the weights piece by piece, with one of `ends` after each piece but the
  /// last.
  llvm::SmallVector<Step> stepsFor(const WeightedSum &sum, llvm::ArrayRef<StepEnd> ends,
                                   int64_t lastBits) const;
  InstructionOp convert(const WeightedSum &sum, llvm::SmallVector<Step> steps, uint64_t modulus);
  mlir::Value quotientOf(llvm::ArrayRef<Row> weighted, rns::Representative representative);

  const Coprocessor &chip;
  llvm::DenseMap<std::tuple<mlir::Value, uint64_t, uint64_t>, mlir::Value> exactRows;
  std::map<std::pair<std::vector<void *>, rns::Representative>, mlir::Value> quotients;
};

} // namespace hec::hls
