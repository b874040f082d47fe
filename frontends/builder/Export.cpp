#include "frontends/builder/Export.h"

#include "compiler/Analysis/Application.h"
#include "compiler/Analysis/Loops.h"

using llvm::formatv;

namespace hec::builder {
namespace {

std::string partName(const Value &whole, size_t index) {
  const auto *record = whole.as<Record>();
  return record ? record->kind->parameters[index].name : std::to_string(index);
}

/// Moves the qualifiers around a tuple onto its items.
std::optional<std::vector<Value>> tupleItems(Builder &builder, const Value &type) {
  if (const auto *sequence = type.as<Sequence>()) return sequence->items;
  const auto *qualified = type.as<Qualified>();
  if (!qualified) return std::nullopt;
  std::optional<std::vector<Value>> items = tupleItems(builder, qualified->type);
  if (items)
    for (Value &item : *items) item = qualify(builder, qualified->qualifier, item);
  return items;
}

/// Also within loops, whose bodies keep all their values until the export is finished.
void eraseAllUnused(mlir::func::FuncOp function) {
  eraseUnused(function);
  for (auto loop : function.getOps<poly::LoopOp>()) eraseAllUnused(calleeOf(loop));
}

std::string nameOf(llvm::StringRef name, const std::optional<Member> &member) {
  return member ? formatv("{0}[{1}]", name, member->value).str() : name.str();
}

/// What a C function's parameters depend on, in words.
std::vector<std::string> outlineOf(mlir::func::FuncOp function) {
  std::vector<std::string> lines;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto has = [&](llvm::StringRef name) { return function.getArgAttr(index, name) != nullptr; };
    std::string kind = spell(poly::itemTypeOf(type));
    if (has(poly::PolyDialect::kKey))
      kind = formatv("key {0}{1}", has(poly::PolyDialect::kNtt) ? "ntt " : "",
                     llvm::isa<poly::ArrayType>(type)
                         ? formatv("[{0}; {1}]", kind, poly::itemCountOf(type)).str()
                         : kind);
    else if (!type.isInteger())
      kind = poly::itemTypeOf(type).isInteger() ? "an array of ints" : "ring elements";
    lines.push_back(formatv(
        "takes '{0}' as {1}",
        function.getArgAttrOfType<mlir::StringAttr>(index, poly::PolyDialect::kName).getValue(),
        kind));
  }
  lines.push_back("gives " + counted(function.getNumResults(), "result"));
  return lines;
}

} // namespace

struct Export::Leaf {
  std::string name;
  mlir::Type item = nullptr;
  /// The product of the sizes of the arrays around it.
  std::optional<int64_t> count = std::nullopt;
  bool ntt = false;
  bool key = false;
  bool secret = false;
  mlir::Value argument = nullptr;
  /// The items extracted from an argument, or gathered for a result.
  llvm::SmallVector<mlir::Value> items = {};

  mlir::Type type() const {
    return count ? poly::ArrayType::get(item.getContext(), item, *count) : item;
  }

  mlir::DictionaryAttr attributes(mlir::Builder &ir) const {
    mlir::NamedAttrList list;
    list.set(poly::PolyDialect::kName, ir.getStringAttr(name));
    if (ntt) list.set(poly::PolyDialect::kNtt, ir.getUnitAttr());
    if (key) list.set(poly::PolyDialect::kKey, ir.getUnitAttr());
    if (secret) list.set(poly::PolyDialect::kSecret, ir.getUnitAttr());
    return list.getDictionary(ir.getContext());
  }
};

Value arrayOf(Builder &builder, const Value &item, const Value &size) {
  auto array = std::make_shared<ArrayOf>();
  builder.enclose(*array, item);
  array->item = item;
  array->size = builder.smallInteger(size, "the size of an array");
  if (array->size < 1) builder.fail("an array needs at least one item, not {0}", array->size);
  return array;
}

Value qualify(Builder &builder, Qualifier qualifier, const Value &type) {
  auto qualified = std::make_shared<Qualified>();
  builder.enclose(*qualified, type);
  qualified->qualifier = qualifier;
  qualified->type = type;
  return qualified;
}

std::vector<int64_t> familyIndices(Builder &builder, const Value &values) {
  std::vector<int64_t> indices;
  const llvm::ArrayRef<Value> items = builder.items(values, "the values of a family");
  builder.checkLimit(items.size(), kMostExports, "this family would have", "members");
  for (const Value &value : items) {
    builder.spend(std::ssize(indices) / kBytesInStep);
    const int64_t index = builder.smallInteger(value, "the index of a family");
    if (llvm::is_contained(indices, index))
      builder.fail("the family has the index {0} twice", index);
    indices.push_back(index);
  }
  if (indices.empty()) builder.fail("a family needs at least one member");
  return indices;
}

Export::Export(Builder &builder, llvm::StringRef name, const std::optional<Member> &member)
    : encrypted(builder, *this), builder(builder),
      signature{.name = nameOf(name, member), .member = member} {
  if (builder.isInExport()) builder.fail("an export cannot be defined inside another");
  builder.checkLimit(builder.exported.size() + 1, kMostExports, "the program would have",
                     "exports");
  if (builder.module.lookupSymbol(signature.name))
    builder.fail("there is already an export named '{0}'; rename one", signature.name);
  mlir::OpBuilder &ir = builder.ir;
  function =
      mlir::func::FuncOp::create(builder.location(), signature.name, ir.getFunctionType({}, {}));
  if (member)
    function->setAttr(
        poly::PolyDialect::kMember,
        ir.getArrayAttr({ir.getStringAttr(member->family), ir.getStringAttr(member->index),
                         ir.getI64IntegerAttr(member->value)}));
  builder.module.push_back(function);
  ir.setInsertionPointToEnd(function.addEntryBlock());
  builder.frames.emplace_back(&function.front());
  builder.current = this;
}

void Export::leave() {
  builder.ir.clearInsertionPoint();
  builder.frames.clear();
  builder.bounds = {};
  builder.current = nullptr;
}

Export::~Export() {
  leave();
  if (finished) {
    eraseUnusedBodies(builder.module);
    return;
  }
  // An operation that was refused may use a value of another of these functions.
  auto made = llvm::make_range(function->getIterator(), builder.module.end());
  for (mlir::Operation &op : made) op.dropAllReferences();
  for (mlir::Operation &op : llvm::make_early_inc_range(made)) op.erase();
}

void Export::checkAgainstFamily() const {
  if (!signature.member || builder.exported.empty()) return;
  const Signature &last = builder.exported.back();
  if (!last.member || last.member->family != signature.member->family) return;
  const std::vector<std::string> own = outlineOf(function),
                                 theirs = outlineOf(
                                     builder.module.lookupSymbol<mlir::func::FuncOp>(last.name));
  if (auto [mine, other] = std::ranges::mismatch(own, theirs); mine != own.end())
    builder.fail("a family is one entry point with one set of keys, but {0} {1}, and {2} {3}",
                 last.name, *other, signature.name, *mine);
}

void Export::collectLeaves(const Value &type, Leaf leaf, std::vector<Leaf> &leaves) const {
  if (const auto *qualified = type.as<Qualified>()) {
    leaf.ntt |= qualified->qualifier == Qualifier::Ntt;
    leaf.key |= qualified->qualifier == Qualifier::Key;
    leaf.secret |= qualified->qualifier == Qualifier::Secret;
    return collectLeaves(qualified->type, leaf, leaves);
  }
  if (const auto *array = type.as<ArrayOf>()) {
    builder.checkItems(BigInt(leaf.count.value_or(1)) * array->size);
    leaf.count = leaf.count.value_or(1) * array->size;
    return collectLeaves(array->item, leaf, leaves);
  }
  if (const std::vector<Value> *parts = partsOf(type); parts && !parts->empty()) {
    for (auto [index, part] : llvm::enumerate(*parts)) {
      Leaf inner = leaf;
      inner.name += "_" + partName(type, index);
      collectLeaves(part, inner, leaves);
    }
    return;
  }
  if (const auto *kind = type.as<RecordKind>())
    builder.fail("give each field of {0} a type, as in {0} {{ {1}: R, ... }", kind->name,
                 kind->parameters.front().name);
  if (!type.as<mlir::Type>())
    builder.fail("expected a type (a ring, int, [T; n], or a record or tuple of types), not {0}",
                 describe(type));
  if (leaf.ntt && !type.asRing()) builder.fail("only ring elements have an NTT form; remove 'ntt'");
  if (leaf.ntt && !type.asRing().hasNtt())
    builder.fail("{0} has no NTT, which needs every modulus to be a prime = 1 mod {1}; remove "
                 "'ntt', or take the moduli from primes(N, [bits...])",
                 spell(type), type.asRing().getRootOrder());
  leaf.item = *type.as<mlir::Type>();
  builder.checkLimit(leaves.size() + 1, kMostArguments, "this type has at least",
                     "parts outside arrays");
  builder.checkLimit(poly::boundaryBytes(leaf.type()), kMostArgumentBytes,
                     "a value of this type takes", "bytes");
  leaves.push_back(std::move(leaf));
}

Value Export::unpack(const Value &type, Leaf *&next) {
  if (const auto *qualified = type.as<Qualified>()) return unpack(qualified->type, next);
  std::vector<Value> values;
  if (const auto *array = type.as<ArrayOf>()) {
    Leaf *first = next;
    for (int64_t i = 0; i < array->size; ++i) {
      next = first;
      values.push_back(unpack(array->item, next));
    }
    return builder.list(std::move(values));
  }
  if (const std::vector<Value> *parts = partsOf(type)) {
    for (const Value &part : *parts) values.push_back(unpack(part, next));
    return withParts(builder, type, std::move(values));
  }
  Leaf &leaf = *next++;
  if (!leaf.count) return leaf.argument;
  leaf.items.push_back(
      builder.create<poly::ExtractOp>(leaf.item, leaf.argument, leaf.items.size()));
  return leaf.items.back();
}

Value Export::addArgument(llvm::StringRef name, const Value &type) {
  const bool isInput = EncryptedExport::takes(type);
  if (!signature.arguments.empty() && isInput != encrypted.isUsed())
    builder.fail("a program over encrypted vectors takes nothing else; make the other arguments "
                 "vectors too, or constants");
  if (!isInput) return addPlainArgument(name, type);
  if (signature.member || applicationOf(builder.module))
    builder.fail("only one export may take encrypted vectors; give each program a file");
  return encrypted.addInput(name, type);
}

Value Export::addPlainArgument(llvm::StringRef name, const Value &type) {
  std::vector<Leaf> leaves;
  collectLeaves(type, {.name = name.str()}, leaves);
  for (Leaf &leaf : leaves) {
    if (!argumentNames.insert(leaf.name).second)
      builder.fail("two arguments are named '{0}' once records are flattened; rename one",
                   leaf.name);
    unsigned index = function.getNumArguments();
    builder.checkLimit(index + 1, kMostArguments, "this export would have", "arguments");
    // MLIR keeps each list of types and attributes that the function has had.
    builder.retain(int64_t{2} * index * int64_t{sizeof(void *)});
    if (failed(function.insertArgument(index, leaf.type(), leaf.attributes(builder.ir),
                                       builder.location())))
      llvm_unreachable("a func.func takes any argument");
    leaf.argument = function.getArgument(index);
  }
  signature.arguments.emplace_back(name, type);
  Leaf *next = leaves.data();
  return unpack(type, next);
}

void Export::declareResult(const Value &type) {
  if (encrypted.isUsed())
    signature.result = type;
  else
    declarePlainResult(type);
}

void Export::declarePlainResult(const Value &type) {
  std::vector<Leaf> leaves;
  collectLeaves(type, {}, leaves);
  for (const Leaf &leaf : leaves) {
    if (leaf.key) builder.fail("only arguments can be keys; remove 'key' from the result");
    if (leaf.item.isInteger()) builder.fail("an export returns ring elements, not int");
  }
  signature.result = type;
}

Value Export::inferType(const Value &value) const {
  if (const std::vector<Value> *parts = partsOf(value); parts && !parts->empty()) {
    if (const auto *list = value.as<Sequence>(); list && !list->isTuple)
      return arrayOf(builder, inferType(parts->front()), BigInt(parts->size()));
    std::vector<Value> types;
    for (const Value &part : *parts) types.push_back(inferType(part));
    return withParts(builder, value, std::move(types));
  }
  mlir::Value element = value.asPolynomial();
  if (!element || !llvm::isa<poly::ElementType>(element.getType()))
    builder.fail("an export returns ring elements, not {0}{1}", describe(value),
                 element ? "; reduce it with R(z)" : "");
  return element.getType();
}

void Export::pack(const Value &type, const Value &value, const std::string &path, Leaf *&next) {
  builder.spend(std::ssize(path));
  if (const auto *qualified = type.as<Qualified>()) return pack(qualified->type, value, path, next);
  auto expect = [&](bool matches, auto wanted) {
    if (matches) return;
    builder.fail(
        "{0} is declared as {1}, but is {2}{3}", path, wanted(), describe(value),
        value.asPolynomial() && type.asRing() ? "; convert it with R(x), or declare its ring" : "");
  };
  const auto *sequence = value.as<Sequence>();
  if (const auto *array = type.as<ArrayOf>()) {
    expect(sequence && std::ssize(sequence->items) == array->size,
           [&] { return "an array of " + counted(array->size, "item"); });
    Leaf *first = next;
    for (auto [index, item] : llvm::enumerate(*partsOf(value))) {
      next = first;
      pack(array->item, item, formatv("{0}[{1}]", path, index), next);
    }
    return;
  }
  if (const std::vector<Value> *parts = partsOf(type)) {
    const auto *record = type.as<Record>();
    expect(record ? value.as<Record>() && value.as<Record>()->kind == record->kind
                  : sequence && sequence->items.size() == parts->size(),
           [&] { return describe(type); });
    for (auto [index, part, item] : llvm::enumerate(*parts, *partsOf(value)))
      pack(part, item, formatv(record ? "{0}.{1}" : "{0}[{1}]", path, partName(type, index)), next);
    return;
  }
  mlir::Value polynomial = value.asPolynomial();
  expect(polynomial ? polynomial.getType() == next->item : value.asInteger().has_value(),
         [&] { return describeValueOf(next->item); });
  next->items.push_back(builder.promote(next->item, value));
  builder.checkCurrent(next->items.back());
  ++next;
}

std::vector<Export::Leaf> Export::resultLeaves(llvm::ArrayRef<std::string> names) const {
  std::vector<Leaf> leaves;
  std::optional<std::vector<Value>> items = tupleItems(builder, signature.result);
  if (items && items->size() == names.size())
    for (auto [item, name] : llvm::zip(*items, names)) collectLeaves(item, {.name = name}, leaves);
  else if (!items && names.size() == 1)
    collectLeaves(signature.result, {.name = names.front()}, leaves);
  return leaves;
}

std::vector<Export::Leaf> Export::namedResultLeaves(llvm::ArrayRef<std::string> preferred) const {
  auto usable = [&](const std::vector<Leaf> &leaves) {
    llvm::StringSet<> taken = argumentNames;
    return !leaves.empty() &&
           llvm::all_of(leaves, [&](const Leaf &leaf) { return taken.insert(leaf.name).second; });
  };
  std::vector<Leaf> leaves = resultLeaves(preferred);
  if (usable(leaves)) return leaves;

  std::optional<std::vector<Value>> items = tupleItems(builder, signature.result);
  for (llvm::StringRef stem : {"result", "output"}) {
    std::vector<std::string> names(items ? items->size() : 1, stem.str());
    if (items)
      for (auto [index, name] : llvm::enumerate(names)) name += std::to_string(index);
    leaves = resultLeaves(names);
    if (usable(leaves)) return leaves;
  }
  builder.fail("the results have no free names; return variables that no argument is named after");
}

void Export::finish(const Value &result, llvm::ArrayRef<std::string> names) {
  if (result.isNone())
    builder.fail("'{0}' returns nothing; end it with 'return'", function.getSymName());
  if (!encrypted.isUsed()) return finishPlain(result, names);
  const auto [elements, type] = encrypted.close(result, signature.result);
  declarePlainResult(type);
  finishPlain(elements, {});
  leave();
  encrypted.addClient(signature.name, builder.module);
}

void Export::finishPlain(const Value &result, llvm::ArrayRef<std::string> names) {
  if (signature.result.isNone()) declarePlainResult(inferType(result));
  std::vector<Leaf> leaves = namedResultLeaves(names);
  Leaf *next = leaves.data();
  pack(signature.result, result, "result", next);

  llvm::SmallVector<mlir::Value> operands;
  llvm::SmallVector<mlir::DictionaryAttr> attributes;
  for (const Leaf &leaf : leaves) {
    operands.push_back(leaf.count ? builder.gather(leaf.items) : leaf.items.front());
    attributes.push_back(leaf.attributes(builder.ir));
  }
  auto exit = mlir::func::ReturnOp::create(builder.ir, builder.location(), operands);
  function.setType(builder.ir.getFunctionType(function.getArgumentTypes(), exit.getOperandTypes()));
  function.setAllResultAttrs(attributes);
  checkAgainstFamily();
  eraseAllUnused(function);
  builder.exported.push_back(signature);
  finished = true;
}

} // namespace hec::builder
