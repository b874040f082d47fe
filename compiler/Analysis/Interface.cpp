#include "compiler/Analysis/Interface.h"

#include "compiler/Analysis/Functions.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace hec {
namespace {

using poly::PolyDialect;

Parameter readParameter(Type type, DictionaryAttr attributes, const Twine &defaultName) {
  if (!attributes) attributes = DictionaryAttr::get(type.getContext());
  auto name = attributes.getAs<StringAttr>(PolyDialect::kName);
  return {.name = name ? name.str() : defaultName.str(),
          .type = type,
          .ntt = attributes.contains(PolyDialect::kNtt),
          .secret = attributes.contains(PolyDialect::kSecret),
          .keyGroup = std::nullopt};
}

/// Numbers the keys of a program, and joins those that some value depends on together.
class KeyClasses {
public:
  unsigned add(const Parameter &key) {
    auto name = StringAttr::get(key.type.getContext(), key.name);
    auto [entry, isNew] = numbers.try_emplace({name, key.type, key.ntt}, keys.size());
    if (isNew) keys.push_back(key);
    classes.grow(keys.size());
    keys[entry->second].secret |= key.secret;
    return entry->second;
  }

  /// `sources` maps each value that depends on keys alone to one of those keys, and each constant
  /// to nothing. It starts with the key arguments.
  void joinThrough(func::FuncOp function, DenseMap<Value, std::optional<unsigned>> sources) {
    auto isKnown = [&](Value value) { return sources.contains(value); };
    for (Operation &op : function.getOps()) {
      if (auto loop = dyn_cast<poly::LoopOp>(op)) {
        func::FuncOp body = calleeOf(loop);
        DenseMap<Value, std::optional<unsigned>> inner;
        for (auto [number, operand] : llvm::enumerate(loop.getOperands()))
          if (!loop.carries(number) && isKnown(operand))
            inner[body.getArgument(number)] = sources.lookup(operand);
        joinThrough(body, std::move(inner));
      }
      if (op.getNumResults() == 0 || !llvm::all_of(op.getOperands(), isKnown)) continue;
      std::optional<unsigned> source;
      for (Value operand : op.getOperands())
        if (std::optional<unsigned> key = sources.lookup(operand))
          source = classes.join(source.value_or(*key), *key);
      for (Value result : op.getResults()) sources[result] = source;
    }
  }

  /// Ends the joining. Groups come in the order of their first keys.
  std::vector<KeyGroup> makeGroups() {
    classes.compress();
    std::vector<KeyGroup> groups(classes.getNumClasses());
    for (auto [number, key] : llvm::enumerate(keys)) {
      key.keyGroup = groupOf(number);
      groups[groupOf(number)].keys.push_back(key);
    }
    llvm::StringSet<> taken;
    for (KeyGroup &group : groups) {
      std::string stem = group.keys.front().name;
      if (group.keys.size() > 1) stem += "_" + group.keys.back().name;
      group.name = stem;
      for (unsigned suffix = 2; !taken.insert(group.name).second; ++suffix)
        group.name = stem + "_" + std::to_string(suffix);
    }
    return groups;
  }

  /// A key that any function takes as a secret is one in all of them.
  bool isSecret(unsigned key) const { return keys[key].secret; }

  unsigned groupOf(unsigned key) const { return classes[key]; }

private:
  std::vector<Parameter> keys;
  DenseMap<std::tuple<StringAttr, Type, unsigned>, unsigned> numbers;
  llvm::IntEqClasses classes;
};

/// Leaves each key's own number in its `keyGroup`, since groups are known only at the end.
Function readFunction(func::FuncOp op, KeyClasses &keys) {
  Function function;
  function.name = op.getName();
  if (auto member = op->getAttrOfType<ArrayAttr>(PolyDialect::kMember))
    function.member = {.family = cast<StringAttr>(member[0]).str(),
                       .index = cast<StringAttr>(member[1]).str(),
                       .value = cast<IntegerAttr>(member[2]).getInt()};
  DenseMap<Value, std::optional<unsigned>> sources;
  for (auto [index, type] : llvm::enumerate(op.getArgumentTypes())) {
    Parameter argument = readParameter(type, op.getArgAttrDict(index), "arg" + Twine(index));
    if (op.getArgAttr(index, PolyDialect::kKey))
      sources[op.getArgument(index)] = argument.keyGroup = keys.add(argument);
    function.arguments.push_back(std::move(argument));
  }
  for (auto [index, type] : llvm::enumerate(op.getResultTypes()))
    function.results.push_back(
        readParameter(type, op.getResultAttrDict(index), "result" + Twine(index)));
  keys.joinThrough(op, std::move(sources));
  return function;
}

} // namespace

Interface Interface::of(ModuleOp module) {
  Interface interface;
  KeyClasses keys;
  for (auto op : module.getOps<func::FuncOp>())
    if (op.isPublic()) interface.functions.push_back(readFunction(op, keys));

  interface.keyGroups = keys.makeGroups();
  for (Function &function : interface.functions) {
    llvm::SetVector<unsigned, std::vector<unsigned>> groups;
    for (Parameter &argument : function.arguments) {
      if (!argument.keyGroup) continue;
      argument.secret = keys.isSecret(*argument.keyGroup);
      argument.keyGroup = keys.groupOf(*argument.keyGroup);
      groups.insert(*argument.keyGroup);
    }
    function.keyGroups = groups.takeVector();
  }
  return interface;
}

} // namespace hec
