// The syntax tree of a .he file. Names point into the source.
#pragma once

#include "frontends/builder/Operators.h"

namespace hec::he {

struct Expression;
struct Statement;
using ExpressionPtr = std::unique_ptr<const Expression>;
using Block = std::vector<Statement>;

/// What `let`, `for` or an assignment binds: a name, or with none a tuple of `parts`.
struct Pattern {
  mlir::Location location;
  llvm::StringRef name = {};
  std::vector<Pattern> parts = {};
};

struct Function {
  struct Parameter {
    mlir::Location location;
    llvm::StringRef name;
    ExpressionPtr type = nullptr;
    ExpressionPtr fallback = nullptr;
  };

  mlir::Location location;
  llvm::StringRef name;
  bool isExport = false;
  /// The `l in levels` of `export fn f[l in levels]`.
  std::optional<Pattern> familyIndex = std::nullopt;
  ExpressionPtr familyValues = nullptr;
  std::vector<Parameter> parameters = {};
  ExpressionPtr resultType = nullptr;
  Block body;
};

namespace expression {

struct Literal {
  builder::Value value;
};

struct Name {
  llvm::StringRef name;
};

struct Unary {
  builder::Unary op;
  ExpressionPtr operand;
};

/// Operators of one precedence, left to right. It is flat so that a long sum needs no deep stack.
struct Chain {
  struct Link {
    builder::Binary op;
    mlir::Location location;
    ExpressionPtr operand;
  };

  ExpressionPtr first;
  std::vector<Link> links = {};
};

/// `a < b <= c`.
struct Comparison : Chain {};

struct Logical {
  bool isOr;
  std::vector<ExpressionPtr> operands;
};

struct Conditional {
  ExpressionPtr then, condition, otherwise;
};

struct Sequence {
  bool isTuple;
  std::vector<ExpressionPtr> items;
};

struct Comprehension {
  /// `for pattern in source`, or with no pattern `if source`.
  struct Clause {
    std::optional<Pattern> pattern;
    ExpressionPtr source;
  };

  ExpressionPtr item;
  std::vector<Clause> clauses = {};
};

struct ArrayOf {
  ExpressionPtr item, size;
};

struct Qualified {
  builder::Qualifier qualifier;
  ExpressionPtr type;
};

/// `Pair { c0: x }` is the call `Pair(c0=x)`.
struct Call {
  struct Argument {
    /// Empty if positional.
    llvm::StringRef name;
    ExpressionPtr value;
  };

  ExpressionPtr callee;
  std::vector<Argument> arguments = {};
};

struct Index {
  ExpressionPtr sequence, position;
};

/// What is left out is null.
struct Slice {
  ExpressionPtr sequence, start, stop, step;
};

struct Member {
  ExpressionPtr object;
  llvm::StringRef name;
};

struct Lambda {
  std::unique_ptr<const Function> function;
};

using Node = std::variant<Literal, Name, Unary, Chain, Comparison, Logical, Conditional, Sequence,
                          Comprehension, ArrayOf, Qualified, Call, Index, Slice, Member, Lambda>;

} // namespace expression

struct Expression {
  mlir::Location location;
  expression::Node node;
};

namespace statement {

struct Param {
  llvm::StringRef name;
  ExpressionPtr value;
};

struct Let {
  Pattern pattern;
  ExpressionPtr value;
};

/// `x += y` is `x = x + y`.
struct Assign {
  Pattern pattern;
  ExpressionPtr value;
};

struct Define {
  std::unique_ptr<const Function> function;
};

struct Import {
  /// The names between the dots.
  std::vector<llvm::StringRef> path;
  llvm::StringRef alias;
};

struct Record {
  llvm::StringRef name;
  std::vector<llvm::StringRef> fields = {};
};

struct For {
  Pattern pattern;
  ExpressionPtr source;
  Block body;
};

struct If {
  /// The final `else` has no condition.
  struct Branch {
    ExpressionPtr condition;
    Block body;
  };

  std::vector<Branch> branches;
};

struct Require {
  ExpressionPtr condition, message;
};

struct Return {
  ExpressionPtr value;
};

/// A call whose result is dropped, for the sake of its `require`s.
struct Discard {
  ExpressionPtr call;
};

using Node =
    std::variant<Param, Let, Assign, Define, Import, Record, For, If, Require, Return, Discard>;

} // namespace statement

struct Statement {
  mlir::Location location;
  statement::Node node;
};

} // namespace hec::he
