// Builds `poly` IR from the language's values. Every frontend goes through this folder, which holds
// all the typing rules: Builder.h for polynomials, Operators.h, Builtins.h, Loops.h and Export.h.
#pragma once

#include "compiler/Analysis/CoefficientBounds.h"
#include "compiler/Analysis/Interface.h"
#include "frontends/builder/Limits.h"
#include "frontends/builder/Value.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/FormatVariadic.h"

#include <stdexcept>

namespace hec::builder {

/// A mistake in the user's program.
struct Error : std::runtime_error {
  Error(mlir::Location location, const std::string &message)
      : std::runtime_error(message), location(location) {}

  mlir::Location location;
};

class Export;

enum class Lift : uint8_t { Centered, Unsigned, Fast };
enum class Rounding : uint8_t { Floor, Nearest };

/// The types of an export as they were declared or inferred, before records are flattened.
struct Signature {
  std::string name;
  std::vector<std::pair<std::string, Value>> arguments = {};
  Value result = {};
  std::optional<Member> member = std::nullopt;
};

class Builder {
public:
  explicit Builder(mlir::ModuleOp module, Budget budget = {});

  mlir::MLIRContext *context() const { return ir.getContext(); }
  /// One for each finished export, in the module's order.
  llvm::ArrayRef<Signature> signatures() const { return exported; }

  bool isInExport() const { return !frames.empty(); }
  /// The export that is being built, if it takes encrypted vectors.
  Export *encryptedExport() const;

  /// Gives the standard library's module of a name. The frontend sets it.
  std::function<Value(llvm::StringRef)> library;

  /// Says where in the source the next operations and errors come from. Returns the last place.
  mlir::Location at(mlir::Location location) { return std::exchange(here, location); }
  /// That place, inside a `CallSiteLoc` for each open `Call`.
  mlir::Location location() const;

  /// While it lives, the place last named is a call that is in progress.
  class Call {
  public:
    explicit Call(Builder &builder);
    Call(const Call &) = delete;
    Call &operator=(const Call &) = delete;
    ~Call() { builder.here = builder.callers.pop_back_val(); }

  private:
    Builder &builder;
  };

  /// Throws an `Error` at `location()`. The format is `llvm::formatv`'s.
  template <typename... Ts> [[noreturn]] void fail(const char *format, Ts &&...values) const {
    throw Error(location(), llvm::formatv(format, std::forward<Ts>(values)...));
  }

  // Each of these fails unless the value is of that kind; `role` names it in the message.
  BigInt integer(const Value &value, const llvm::Twine &role) const;
  int64_t smallInteger(const Value &value, const llvm::Twine &role) const;
  llvm::ArrayRef<Value> items(const Value &value, const llvm::Twine &role) const;

  // Limits.cpp.
  void checkBits(const BigInt &bits) const;
  void checkItems(const BigInt &count) const;
  void checkItems(std::integral auto count) const {
    if (std::cmp_greater(count, kMostItems)) checkItems(BigInt(count));
  }
  /// "`what` `count` `units`, and the limit is `most`".
  void checkLimit(const BigInt &count, int64_t most, llvm::StringRef what,
                  llvm::StringRef units) const;
  /// Call it before the work is done.
  void spend(int64_t steps) const {
    stepsLeft -= steps;
    if (stepsLeft < 0) refuseSteps();
  }
  /// The steps of a copy of the value, which are at least one.
  void spendOn(const Value &value) const { spend(value.bytes() / kBytesInStep); }
  /// For a frontend that is called again and again. Within a call it does nothing.
  void renewSteps();
  /// Fails unless the budget has that much memory left.
  void checkRoom(int64_t bytes) const;
  /// Counts memory while the result lives.
  [[nodiscard]] Lease lease(int64_t bytes) const;
  /// Counts memory that is never given back.
  void retain(int64_t bytes) const;
  /// Counts the memory and the depth of an object that is to hold these parts.
  void enclose(Object &object, llvm::ArrayRef<Value> parts) const;

  Value list(std::vector<Value> items) const { return sequence(std::move(items), false); }
  Value tuple(std::vector<Value> items) const { return sequence(std::move(items), true); }
  Value sequence(std::vector<Value> items, bool isTuple) const;
  /// A tuple for each place in the sequences, which `function` was given.
  std::vector<Value> zip(llvm::StringRef function, llvm::ArrayRef<Value> sequences) const;

  /// `moduli` and `roots` are each an integer or a list; `roots` may be nothing.
  poly::ElementType ring(const Value &degree, const Value &moduli, const Value &roots = {},
                         bool cyclic = false) const;

  // One operand is a polynomial. The other is one of the same type, or an integer of either kind.
  Value add(const Value &lhs, const Value &rhs);
  Value subtract(const Value &lhs, const Value &rhs);
  Value multiply(const Value &lhs, const Value &rhs);
  Value power(const Value &base, const Value &exponent);

  /// `poly(coefficients)`.
  Value literal(const Value &coefficients);
  Value literal(llvm::ArrayRef<int64_t> coefficients);
  Value lift(Lift kind, const Value &element);
  /// `R(value)`.
  mlir::Value reduce(poly::ElementType ring, const Value &value);
  Value divide(Rounding rounding, const Value &dividend, const Value &divisor);
  Value automorphism(const Value &polynomial, const Value &exponent);
  Value shift(const Value &polynomial, const Value &amount);
  /// The largest magnitude that a coefficient of an integer polynomial can have.
  BigInt bound(const Value &polynomial);

private:
  friend class Export;
  friend class Loop;

  /// The export that is being built, or the body of a loop in it.
  struct Frame {
    explicit Frame(mlir::Block *block) : block(block) {}

    mlir::Block *block;
    /// What the body knows each outer value as, and what its loop passes for them.
    llvm::DenseMap<mlir::Value, mlir::Value> known;
    llvm::SmallVector<mlir::Value> captured;
  };

  template <typename Op, typename... Ts> mlir::Value create(Ts &&...arguments) {
    return checked(Op::create(ir, nextOperationLocation(), std::forward<Ts>(arguments)...));
  }
  [[noreturn]] void refuseSteps() const;
  void endRowOfSteps();
  void checkCoefficients(const BigInt &largest) const;
  mlir::Location nextOperationLocation();
  mlir::Value checked(mlir::Operation *op);
  /// Fails unless a run-time value belongs to an open frame.
  void checkCurrent(mlir::Value value) const;
  /// The value as the frame at that depth sees it.
  mlir::Value local(mlir::Value value, size_t depth);
  mlir::Value local(mlir::Value value) { return local(value, frames.size() - 1); }
  /// The array of these ring elements or ints, which is no copy if they are a run of another.
  mlir::Value gather(llvm::ArrayRef<mlir::Value> items);
  mlir::Value runOf(mlir::Value array, int64_t first, int64_t count);

  mlir::Type commonType(llvm::StringRef verb, const Value &lhs, const Value &rhs) const;
  /// A polynomial of `type` as it is, and an integer as the constant polynomial.
  mlir::Value promote(mlir::Type type, const Value &value);
  /// The constant polynomial with coefficients in `range`, each in `limbs` of the words.
  Value constant(llvm::ArrayRef<int64_t> words, int64_t limbs, const Interval &range);
  mlir::Value scale(mlir::Value polynomial, const BigInt &factor);
  template <typename Op>
  Value permute(llvm::StringRef name, const Value &polynomial, const Value &amount);

  mlir::ModuleOp module;
  /// Constant polynomials, which may be named outside any export. Each user takes a copy.
  mlir::OwningOpRef<mlir::ModuleOp> constants;
  /// Has an insertion point only inside an export.
  mlir::OpBuilder ir;
  std::vector<Frame> frames;
  Export *current = nullptr;
  CoefficientBounds bounds;
  std::vector<Signature> exported;
  int64_t operationCount = 0;
  Budget budget;
  /// Of the row since the last operation, and the steps before that row.
  mutable int64_t stepsLeft = budget.stepsInRow;
  int64_t earlierSteps = 0;
  /// Values may outlive the builder.
  std::shared_ptr<int64_t> bytesLeft = std::make_shared<int64_t>(budget.bytes);
  mlir::Location here;
  llvm::SmallVector<mlir::Location> callers;
};

} // namespace hec::builder
