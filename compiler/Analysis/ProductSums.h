// The sums of products of integer polynomials of which only some low bits are ever used.
#pragma once

#include "compiler/Analysis/CoefficientBounds.h"

#include "mlir/IR/BuiltinOps.h"

namespace hec {

struct Multiplicand {
  mlir::Value value;
  /// What makes every coefficient non-negative, and the bits that they then have.
  BigInt bias;
  int64_t bits;
  /// The group of keys that it depends on alone, if it is prepared.
  std::optional<int64_t> group;
};

struct Product {
  /// Where just one is prepared, it is the second.
  std::array<Multiplicand, 2> factors;
  int64_t multiple;
  /// Whether it is a term of the dividend.
  bool divided;
};

/// `root` is the quotient of some products by 2^shift, plus the other products, plus multiples of
/// `others`. Its users need it modulo 2^bits.
struct ProductSum {
  mlir::Value root;
  int64_t bits;
  llvm::SmallVector<Product, 0> products = {};
  int64_t shift = 0;
  bool rounds = false;
  llvm::SmallVector<std::pair<mlir::Value, BigInt>, 0> others = {};
};

/// In families, whose sums share factors or keys. Within a function, a sum comes before those that
/// it uses.
std::vector<std::vector<ProductSum>> findProductSums(mlir::ModuleOp module);

} // namespace hec
