// Statements, functions and exports.

#include "frontends/he/Evaluator.h"

#include "frontends/builder/Builtins.h"
#include "frontends/builder/Export.h"

#include "llvm/Support/SaveAndRestore.h"

using llvm::SaveAndRestore;
using llvm::StringRef;

namespace hec::he {
namespace {

constexpr int kMostLevels = 2500;
/// A scope, and the function that it holds.
constexpr int64_t kScopeBytes = 512;

/// The variables that a returned expression names, if it is nothing but variables.
std::vector<std::string> variablesIn(const Expression &returned) {
  if (const auto *name = std::get_if<expression::Name>(&returned.node)) return {name->name.str()};
  const auto *tuple = std::get_if<expression::Sequence>(&returned.node);
  if (!tuple || !tuple->isTuple) return {};
  std::vector<std::string> names;
  for (const ExpressionPtr &item : tuple->items) {
    const auto *name = std::get_if<expression::Name>(&item->node);
    if (!name) return {};
    names.push_back(name->name.str());
  }
  return names;
}

} // namespace

struct Evaluator::Closure : builder::Callable {
  Value invoke(builder::Builder &builder, std::vector<Value> arguments) const override {
    builder::Builder::Call call(builder);
    ScopePtr locals = nest(scope, Scope::Function);
    for (auto [parameter, argument] : llvm::zip(function->parameters, arguments))
      evaluator->declare(parameter.name, std::move(argument), *locals);
    return evaluator->run(function->body, locals).value;
  }

  Evaluator *evaluator = nullptr;
  const Function *function = nullptr;
  ScopePtr scope;
};

Evaluator::Evaluator(builder::Builder &builder)
    : builder(builder), builtins(nest(nullptr, Scope::Builtins)) {
  builtins->variables = builder::makeBuiltins(builder.context());
}

Evaluator::~Evaluator() {
  for (const ScopePtr &scope : captured) scope->variables.clear();
}

void Evaluator::checkDepth() const {
  if (depth > kMostLevels)
    builder.fail("evaluation nests too deeply; give the recursion a base case, or use 'for'");
}

Evaluator::ScopePtr Evaluator::nest(const ScopePtr &parent, Scope::Kind kind) {
  return std::make_shared<Scope>(kind, parent);
}

std::map<StringRef, Value> Evaluator::runFile(const Block &block, const FileContext &context) {
  SaveAndRestore current(file, &context);
  SaveAndRestore pending(exports, {});
  ScopePtr scope = nest(builtins, Scope::File);
  run(block, scope);
  // Exports come last, so that they can call functions defined below them.
  for (const PendingExport &each : exports) buildExport(each);
  return scope->variables;
}

Evaluator::Returned Evaluator::run(const Block &block, const ScopePtr &scope) {
  SaveAndRestore level(depth, depth + 1);
  checkDepth();
  for (const Statement &statement : block) {
    builder.at(statement.location);
    builder.spend(1);
    Returned returned = std::visit(
        [&](const auto &node) -> Returned {
          if constexpr (std::is_void_v<decltype(execute(node, scope))>) {
            execute(node, scope);
            return {};
          } else {
            return execute(node, scope);
          }
        },
        statement.node);
    if (returned.statement) return returned;
  }
  return {};
}

void Evaluator::declare(StringRef name, Value value, Scope &scope) {
  if (name == "_") return;
  // Functions look names up when they run, so a second definition would change earlier ones.
  bool isNew = scope.variables.insert_or_assign(name, std::move(value)).second;
  if (!isNew && scope.kind == Scope::File)
    builder.fail("'{0}' is already defined in this file; pick another name", name);
}

void Evaluator::reassign(StringRef name, Value value, Scope &scope) {
  if (name == "_") return;
  bool isOutside = false;
  for (Scope *owner = &scope; owner->kind != Scope::Builtins; owner = owner->parent.get()) {
    auto found = owner->variables.find(name);
    if (found == owner->variables.end()) {
      isOutside |= owner->kind == Scope::Function;
      continue;
    }
    if (isOutside)
      builder.fail("a function cannot change '{0}', which is outside it; return the value", name);
    found->second = std::move(value);
    return;
  }
  builder.fail("there is no variable '{0}' to assign; declare it with 'let {0} = ...'", name);
}

void Evaluator::bind(const Pattern &pattern, Value value, Scope &scope,
                     decltype(&Evaluator::declare) action) {
  builder.at(pattern.location);
  builder.spendOn(value);
  if (!pattern.name.empty()) return (this->*action)(pattern.name, std::move(value), scope);
  const auto *sequence = value.as<builder::Sequence>();
  if (!sequence || sequence->items.size() != pattern.parts.size())
    builder.fail("cannot unpack {0} into {1}", describe(value),
                 builder::counted(pattern.parts.size(), "name"));
  for (auto [part, item] : llvm::zip(pattern.parts, sequence->items))
    bind(part, item, scope, action);
}

Value Evaluator::makeClosure(const Function &function, const ScopePtr &scope) {
  auto closure = std::make_shared<Closure>();
  closure->name = function.name;
  builder.spend(std::ssize(function.parameters));
  std::vector<Value> fallbacks;
  for (const Function::Parameter &parameter : function.parameters) {
    closure->parameters.push_back({parameter.name.str(), std::nullopt});
    if (!parameter.fallback) continue;
    fallbacks.push_back(evaluate(parameter.fallback, scope));
    closure->parameters.back().fallback = fallbacks.back();
  }
  builder.enclose(*closure, fallbacks);
  closure->evaluator = this;
  closure->function = &function;
  closure->scope = scope;
  for (ScopePtr each = scope; each && !std::exchange(each->isCaptured, true); each = each->parent) {
    captured.push_back(each);
    builder.retain(kScopeBytes);
    for (const auto &variable : each->variables)
      builder.retain(int64_t{sizeof variable} + variable.second.bytes());
  }
  return closure;
}

void Evaluator::defineFamily(const Function &function, const ScopePtr &scope) {
  const Pattern &index = *function.familyIndex;
  builder.at(index.location);
  if (index.name.empty()) builder.fail("a family has one index, which is an integer");
  for (const Function::Parameter &parameter : function.parameters)
    if (parameter.name == index.name)
      builder.fail("'{0}' names both the index and an argument; rename one", index.name);
  auto family = std::make_shared<builder::Family>();
  family->name = function.name;
  builder.at(function.familyValues->location);
  for (int64_t value : familyIndices(builder, evaluate(function.familyValues, scope))) {
    ScopePtr own = nest(scope);
    declare(index.name, BigInt(value), *own);
    family->members.emplace_back(value, makeClosure(function, own));
    if (file->isProgram)
      exports.push_back({&function, own, Member{family->name, index.name.str(), value}});
  }
  builder.at(function.location);
  declare(function.name, family, *scope);
}

void Evaluator::buildExport(const PendingExport &pending) {
  const Function &function = *pending.function;
  const ScopePtr &scope = pending.scope;
  builder.at(function.location);
  builder::Export target(builder, function.name, pending.member);
  ScopePtr locals = nest(scope, Scope::Function);
  for (const Function::Parameter &parameter : function.parameters) {
    builder.at(parameter.location);
    declare(parameter.name, target.addArgument(parameter.name, evaluate(parameter.type, scope)),
            *locals);
  }
  if (function.resultType) {
    builder.at(function.resultType->location);
    target.declareResult(evaluate(function.resultType, scope));
  }
  Returned returned = run(function.body, locals);
  builder.at(returned.statement ? returned.statement->value->location : function.location);
  target.finish(returned.value, returned.statement ? variablesIn(*returned.statement->value)
                                                   : std::vector<std::string>());
}

void Evaluator::execute(const statement::Param &param, const ScopePtr &scope) {
  auto replaced = file->overrides.find(param.name);
  declare(param.name,
          evaluate(replaced == file->overrides.end() ? param.value : replaced->second, scope),
          *scope);
}

void Evaluator::execute(const statement::Let &let, const ScopePtr &scope) {
  bind(let.pattern, evaluate(let.value, scope), *scope);
}

void Evaluator::execute(const statement::Assign &assign, const ScopePtr &scope) {
  bind(assign.pattern, evaluate(assign.value, scope), *scope, &Evaluator::reassign);
}

void Evaluator::execute(const statement::Define &define, const ScopePtr &scope) {
  const Function &function = *define.function;
  if (function.familyIndex) return defineFamily(function, scope);
  builder.at(function.location);
  declare(function.name, makeClosure(function, scope), *scope);
  if (function.isExport && file->isProgram) exports.push_back({&function, scope});
}

void Evaluator::execute(const statement::Import &import, const ScopePtr &scope) {
  declare(import.alias, file->import(import), *scope);
}

void Evaluator::execute(const statement::Record &record, const ScopePtr &scope) {
  auto kind = std::make_shared<builder::RecordKind>();
  kind->name = record.name;
  kind->memory =
      builder.lease(std::ssize(record.fields) * int64_t{sizeof(builder::Callable::Parameter)});
  for (StringRef field : record.fields) kind->parameters.push_back({field.str(), std::nullopt});
  declare(record.name, kind, *scope);
}

void Evaluator::execute(const statement::Require &require, const ScopePtr &scope) {
  if (holds(require.condition, scope)) return;
  if (!require.message) builder.fail("this requirement does not hold");
  Value message = evaluate(require.message, scope);
  builder.fail("{0}", message.as<std::string>() ? *message.as<std::string>() : spell(message));
}

void Evaluator::execute(const statement::Discard &discard, const ScopePtr &scope) {
  Value result = evaluate(discard.call, scope);
  if (!result.isNone())
    builder.fail("this call gives {0}, which is unused; return it, or bind it with 'let'",
                 describe(result));
}

Evaluator::Returned Evaluator::execute(const statement::For &loop, const ScopePtr &scope) {
  Returned returned;
  iterate(loop.pattern, loop.source, scope, [&](const ScopePtr &inner) {
    returned = run(loop.body, inner);
    return !returned.statement;
  });
  return returned;
}

Evaluator::Returned Evaluator::execute(const statement::If &choice, const ScopePtr &scope) {
  for (const statement::If::Branch &branch : choice.branches)
    if (!branch.condition || holds(branch.condition, scope)) return run(branch.body, nest(scope));
  return {};
}

Evaluator::Returned Evaluator::execute(const statement::Return &exit, const ScopePtr &scope) {
  return {&exit, evaluate(exit.value, scope)};
}

} // namespace hec::he
