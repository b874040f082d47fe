// Unary and binary operators.

#include "frontends/builder/Operators.h"

#include "frontends/builder/Encrypted.h"

#include <cmath>
#include <cstring>

namespace hec::builder {
namespace {

[[noreturn]] void refuse(Builder &builder, Binary op, const Value &lhs, const Value &rhs) {
  llvm::StringRef remedy;
  bool divides = op == Binary::Divide || op == Binary::FloorDivide || op == Binary::ShiftRight;
  if (lhs.asPolynomial() && divides)
    remedy = "; use round_div(z, d) or floor_div(z, d)";
  else if (lhs.asPolynomial() && op == Binary::Modulo)
    remedy = "; reduce with Ring(N, q)(z)";
  else if (lhs.asRunTimeInt() || rhs.asRunTimeInt())
    remedy = "; a run-time int only combines with a polynomial, so let the caller compute this";
  builder.fail("cannot apply '{0}' to {1} and {2}{3}", spell(op), describe(lhs), describe(rhs),
               remedy);
}

void checkKnown(Builder &builder, const Value &value) {
  builder.spendOn(value);
  if (value.as<mlir::Value>() || isEncrypted(value))
    builder.fail(
        "conditions and comparisons are decided at compile time, when {0} has no value yet",
        describe(value));
}

/// Fractions are multiplied crosswise and reduced, and then rounded.
void spendOnReals(Builder &builder, const Rational &a, const Rational &b) {
  constexpr int64_t kStepsToRound = 16;
  auto longer = [](const Rational &x) -> const BigInt & {
    return mpz_cmpabs(x.get_num_mpz_t(), x.get_den_mpz_t()) > 0 ? x.get_num() : x.get_den();
  };
  builder.spend(kStepsToRound + stepsOfGcd(longer(a), longer(b)));
}

bool equal(Builder &builder, const Value &lhs, const Value &rhs);

bool allEqual(Builder &builder, llvm::ArrayRef<Value> lhs, llvm::ArrayRef<Value> rhs) {
  return std::ranges::equal(lhs, rhs,
                            [&](const Value &a, const Value &b) { return equal(builder, a, b); });
}

template <typename T> bool both(const Value &lhs, const Value &rhs) {
  return lhs.as<T>() && rhs.as<T>();
}

bool areLikeSequences(const Value &lhs, const Value &rhs) {
  return both<Sequence>(lhs, rhs) && lhs.as<Sequence>()->isTuple == rhs.as<Sequence>()->isTuple;
}

bool equal(Builder &builder, const Value &lhs, const Value &rhs) {
  checkKnown(builder, lhs);
  checkKnown(builder, rhs);
  if (both<BigInt>(lhs, rhs)) return *lhs.as<BigInt>() == *rhs.as<BigInt>();
  if (std::optional<Rational> number = lhs.asNumber()) return number == rhs.asNumber();
  if (both<std::string>(lhs, rhs)) return *lhs.as<std::string>() == *rhs.as<std::string>();
  if (both<mlir::Type>(lhs, rhs)) return *lhs.as<mlir::Type>() == *rhs.as<mlir::Type>();
  if (areLikeSequences(lhs, rhs))
    return allEqual(builder, lhs.as<Sequence>()->items, rhs.as<Sequence>()->items);
  if (both<Record>(lhs, rhs))
    return lhs.as<Record>()->kind == rhs.as<Record>()->kind &&
           allEqual(builder, lhs.as<Record>()->fields, rhs.as<Record>()->fields);
  if (both<Object>(lhs, rhs)) return lhs.as<Object>() == rhs.as<Object>();
  return lhs.isNone() && rhs.isNone();
}

/// Negative, zero or positive.
int order(Builder &builder, Binary op, const Value &lhs, const Value &rhs) {
  checkKnown(builder, lhs);
  checkKnown(builder, rhs);
  if (both<BigInt>(lhs, rhs)) return cmp(*lhs.as<BigInt>(), *rhs.as<BigInt>());
  if (auto left = lhs.asNumber(), right = rhs.asNumber(); left && right) {
    spendOnReals(builder, *left, *right);
    return cmp(*left, *right);
  }
  if (both<std::string>(lhs, rhs)) return lhs.as<std::string>()->compare(*rhs.as<std::string>());
  if (!areLikeSequences(lhs, rhs)) refuse(builder, op, lhs, rhs);
  const std::vector<Value> &left = lhs.as<Sequence>()->items;
  const std::vector<Value> &right = rhs.as<Sequence>()->items;
  for (auto [a, b] : llvm::zip(left, right))
    if (!equal(builder, a, b)) return order(builder, op, a, b);
  return static_cast<int>(std::ssize(left) - std::ssize(right));
}

bool contains(Builder &builder, const Value &whole, const Value &part) {
  if (const auto *text = whole.as<std::string>(), *sought = part.as<std::string>(); text && sought)
    // Unlike the searches of C++, this one takes linear time.
    return memmem(text->data(), text->size(), sought->data(), sought->size()) != nullptr;
  return llvm::any_of(builder.items(whole, "the right side of 'in'"),
                      [&](const Value &item) { return equal(builder, item, part); });
}

bool compare(Builder &builder, Binary op, const Value &lhs, const Value &rhs) {
  switch (op) {
  case Binary::Equal: return equal(builder, lhs, rhs);
  case Binary::NotEqual: return !equal(builder, lhs, rhs);
  case Binary::Less: return order(builder, op, lhs, rhs) < 0;
  case Binary::LessEqual: return order(builder, op, lhs, rhs) <= 0;
  case Binary::Greater: return order(builder, op, lhs, rhs) > 0;
  case Binary::GreaterEqual: return order(builder, op, lhs, rhs) >= 0;
  case Binary::In: return contains(builder, rhs, lhs);
  default: return !contains(builder, rhs, lhs);
  }
}

/// Fails if base ** exponent would be too large or too small to hold.
void checkPower(Builder &builder, const Rational &base, const Rational &exponent) {
  if (base == 0 && exponent < 0) builder.fail("division by zero");
  if (base == 0 || abs(base) == 1) return;
  // The floor keeps the exponent finite for a base that a double cannot tell from 1.
  constexpr double kSmallestLog = 0x1p-256;
  builder.checkBits(floorOf(abs(exponent) * std::max(std::abs(log2Of(base)), kSmallestLog)));
}

BigInt integerPower(Builder &builder, const BigInt &base, const BigInt &exponent) {
  checkPower(builder, base, exponent);
  // Only 0, 1 and -1 get here with a huge exponent, and for them its parity is enough.
  uint64_t count = exponent.fits_uint_p() ? exponent.get_ui() : 2 + (exponent.get_ui() % 2);
  BigInt result;
  mpz_pow_ui(result.get_mpz_t(), base.get_mpz_t(), count);
  builder.spend(stepsToMultiply(result, result));
  return result;
}

BigInt shifted(Builder &builder, Binary op, const BigInt &value, const BigInt &count) {
  if (count < 0) builder.fail("cannot shift by the negative count {0}", spell(count));
  if (op == Binary::ShiftRight) return value >> std::min<BigInt>(count, bitLength(value)).get_ui();
  builder.checkBits(bitLength(value) + count);
  return value << count.get_ui();
}

/// Nothing if the result is a real.
std::optional<BigInt> onIntegers(Builder &builder, Binary op, const BigInt &a, const BigInt &b) {
  if (op >= Binary::Multiply && op <= Binary::Modulo) builder.spend(stepsToMultiply(a, b));
  switch (op) {
  case Binary::Add: return a + b;
  case Binary::Subtract: return a - b;
  case Binary::Multiply: builder.checkBits(bitLength(a) + bitLength(b)); return a * b;
  case Binary::FloorDivide: return floorDiv(a, b);
  case Binary::Modulo: return floorMod(a, b);
  case Binary::Power: return b < 0 ? std::nullopt : std::optional(integerPower(builder, a, b));
  case Binary::ShiftLeft:
  case Binary::ShiftRight: return shifted(builder, op, a, b);
  case Binary::BitAnd: return a & b;
  case Binary::BitOr: return a | b;
  case Binary::BitXor: return a ^ b;
  default: return std::nullopt;
  }
}

/// Nothing if reals lack the operator.
std::optional<Real> onReals(Builder &builder, Binary op, const Rational &a, const Rational &b) {
  // Each bit of an exponent takes a product or a square root.
  constexpr int64_t kStepsInBit = 8;
  spendOnReals(builder, a, b);
  switch (op) {
  case Binary::Add: return Real(a + b);
  case Binary::Subtract: return Real(a - b);
  case Binary::Multiply: return Real(a * b);
  case Binary::Divide: return Real(a / b);
  case Binary::FloorDivide: return Real(floorOf(a / b));
  case Binary::Modulo: return Real(a - b * floorOf(a / b));
  case Binary::Power:
    if (a < 0 && b.get_den() != 1) builder.fail("a negative number has no fractional power");
    checkPower(builder, a, b);
    builder.spend(kStepsInBit * (bitLength(b.get_num()) + bitLength(b.get_den())));
    return Real::power(a, b);
  default: return std::nullopt;
  }
}

/// Nothing unless `op` applies to them as numbers.
Value onNumbers(Builder &builder, Binary op, const Value &lhs, const Value &rhs) {
  bool divides = op == Binary::Divide || op == Binary::FloorDivide || op == Binary::Modulo;
  if (divides && (rhs.as<BigInt>() ? *rhs.as<BigInt>() == 0 : rhs.asNumber() == 0))
    builder.fail("division by zero");
  if (lhs.as<bool>() || rhs.as<bool>())
    if (auto a = lhs.asInteger(), b = rhs.asInteger(); a && b)
      return onNumbers(builder, op, *a, *b);
  if (const auto *a = lhs.as<BigInt>(), *b = rhs.as<BigInt>(); a && b)
    if (std::optional<BigInt> result = onIntegers(builder, op, *a, *b)) return std::move(*result);
  if (auto a = lhs.asNumber(), b = rhs.asNumber(); a && b) {
    if (std::optional<Real> result = onReals(builder, op, *a, *b)) {
      const Rational &exact = result->exact();
      builder.checkBits(std::max(bitLength(exact.get_num()), bitLength(exact.get_den())));
      return std::move(*result);
    }
  }
  return {};
}

template <typename Items> Items joined(Builder &builder, Items lhs, const Items &rhs) {
  builder.checkItems(lhs.size() + rhs.size());
  llvm::append_range(lhs, rhs);
  return lhs;
}

template <typename Items>
Items repeated(Builder &builder, const Items &items, const BigInt &count) {
  BigInt total = count * items.size();
  builder.checkItems(total);
  Items result;
  if (total <= 0) return result;
  if constexpr (!std::is_same_v<Items, std::string>)
    builder.checkRoom(count.get_si() * bytesOf(items));
  result.reserve(total.get_ui());
  while (result.size() < total.get_ui()) llvm::append_range(result, items);
  return result;
}

/// Nothing unless this joins or repeats strings or sequences.
Value onSequences(Builder &builder, Binary op, const Value &lhs, const Value &rhs) {
  const auto *text = lhs.as<std::string>();
  const auto *sequence = lhs.as<Sequence>();
  if (op == Binary::Add && both<std::string>(lhs, rhs))
    return joined(builder, *text, *rhs.as<std::string>());
  if (op == Binary::Add && areLikeSequences(lhs, rhs))
    return builder.sequence(joined(builder, sequence->items, rhs.as<Sequence>()->items),
                            sequence->isTuple);
  if (op != Binary::Multiply) return {};
  std::optional<BigInt> count = rhs.asInteger();
  if (!count) return lhs.asInteger() ? onSequences(builder, op, rhs, lhs) : Value();
  if (text) return repeated(builder, *text, *count);
  if (!sequence) return {};
  return builder.sequence(repeated(builder, sequence->items, *count), sequence->isTuple);
}

Value onPolynomials(Builder &builder, Binary op, const Value &lhs, const Value &rhs) {
  switch (op) {
  case Binary::Add: return builder.add(lhs, rhs);
  case Binary::Subtract: return builder.subtract(lhs, rhs);
  case Binary::Multiply: return builder.multiply(lhs, rhs);
  case Binary::Power: return builder.power(lhs, rhs);
  default: refuse(builder, op, lhs, rhs);
  }
}

} // namespace

llvm::StringRef spell(Binary op) {
  static constexpr std::array kSpellings = {
      "+", "-", "*",  "/",  "//", "%",  "**", "<<", ">>", "&",
      "|", "^", "==", "!=", "<",  "<=", ">",  ">=", "in", "not in"};
  static_assert(kSpellings.size() == llvm::to_underlying(Binary::NotIn) + 1);
  return kSpellings[llvm::to_underlying(op)];
}

Value apply(Builder &builder, Unary op, const Value &operand) {
  if (op == Unary::Not) return !isTrue(builder, operand);
  if (op == Unary::Invert) return BigInt(~builder.integer(operand, "the operand of '~'"));
  if (!operand.asNumber() && !operand.asPolynomial() && !isEncrypted(operand))
    builder.fail("a sign applies to numbers and polynomials, not to {0}", describe(operand));
  return apply(builder, Binary::Multiply, operand, BigInt(op == Unary::Minus ? -1 : 1));
}

Value apply(Builder &builder, Binary op, const Value &lhs, const Value &rhs) {
  if (isEncrypted(lhs) || isEncrypted(rhs)) return applyEncrypted(builder, op, lhs, rhs);
  if (op >= Binary::Equal) return compare(builder, op, lhs, rhs);
  if (lhs.asPolynomial() || rhs.asPolynomial()) {
    builder.spend((lhs.bytes() + rhs.bytes()) / kBytesInStep);
    return onPolynomials(builder, op, lhs, rhs);
  }
  Value result = onNumbers(builder, op, lhs, rhs);
  if (result.isNone()) result = onSequences(builder, op, lhs, rhs);
  if (result.isNone()) refuse(builder, op, lhs, rhs);
  builder.spend(std::max({lhs.bytes(), rhs.bytes(), result.bytes()}) / kBytesInStep);
  return result;
}

bool isTrue(Builder &builder, const Value &value) {
  checkKnown(builder, value);
  if (const auto *truth = value.as<bool>()) return *truth;
  if (std::optional<Rational> number = value.asNumber()) return *number != 0;
  if (const auto *text = value.as<std::string>()) return !text->empty();
  if (const auto *sequence = value.as<Sequence>()) return !sequence->items.empty();
  return !value.isNone();
}

} // namespace hec::builder
