// Every function's key-only work moves into its group's preparer, where equal work is merged.
// Residues in a prefix of a longer basis are computed in the longer one, so that one prepared key
// serves every level.

#include "compiler/Analysis/Functions.h"
#include "compiler/Passes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_HOISTKEYS
#include "compiler/Passes.h.inc"

namespace {

using rns::ResiduesType;
using rns::RNSDialect;

class Preparer {
public:
  explicit Preparer(func::FuncOp function)
      : function(function), builder(function.front().getTerminator()) {}

  /// Computes `value` of an export here; `finish` hands it back as an argument.
  void take(Value value, IRMapping &copies) {
    demands.push_back(value);
    exit()->insertOperands(exit()->getNumOperands(), copy(value, copies));
  }

  void finish() {
    widen();
    IRRewriter rewriter(function.getContext());
    DominanceInfo dominance(function);
    eliminateCommonSubExpressions(rewriter, dominance, function);
    SmallVector<Value> computed = exit()->getOperands();
    SetVector<Value> stored(computed.begin(), computed.end());
    exit()->setOperands(stored.getArrayRef());
    function.setType(
        builder.getFunctionType(function.getArgumentTypes(), exit()->getOperandTypes()));
    eraseUnused(function);
    for (auto [demand, value] : llvm::zip(demands, computed))
      serve(demand, value.getType(), llvm::find(stored, value) - stored.begin());
  }

private:
  Operation *exit() { return function.front().getTerminator(); }

  Value copy(Value value, IRMapping &copies) {
    if (Value known = copies.lookupOrNull(value)) return known;
    if (auto key = dyn_cast<BlockArgument>(value)) {
      auto place = cast<func::FuncOp>(key.getOwner()->getParentOp())
                       .getArgAttrOfType<DenseI64ArrayAttr>(key.getArgNumber(), RNSDialect::kKeyOf);
      return function.getArgument(place[1]);
    }
    for (Value operand : value.getDefiningOp()->getOperands())
      copies.map(operand, copy(operand, copies));
    // Another export may have joined this key to a secret one, and then nothing here may branch.
    if (auto icrt = dyn_cast<rns::IcrtOp>(builder.clone(*value.getDefiningOp(), copies));
        icrt && hasSecrets(function))
      icrt.removeUnusedBitsAttr();
    return copies.lookup(value);
  }

  /// `value` in a basis that starts with its own, or null if it cannot be had there.
  Value widened(Value value, rns::BasisAttr basis) {
    ResiduesType type = cast<ResiduesType>(value.getType()).with(basis);
    Operation *op = value.getDefiningOp();
    // A product's Montgomery factor follows the basis.
    if (isa<rns::MulOp, rns::SelectOp>(op)) return nullptr;
    if (auto rows = dyn_cast<rns::ToRowsOp>(op);
        rows && !rns::basisOf(rows.getInput().getType()).find(basis))
      return nullptr;
    if (auto known = wider.find({value, basis}); known != wider.end()) return known->second;
    SmallVector<Value> operands;
    for (Value operand : op->getOperands()) {
      operands.push_back(isa<ResiduesType>(operand.getType()) ? widened(operand, basis) : operand);
      if (!operands.back()) return wider[{value, basis}] = nullptr;
    }
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    copy->getResult(0).setType(type);
    return wider[{value, basis}] = copy->getResult(0);
  }

  void widen() {
    SetVector<rns::BasisAttr> bases;
    for (Type type : exit()->getOperandTypes())
      if (auto residues = dyn_cast<ResiduesType>(type)) bases.insert(residues.getBasis());
    for (OpOperand &result : exit()->getOpOperands()) {
      auto type = dyn_cast<ResiduesType>(result.get().getType());
      if (!type) continue;
      rns::BasisAttr longest = type.getBasis();
      for (rns::BasisAttr basis : bases)
        if (basis.find(longest) == 0) longest = basis;
      if (longest == type.getBasis()) continue;
      if (Value wide = widened(result.get(), longest)) result.set(wide);
    }
  }

  void serve(Value demand, Type type, int64_t slot) {
    auto user = cast<func::FuncOp>(demand.getParentBlock()->getParentOp());
    Value &argument = arguments[{user, slot}];
    if (!argument) {
      int64_t group = function->getAttrOfType<IntegerAttr>(RNSDialect::kPrepares).getInt();
      NamedAttrList attributes;
      attributes.set(RNSDialect::kPrepared, builder.getDenseI64ArrayAttr({group, slot}));
      if (hasSecrets(function) && hasSecrets(user))
        attributes.set(poly::PolyDialect::kSecret, builder.getUnitAttr());
      (void)user.insertArgument(user.getNumArguments(), type,
                                attributes.getDictionary(user.getContext()), demand.getLoc());
      argument = user.getArguments().back();
    }
    OpBuilder at = OpBuilder::atBlockBegin(&user.front());
    demand.replaceAllUsesWith(
        type == demand.getType()
            ? argument
            : rns::SelectOp::create(at, demand.getLoc(), demand.getType(), argument));
  }

  func::FuncOp function;
  OpBuilder builder;
  SmallVector<Value> demands;
  DenseMap<std::pair<Value, Attribute>, Value> wider;
  DenseMap<std::pair<Operation *, int64_t>, Value> arguments;
};

/// A key's group, for what depends on that group alone.
constexpr int64_t kConstant = -1, kVaries = -2;

void collectDemands(func::FuncOp function, std::map<int64_t, Preparer> &preparers) {
  llvm::MapVector<Value, int64_t> groups;
  for (BlockArgument argument : function.getArguments()) {
    auto key =
        function.getArgAttrOfType<DenseI64ArrayAttr>(argument.getArgNumber(), RNSDialect::kKeyOf);
    groups[argument] = key ? key[0] : kVaries;
  }
  for (Operation &op : function.front()) {
    int64_t group = kConstant;
    for (Value operand : op.getOperands())
      if (int64_t other = groups[operand]; other != kConstant)
        group = group == kConstant || group == other ? other : kVaries;
    for (Value result : op.getResults()) groups[result] = group;
  }
  std::map<int64_t, IRMapping> copies;
  for (auto [value, group] : groups)
    if (group >= 0 && llvm::any_of(value.getUsers(), [&](Operation *user) {
          return user->getNumResults() == 0 || groups.lookup(user->getResult(0)) != group;
        }))
      preparers.at(group).take(value, copies[group]);
}

struct HoistKeys : impl::HoistKeysBase<HoistKeys> {
  void runOnOperation() override {
    std::map<int64_t, Preparer> preparers;
    SmallVector<func::FuncOp> users;
    for (func::FuncOp function : hostFunctions(getOperation()))
      if (auto group = function->getAttrOfType<IntegerAttr>(RNSDialect::kPrepares))
        preparers.try_emplace(group.getInt(), function);
      else if (function->hasAttr(RNSDialect::kKeyGroups))
        users.push_back(function);
    for (func::FuncOp function : users) collectDemands(function, preparers);
    for (auto &[group, preparer] : preparers) preparer.finish();
    for (func::FuncOp function : users) {
      eraseUnused(function);
      BitVector keys;
      for (unsigned index : llvm::seq(function.getNumArguments()))
        keys.push_back(function.getArgAttr(index, RNSDialect::kKeyOf) != nullptr);
      if (failed(function.eraseArguments(keys))) return signalPassFailure();
    }
  }
};

} // namespace
} // namespace hec
