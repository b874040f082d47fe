// Builds `poly` IR from the language's values. Every frontend goes through this folder, which holds
// all the typing rules: Builder.h for polynomials, Operators.h, Builtins.h, and Export.h.
#pragma once

#include "compiler/Analysis/CoefficientBounds.h"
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

// These turn a runaway program into an error before it exhausts the machine.
constexpr int64_t kMostBits = 1 << 24;
constexpr int64_t kMostItems = 1 << 22;
constexpr int64_t kMostOperations = 1 << 21;
constexpr int kMostValueLevels = 100;
constexpr size_t kMostCalls = 500;

enum class Lift : uint8_t { Centered, Unsigned, Fast };
enum class Rounding : uint8_t { Floor, Nearest };

/// The types of an export as they were declared or inferred, before records are flattened.
struct Signature {
  std::string name;
  std::vector<std::pair<std::string, Value>> arguments = {};
  Value result = {};
};

class Builder {
public:
  explicit Builder(mlir::ModuleOp module);

  mlir::MLIRContext *context() const { return ir.getContext(); }
  /// One for each finished export, in the module's order.
  llvm::ArrayRef<Signature> signatures() const { return exported; }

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

  void checkBits(const BigInt &bits) const;
  void checkItems(const BigInt &count) const;
  /// The `Object::depth` of an object with these parts.
  int depthAround(llvm::ArrayRef<Value> parts) const;

  Value list(std::vector<Value> items) const { return sequence(std::move(items), false); }
  Value tuple(std::vector<Value> items) const { return sequence(std::move(items), true); }
  Value sequence(std::vector<Value> items, bool isTuple) const;

  /// `moduli` and `roots` are each an integer or a list; `roots` may be nothing.
  poly::ElementType ring(const Value &degree, const Value &moduli, const Value &roots = {},
                         bool cyclic = false) const;

  // One operand is a polynomial. The other is one of the same type, or an integer of either kind.
  Value add(const Value &lhs, const Value &rhs);
  Value subtract(const Value &lhs, const Value &rhs);
  Value multiply(const Value &lhs, const Value &rhs);
  Value power(const Value &base, const Value &exponent);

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

  template <typename Op, typename... Ts> mlir::Value create(Ts &&...arguments) {
    return checked(Op::create(ir, nextOperationLocation(), std::forward<Ts>(arguments)...));
  }
  mlir::Location nextOperationLocation();
  mlir::Value checked(mlir::Operation *op);
  /// Fails unless a run-time value belongs to the export that is being built.
  void checkCurrent(mlir::Value value) const;

  mlir::Type commonType(llvm::StringRef verb, const Value &lhs, const Value &rhs) const;
  /// A polynomial of `type` as it is, and an integer as the constant polynomial.
  mlir::Value promote(mlir::Type type, const Value &value);
  mlir::Value scale(mlir::Value polynomial, const BigInt &factor);
  template <typename Op>
  Value permute(llvm::StringRef name, const Value &polynomial, const Value &amount);

  mlir::ModuleOp module;
  /// Has an insertion point only inside an export.
  mlir::OpBuilder ir;
  CoefficientBounds bounds;
  std::vector<Signature> exported;
  int64_t operationCount = 0;
  mlir::Location here;
  llvm::SmallVector<mlir::Location> callers;
};

} // namespace hec::builder
