// The steps and tables that compute each `rns` operation.
#pragma once

#include "compiler/Targets/Machine.h"
#include "compiler/Transforms/BodyBuilder.h"
#include "dialects/RNS/RNS.h"

namespace hec::rns_to_kernel {

using mlir::Value;

/// Asks that the step which makes `array` leave it fully reduced, and returns it.
Value keepReduced(Value array);

/// The widest plain word that a multiplier takes, which is as wide as its largest modulus.
constexpr unsigned factorBitsOf(unsigned width) { return width - 2; }

inline uint64_t limbOf(const BigInt &number, int64_t index, unsigned bits) {
  return floorMod(number >> (index * bits), powerOfTwo(bits)).get_ui();
}

/// The terms of a CRT sum. Each residue, and then the quotient, is `pieces` rows of `words`.
struct Panel {
  Value words;
  unsigned pieces, pieceBits;
};

/// By the residues, their representative and the pieces.
using Panels = llvm::DenseMap<std::tuple<Value, unsigned, unsigned>, Value>;

class StepBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Builds just before `op`.
  StepBuilder(mlir::Operation *op, int64_t degree);

  /// For `!rns.limbs`, `!rns.residues` or `!rns.chunks`.
  kernel::ArrayType arrayFor(mlir::Type type);
  /// The same, in the words of the value or array that holds it.
  kernel::ArrayType storedAs(mlir::Type type, mlir::Type container);
  int64_t rowsFor(mlir::Type type) const;

  // LimbSteps.cpp
  Value unpack(rns::UnpackOp op);
  Value pack(rns::PackOp op, Value limbs);
  Value one(rns::OneOp op);
  /// The low bits of the number in the first `size` rows of `input`, as `result`.
  Value recut(Value input, int64_t size, kernel::ArrayType result, int64_t bits,
              llvm::StringRef role);
  Value combine(rns::CombineOp op, mlir::ValueRange inputs);
  Value fill(rns::FillOp op);

  // ConversionSteps.cpp
  Value crt(rns::ResiduesType type, Value limbs, int64_t bits);
  Value extend(rns::ExtendOp op, Value residues, Panels &panels);
  Value icrt(rns::IcrtOp op, Value residues, Panels &panels);

  // ResidueSteps.cpp
  using Formula = llvm::function_ref<Value(BodyBuilder &)>;
  Value map(rns::ResiduesType type, mlir::ValueRange inputs, Formula formula);
  Value multiply(rns::MulOp op, mlir::ValueRange inputs);
  Value scale(rns::ResiduesType type, Value input, llvm::function_ref<BigInt(uint64_t)> factorFor);
  Value weigh(rns::WeighOp op, Value input);
  /// The first row of `source`, whose words are below `limit`, in every row. Null if they are too
  /// wide for the multiplier.
  Value spread(rns::ResiduesType type, Value source, const BigInt &limit);
  Value permute(mlir::Operation *op, Value input);
  Value offset(rns::OffsetOp op, Value input);
  Value ntt(rns::NttOp op, Value input);
  Value intt(rns::ResiduesType result, const BigInt &scale, Value input);

  // ChunkSteps.cpp
  Value cut(rns::CutOp op, Value limbs);
  Value convolve(rns::ConvolveOp op, mlir::ValueRange arrays);
  Value copy(rns::ChunksType type, Value input);

  // Each use gets its own count and table, so that equal values never change a kernel's shape.
  Value count(int64_t value);

private:
  Value table(llvm::StringRef kind, mlir::Type word, llvm::ArrayRef<uint64_t> data,
              llvm::ArrayRef<int64_t> parameters, int64_t rowData, int64_t rowWords);
  Value literal(mlir::Type word, llvm::ArrayRef<uint64_t> words, int64_t columns);
  Value factorTable(rns::BasisAttr basis, llvm::function_ref<BigInt(uint64_t)> factorFor);
  Value moduliTable(rns::BasisAttr basis);
  Value transform(rns::ResiduesType type, Value input, Value scale);
  Value matrix(mlir::Type word, int64_t rows, int64_t terms,
               llvm::function_ref<uint64_t(int64_t row, int64_t term)> entry);
  Value withQuotient(Value residues, rns::BasisAttr basis, rns::Representative representative,
                     kernel::ArrayType result);
  Panel panelOf(Value residues, rns::BasisAttr basis, rns::Representative representative,
                unsigned mostBits, Panels &panels);
  Value contractToResidues(rns::ResiduesType type, Value input, Value entries, int64_t terms,
                           uint64_t commonTerms, mlir::ValueRange gap, llvm::StringRef role);
  Value powers(rns::ResiduesType type, int64_t limbBits, int64_t terms);
  kernel::ContractOp contractToLimbs(rns::LimbsType type, Value input, Value entries, Value terms,
                                     Value rows, Value first, int64_t mostTerms);
  /// With no `first`, no chunk is skipped.
  Value inChunks(int64_t size, int64_t each, Value first = nullptr);
  Value rowsOf(rns::ChunksType type);
  kernel::ContractOp join(rns::ConvolveOp op, Value weighted, int64_t chunks, Value first);
  unsigned sumWordsFor(mod::ModulusType modulus) const;
  /// Ends a body with the low limb of `sum`, cut off at a number's `bits`, and the carry.
  void yieldLimb(BodyBuilder &body, Value sum, Value bits);
  kernel::ArrayType boundaryLimbs(poly::ElementType ring);
  mod::ModulusType arithmeticFor(rns::BasisAttr basis);
  mlir::IntegerType limbWord() { return getIntegerType(machine.wordBits()); }

  Machine machine;
  int64_t degree;
  bool secret;
};

} // namespace hec::rns_to_kernel
