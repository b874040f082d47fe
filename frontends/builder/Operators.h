// Python's operators, subscripts, attributes and calls, on any value.
#pragma once

#include "frontends/builder/Builder.h"

namespace hec::builder {

enum class Unary : uint8_t { Minus, Plus, Invert, Not };

enum class Binary : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  // The comparisons come last.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,
  NotIn,
};

llvm::StringRef spell(Binary op);

Value apply(Builder &builder, Unary op, const Value &operand);
Value apply(Builder &builder, Binary op, const Value &lhs, const Value &rhs);

/// Fails for run-time values.
bool isTrue(Builder &builder, const Value &value);

Value index(Builder &builder, const Value &sequence, const Value &position);
/// A bound or step that is nothing takes its default.
Value slice(Builder &builder, const Value &sequence, const Value &start, const Value &stop,
            const Value &step);
Value member(Builder &builder, const Value &object, llvm::StringRef name);

struct Arguments {
  std::vector<Value> positional;
  std::vector<std::pair<std::string, Value>> named = {};
};

/// Calls a builtin, a function of a .he file, a record's name or a ring.
Value call(Builder &builder, const Value &callee, Arguments arguments);

} // namespace hec::builder
