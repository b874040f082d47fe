// Records the interface's key groups in the IR, before later passes change what depends on what.

#include "compiler/Analysis/Functions.h"
#include "compiler/Analysis/Interface.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_GROUPKEYS
#include "compiler/Passes.h.inc"

namespace {

using poly::PolyDialect;
using rns::RNSDialect;

void declarePreparer(SymbolTable &symbols, const KeyGroup &group, int64_t number) {
  OpBuilder builder(symbols.getOp()->getContext());
  Location loc = symbols.getOp()->getLoc();
  auto types = llvm::map_to_vector(group.keys, [](const Parameter &key) { return key.type; });
  auto preparer =
      func::FuncOp::create(loc, "prepare_" + group.name, builder.getFunctionType(types, {}));
  symbols.insert(preparer);
  preparer->setAttr(RNSDialect::kPrepares, builder.getI64IntegerAttr(number));
  for (auto [index, key] : llvm::enumerate(group.keys)) {
    preparer.setArgAttr(index, PolyDialect::kName, builder.getStringAttr(key.name));
    if (key.ntt) preparer.setArgAttr(index, PolyDialect::kNtt, builder.getUnitAttr());
    if (key.secret) preparer.setArgAttr(index, PolyDialect::kSecret, builder.getUnitAttr());
  }
  builder.setInsertionPointToEnd(preparer.addEntryBlock());
  func::ReturnOp::create(builder, loc);
}

/// Marks every loop body of a function that has secrets, and the arguments that a secret reaches
/// with that secret's name.
void markSecretsInLoops(func::FuncOp function) {
  DenseMap<Value, Attribute> names;
  for (BlockArgument argument : function.getArguments())
    if (function.getArgAttr(argument.getArgNumber(), PolyDialect::kSecret))
      names[argument] = function.getArgAttr(argument.getArgNumber(), PolyDialect::kName);
  for (Operation &op : function.front()) {
    Attribute any;
    for (Value operand : op.getOperands())
      if (Attribute name = names.lookup(operand)) any = name;
    for (Value result : op.getResults()) names[result] = any;
    auto loop = dyn_cast<poly::LoopOp>(op);
    if (!loop) continue;
    func::FuncOp body = calleeOf(loop);
    body->setAttr(PolyDialect::kSecret, UnitAttr::get(op.getContext()));
    for (auto [number, operand] : llvm::enumerate(loop.getOperands()))
      if (Attribute name = loop.carries(number) ? any : names.lookup(operand)) {
        body.setArgAttr(number, PolyDialect::kName, name);
        body.setArgAttr(number, PolyDialect::kSecret, UnitAttr::get(op.getContext()));
      }
    markSecretsInLoops(body);
  }
}

struct GroupKeys : impl::GroupKeysBase<GroupKeys> {
  void runOnOperation() override {
    const Interface interface = Interface::of(getOperation());
    SymbolTable symbols(getOperation());
    Builder builder(&getContext());
    for (const Function &exported : interface.functions) {
      auto function = symbols.lookup<func::FuncOp>(exported.name);
      if (!exported.keyGroups.empty())
        function->setAttr(
            RNSDialect::kKeyGroups,
            builder.getDenseI64ArrayAttr(llvm::to_vector_of<int64_t>(exported.keyGroups)));
      for (auto [index, argument] : llvm::enumerate(exported.arguments)) {
        if (!argument.keyGroup) continue;
        const std::vector<Parameter> &keys = interface.keyGroups[*argument.keyGroup].keys;
        auto place = llvm::find_if(keys, [&](const Parameter &key) {
          return key.name == argument.name && key.type == argument.type && key.ntt == argument.ntt;
        });
        function.setArgAttr(
            index, RNSDialect::kKeyOf,
            builder.getDenseI64ArrayAttr({*argument.keyGroup, place - keys.begin()}));
        if (argument.secret)
          function.setArgAttr(index, PolyDialect::kSecret, builder.getUnitAttr());
      }
      if (hasSecrets(function)) markSecretsInLoops(function);
    }
    for (auto [number, group] : llvm::enumerate(interface.keyGroups))
      declarePreparer(symbols, group, static_cast<int64_t>(number));
  }
};

} // namespace
} // namespace hec
