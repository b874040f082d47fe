// Runs syntax trees at compile time. What is done to run-time values becomes IR, via the builder.
#pragma once

#include "frontends/he/Syntax.h"

#include "llvm/ADT/StringMap.h"

namespace hec::he {

using builder::Value;

/// Its functions are `builder::Callable`s, which work while it and their syntax trees live. It
/// throws `builder::Error`.
class Evaluator {
public:
  /// What a file's top level needs from outside.
  struct FileContext {
    llvm::function_ref<Value(const statement::Import &)> import;
    /// Expressions that replace the defaults of params.
    llvm::StringMap<ExpressionPtr> overrides = {};
    /// Whether `export fn` makes IR. It does not in an imported file.
    bool isProgram = false;
  };

  explicit Evaluator(builder::Builder &builder);
  Evaluator(const Evaluator &) = delete;
  Evaluator &operator=(const Evaluator &) = delete;
  ~Evaluator();

  void addBuiltin(llvm::StringRef name, Value value) {
    builtins->variables[name] = std::move(value);
  }

  /// Returns the file's top-level names.
  std::map<llvm::StringRef, Value> runFile(const Block &file, const FileContext &context);

private:
  struct Scope;
  struct Closure;
  using ScopePtr = std::shared_ptr<Scope>;

  struct Scope {
    enum Kind : uint8_t { Builtins, File, Function, Inner };

    Kind kind;
    ScopePtr parent;
    std::map<llvm::StringRef, Value> variables = {};
    bool isCaptured = false;
  };

  /// The `return` that ended a block, if one did.
  struct Returned {
    const statement::Return *statement = nullptr;
    Value value = {};
  };

  struct PendingExport {
    const Function *function;
    ScopePtr scope;
    std::optional<Member> member = std::nullopt;
  };

  /// Bounds the native stack that evaluation takes.
  void checkDepth() const;
  static ScopePtr nest(const ScopePtr &parent, Scope::Kind kind = Scope::Inner);

  // Evaluator.cpp: statements.
  Returned run(const Block &block, const ScopePtr &scope);
  void execute(const statement::Param &param, const ScopePtr &scope);
  void execute(const statement::Let &let, const ScopePtr &scope);
  void execute(const statement::Assign &assign, const ScopePtr &scope);
  void execute(const statement::Define &define, const ScopePtr &scope);
  void execute(const statement::Import &import, const ScopePtr &scope);
  void execute(const statement::Record &record, const ScopePtr &scope);
  void execute(const statement::Require &require, const ScopePtr &scope);
  void execute(const statement::Discard &discard, const ScopePtr &scope);
  Returned execute(const statement::For &loop, const ScopePtr &scope);
  Returned execute(const statement::If &choice, const ScopePtr &scope);
  Returned execute(const statement::Return &exit, const ScopePtr &scope);

  void declare(llvm::StringRef name, Value value, Scope &scope);
  void reassign(llvm::StringRef name, Value value, Scope &scope);
  /// Declares or reassigns each name of a pattern.
  void bind(const Pattern &pattern, Value value, Scope &scope,
            decltype(&Evaluator::declare) action = &Evaluator::declare);
  Value makeClosure(const Function &function, const ScopePtr &scope);
  void defineFamily(const Function &function, const ScopePtr &scope);
  void buildExport(const PendingExport &pending);

  // EvaluateExpressions.cpp.
  /// Leaves the builder where it was. A null expression gives nothing.
  Value evaluate(const ExpressionPtr &expression, const ScopePtr &scope);
  bool holds(const ExpressionPtr &condition, const ScopePtr &scope);
  /// Runs `body` in a new scope for each item, until it returns false.
  void iterate(const Pattern &pattern, const ExpressionPtr &source, const ScopePtr &scope,
               llvm::function_ref<bool(const ScopePtr &)> body);
  void collect(const expression::Comprehension &node, size_t clause, const ScopePtr &scope,
               llvm::function_ref<void(Value)> add);
  struct Visitor;

  builder::Builder &builder;
  ScopePtr builtins;
  /// A function and the scope that it is defined in own each other; the destructor parts them.
  std::vector<ScopePtr> captured;
  const FileContext *file = nullptr;
  std::vector<PendingExport> exports;
  int depth = 0;
};

} // namespace hec::he
