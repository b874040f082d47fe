#include "frontends/builder/Builder.h"

#include "compiler/Analysis/Loops.h"
#include "frontends/builder/Export.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using llvm::dyn_cast;
using llvm::isa;

namespace hec::builder {
namespace {

constexpr int64_t kStepsInOperation = 16;

bool isEitherInteger(const Value &value) { return value.asInteger() || value.asRunTimeInt(); }

/// Null unless `value` is a run-time value of that type.
template <typename T> mlir::TypedValue<T> runTime(const Value &value) {
  return llvm::dyn_cast_if_present<mlir::TypedValue<T>>(value.asPolynomial());
}

llvm::StringRef nameOf(Lift kind) {
  switch (kind) {
  case Lift::Centered: return "centered";
  case Lift::Unsigned: return "unsigned";
  case Lift::Fast: return "fast_lift";
  }
  llvm_unreachable("unknown lift");
}

constexpr llvm::StringLiteral kMixesCyclic =
    "one is taken modulo X^N - 1 and the other modulo X^N + 1";

llvm::StringRef remedyForMismatch(mlir::Type lhs, mlir::Type rhs) {
  if (poly::degreeOf(lhs) != poly::degreeOf(rhs)) return "their degrees must agree";
  if (poly::isCyclic(lhs) != poly::isCyclic(rhs)) return kMixesCyclic;
  if (isa<poly::IntType>(lhs) || isa<poly::IntType>(rhs))
    return "reduce the integer polynomial with R(z), or lift the element with centered(a)";
  return "bring both into one ring with R(a) or R(centered(a))";
}

} // namespace

Builder::Builder(mlir::ModuleOp module, Budget budget)
    : module(module), constants(mlir::ModuleOp::create(module.getLoc())), ir(module.getContext()),
      budget(budget), here(module.getLoc()) {
  context()->loadDialect<poly::PolyDialect, mlir::arith::ArithDialect, mlir::func::FuncDialect>();
}

Export *Builder::encryptedExport() const {
  return current && current->encrypted.isUsed() ? current : nullptr;
}

mlir::Location Builder::location() const {
  if (callers.empty()) return here;
  return mlir::CallSiteLoc::get(here, llvm::to_vector(llvm::reverse(callers)));
}

Builder::Call::Call(Builder &builder) : builder(builder) {
  if (builder.callers.size() == kMostCalls)
    builder.fail("calls nest more than {0} deep; give the recursion a base case, or use 'for'",
                 kMostCalls);
  builder.callers.push_back(builder.here);
}

BigInt Builder::integer(const Value &value, const llvm::Twine &role) const {
  spendOn(value);
  if (std::optional<BigInt> integer = value.asInteger()) return *integer;
  fail("{0} must be a compile-time integer, not {1}{2}", role.str(), describe(value),
       value.as<Real>() ? "; use round(x), or // to divide" : "");
}

int64_t Builder::smallInteger(const Value &value, const llvm::Twine &role) const {
  BigInt number = integer(value, role);
  if (!number.fits_slong_p()) fail("{0} is out of range: {1}", role.str(), spell(value));
  return number.get_si();
}

llvm::ArrayRef<Value> Builder::items(const Value &value, const llvm::Twine &role) const {
  if (const auto *sequence = value.as<Sequence>()) return sequence->items;
  fail("{0} must be a list or a tuple, not {1}{2}", role.str(), describe(value),
       isEncrypted(value) ? "; its numbers are reached with sum_slots, rotate and matvec" : "");
}

Value Builder::sequence(std::vector<Value> items, bool isTuple) const {
  checkItems(items.size());
  auto sequence = std::make_shared<Sequence>();
  enclose(*sequence, items);
  sequence->items = std::move(items);
  sequence->isTuple = isTuple;
  return sequence;
}

// Unlike Python's, it refuses to drop items: a key with a digit too few must not pass.
std::vector<Value> Builder::zip(llvm::StringRef function, llvm::ArrayRef<Value> sequences) const {
  std::vector<std::vector<Value>> rows;
  int64_t bytes = 0;
  for (auto [index, sequence] : llvm::enumerate(sequences)) {
    llvm::ArrayRef<Value> column = items(sequence, "an argument of " + function);
    if (index == 0) rows.resize(column.size());
    if (column.size() != rows.size())
      fail("{0} needs equal lengths, not {1} and {2}; slice the longer one", function, rows.size(),
           column.size());
    checkRoom(bytes += bytesOf(column));
    for (auto [row, item] : llvm::zip(rows, column)) row.push_back(item);
  }
  std::vector<Value> tuples;
  tuples.reserve(rows.size());
  for (std::vector<Value> &row : rows) tuples.push_back(tuple(std::move(row)));
  return tuples;
}

poly::ElementType Builder::ring(const Value &degree, const Value &moduli, const Value &roots,
                                bool cyclic) const {
  auto oneOrMany = [](const Value &value) {
    const auto *sequence = value.as<Sequence>();
    return sequence ? llvm::ArrayRef(sequence->items) : llvm::ArrayRef(value);
  };
  int64_t checkedDegree = smallInteger(degree, "the degree");
  llvm::SmallVector<poly::BigAttr> basis;
  checkLimit(oneOrMany(moduli).size(), kMostModuli, "this basis has", "moduli");
  for (const Value &modulus : oneOrMany(moduli)) {
    const BigInt number = integer(modulus, "a modulus");
    checkLimit(bitLength(number - 1), kMostModulusBits, "this modulus needs", "bits");
    basis.push_back(poly::BigAttr::get(context(), number));
  }
  // Each modulus is checked against the others, and each root against all the powers of another.
  spend(std::ssize(basis) *
        (kStepsInOperation + std::ssize(basis) / kBytesInStep +
         (roots.isNone() ? 0 : std::clamp<int64_t>(checkedDegree, 0, kMostItems) / kBytesInStep)));
  llvm::SmallVector<uint64_t> words;
  for (const Value &root : roots.isNone() ? llvm::ArrayRef<Value>() : oneOrMany(roots)) {
    BigInt number = integer(root, "a root");
    if (!number.fits_ulong_p()) fail("a root must lie below its prime, not at {0}", spell(root));
    words.push_back(number.get_ui());
  }

  // The dialect's verifier holds the rules for rings.
  std::string problem;
  mlir::ScopedDiagnosticHandler capture(
      context(), [&](mlir::Diagnostic &diagnostic) { problem = diagnostic.str(); });
  auto ring = poly::ElementType::getCanonical([&] { return mlir::emitError(here); }, context(),
                                              checkedDegree, basis, words, /*wordBits=*/64, cyclic);
  if (!ring) fail("{0}", problem);
  return ring;
}

mlir::Location Builder::nextOperationLocation() {
  if (!isInExport()) fail("polynomials exist only inside an 'export fn'; move this there");
  if (++operationCount > kMostOperations)
    fail("the program has more than {0} operations; split it into several", kMostOperations);
  spend(kStepsInOperation + std::ssize(callers));
  endRowOfSteps();
  return location();
}

mlir::Value Builder::checked(mlir::Operation *op) {
  for (mlir::OpOperand &operand : op->getOpOperands()) operand.set(local(operand.get()));
  if (op->getNextNode()) op->moveAfter(&op->getBlock()->back());
  mlir::Value result = op->getResult(0);
  spend(op->getNumOperands());
  if (isa<poly::IntType>(result.getType())) checkCoefficients(bounds.of(result).magnitude());
  return result;
}

void Builder::checkCurrent(mlir::Value value) const {
  mlir::Block *home = value.getParentBlock();
  if (home == constants.get().getBody() ||
      llvm::any_of(frames, [&](const Frame &frame) { return frame.block == home; }))
    return;
  if (home->getParentOp()->hasAttr(poly::PolyDialect::kBody))
    fail("this value belongs to the body of a loop; return it from there");
  fail("this value belongs to another export; pass it as an argument");
}

mlir::Value Builder::local(mlir::Value value, size_t depth) {
  Frame &frame = frames[depth];
  if (value.getParentBlock() == frame.block) return value;
  checkCurrent(value);
  if (mlir::Value known = frame.known.lookup(value)) return known;
  mlir::OpBuilder inside = mlir::OpBuilder::atBlockEnd(frame.block);
  mlir::Operation *op = value.getDefiningOp();
  mlir::Value own;
  if (llvm::isa_and_present<poly::CenteredOp, poly::UnsignedOp, poly::FastLiftOp, poly::ConstantOp,
                            poly::ScalarOp, poly::DataOp>(op)) {
    auto operands = llvm::map_to_vector(op->getOperands(),
                                        [&](mlir::Value operand) { return local(operand, depth); });
    own = inside.clone(*op)->getResult(0);
    own.getDefiningOp()->setOperands(operands);
  } else if (auto integers = dyn_cast<poly::IntType>(value.getType())) {
    const Interval range = bounds.of(value);
    mlir::OpBuilder outside = mlir::OpBuilder::atBlockEnd(value.getParentBlock());
    mlir::Value held = poly::ReduceOp::create(
        outside, value.getLoc(), ringToHold(context(), integers.getDegree(), range), value);
    own = heldInteger(inside, value.getLoc(), local(held, depth), range);
  } else {
    frame.captured.push_back(local(value, depth - 1));
    own = frame.block->addArgument(value.getType(), value.getLoc());
  }
  return frame.known[value] = own;
}

mlir::Value Builder::runOf(mlir::Value array, int64_t first, int64_t count) {
  mlir::Type type = poly::repeated(poly::itemTypeOf(array.getType()), count);
  return type == array.getType() ? local(array) : create<poly::ExtractOp>(type, array, first);
}

mlir::Value Builder::gather(llvm::ArrayRef<mlir::Value> items) {
  auto first = items.front().getDefiningOp<poly::ExtractOp>();
  const bool isRun = first && llvm::all_of(llvm::enumerate(items), [&](auto each) {
                       auto item = each.value().template getDefiningOp<poly::ExtractOp>();
                       return item && item.getArray() == first.getArray() &&
                              item.getIndex() == first.getIndex() + each.index();
                     });
  if (isRun) return runOf(first.getArray(), first.getIndexAttr().getInt(), std::ssize(items));
  return create<poly::PackOp>(poly::repeated(items.front().getType(), std::ssize(items)), items);
}

mlir::Type Builder::commonType(llvm::StringRef verb, const Value &lhs, const Value &rhs) const {
  mlir::Value left = lhs.asPolynomial();
  mlir::Value right = rhs.asPolynomial();
  if (left && (isEitherInteger(rhs) || (right && left.getType() == right.getType())))
    return left.getType();
  if (right && isEitherInteger(lhs)) return right.getType();
  fail("cannot {0} {1} and {2}; {3}", verb, describe(lhs), describe(rhs),
       left && right ? remedyForMismatch(left.getType(), right.getType())
                     : "a polynomial combines only with polynomials and integers");
}

mlir::Value Builder::promote(mlir::Type type, const Value &value) {
  if (mlir::Value polynomial = value.asPolynomial()) return polynomial;
  auto integers = poly::IntType::get(context(), poly::degreeOf(type));
  mlir::Value constant = value.asRunTimeInt()
                             ? create<poly::ScalarOp>(integers, value.asRunTimeInt())
                             : create<poly::ConstantOp>(integers, integer(value, "a constant"));
  return type == integers ? constant : create<poly::ReduceOp>(type, constant);
}

mlir::Value Builder::scale(mlir::Value polynomial, const BigInt &factor) {
  checkLimit(bitLength(factor), kMostCoefficientBits, "this factor has", "bits");
  retain(bitLength(factor) / CHAR_BIT);
  return factor == 1 ? polynomial : create<poly::ScaleOp>(polynomial, factor);
}

Value Builder::add(const Value &lhs, const Value &rhs) {
  mlir::Type type = commonType("add", lhs, rhs);
  if (lhs.asInteger() == 0) return rhs;
  if (rhs.asInteger() == 0) return lhs;
  mlir::Value left = promote(type, lhs);
  return create<poly::AddOp>(left, promote(type, rhs));
}

Value Builder::subtract(const Value &lhs, const Value &rhs) {
  mlir::Type type = commonType("subtract", lhs, rhs);
  if (lhs.asInteger() == 0) return scale(rhs.asPolynomial(), -1);
  if (rhs.asInteger() == 0) return lhs;
  mlir::Value left = promote(type, lhs);
  return create<poly::SubOp>(left, promote(type, rhs));
}

Value Builder::multiply(const Value &lhs, const Value &rhs) {
  mlir::Type type = commonType("multiply", lhs, rhs);
  if (std::optional<BigInt> factor = lhs.asInteger()) return scale(rhs.asPolynomial(), *factor);
  if (std::optional<BigInt> factor = rhs.asInteger()) return scale(lhs.asPolynomial(), *factor);
  mlir::Value left = promote(type, lhs);
  return create<poly::MulOp>(left, promote(type, rhs));
}

Value Builder::power(const Value &base, const Value &exponent) {
  BigInt count = integer(exponent, "the exponent");
  mlir::Type type = commonType("take the power of", base, exponent);
  if (count < 0) fail("a polynomial has no negative powers, and the exponent is {0}", spell(count));
  if (count == 0) return promote(type, BigInt(1));
  Value result = base;
  for (int64_t bit = bitLength(count) - 2; bit >= 0; --bit) {
    result = multiply(result, result);
    if (mpz_tstbit(count.get_mpz_t(), bit)) result = multiply(result, base);
  }
  return result;
}

Value Builder::literal(const Value &coefficients) {
  std::vector<BigInt> numbers;
  for (const Value &item : items(coefficients, "the argument of poly"))
    numbers.push_back(integer(item, "a coefficient"));
  if (numbers.size() < 2 || !llvm::isPowerOf2_64(numbers.size()))
    fail("poly needs all N coefficients, not {0}; pad the list with zeros", numbers.size());
  const Interval range = {std::ranges::min(numbers), std::ranges::max(numbers)};
  // Whole words, so that the layout is the same under every word size.
  const int64_t limbs = bitLength(range.magnitude()) / 64 + 1;
  checkRoom(std::ssize(numbers) * limbs * int64_t{sizeof(int64_t)});
  spend(std::ssize(numbers) * (1 + limbs * int64_t{sizeof(int64_t)} / kBytesInStep));
  const BigInt modulus = powerOfTwo(64 * limbs);
  std::vector<int64_t> words(numbers.size() * limbs);
  for (auto [index, number] : llvm::enumerate(numbers))
    mpz_export(&words[index * limbs], nullptr, -1, sizeof(int64_t), 0, 0,
               floorMod(number, modulus).get_mpz_t());
  return constant(words, limbs, range);
}

Value Builder::literal(llvm::ArrayRef<int64_t> coefficients) {
  const auto [low, high] = std::ranges::minmax(coefficients);
  return constant(coefficients, 1, {low, high});
}

Value Builder::constant(llvm::ArrayRef<int64_t> words, int64_t limbs, const Interval &range) {
  const poly::ElementType holder = ring(BigInt(words.size() / limbs), powerOfTwo(64 * limbs));
  while (!words.empty() && words.back() == 0) words = words.drop_back();
  retain(kStepsInOperation * kBytesInStep + std::ssize(words) * int64_t{sizeof(int64_t)});
  mlir::OpBuilder outside = mlir::OpBuilder::atBlockEnd(constants->getBody());
  return heldInteger(outside, location(), poly::DataOp::create(outside, location(), holder, words),
                     range);
}

Value Builder::lift(Lift kind, const Value &element) {
  mlir::Value input = runTime<poly::ElementType>(element);
  if (!input)
    fail("{0} takes a ring element, not {1}{2}", nameOf(kind), describe(element),
         element.asPolynomial() ? "; reduce it first with R(z)" : "");
  if (poly::isCyclic(input.getType()))
    fail("{0} cannot lift an element of a cyclic ring, since integer polynomials are taken modulo "
         "X^N + 1",
         nameOf(kind));
  if (kind == Lift::Centered) return create<poly::CenteredOp>(input);
  if (kind == Lift::Unsigned) return create<poly::UnsignedOp>(input);
  return create<poly::FastLiftOp>(input);
}

mlir::Value Builder::reduce(poly::ElementType ring, const Value &value) {
  if (isEitherInteger(value)) return promote(ring, value);
  auto refuse = [&](llvm::StringRef reason) {
    fail("cannot reduce {0} into {1}; {2}", describe(value), spell(ring), reason);
  };
  mlir::Value input = value.asPolynomial();
  if (!input) refuse("a ring takes a polynomial or an integer");
  if (input.getType() == ring) return input;
  if (poly::degreeOf(input.getType()) != ring.getDegree()) refuse("their degrees must agree");
  // A constant is only a list of coefficients.
  auto lifted = input.getDefiningOp<poly::CenteredOp>();
  const bool isConstant = input.getDefiningOp<poly::ConstantOp>() ||
                          (lifted && lifted.getInput().getDefiningOp<poly::DataOp>());
  if (ring.getCyclic() != poly::isCyclic(input.getType()) && !isConstant) refuse(kMixesCyclic);
  auto from = dyn_cast<poly::ElementType>(input.getType());
  if (from) spend(std::ssize(from.getModuli()) * std::ssize(from.getModuli()) / kBytesInStep);
  if (from && from.getModulus() % ring.getModulus() != 0)
    refuse("the new modulus does not divide the old, so lift it first with centered(a) or "
           "unsigned(a)");
  return create<poly::ReduceOp>(ring, input);
}

Value Builder::divide(Rounding rounding, const Value &dividend, const Value &divisor) {
  bool nearest = rounding == Rounding::Nearest;
  BigInt by = integer(divisor, "the divisor");
  if (by <= 0) fail("the divisor must be positive, not {0}", spell(by));
  if (std::optional<BigInt> number = dividend.asInteger()) {
    spend(stepsToMultiply(*number, by));
    return nearest ? roundDiv(*number, by) : floorDiv(*number, by);
  }
  checkLimit(bitLength(by), kMostCoefficientBits, "this divisor has", "bits");
  mlir::Value input = runTime<poly::IntType>(dividend);
  if (!input)
    fail("{0} takes an integer polynomial, not {1}{2}", nearest ? "round_div" : "floor_div",
         describe(dividend),
         dividend.asPolynomial() ? "; lift it first with centered(a) or unsigned(a)" : "");
  if (by == 1) return input;
  return nearest ? create<poly::RoundDivOp>(input, by) : create<poly::FloorDivOp>(input, by);
}

template <typename Op>
Value Builder::permute(llvm::StringRef name, const Value &polynomial, const Value &amount) {
  mlir::Value input = polynomial.asPolynomial();
  if (!input) fail("{0} takes a polynomial, not {1}", name, describe(polynomial));
  if (poly::isCyclic(input.getType()))
    fail("{0} is defined modulo X^N + 1, and this is an element of a cyclic ring", name);
  if (mlir::Value given = amount.asRunTimeInt()) return create<Op>(input, given);
  std::optional<BigInt> known = amount.asInteger();
  if (!known) fail("{0} takes an integer as its second argument, not {1}", name, describe(amount));
  int64_t reduced = floorMod(*known, 2 * poly::degreeOf(input.getType())).get_si();
  return create<Op>(input, create<mlir::arith::ConstantOp>(ir.getI64IntegerAttr(reduced)));
}

Value Builder::automorphism(const Value &polynomial, const Value &exponent) {
  if (std::optional<BigInt> known = exponent.asInteger(); known && *known % 2 == 0)
    fail("X -> X^g is an automorphism only for an odd g, and g is {0}", spell(exponent));
  return permute<poly::AutomorphismOp>("automorphism", polynomial, exponent);
}

Value Builder::shift(const Value &polynomial, const Value &amount) {
  return permute<poly::ShiftOp>("shift", polynomial, amount);
}

BigInt Builder::bound(const Value &polynomial) {
  if (std::optional<BigInt> number = polynomial.asInteger()) return abs(*number);
  mlir::Value input = runTime<poly::IntType>(polynomial);
  if (!input) fail("bound takes an integer polynomial, not {0}", describe(polynomial));
  return bounds.of(input).magnitude();
}

} // namespace hec::builder
