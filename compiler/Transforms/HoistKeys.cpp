// Every function's key-only work moves into its group's preparer, where equal work is merged.
// Residues in a run of a longer basis are computed in the longer one, so that one prepared key
// serves every level. Work on constant polynomials has a preparer too.

#include "compiler/Analysis/Loops.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/LoopEditor.h"
#include "compiler/Transforms/PreparedArrays.h"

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
  Preparer(func::FuncOp function, SymbolTable &symbols)
      : function(function), symbols(symbols), builder(function.front().getTerminator()) {}

  /// Computes `value` of an export here; `finish` hands it back as an argument.
  void take(Value value, IRMapping &copies) {
    demands.push_back(value);
    exit()->insertOperands(exit()->getNumOperands(), copy(value, copies));
  }

  void finish() {
    lengthenLoops(function);
    share(/*widens=*/true);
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

  void mergeEqual() {
    IRRewriter rewriter(function.getContext());
    DominanceInfo dominance(function);
    eliminateCommonSubExpressions(rewriter, dominance, function);
  }

  /// Merges equal work, also within loops. With `widens`, the results may change their bases.
  void share(bool widens) {
    mergeEqual();
    fuseLoops(function, [](poly::LoopOp first, poly::LoopOp second) {
      return llvm::any_of(second.getArrays(), [&](Value array) {
        return llvm::is_contained(first.getArrays(), array);
      });
    });
    for (auto loop : llvm::to_vector(function.getOps<poly::LoopOp>())) {
      Preparer(calleeOf(loop), symbols).share(widens && isOnlyStored(loop));
      LoopEditor(loop).commit();
    }
    if (widens) widen();
    mergeEqual();
  }

  Value copy(Value value, IRMapping &copies) {
    if (Value known = copies.lookupOrNull(value)) return known;
    if (auto key = dyn_cast<BlockArgument>(value)) {
      auto place = cast<func::FuncOp>(key.getOwner()->getParentOp())
                       .getArgAttrOfType<DenseI64ArrayAttr>(key.getArgNumber(), RNSDialect::kKeyOf);
      return function.getArgument(place[1]);
    }
    for (Value operand : value.getDefiningOp()->getOperands())
      copies.map(operand, copy(operand, copies));
    Operation *clone = builder.clone(*value.getDefiningOp(), copies);
    adopt(clone);
    return copies.lookup(value);
  }

  void adopt(Operation *clone) {
    // Another export may have joined this key to a secret one, and then nothing here may branch.
    if (auto icrt = dyn_cast<rns::IcrtOp>(clone); icrt && hasSecrets(function))
      icrt.removeUnusedBitsAttr();
    if (auto sum = dyn_cast<rns::ConvolveOp>(clone); sum && hasSecrets(function))
      sum.removeUnusedBitsAttr();
    auto loop = dyn_cast<poly::LoopOp>(clone);
    if (!loop) return;
    func::FuncOp body = calleeOf(loop).clone();
    if (hasSecrets(function)) body->setAttr(poly::PolyDialect::kSecret, builder.getUnitAttr());
    loop.setCallee(symbols.insert(body).getValue());
    for (Operation &op : body.front()) adopt(&op);
  }

  /// `value` in a basis that holds its own, or null if it cannot be had there.
  Value widened(Value value, rns::BasisAttr basis) {
    ResiduesType type = cast<ResiduesType>(value.getType()).with(basis);
    Operation *op = value.getDefiningOp();
    if (!op) return nullptr;
    // The constants of any other operation follow the basis.
    auto scale = dyn_cast<rns::ScaleOp>(op);
    if (!isa<rns::ToRowsOp, rns::CrtOp, rns::NttOp, rns::AddOp, rns::SubOp, rns::AutomorphismOp,
             rns::ShiftOp>(op) &&
        !(scale && !scale.getModular()) &&
        !(isa<rns::OffsetOp>(op) && op->getOperand(0).getDefiningOp<rns::CrtOp>()))
      return nullptr;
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
        if (basis.find(longest)) longest = basis;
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
    replaceWithPrepared(demand, cast<BlockArgument>(argument));
  }

  func::FuncOp function;
  SymbolTable &symbols;
  OpBuilder builder;
  SmallVector<Value> demands;
  DenseMap<std::pair<Value, Attribute>, Value> wider;
  DenseMap<std::pair<Operation *, int64_t>, Value> arguments;
};

/// Beside the groups: a value that depends on nothing, not even on data, and one that varies.
constexpr int64_t kTrivial = -2, kVaries = -3;

int64_t join(int64_t a, int64_t b) {
  if (a == kVaries || b == kVaries || (a >= 0 && b >= 0 && a != b)) return kVaries;
  return std::max(a, b);
}

class Preparers {
public:
  explicit Preparers(ModuleOp module) : symbols(module) {
    for (func::FuncOp function : hostFunctions(module))
      if (std::optional<int64_t> group = preparedGroupOf(function))
        preparers.try_emplace(*group, function, symbols);
  }

  Preparer &of(int64_t group) {
    if (auto found = preparers.find(group); found != preparers.end()) return found->second;
    OpBuilder builder(symbols.getOp()->getContext());
    Location loc = symbols.getOp()->getLoc();
    auto function = func::FuncOp::create(loc, "prepare_constants", builder.getFunctionType({}, {}));
    function->setAttr(RNSDialect::kPrepares, builder.getI64IntegerAttr(kConstantGroup));
    symbols.insert(function);
    builder.setInsertionPointToEnd(function.addEntryBlock());
    func::ReturnOp::create(builder, loc);
    return preparers.try_emplace(kConstantGroup, function, symbols).first->second;
  }

  void finish() {
    for (auto &[group, preparer] : preparers) preparer.finish();
  }

private:
  SymbolTable symbols;
  std::map<int64_t, Preparer> preparers;
};

bool isRawData(Value value) {
  if (auto part = value.getDefiningOp<poly::ExtractOp>()) return isRawData(part.getArray());
  return value.getDefiningOp<poly::DataOp>() != nullptr;
}

void collectDemands(func::FuncOp function, Preparers &preparers) {
  llvm::MapVector<Value, int64_t> groups;
  for (BlockArgument argument : function.getArguments()) {
    auto key =
        function.getArgAttrOfType<DenseI64ArrayAttr>(argument.getArgNumber(), RNSDialect::kKeyOf);
    groups[argument] = key ? key[0] : kVaries;
  }
  for (Operation &op : function.front()) {
    int64_t group = isa<poly::DataOp>(op) ? kConstantGroup : kTrivial;
    for (Value operand : op.getOperands()) group = join(group, groups[operand]);
    for (Value result : op.getResults()) groups[result] = group;
  }
  std::map<int64_t, IRMapping> copies;
  // A key's preparer computes the constants that it needs for itself.
  for (auto [value, group] : groups)
    if (group >= kConstantGroup && !isRawData(value) &&
        llvm::any_of(value.getUsers(), [&](Operation *user) {
          return user->getNumResults() == 0 || groups.lookup(user->getResult(0)) == kVaries;
        }))
      preparers.of(group).take(value, copies[group]);
}

struct HoistKeys : impl::HoistKeysBase<HoistKeys> {
  void runOnOperation() override {
    SmallVector<func::FuncOp> users =
        llvm::filter_to_vector(hostFunctions(getOperation()), [](func::FuncOp function) {
          return !preparedGroupOf(function) && !isLoopBody(function);
        });
    Preparers preparers(getOperation());
    for (func::FuncOp function : users) collectDemands(function, preparers);
    preparers.finish();
    for (func::FuncOp function : users) {
      eraseUnused(function);
      BitVector keys;
      for (unsigned index : llvm::seq(function.getNumArguments()))
        keys.push_back(function.getArgAttr(index, RNSDialect::kKeyOf) != nullptr);
      if (failed(function.eraseArguments(keys))) return signalPassFailure();
    }
    eraseUnusedBodies(getOperation());
  }
};

} // namespace
} // namespace hec
