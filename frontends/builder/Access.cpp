// Subscripts, attributes and calls.

#include "frontends/builder/Operators.h"

#include "llvm/ADT/StringExtras.h"

namespace hec::builder {
namespace {

using Members = std::vector<std::pair<llvm::StringRef, Value>>;

/// The positions that a slice picks from `size` items.
std::vector<int64_t> slicePositions(Builder &builder, int64_t size, const Value &start,
                                    const Value &stop, const Value &step) {
  int64_t stride = step.isNone() ? 1 : builder.smallInteger(step, "the step of a slice");
  if (stride == 0) builder.fail("the step of a slice cannot be zero");
  stride = std::clamp(stride, -size - 1, size + 1);
  bool forward = stride > 0;
  int64_t low = forward ? 0 : -1;
  int64_t high = low + size;
  auto resolve = [&](const Value &bound, int64_t fallback) {
    if (bound.isNone()) return fallback;
    BigInt position = builder.integer(bound, "the bound of a slice");
    if (position < 0) position += size;
    return std::clamp<BigInt>(position, low, high).get_si();
  };
  int64_t first = resolve(start, forward ? low : high);
  int64_t last = resolve(stop, forward ? high : low);
  std::vector<int64_t> positions;
  for (int64_t i = first; forward ? i < last : i > last; i += stride) positions.push_back(i);
  return positions;
}

int64_t checkedPosition(Builder &builder, int64_t size, const Value &position) {
  BigInt number = builder.integer(position, "an index");
  if (number < -size || number >= size)
    builder.fail("index {0} is out of range for {1}", spell(position), counted(size, "item"));
  return floorMod(number, size).get_si();
}

Members ringMembers(Builder &builder, poly::ElementType ring) {
  std::vector<Value> moduli;
  builder.spend(std::ssize(ring.getModuli()) * std::ssize(ring.getModuli()) / kBytesInStep);
  for (poly::BigAttr modulus : ring.getModuli()) moduli.emplace_back(modulus.getValue());
  return {{"degree", BigInt(ring.getDegree())},
          {"modulus", ring.getModulus()},
          {"moduli", builder.list(std::move(moduli))}};
}

Members membersOf(Builder &builder, const Value &object) {
  if (poly::ElementType ring = object.asRing()) return ringMembers(builder, ring);
  Members members;
  if (const auto *record = object.as<Record>())
    for (auto [field, value] : llvm::zip(record->kind->parameters, record->fields))
      members.emplace_back(field.name, value);
  if (const auto *module = object.as<Module>())
    members.assign(module->members.begin(), module->members.end());
  if (mlir::Value polynomial = object.asPolynomial()) {
    mlir::Type type = polynomial.getType();
    members.emplace_back("degree", BigInt(poly::degreeOf(type)));
    if (llvm::isa<poly::ElementType>(type)) members.emplace_back("ring", type);
  }
  return members;
}

std::string signatureOf(const Callable &callee) {
  auto names = llvm::map_range(callee.parameters, [](const auto &each) { return each.name; });
  return callee.name + "(" + llvm::join(names, ", ") + ")";
}

/// One value for each parameter, in order.
std::vector<Value> bind(Builder &builder, const Callable &callee, Arguments arguments) {
  if (callee.isVariadic && arguments.named.empty()) return std::move(arguments.positional);
  if (callee.isVariadic) builder.fail("{0} takes no named arguments", callee.name);
  size_t count = callee.parameters.size();
  if (arguments.positional.size() > count)
    builder.fail("{0} takes {1}, not {2}", signatureOf(callee), counted(count, "argument"),
                 arguments.positional.size());

  builder.spend(std::ssize(arguments.named) * std::ssize(callee.parameters) / kBytesInStep);
  std::vector<std::optional<Value>> given(count);
  std::ranges::move(arguments.positional, given.begin());
  for (auto &[name, value] : arguments.named) {
    auto found = std::ranges::find(callee.parameters, name, &Callable::Parameter::name);
    if (found == callee.parameters.end())
      builder.fail("{0} has no '{1}'", signatureOf(callee), name);
    std::optional<Value> &slot = given[found - callee.parameters.begin()];
    if (slot) builder.fail("{0} is given '{1}' twice", signatureOf(callee), name);
    slot = std::move(value);
  }

  std::vector<Value> values;
  for (auto [parameter, slot] : llvm::zip(callee.parameters, given)) {
    if (!slot) slot = parameter.fallback;
    if (!slot) builder.fail("{0} needs a value for '{1}'", signatureOf(callee), parameter.name);
    builder.spendOn(*slot);
    values.push_back(std::move(*slot));
  }
  return values;
}

} // namespace

Value index(Builder &builder, const Value &sequence, const Value &position) {
  if (const auto *family = sequence.as<Family>()) {
    for (const auto &[value, member] : family->members)
      if (value == builder.integer(position, "the index of a family")) return member;
    builder.fail("{0} has no member {1}; it has {2}", family->name, spell(position),
                 llvm::make_first_range(family->members));
  }
  if (const auto *text = sequence.as<std::string>())
    return text->substr(checkedPosition(builder, std::ssize(*text), position), 1);
  llvm::ArrayRef<Value> items = builder.items(sequence, "what is indexed");
  return items[checkedPosition(builder, std::ssize(items), position)];
}

Value slice(Builder &builder, const Value &sequence, const Value &start, const Value &stop,
            const Value &step) {
  auto pick = [&](const auto &items, auto picked) {
    for (int64_t position : slicePositions(builder, std::ssize(items), start, stop, step))
      picked.push_back(items[position]);
    return picked;
  };
  if (const auto *text = sequence.as<std::string>()) return pick(*text, std::string());
  std::vector<Value> items = pick(builder.items(sequence, "what is sliced"), std::vector<Value>());
  return builder.sequence(std::move(items), sequence.as<Sequence>()->isTuple);
}

Value member(Builder &builder, const Value &object, llvm::StringRef name) {
  // The common cases copy nothing else.
  if (const auto *record = object.as<Record>()) {
    builder.spend(std::ssize(record->fields) / kBytesInStep);
    for (auto [field, value] : llvm::zip(record->kind->parameters, record->fields))
      if (field.name == name) return value;
  }
  if (const auto *module = object.as<Module>())
    if (auto found = module->members.find(name); found != module->members.end())
      return found->second;
  if (poly::ElementType ring = object.asRing(); ring && name == "degree")
    return BigInt(ring.getDegree());
  Members members = membersOf(builder, object);
  for (auto &[candidate, value] : members)
    if (candidate == name) return std::move(value);
  std::string names = llvm::join(llvm::make_first_range(members), ", ");
  builder.fail("{0} has no '{1}'{2}", describe(object), name,
               members.empty() ? "" : "; it has " + names);
}

Value call(Builder &builder, const Value &callee, Arguments arguments) {
  constexpr int64_t kStepsInCall = 4;
  builder.spend(kStepsInCall);
  if (const auto *callable = callee.as<Callable>())
    return callable->invoke(builder, bind(builder, *callable, std::move(arguments)));
  if (callee.as<Family>())
    builder.fail("name a member of the family, as in {0}[l](...)", spell(callee));
  if (!callee.as<mlir::Type>()) builder.fail("cannot call {0}", describe(callee));
  if (arguments.positional.size() != 1 || !arguments.named.empty())
    builder.fail("{0} converts exactly one value", spell(callee));
  const Value &input = arguments.positional.front();
  if (poly::ElementType ring = callee.asRing()) return builder.reduce(ring, input);
  std::optional<Rational> number = input.asNumber();
  if (!number) builder.fail("int converts a number, not {0}", describe(input));
  return BigInt(*number);
}

} // namespace hec::builder
