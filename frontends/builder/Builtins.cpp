#include "frontends/builder/Builtins.h"

#include "dialects/Support/Primes.h"
#include "frontends/builder/Export.h"
#include "frontends/builder/Loops.h"

#include <set>

namespace hec::builder {
namespace {

using Values = llvm::ArrayRef<Value>;
using Body = Value (*)(Builder &, Values);

struct Builtin : Callable {
  Value invoke(Builder &builder, std::vector<Value> arguments) const override {
    return body(builder, arguments);
  }

  Body body = nullptr;
};

Value primes(Builder &builder, Values arguments) {
  constexpr int64_t kLongest = 64, kStepsInPrime = 512;
  // Any ring of that degree checks it.
  int64_t degree = builder.ring(arguments[0], BigInt(2)).getDegree();
  std::set<BigInt> taken;
  if (!arguments[2].isNone())
    for (const Value &avoided : builder.items(arguments[2], "'avoid'"))
      taken.insert(builder.integer(avoided, "an avoided prime"));

  // Each length resumes below its last prime.
  std::map<int64_t, uint64_t> ceilings;
  std::vector<Value> found;
  const Values lengths = builder.items(arguments[1], "the bit lengths, as in [40, 40],");
  // A search that the budget would cut short is not begun.
  builder.spend(kStepsInPrime * (std::ssize(lengths) + std::ssize(taken)));
  for (const Value &length : lengths) {
    int64_t bits = builder.smallInteger(length, "a bit length");
    if (bits < 2 || bits > kLongest)
      builder.fail("a prime has from 2 to {0} bits, not {1}", kLongest, bits);
    uint64_t &ceiling =
        ceilings.try_emplace(bits, bits == kLongest ? UINT64_MAX : 1UL << bits).first->second;
    do {
      std::optional<uint64_t> prime = nttPrimeBelow(ceiling, 1UL << (bits - 1), degree);
      if (!prime)
        builder.fail("no {0}-bit prime = 1 mod {1} is left; ask for longer primes, or fewer", bits,
                     2 * degree);
      ceiling = *prime;
    } while (taken.contains(ceiling));
    found.emplace_back(BigInt(ceiling));
  }
  return builder.list(std::move(found));
}

Value length(Builder &builder, Values arguments) {
  if (const auto *text = arguments[0].as<std::string>()) return BigInt(text->size());
  return BigInt(builder.items(arguments[0], "the argument of len").size());
}

Value range(Builder &builder, Values arguments) {
  if (arguments.empty() || arguments.size() > 3)
    builder.fail("range takes (stop), (start, stop) or (start, stop, step)");
  auto get = [&](size_t index) {
    return builder.integer(arguments[index], "an argument of range");
  };
  BigInt next = arguments.size() > 1 ? get(0) : 0;
  BigInt stop = get(arguments.size() > 1 ? 1 : 0);
  BigInt step = arguments.size() > 2 ? get(2) : 1;
  if (step == 0) builder.fail("the step of range cannot be zero");
  BigInt count = -floorDiv(next - stop, step);
  builder.checkItems(count);
  const int64_t size = count > 0 ? count.get_si() : 0;
  builder.checkRoom(size * std::max(Value(next).bytes(), Value(stop).bytes()));
  builder.spend(stepsToMultiply(next - stop, step));
  std::vector<Value> items;
  items.reserve(size);
  for (; std::ssize(items) < size; next += step) items.emplace_back(next);
  return builder.list(std::move(items));
}

Value zip(Builder &builder, Values arguments) {
  return builder.list(builder.zip("zip", arguments));
}

Value enumerate(Builder &builder, Values arguments) {
  Value count = BigInt(builder.items(arguments[0], "the argument of enumerate").size());
  return zip(builder, {range(builder, count), arguments[0]});
}

template <Binary Op> Value accumulate(Builder &builder, Values arguments) {
  Value total = arguments[1];
  for (const Value &item : builder.items(arguments[0], "the first argument"))
    total = apply(builder, Op, total, item);
  return total;
}

/// The items of a lone sequence, as in min([1, 2]), or else the arguments, as in min(1, 2).
Values spread(Builder &builder, Values arguments) {
  return arguments.size() == 1 ? builder.items(arguments[0], "a lone argument") : arguments;
}

template <Binary Beats> Value extreme(Builder &builder, Values arguments) {
  Values items = spread(builder, arguments);
  if (items.empty()) builder.fail("there is no smallest or largest of no values");
  const Value *best = items.begin();
  for (const Value &item : items.drop_front())
    if (isTrue(builder, apply(builder, Beats, item, *best))) best = &item;
  return *best;
}

/// `any` looks for a true item, and `all` for a false one.
template <bool Sought> Value search(Builder &builder, Values arguments) {
  for (const Value &item : builder.items(arguments[0], "the argument"))
    if (isTrue(builder, item) == Sought) return Sought;
  return !Sought;
}

Rational number(Builder &builder, const Value &value) {
  if (std::optional<Rational> result = value.asNumber()) return *result;
  builder.fail("expected a compile-time number, not {0}", describe(value));
}

Value absolute(Builder &builder, Values arguments) {
  return apply(builder, number(builder, arguments[0]) < 0 ? Unary::Minus : Unary::Plus,
               arguments[0]);
}

Value greatestCommonDivisor(Builder &builder, Values arguments) {
  BigInt result = 0;
  for (const Value &item : spread(builder, arguments)) {
    const BigInt next = builder.integer(item, "an argument of gcd");
    builder.spend(stepsOfGcd(result, next));
    result = gcd(result, next);
  }
  return result;
}

Value powerModulo(Builder &builder, Values arguments) {
  BigInt base = builder.integer(arguments[0], "the base");
  BigInt exponent = builder.integer(arguments[1], "the exponent");
  BigInt modulus = builder.integer(arguments[2], "the modulus");
  if (modulus < 1) builder.fail("the modulus must be positive, not {0}", spell(modulus));
  builder.spend(
      (exponent < 0 ? stepsOfGcd : stepsToMultiply)(std::max<BigInt>(abs(base), modulus), modulus));
  builder.spend(bitLength(exponent) * (1 + 2 * stepsToMultiply(modulus, modulus)));
  if (exponent < 0 && gcd(base, modulus) != 1)
    builder.fail("{0} has no inverse modulo {1}, since both are multiples of {2}", spell(base),
                 spell(modulus), spell(BigInt(gcd(base, modulus))));
  BigInt result;
  mpz_powm(result.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
  return result;
}

template <Lift Kind> Value lift(Builder &builder, Values arguments) {
  return builder.lift(Kind, arguments[0]);
}

template <Rounding Kind> Value divide(Builder &builder, Values arguments) {
  return builder.divide(Kind, arguments[0], arguments[1]);
}

class Table {
public:
  Builtin &define(llvm::StringRef name, std::initializer_list<const char *> parameters, Body body) {
    auto builtin = std::make_shared<Builtin>();
    builtin->name = name;
    for (const char *parameter : parameters) builtin->parameters.push_back({parameter, {}});
    builtin->isVariadic = builtin->parameters.empty();
    builtin->body = body;
    values.emplace(name, builtin);
    return *builtin;
  }

  /// The last parameter may be left out.
  void define(llvm::StringRef name, std::initializer_list<const char *> parameters, Body body,
              const Value &fallback) {
    define(name, parameters, body).parameters.back().fallback = fallback;
  }

  std::map<llvm::StringRef, Value> values;
};

void definePolynomialBuiltins(Table &table) {
  Builtin &ring =
      table.define("Ring", {"N", "q", "roots", "cyclic"}, [](Builder &builder, Values a) -> Value {
        if (!a[3].as<bool>()) builder.fail("'cyclic' is true or false, not {0}", describe(a[3]));
        return builder.ring(a[0], a[1], a[2], *a[3].as<bool>());
      });
  ring.parameters[2].fallback = Value();
  ring.parameters[3].fallback = Value(false);
  table.define("primes", {"N", "bits", "avoid"}, primes, Value());
  table.define("centered", {"a"}, lift<Lift::Centered>);
  table.define("unsigned", {"a"}, lift<Lift::Unsigned>);
  table.define("fast_lift", {"a"}, lift<Lift::Fast>);
  table.define("round_div", {"z", "d"}, divide<Rounding::Nearest>);
  table.define("floor_div", {"z", "d"}, divide<Rounding::Floor>);
  table.define("automorphism", {"a", "g"},
               [](Builder &builder, Values a) { return builder.automorphism(a[0], a[1]); });
  table.define("shift", {"a", "k"},
               [](Builder &builder, Values a) { return builder.shift(a[0], a[1]); });
  table.define("bound", {"z"},
               [](Builder &builder, Values a) -> Value { return builder.bound(a[0]); });
  table.define("poly", {"coefficients"},
               [](Builder &builder, Values a) { return builder.literal(a[0]); });
  table.define("map", {}, map);
  table.define("fold", {}, fold);
}

/// What the standard library's encrypted vectors are made with.
void defineVectorBuiltins(Table &table) {
  table.define("encode_constant", {"values", "N", "repeat", "scale", "t"}, encodeConstant);
  table.define("derived_key", {"steps", "type"}, [](Builder &builder, Values a) {
    Export *target = builder.encryptedExport();
    if (!target) builder.fail("only an export that takes encrypted vectors derives its keys");
    return target->encrypted.key(builder.smallInteger(a[0], "the steps"), a[1]);
  });
  table.define("kind_of", {"x"}, [](Builder &, Values a) -> Value {
    if (isEncrypted(a[0])) return std::string("vector");
    if (a[0].asNumber()) return std::string("number");
    return a[0].as<Sequence>() ? "list" : describe(a[0]);
  });
}

void defineSequenceBuiltins(Table &table) {
  table.define("len", {"items"}, length);
  table.define("range", {}, range);
  table.define("zip", {}, zip);
  table.define("enumerate", {"items"}, enumerate);
  table.define("sum", {"items", "start"}, accumulate<Binary::Add>, BigInt(0));
  table.define("product", {"items", "start"}, accumulate<Binary::Multiply>, BigInt(1));
  table.define("min", {}, extreme<Binary::Less>);
  table.define("max", {}, extreme<Binary::Greater>);
  table.define("any", {"items"}, search<true>);
  table.define("all", {"items"}, search<false>);
  table.define("str", {"x"}, [](Builder &builder, Values a) -> Value {
    if (a[0].as<std::string>()) return a[0];
    std::string text = spell(a[0], kMostItems);
    builder.spend(2 * std::ssize(text));
    return text;
  });
}

void defineNumberBuiltins(Table &table) {
  table.define("abs", {"x"}, absolute);
  table.define("round", {"x"}, [](Builder &builder, Values a) -> Value {
    return roundHalfEven(number(builder, a[0]));
  });
  table.define("bit_length", {"n"}, [](Builder &builder, Values a) -> Value {
    return BigInt(bitLength(builder.integer(a[0], "the argument of bit_length")));
  });
  table.define("gcd", {}, greatestCommonDivisor);
  table.define("pow_mod", {"base", "exponent", "modulus"}, powerModulo);
  table.define("inverse_mod", {"value", "modulus"}, [](Builder &builder, Values a) {
    return powerModulo(builder, {a[0], BigInt(-1), a[1]});
  });
}

} // namespace

std::map<llvm::StringRef, Value> makeBuiltins(mlir::MLIRContext *context) {
  Table table;
  definePolynomialBuiltins(table);
  defineVectorBuiltins(table);
  defineSequenceBuiltins(table);
  defineNumberBuiltins(table);
  table.values.emplace("int", mlir::Builder(context).getI64Type());
  table.values.emplace("true", true);
  table.values.emplace("false", false);
  return std::move(table.values);
}

} // namespace hec::builder
