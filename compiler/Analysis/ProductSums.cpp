#include "compiler/Analysis/ProductSums.h"

#include "compiler/Analysis/Loops.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;

namespace hec {
namespace {

/// A longer sum needs so few inverse transforms for its forward ones that it is left alone.
constexpr size_t kMostProducts = 8;

/// A larger multiple would cost every chunk another prime.
constexpr int64_t kLargestMultiple = int64_t{1} << 16;

/// Dividing by less, as a rescale does, leaves no chunk unneeded.
constexpr int64_t kLeastShift = 64;

/// As a demand: the integer itself. As a group: no key alone.
constexpr int64_t kExact = INT64_MAX, kVaries = INT64_MAX;

/// The s of a division by 2^s.
std::optional<int64_t> shiftOf(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<int64_t>>(op)
      .Case<poly::FloorDivOp, poly::RoundDivOp>([](auto division) {
        const BigInt divisor = division.getDivisor();
        return isPowerOfTwo(divisor) ? std::optional(bitLength(divisor) - 1) : std::nullopt;
      })
      .Default(std::nullopt);
}

/// A product with a number needs no transform.
bool multipliesPolynomials(Operation *op) {
  return isa<poly::MulOp>(op) && llvm::none_of(op->getOperands(), [](Value factor) {
           return isa_and_present<poly::ScalarOp, poly::ConstantOp>(factor.getDefiningOp());
         });
}

class Finder {
public:
  void visit(func::FuncOp function) {
    noteGroups(function);
    for (Operation &op : llvm::reverse(function.front())) {
      if (op.getNumResults() != 1 || !isa<poly::IntType>(op.getResult(0).getType())) continue;
      int64_t bits = 0;
      for (Operation *user : op.getUsers()) bits = std::max(bits, demandOf(user));
      demands[&op] = bits;
      if (bits == kExact || bits == 0 || absorbed.contains(&op)) continue;
      ProductSum sum = {.root = op.getResult(0), .bits = bits};
      absorbed.insert_range(expand(sum, sum.root, /*divided=*/false));
      if (!sum.products.empty() && sum.products.size() <= kMostProducts) sums.push_back(sum);
    }
  }

  std::vector<std::vector<ProductSum>> families() {
    llvm::IntEqClasses classes(sums.size());
    DenseMap<Value, unsigned> byValue;
    std::map<std::pair<int64_t, int64_t>, unsigned> byKey;
    for (auto [number, sum] : llvm::enumerate(sums))
      for (const Product &product : sum.products)
        for (const Multiplicand &factor : product.factors) {
          classes.join(byValue.try_emplace(factor.value, number).first->second, number);
          if (!factor.group) continue;
          const std::pair key = {*factor.group, poly::degreeOf(sum.root.getType())};
          classes.join(byKey.try_emplace(key, number).first->second, number);
        }
    classes.compress();
    std::vector<std::vector<ProductSum>> all(classes.getNumClasses());
    for (auto [number, sum] : llvm::enumerate(sums)) all[classes[number]].push_back(sum);
    return all;
  }

private:
  /// Also visits the bodies of the function's loops.
  void noteGroups(func::FuncOp function) {
    for (BlockArgument argument : function.getArguments()) {
      auto key = function.getArgAttrOfType<DenseI64ArrayAttr>(argument.getArgNumber(),
                                                              rns::RNSDialect::kKeyOf);
      groups.try_emplace(argument, key ? key[0] : kVaries);
    }
    for (Operation &op : function.front()) {
      int64_t group = kConstantGroup;
      for (Value operand : op.getOperands())
        if (const int64_t own = groups.at(operand); own != kConstantGroup)
          group = group == kConstantGroup || group == own ? own : kVaries;
      for (Value result : op.getResults()) groups[result] = group;
      auto loop = dyn_cast<poly::LoopOp>(op);
      if (!loop) continue;
      for (BlockArgument argument : calleeOf(loop).getArguments())
        if (const unsigned number = argument.getArgNumber(); !loop.carries(number))
          groups.try_emplace(argument, int64_t{groups.at(loop.getOperand(number))});
      visit(calleeOf(loop));
    }
  }

  /// The low bits that `user` needs of an integer polynomial.
  int64_t demandOf(Operation *user) const {
    if (auto reduce = dyn_cast<poly::ReduceOp>(user)) {
      poly::ElementType ring = reduce.getType();
      return rns::isLimbRing(ring) && isPowerOfTwo(ring.getModulus()) ? rns::coefficientBits(ring)
                                                                      : kExact;
    }
    const int64_t own = demands.lookup_or(user, kExact);
    if (isa<poly::AddOp, poly::SubOp, poly::ScaleOp, poly::AutomorphismOp, poly::ShiftOp>(user))
      return own;
    const std::optional<int64_t> shift = shiftOf(user);
    return shift && own != kExact ? own + *shift : kExact;
  }

  Multiplicand factorOf(Value value) {
    const Interval range = bounds.of(value);
    const BigInt bias = std::max<BigInt>(-range.low, 0);
    const int64_t group = groups.at(value);
    return {value, bias, std::max<int64_t>(1, bitLength(std::max<BigInt>(range.high, 0) + bias)),
            group == kVaries ? std::nullopt : std::optional(group)};
  }

  /// Adds the terms of `start` to `sum`, and returns the operations that they account for.
  SmallVector<Operation *> expand(ProductSum &sum, Value start, bool divided) {
    SmallVector<Operation *> taken;
    SmallVector<std::pair<Value, int64_t>> pending = {{start, 1}};
    while (!pending.empty()) {
      auto [value, multiple] = pending.pop_back_val();
      Operation *op = value.getDefiningOp();
      auto scale = dyn_cast<poly::ScaleOp>(op);
      const bool own = value == sum.root || value.hasOneUse();
      if (own && isa<poly::AddOp, poly::SubOp>(op)) {
        pending.emplace_back(op->getOperand(1), isa<poly::SubOp>(op) ? -multiple : multiple);
        pending.emplace_back(op->getOperand(0), multiple);
      } else if (own && scale && abs(scale.getFactor() * multiple) <= kLargestMultiple) {
        pending.emplace_back(scale.getInput(), multiple * scale.getFactor().get_si());
      } else if (own && multipliesPolynomials(op)) {
        std::array factors = {factorOf(op->getOperand(0)), factorOf(op->getOperand(1))};
        if (factors[0].group && !factors[1].group) std::swap(factors[0], factors[1]);
        sum.products.push_back({factors, multiple, divided});
      } else if (!own || divided || multiple != 1 || !takeQuotient(sum, op)) {
        sum.others.emplace_back(value, multiple);
        continue;
      }
      taken.push_back(op);
    }
    return taken;
  }

  /// Takes a quotient whose dividend has nothing but products, if the sum has none yet.
  bool takeQuotient(ProductSum &sum, Operation *op) {
    const int64_t shift = shiftOf(op).value_or(0);
    if (sum.shift || shift < kLeastShift) return false;
    ProductSum dividend = {.root = nullptr, .bits = 0};
    const SmallVector<Operation *> taken = expand(dividend, op->getOperand(0), /*divided=*/true);
    if (!dividend.others.empty()) return false;
    absorbed.insert_range(taken);
    sum.products.append(dividend.products);
    sum.shift = shift;
    sum.rounds = isa<poly::RoundDivOp>(op);
    return true;
  }

  CoefficientBounds bounds;
  DenseMap<Value, int64_t> groups;
  DenseMap<Operation *, int64_t> demands;
  /// The operations that are part of a later one's sum.
  DenseSet<Operation *> absorbed;
  std::vector<ProductSum> sums;
};

} // namespace

std::vector<std::vector<ProductSum>> findProductSums(ModuleOp module) {
  Finder finder;
  for (func::FuncOp function : hostFunctions(module))
    if (!isLoopBody(function)) finder.visit(function);
  return finder.families();
}

} // namespace hec
