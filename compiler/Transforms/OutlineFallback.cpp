// Values reach GMP in their boundary layouts. An integer polynomial has none, so it travels as an
// element of a power-of-two ring that is wide enough for its bounds.

#include "compiler/Analysis/CoefficientBounds.h"
#include "compiler/Analysis/Functions.h"
#include "compiler/Math/AuxiliaryPrimes.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/OutlineBetweenLoops.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_OUTLINEFALLBACK
#include "compiler/Passes.h.inc"

namespace {

using poly::ElementType;
using poly::PolyDialect;

bool hasWords(ElementType ring) { return rns::isLimbRing(ring) || rns::basisOf(ring); }

/// The ring of an element, or of an array's items.
ElementType ringOf(Type type) {
  auto array = dyn_cast<poly::ArrayType>(type);
  return dyn_cast<ElementType>(array ? array.getElementType() : type);
}

bool lacksWords(Type type) { return ringOf(type) && !hasWords(ringOf(type)); }
bool lacksRows(Type type) { return ringOf(type) && !rns::basisOf(ringOf(type)); }

class Outliner {
public:
  Outliner(ModuleOp module, bool refuse)
      : symbols(module), builder(module.getContext()), refuse(refuse) {}

  bool refused = false;

  void outlineWhole(func::FuncOp function) {
    if (outlineBetweenLoops(function, symbols)) return;
    func::FuncOp callee = function.clone();
    callee.setName((function.getName() + "_gmp").str());
    callee->setDiscardableAttrs(builder.getDictionaryAttr({}));
    declare(callee);
    function.eraseBody();
    builder.setInsertionPointToEnd(function.addEntryBlock());
    func::ReturnOp::create(builder, function.getLoc(),
                           call(callee, function.getArguments(), function.getLoc()));
  }

  void outlineUnsupported(func::FuncOp function) {
    SmallVector<Operation *> ops = llvm::to_vector(llvm::make_pointer_range(function.front()));
    convertForms(function);
    for (Operation *op : ops)
      if (StringRef reason = whyUnsupported(op); !reason.empty()) {
        remark(op->getLoc(), reason);
        outline(op);
      }
  }

private:
  /// Empty for an operation that `poly-to-rns` can lower.
  StringRef whyUnsupported(Operation *op) {
    if (!isa<PolyDialect>(op->getDialect()) ||
        isa<poly::ExtractOp, poly::PackOp, poly::DataOp, poly::LoopOp>(op))
      return {};
    if (llvm::any_of(op->getOperandTypes(), lacksWords) || lacksWords(op->getResult(0).getType()))
      return kOddRing;
    if (auto product = dyn_cast<poly::MulOp>(op)) return whyUnsupported(product);
    auto source =
        op->getNumOperands() ? dyn_cast<ElementType>(op->getOperand(0).getType()) : nullptr;
    if (!source || std::ssize(source.getModuli()) <= rns::kMostLiftedModuli) return {};
    auto target = dyn_cast<ElementType>(op->getResult(0).getType());
    return target && rns::isPartOf(target, source) ? "" : kLongBasis;
  }

  StringRef whyUnsupported(poly::MulOp product) {
    int64_t degree = poly::degreeOf(product.getType());
    BigInt magnitude;
    if (auto ring = dyn_cast<ElementType>(product.getType())) {
      if (ring.hasNtt() && !rns::isLimbRing(ring)) return {};
      if (ring.getCyclic()) return "a cyclic product without NTT primes below 2^62";
      if (std::ssize(ring.getModuli()) > rns::kMostLiftedModuli) return kLongBasis;
      const BigInt lifted = ring.getModulus() * ring.getModuli().size();
      magnitude = lifted * lifted * degree;
    } else {
      magnitude = bounds.of(product).magnitude();
    }
    AuxiliaryPrimes &primes =
        chains.try_emplace(degree, Machine::of(product, degree), degree).first->second;
    return primes.covering(product.getContext(), magnitude) ? "" : "a product this wide";
  }

  void remark(Location loc, StringRef what) {
    if (!refuse)
      emitRemark(loc) << what << " has no word-level lowering, so it runs on GMP";
    else if (!std::exchange(refused, true))
      emitError(loc) << what
                     << " has no word-level lowering, and a device cannot fall back on GMP; "
                        "compile it for a CPU target";
  }

  void declare(func::FuncOp callee) {
    callee.setPrivate();
    callee->setAttr(PolyDialect::kBigint, builder.getUnitAttr());
    symbols.insert(callee);
  }

  ValueRange call(func::FuncOp callee, ValueRange inputs, Location loc) {
    return poly::FallbackOp::create(builder, loc, callee.getResultTypes(), callee.getName(), inputs)
        .getResults();
  }

  /// Rings with no words stay in coefficient form inside a function.
  void convertForms(func::FuncOp function) {
    auto convert = [&](Value value, bool toNtt) {
      Type type = value.getType();
      auto callee = func::FuncOp::create(value.getLoc(), toNtt ? "ntt_gmp" : "intt_gmp",
                                         builder.getFunctionType(type, type));
      declare(callee);
      if (toNtt)
        callee.setResultAttr(0, PolyDialect::kNtt, builder.getUnitAttr());
      else
        callee.setArgAttr(0, PolyDialect::kNtt, builder.getUnitAttr());
      OpBuilder body = OpBuilder::atBlockEnd(callee.addEntryBlock());
      func::ReturnOp::create(body, value.getLoc(), callee.getArguments());
      remark(function.getLoc(), "an NTT modulo a prime of over 62 bits");
      return call(callee, value, function.getLoc())[0];
    };
    builder.setInsertionPointToStart(&function.front());
    for (BlockArgument argument : function.getArguments())
      if (!argument.use_empty() && arrivesInNttForm(argument) && lacksRows(argument.getType())) {
        Value coefficients = convert(argument, false);
        argument.replaceAllUsesExcept(coefficients, coefficients.getDefiningOp());
      }
    Operation *exit = function.front().getTerminator();
    builder.setInsertionPoint(exit);
    for (OpOperand &result : exit->getOpOperands())
      if (function.getResultAttr(result.getOperandNumber(), PolyDialect::kNtt) &&
          lacksRows(result.get().getType()))
        result.set(convert(result.get(), true));
  }

  Type travellingType(Value value) {
    auto integer = dyn_cast<poly::IntType>(value.getType());
    if (!integer) return value.getType();
    BigInt modulus = powerOfTwo(bitLength(bounds.of(value).magnitude()) + 1);
    return ElementType::get(builder.getContext(), integer.getDegree(),
                            poly::BigAttr::get(builder.getContext(), modulus), {});
  }

  static Value send(OpBuilder &at, Location loc, Value value, Type type) {
    if (value.getType() == type) return value;
    return poly::ReduceOp::create(at, loc, type, value);
  }

  static Value receive(OpBuilder &at, Location loc, Value value, Type type) {
    if (value.getType() == type) return value;
    return poly::CenteredOp::create(at, loc, value);
  }

  func::FuncOp calleeFor(Operation *op, FunctionType type) {
    SmallVector<Attribute> key = {
        builder.getStringAttr(op->getName().getStringRef()), op->getAttrDictionary(),
        TypeAttr::get(type),
        TypeAttr::get(builder.getFunctionType(op->getOperandTypes(), op->getResultTypes()))};
    func::FuncOp &callee = callees[builder.getArrayAttr(key)];
    if (callee) return callee;
    Location loc = op->getLoc();
    callee = func::FuncOp::create(loc, (op->getName().stripDialect() + "_gmp").str(), type);
    declare(callee);
    OpBuilder body = OpBuilder::atBlockEnd(callee.addEntryBlock());
    Operation *copy = op->clone();
    for (auto [operand, argument] : llvm::zip(copy->getOpOperands(), callee.getArguments()))
      operand.set(receive(body, loc, argument, operand.get().getType()));
    body.insert(copy);
    func::ReturnOp::create(body, loc, send(body, loc, copy->getResult(0), type.getResult(0)));
    return callee;
  }

  void outline(Operation *op) {
    Location loc = op->getLoc();
    builder.setInsertionPoint(op);
    SmallVector<Value> inputs;
    for (Value operand : op->getOperands()) {
      auto lifted = operand.getDefiningOp<poly::CenteredOp>();
      inputs.push_back(lifted && rns::isLimbRing(lifted.getInput().getType())
                           ? lifted.getInput()
                           : send(builder, loc, operand, travellingType(operand)));
    }
    Value result = op->getResult(0);
    FunctionType type =
        builder.getFunctionType(ValueRange(inputs).getTypes(), travellingType(result));
    Value output = call(calleeFor(op, type), inputs, loc)[0];
    // The operation stays until the end, since `bounds` remembers values by address.
    result.replaceAllUsesWith(receive(builder, loc, output, result.getType()));
  }

  static constexpr StringLiteral kOddRing = "a basis with a modulus that is even or over 62 bits";
  static constexpr StringLiteral kLongBasis = "a conversion out of a basis this long";

  SymbolTable symbols;
  OpBuilder builder;
  bool refuse;
  CoefficientBounds bounds;
  std::map<int64_t, AuxiliaryPrimes> chains;
  DenseMap<Attribute, func::FuncOp> callees;
};

struct OutlineFallback : impl::OutlineFallbackBase<OutlineFallback> {
  using Base::Base;

  void runOnOperation() override {
    Outliner outliner(getOperation(), refuse);
    SmallVector<func::FuncOp> functions = hostFunctions(getOperation());
    for (func::FuncOp function : functions) {
      if (function->hasAttr(rns::RNSDialect::kPrepares)) continue;
      if (everything)
        outliner.outlineWhole(function);
      else
        outliner.outlineUnsupported(function);
    }
    llvm::for_each(functions, eraseUnused);
    if (outliner.refused) signalPassFailure();
  }
};

} // namespace
} // namespace hec
