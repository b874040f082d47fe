// Rewrites one modular operation as word primitives. Each reduction algorithm has a file. A machine
// that does better in another way overrides a method, and `expanderFor` picks its class.
#pragma once

#include "compiler/Transforms/WordConstant.h"
#include "dialects/Mod/Mod.h"

namespace hec::expand_modular {

using mlir::Value;

class Expander : public mlir::ImplicitLocOpBuilder {
public:
  /// Builds just before `op`.
  Expander(mlir::Operation *op, Value modulus)
      : ImplicitLocOpBuilder(op->getLoc(), op), modulus(modulus.getDefiningOp<mod::ModulusOp>()),
        type(this->modulus.getValue().getType()), width(this->modulus.getType().getWidth()) {}
  virtual ~Expander() = default;

  // Sums.cpp
  virtual Value expandAdd(mod::AddOp op);
  virtual Value expandSub(mod::SubOp op);
  virtual Value expandHalve(mod::HalveOp op);
  virtual Value expandReduce(mod::ReduceOp op);

  // Shoup.cpp
  /// `sum` plus the product.
  virtual Value expandMulFixed(mod::MulFixedOp op, Value sum);
  virtual Value expandFromCompanion(mod::FromCompanionOp op);
  /// x + t and x + lift * p - t, where t is a product that nothing else uses.
  virtual std::pair<Value, Value> expandButterfly(Value x, mod::MulFixedOp product, unsigned lift);

  // Montgomery.cpp
  virtual Value expandMontgomery(mod::MontgomeryOp op);

  // Barrett.cpp
  virtual Value expandMulBarrett(mod::MulBarrettOp op);
  /// By the division that Barrett's method avoids.
  Value expandMulBuiltin(mod::MulBuiltinOp op);

  Value word(uint64_t value) { return wordConstant(*this, type, value); }

protected:
  /// The largest bound that conditional subtractions reduce faster than two multiplications do.
  virtual unsigned mostSubtracted() const { return hasSpareBits() ? 4 : 8; }

  Value add(Value a, Value b) { return mlir::arith::AddIOp::create(*this, a, b); }
  Value sub(Value a, Value b) { return mlir::arith::SubIOp::create(*this, a, b); }
  Value shiftRight(Value a, Value bits) { return mlir::arith::ShRUIOp::create(*this, a, bits); }
  Value low(Value sum, Value a, Value b) { return mod::MulLoOp::create(*this, sum, a, b, width); }
  Value high(Value sum, Value a, Value b) { return mod::MulHiOp::create(*this, sum, a, b, width); }
  Value multiple(unsigned count) {
    return createOrFold<mlir::arith::MulIOp>(modulus.getValue(), word(count));
  }
  Value negated() { return sub(word(0), modulus.getValue()); }
  bool hasSpareBits() const { return width < type.getIntOrFloatBitWidth(); }
  /// With the bits above the multiplier's cleared.
  Value cleaned(Value x) {
    if (!hasSpareBits()) return x;
    return mlir::arith::AndIOp::create(*this, x, word(llvm::maskTrailingOnes<uint64_t>(width)));
  }

  mod::ModulusOp modulus;
  mlir::Type type;
  unsigned width;
};

/// For vector multipliers that add nothing to their products. In Pieced.cpp.
class UnfusedExpander : public Expander {
public:
  using Expander::Expander;
  std::pair<Value, Value> expandButterfly(Value x, mod::MulFixedOp product, unsigned lift) override;
};

/// For 64-bit moduli on vectors.
class PiecedExpander : public UnfusedExpander {
public:
  using UnfusedExpander::UnfusedExpander;
  Value expandMulFixed(mod::MulFixedOp op, Value sum) override;

protected:
  /// Six subtractions are still cheaper than two such products.
  unsigned mostSubtracted() const override { return 128; }
  /// Less than three below x * companion / 2^64.
  virtual Value roughQuotient(Value x, Value companion);
};

/// For 64-bit moduli on vectors that have a 52-bit multiplier.
class Pieced52Expander : public PiecedExpander {
public:
  using PiecedExpander::PiecedExpander;
  Value expandFromCompanion(mod::FromCompanionOp op) override;

protected:
  Value roughQuotient(Value x, Value companion) override;

private:
  static constexpr unsigned kPiece = 52, kRest = 64 - kPiece;
  Value low52(Value sum, Value a, Value b);
  Value high52(Value sum, Value a, Value b);
};

} // namespace hec::expand_modular
