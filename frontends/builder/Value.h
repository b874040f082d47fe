// The values of the language. All are immutable, and cheap to copy.
#pragma once

#include "dialects/Poly/Poly.h"
#include "frontends/builder/Real.h"

#include <map>
#include <memory>
#include <variant>

namespace hec::builder {

class Builder;

/// Gives bytes back to a program's budget when it is destroyed.
class Lease {
public:
  Lease() = default;
  Lease(std::shared_ptr<int64_t> left, int64_t bytes) : left(std::move(left)), bytes(bytes) {}
  Lease(Lease &&) = default;
  Lease &operator=(Lease &&other) noexcept {
    std::swap(left, other.left);
    std::swap(bytes, other.bytes);
    return *this;
  }
  ~Lease() {
    if (left) *left += bytes;
  }

private:
  std::shared_ptr<int64_t> left;
  int64_t bytes = 0;
};

/// A value with parts, which copies share.
struct Object : std::enable_shared_from_this<Object> {
  virtual ~Object() = default;

  /// The levels of objects in this one, itself included.
  int depth = 1;
  Lease memory;
};

/// Nothing, a truth value, an integer, a real, a string, a run-time value (`mlir::Value`), a ring
/// or `int` (`mlir::Type`), or an `Object`.
class Value {
public:
  Value() = default;
  template <std::same_as<bool> Bool> Value(Bool value) : storage(value) {}
  Value(BigInt value) : storage(std::move(value)) {}
  Value(Real value) : storage(std::move(value)) {}
  Value(std::string value) : storage(std::move(value)) {}
  Value(mlir::Value value) : storage(value) {}
  Value(mlir::Type value) : storage(value) {}
  template <std::derived_from<Object> T>
  Value(std::shared_ptr<T> object) : storage(std::shared_ptr<const Object>(std::move(object))) {}

  /// Null if this is something else.
  template <typename T> const T *as() const {
    if constexpr (std::derived_from<T, Object>) {
      const auto *object = std::get_if<std::shared_ptr<const Object>>(&storage);
      return object ? dynamic_cast<const T *>(object->get()) : nullptr;
    } else {
      return std::get_if<T>(&storage);
    }
  }

  bool isNone() const { return as<std::monostate>() != nullptr; }
  /// About the memory that a copy takes.
  int64_t bytes() const;
  /// As in Python, truth values count as integers, and integers as numbers.
  std::optional<BigInt> asInteger() const;
  std::optional<Rational> asNumber() const;
  /// Null unless this is a ring itself.
  poly::ElementType asRing() const;
  /// Null unless this is a run-time ring element or integer polynomial.
  mlir::Value asPolynomial() const;
  /// Null unless this is a run-time `int`.
  mlir::Value asRunTimeInt() const;

private:
  std::variant<std::monostate, bool, BigInt, Real, std::string, mlir::Value, mlir::Type,
               std::shared_ptr<const Object>>
      storage;
};

/// A list or a tuple.
struct Sequence : Object {
  std::vector<Value> items;
  bool isTuple = false;
};

struct Callable : Object {
  struct Parameter {
    std::string name;
    std::optional<Value> fallback;
  };

  /// Gets one value for each parameter, or all that were passed if `isVariadic`.
  virtual Value invoke(Builder &builder, std::vector<Value> arguments) const = 0;

  std::string name;
  std::vector<Parameter> parameters;
  bool isVariadic = false;
};

/// What `record` declares. Its parameters are the fields, and a call makes a `Record`.
struct RecordKind : Callable {
  Value invoke(Builder &builder, std::vector<Value> arguments) const override;
};

struct Record : Object {
  std::shared_ptr<const RecordKind> kind;
  std::vector<Value> fields;
};

/// The names that an imported file defines.
struct Module : Object {
  std::string path;
  std::map<std::string, Value, std::less<>> members;
};

/// The functions of `export fn name[index in ...]`, by their index.
struct Family : Object {
  std::string name;
  std::vector<std::pair<int64_t, Value>> members;
};

/// `[item; size]`.
struct ArrayOf : Object {
  Value item;
  int64_t size = 0;
};

enum class Qualifier : uint8_t { Ntt, Key, Secret };

/// `ntt type`, `key type` or `secret type`.
struct Qualified : Object {
  Qualifier qualifier = Qualifier::Ntt;
  Value type;
};

/// About the memory that copies of them take.
int64_t bytesOf(llvm::ArrayRef<Value> values);

/// The fields of a record or the items of a sequence. Null for anything else.
const std::vector<Value> *partsOf(const Value &value);

/// A record or sequence like `whole`, with other parts.
Value withParts(Builder &builder, const Value &whole, std::vector<Value> parts);

/// A value as the language writes it. Past about `limit` characters, parts are left out.
std::string spell(const Value &value, size_t limit = 120);

/// What a value is, for a message: "the integer 3", "an element of Ring(16, 97)".
std::string describe(const Value &value);

/// "an element of Ring(16, 97)", "an integer polynomial of degree 16" or "a run-time int".
std::string describeValueOf(mlir::Type type);

/// "1 item", "2 items".
std::string counted(size_t count, llvm::StringRef noun);

/// "; did you mean 'x'?" if a candidate is close to `name`, and otherwise nothing.
std::string suggest(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace hec::builder
