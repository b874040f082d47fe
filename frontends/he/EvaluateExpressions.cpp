// Expressions.

#include "frontends/builder/Export.h"
#include "frontends/he/Evaluator.h"

#include "llvm/Support/SaveAndRestore.h"

namespace hec::he {

/// Evaluates one node, with the builder at that node.
struct Evaluator::Visitor {
  Evaluator &evaluator;
  builder::Builder &builder;
  const ScopePtr &scope;

  Value of(const ExpressionPtr &expression) const { return evaluator.evaluate(expression, scope); }

  Value operator()(const expression::Literal &node) const { return node.value; }

  Value operator()(const expression::Name &node) const {
    for (const Scope *owner = scope.get(); owner; owner = owner->parent.get())
      if (auto found = owner->variables.find(node.name); found != owner->variables.end())
        return found->second;
    // Every file sees the names of this module, which is loaded only for a file that needs it.
    const Value vectors = builder.library("encrypted");
    std::vector<llvm::StringRef> visible;
    for (const auto &[name, value] : vectors.as<builder::Module>()->members) {
      if (!value.as<builder::Callable>()) continue;
      if (name == node.name) return value;
      visible.emplace_back(name);
    }
    for (const Scope *owner = scope.get(); owner; owner = owner->parent.get())
      llvm::append_range(visible, llvm::make_first_range(owner->variables));
    builder.fail("'{0}' is not defined{1}", node.name, builder::suggest(node.name, visible));
  }

  Value operator()(const expression::Unary &node) const {
    return apply(builder, node.op, of(node.operand));
  }

  Value operator()(const expression::Chain &node) const {
    Value result = of(node.first);
    for (const expression::Chain::Link &link : node.links) {
      builder.at(link.location);
      result = apply(builder, link.op, result, of(link.operand));
    }
    return result;
  }

  Value operator()(const expression::Comparison &node) const {
    Value left = of(node.first);
    for (const expression::Chain::Link &link : node.links) {
      builder.at(link.location);
      Value right = of(link.operand);
      if (!isTrue(builder, apply(builder, link.op, left, right))) return false;
      left = std::move(right);
    }
    return true;
  }

  Value operator()(const expression::Logical &node) const {
    for (const ExpressionPtr &operand : llvm::drop_end(node.operands))
      if (Value value = of(operand); isTrue(builder, value) == node.isOr) return value;
    return of(node.operands.back());
  }

  Value operator()(const expression::Conditional &node) const {
    return of(evaluator.holds(node.condition, scope) ? node.then : node.otherwise);
  }

  Value operator()(const expression::Sequence &node) const {
    std::vector<Value> items;
    items.reserve(node.items.size());
    for (const ExpressionPtr &item : node.items) items.push_back(of(item));
    return builder.sequence(std::move(items), node.isTuple);
  }

  Value operator()(const expression::Comprehension &node) const {
    std::vector<Value> items;
    int64_t bytes = 0;
    evaluator.collect(node, 0, scope, [&](Value item) {
      builder.checkItems(items.size() + 1);
      builder.checkRoom(bytes += item.bytes());
      items.push_back(std::move(item));
    });
    return builder.list(std::move(items));
  }

  Value operator()(const expression::ArrayOf &node) const {
    Value item = of(node.item);
    return arrayOf(builder, item, of(node.size));
  }

  Value operator()(const expression::Qualified &node) const {
    return qualify(builder, node.qualifier, of(node.type));
  }

  Value operator()(const expression::Call &node) const {
    Value callee = of(node.callee);
    builder::Arguments arguments;
    for (const expression::Call::Argument &argument : node.arguments) {
      if (argument.name.empty())
        arguments.positional.push_back(of(argument.value));
      else
        arguments.named.emplace_back(argument.name, of(argument.value));
    }
    return call(builder, callee, std::move(arguments));
  }

  Value operator()(const expression::Index &node) const {
    Value sequence = of(node.sequence);
    return index(builder, sequence, of(node.position));
  }

  Value operator()(const expression::Slice &node) const {
    std::array parts = {of(node.sequence), of(node.start), of(node.stop), of(node.step)};
    return slice(builder, parts[0], parts[1], parts[2], parts[3]);
  }

  Value operator()(const expression::Member &node) const {
    return member(builder, of(node.object), node.name);
  }

  Value operator()(const expression::Lambda &node) const {
    return evaluator.makeClosure(*node.function, scope);
  }
};

Value Evaluator::evaluate(const ExpressionPtr &expression, const ScopePtr &scope) {
  if (!expression) return {};
  llvm::SaveAndRestore level(depth, depth + 1);
  mlir::Location outer = builder.at(expression->location);
  checkDepth();
  Value value = std::visit(Visitor{*this, builder, scope}, expression->node);
  builder.spendOn(value);
  builder.at(outer);
  return value;
}

bool Evaluator::holds(const ExpressionPtr &condition, const ScopePtr &scope) {
  builder.at(condition->location);
  return isTrue(builder, evaluate(condition, scope));
}

void Evaluator::iterate(const Pattern &pattern, const ExpressionPtr &source, const ScopePtr &scope,
                        llvm::function_ref<bool(const ScopePtr &)> body) {
  builder.at(source->location);
  Value sequence = evaluate(source, scope);
  for (const Value &item : builder.items(sequence, "what 'for' loops over")) {
    ScopePtr inner = nest(scope);
    bind(pattern, item, *inner);
    if (!body(inner)) return;
  }
}

void Evaluator::collect(const expression::Comprehension &node, size_t clause, const ScopePtr &scope,
                        llvm::function_ref<void(Value)> add) {
  llvm::SaveAndRestore level(depth, depth + 1);
  if (clause == node.clauses.size()) return add(evaluate(node.item, scope));
  auto rest = [&](const ScopePtr &inner) {
    collect(node, clause + 1, inner, add);
    return true;
  };
  const auto &[pattern, source] = node.clauses[clause];
  if (pattern)
    iterate(*pattern, source, scope, rest);
  else if (holds(source, scope))
    rest(scope);
}

} // namespace hec::he
