#include "frontends/builder/Value.h"

#include "frontends/builder/Encrypted.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace hec::builder {
namespace {

constexpr int64_t kLongestDecimalPower = 20;
/// Rings that differ in one late modulus must still be told apart.
constexpr size_t kRingLimit = 2000;

std::string spellInteger(const BigInt &value, size_t limit) {
  if (isPowerOfTwo(value) && bitLength(value) > kLongestDecimalPower)
    return formatv("2**{0}", bitLength(value) - 1);
  if (mpz_sizeinbase(value.get_mpz_t(), 10) > limit)
    return formatv("{0}<{1} bits>", value < 0 ? "-" : "", bitLength(value));
  return value.get_str();
}

/// With `labels`, each item follows its name.
std::string spellItems(llvm::ArrayRef<Value> items, size_t limit,
                       llvm::ArrayRef<Callable::Parameter> labels = {}) {
  std::string text;
  for (auto [index, item] : llvm::enumerate(items)) {
    if (index != 0) text += ", ";
    if (text.size() > limit) return text + "...";
    if (!labels.empty()) text += labels[index].name + ": ";
    // Lists that share their parts can stand for far more items than memory holds.
    text += spell(item, partsOf(item) ? limit - std::min(limit, text.size()) : limit);
  }
  return text;
}

std::string spellRing(poly::ElementType ring) {
  std::vector<Value> moduli;
  for (poly::BigAttr modulus : ring.getModuli()) moduli.emplace_back(modulus.getValue());
  std::string basis = spellItems(moduli, kRingLimit);
  if (moduli.size() > 1) basis = "[" + basis + "]";
  if (!ring.getRoots().empty())
    basis += formatv(", roots=[{0}]", llvm::iterator_range(ring.getRoots()));
  if (ring.getCyclic()) basis += ", cyclic=true";
  return formatv("Ring({0}, {1})", ring.getDegree(), basis);
}

llvm::StringRef spellQualifier(Qualifier qualifier) {
  switch (qualifier) {
  case Qualifier::Ntt: return "ntt";
  case Qualifier::Key: return "key";
  case Qualifier::Secret: return "secret";
  }
  llvm_unreachable("unknown qualifier");
}

} // namespace

int64_t Value::bytes() const {
  constexpr size_t kSmallestBlock = 24;
  auto heapOf = [](const BigInt &number) {
    return kSmallestBlock + mpz_size(number.get_mpz_t()) * sizeof(mp_limb_t);
  };
  size_t heap = 0;
  if (const auto *integer = as<BigInt>()) heap = heapOf(*integer);
  if (const auto *text = as<std::string>()) heap = text->size();
  if (const auto *real = as<Real>())
    heap = heapOf(real->exact().get_num()) + heapOf(real->exact().get_den());
  return static_cast<int64_t>(sizeof(Value) + heap);
}

int64_t bytesOf(llvm::ArrayRef<Value> values) {
  return llvm::sum_of(llvm::map_range(values, [](const Value &each) { return each.bytes(); }));
}

std::optional<BigInt> Value::asInteger() const {
  if (const auto *integer = as<BigInt>()) return *integer;
  if (const auto *truth = as<bool>()) return BigInt(*truth ? 1 : 0);
  return std::nullopt;
}

std::optional<Rational> Value::asNumber() const {
  if (const auto *real = as<Real>()) return real->exact();
  if (std::optional<BigInt> integer = asInteger()) return Rational(*integer);
  return std::nullopt;
}

poly::ElementType Value::asRing() const {
  const auto *type = as<mlir::Type>();
  return type ? llvm::dyn_cast<poly::ElementType>(*type) : nullptr;
}

mlir::Value Value::asPolynomial() const {
  const auto *value = as<mlir::Value>();
  return value && !value->getType().isInteger() ? *value : nullptr;
}

mlir::Value Value::asRunTimeInt() const {
  const auto *value = as<mlir::Value>();
  return value && value->getType().isInteger() ? *value : nullptr;
}

Value RecordKind::invoke(Builder &builder, std::vector<Value> arguments) const {
  auto record = std::make_shared<Record>();
  record->kind = std::static_pointer_cast<const RecordKind>(shared_from_this());
  builder.enclose(*record, arguments);
  record->fields = std::move(arguments);
  return record;
}

const std::vector<Value> *partsOf(const Value &value) {
  if (const auto *record = value.as<Record>()) return &record->fields;
  if (const auto *sequence = value.as<Sequence>()) return &sequence->items;
  return nullptr;
}

Value withParts(Builder &builder, const Value &whole, std::vector<Value> parts) {
  if (const auto *record = whole.as<Record>())
    return record->kind->invoke(builder, std::move(parts));
  return builder.sequence(std::move(parts), whole.as<Sequence>()->isTuple);
}

std::string spell(const Value &value, size_t limit) {
  if (const auto *truth = value.as<bool>()) return *truth ? "true" : "false";
  if (const auto *integer = value.as<BigInt>()) return spellInteger(*integer, limit);
  if (const auto *real = value.as<Real>()) return real->str();
  if (const auto *text = value.as<std::string>())
    return '"' + text->substr(0, limit) + (text->size() > limit ? "...\"" : "\"");
  if (const auto *runTime = value.as<mlir::Value>())
    return "<" + describeValueOf(runTime->getType()) + ">";
  if (poly::ElementType ring = value.asRing()) return spellRing(ring);
  if (value.as<mlir::Type>()) return "int";
  if (const auto *sequence = value.as<Sequence>()) {
    std::string items = spellItems(sequence->items, limit);
    if (!sequence->isTuple) return "[" + items + "]";
    return "(" + items + (sequence->items.size() == 1 ? ",)" : ")");
  }
  if (const auto *record = value.as<Record>())
    return record->kind->name + " { " +
           spellItems(record->fields, limit, record->kind->parameters) + " }";
  if (const auto *callable = value.as<Callable>()) return callable->name;
  if (const auto *family = value.as<Family>()) return family->name;
  if (const auto *module = value.as<Module>()) return module->path;
  if (const auto *array = value.as<ArrayOf>())
    return formatv("[{0}; {1}]", spell(array->item, limit), array->size);
  if (const auto *qualified = value.as<Qualified>())
    return formatv("{0} {1}", spellQualifier(qualified->qualifier), spell(qualified->type, limit));
  return "nothing";
}

std::string describe(const Value &value) {
  if (const auto *runTime = value.as<mlir::Value>()) return describeValueOf(runTime->getType());
  if (const auto *sequence = value.as<Sequence>())
    return (sequence->isTuple ? "a tuple of " : "a list of ") +
           counted(sequence->items.size(), "item");
  if (isEncrypted(value)) return "an encrypted vector";
  if (isEncryptedType(value)) return "the type of an encrypted vector";
  if (const auto *record = value.as<Record>()) return "a " + record->kind->name + " record";
  if (value.isNone()) return "nothing (a function that ended with no return)";
  const char *kind = value.as<bool>()          ? "the truth value "
                     : value.as<BigInt>()      ? "the integer "
                     : value.as<Real>()        ? "the real "
                     : value.as<std::string>() ? "the string "
                     : value.asRing()          ? "the ring "
                     : value.as<RecordKind>()  ? "the record name "
                     : value.as<Callable>()    ? "the function "
                     : value.as<Family>()      ? "the family "
                     : value.as<Module>()      ? "the module "
                                               : "the type ";
  return kind + spell(value);
}

std::string describeValueOf(mlir::Type type) {
  if (auto ring = llvm::dyn_cast<poly::ElementType>(type))
    return "an element of " + spellRing(ring);
  if (type.isInteger()) return "a run-time int";
  return formatv("an integer polynomial of degree {0}", poly::degreeOf(type));
}

std::string counted(size_t count, llvm::StringRef noun) {
  return formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string suggest(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> candidates) {
  auto distance = [&](llvm::StringRef other) { return name.edit_distance_insensitive(other); };
  const auto *best = std::ranges::min_element(candidates, {}, distance);
  if (best == candidates.end() || distance(*best) > name.size() / 3) return "";
  return formatv("; did you mean '{0}'?", *best);
}

} // namespace hec::builder
