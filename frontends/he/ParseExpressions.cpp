// Expressions, with Python's precedence.

#include "frontends/he/Parser.h"

#include "llvm/ADT/StringSwitch.h"

using llvm::SaveAndRestore;

namespace hec::he {

using builder::Binary;
using builder::Qualifier;
using builder::Unary;

namespace {

constexpr size_t kComparisons = 0;
constexpr size_t kLevels = 7;

/// The operators that bind equally, from the loosest level to the tightest.
llvm::ArrayRef<Binary> operatorsAt(size_t level) {
  using enum Binary;
  static const std::array<std::vector<Binary>, kLevels> levels = {{
      {Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, In},
      {BitOr},
      {BitXor},
      {BitAnd},
      {ShiftLeft, ShiftRight},
      {Add, Subtract},
      {Multiply, Divide, FloorDivide, Modulo},
  }};
  return levels[level];
}

} // namespace

ExpressionPtr Parser::make(mlir::Location location, expression::Node node) {
  return std::make_unique<Expression>(location, std::move(node));
}

ExpressionPtr Parser::makeBinary(ExpressionPtr lhs, Binary op, mlir::Location location,
                                 ExpressionPtr rhs) {
  mlir::Location start = lhs->location;
  expression::Chain chain{std::move(lhs)};
  chain.links.push_back({op, location, std::move(rhs)});
  return make(start, std::move(chain));
}

ExpressionPtr Parser::parseExpressions() {
  mlir::Location start = peek().location;
  ExpressionPtr first = parseExpression();
  if (!at(",")) return first;
  expression::Sequence tuple{.isTuple = true, .items = {}};
  tuple.items.push_back(std::move(first));
  while (accept(",")) tuple.items.push_back(parseExpression());
  return make(start, std::move(tuple));
}

ExpressionPtr Parser::parseType() {
  SaveAndRestore type(inType, true);
  return parseExpression();
}

ExpressionPtr Parser::parseExpression() {
  SaveAndRestore level(depth);
  descend();
  mlir::Location start = peek().location;
  ExpressionPtr then = parseLogical();
  if (!accept("if")) return then;
  ExpressionPtr condition = parseLogical();
  expect("else", "and a second value");
  return make(start,
              expression::Conditional{std::move(then), std::move(condition), parseExpression()});
}

ExpressionPtr Parser::parseLogical(bool isOr) {
  mlir::Location start = peek().location;
  expression::Logical logical{.isOr = isOr, .operands = {}};
  do {
    if (!logical.operands.empty()) skipNewlines();
    logical.operands.push_back(isOr ? parseLogical(/*isOr=*/false) : parseNot());
  } while (accept(isOr ? "or" : "and"));
  if (logical.operands.size() == 1) return std::move(logical.operands.front());
  return make(start, std::move(logical));
}

ExpressionPtr Parser::parseNot() {
  mlir::Location start = peek().location;
  if (!accept("not")) return parseChain(kComparisons);
  SaveAndRestore level(depth);
  descend();
  return make(start, expression::Unary{Unary::Not, parseNot()});
}

std::optional<Binary> Parser::acceptOperator(size_t level) {
  if (level == kComparisons && at("not") && at("in", 1)) {
    position += 2;
    return Binary::NotIn;
  }
  for (Binary op : operatorsAt(level)) {
    if (!at(builder::spell(op))) continue;
    if (op == Binary::BitXor && tokens[position - 1].text == "2")
      mlir::emitWarning(peek().location, "'^' is exclusive or; a power of two is written 2**k");
    next();
    return op;
  }
  return std::nullopt;
}

ExpressionPtr Parser::parseChain(size_t level) {
  if (level == kLevels) return parseUnary();
  mlir::Location start = peek().location;
  expression::Chain chain{parseChain(level + 1)};
  while (true) {
    mlir::Location location = peek().location;
    std::optional<Binary> op = acceptOperator(level);
    if (!op) break;
    skipNewlines();
    chain.links.push_back({*op, location, parseChain(level + 1)});
  }
  if (chain.links.empty()) return std::move(chain.first);
  if (level == kComparisons) return make(start, expression::Comparison{std::move(chain)});
  return make(start, std::move(chain));
}

// Qualifiers are no keywords, so that `key` and `secret` stay free as names.
std::optional<Qualifier> Parser::acceptQualifier() {
  auto qualifier = llvm::StringSwitch<std::optional<Qualifier>>(peek().text)
                       .Case("ntt", Qualifier::Ntt)
                       .Case("key", Qualifier::Key)
                       .Case("secret", Qualifier::Secret)
                       .Default(std::nullopt);
  if (!qualifier) return std::nullopt;
  // Only its semicolon tells `key [T; n]` from the item `key[i]`.
  auto arrayFollows = [&] {
    if (!at("[", 1)) return false;
    for (size_t ahead = 2, open = 1; open > 0; ++ahead) {
      if (open == 1 && at(";", ahead)) return true;
      open += at("[", ahead) || at("{", ahead);
      open -= at("]", ahead) || at("}", ahead);
    }
    return false;
  };
  if (peek(1).kind != Token::Name && !(inType && (at("[", 1) || at("(", 1))) && !arrayFollows())
    return std::nullopt;
  next();
  return qualifier;
}

ExpressionPtr Parser::parseUnary() {
  SaveAndRestore level(depth);
  descend();
  mlir::Location start = peek().location;
  if (accept("-")) return make(start, expression::Unary{Unary::Minus, parseUnary()});
  if (accept("+")) return make(start, expression::Unary{Unary::Plus, parseUnary()});
  if (accept("~")) return make(start, expression::Unary{Unary::Invert, parseUnary()});
  if (std::optional<Qualifier> qualifier = acceptQualifier())
    return make(start, expression::Qualified{*qualifier, parseUnary()});
  ExpressionPtr base = parsePostfix();
  mlir::Location location = peek().location;
  if (!accept("**")) return base;
  skipNewlines();
  return makeBinary(std::move(base), Binary::Power, location, parseUnary());
}

// No statement starts with `name:`, which tells a record's fields from the body of an `if`.
bool Parser::atRecordFields() const {
  size_t field = 1 + countNewlines(1);
  return at("{") && peek(field).kind == Token::Name && at(":", field + 1);
}

void Parser::parseArgument(expression::Call &call) {
  llvm::StringRef name;
  if (peek().kind == Token::Name && at("=", 1)) {
    name = peek().text;
    position += 2;
  } else if (!call.arguments.empty() && !call.arguments.back().name.empty()) {
    fail("named arguments come last; name this one too");
  }
  ExpressionPtr value = parseExpression();
  call.arguments.push_back(
      {name, at("for") ? parseComprehension(std::move(value)) : std::move(value)});
}

expression::Node Parser::parseSubscript(ExpressionPtr sequence) {
  auto optionalPart = [&] { return at(":") || at("]") ? nullptr : parseExpression(); };
  ExpressionPtr start = at(":") ? nullptr : parseExpression();
  if (accept("]")) return expression::Index{std::move(sequence), std::move(start)};
  expect(":", "or ']' after the index");
  expression::Slice slice{std::move(sequence), std::move(start), optionalPart(),
                          accept(":") ? optionalPart() : nullptr};
  expect("]", "after the slice");
  return slice;
}

ExpressionPtr Parser::parsePostfix() {
  SaveAndRestore level(depth);
  mlir::Location start = peek().location;
  for (ExpressionPtr result = parsePrimary();; descend()) {
    mlir::Location location = peek().location;
    if (accept("(")) {
      expression::Call call{std::move(result)};
      parseList(")", [&] { parseArgument(call); });
      result = make(start, std::move(call));
    } else if (atRecordFields() && accept("{")) {
      expression::Call call{std::move(result)};
      parseList("}", [&] {
        llvm::StringRef field = expectName("the name of a field");
        expect(":", "after the name of a field");
        call.arguments.push_back({field, parseExpression()});
      });
      result = make(start, std::move(call));
    } else if (accept("[")) {
      result = make(location, parseSubscript(std::move(result)));
    } else if (accept(".")) {
      location = peek().location;
      result =
          make(location, expression::Member{std::move(result), expectName("a name after '.'")});
    } else {
      return result;
    }
  }
}

ExpressionPtr Parser::parsePrimary() {
  const Token &token = peek();
  if (token.kind == Token::Name) return make(token.location, expression::Name{next().text});
  if (token.kind == Token::Number || token.kind == Token::String)
    return make(token.location, expression::Literal{next().value});
  if (accept("(")) return parseBrackets(token.location, /*isTuple=*/true);
  if (accept("[")) return parseBrackets(token.location, /*isTuple=*/false);
  if (!accept("fn")) expected("a value");
  return make(token.location,
              expression::Lambda{parseFunction(/*isNamed=*/false, /*isExport=*/false)});
}

ExpressionPtr Parser::parseBrackets(mlir::Location start, bool isTuple) {
  llvm::StringRef closer = isTuple ? ")" : "]";
  expression::Sequence sequence{.isTuple = isTuple, .items = {}};
  if (accept(closer)) return make(start, std::move(sequence));
  ExpressionPtr first = parseExpression();
  if (isTuple && accept(closer)) return first;
  if (at("for")) {
    ExpressionPtr comprehension = parseComprehension(std::move(first));
    expect(closer, "after the comprehension");
    return comprehension;
  }
  if (!isTuple && accept(";")) {
    expression::ArrayOf array{std::move(first), parseExpression()};
    expect(closer, "after the size of the array");
    return make(start, std::move(array));
  }
  sequence.items.push_back(std::move(first));
  if (!at(closer) && !accept(",")) expected("',' or '" + closer + "'");
  parseList(closer, [&] { sequence.items.push_back(parseExpression()); });
  return make(start, std::move(sequence));
}

ExpressionPtr Parser::parseComprehension(ExpressionPtr item) {
  SaveAndRestore level(depth);
  mlir::Location start = item->location;
  expression::Comprehension comprehension{std::move(item)};
  while (at("for") || at("if")) {
    descend();
    std::optional<Pattern> pattern;
    if (next().text == "for") {
      pattern = parsePatterns();
      expect("in", "after the loop's variable");
    }
    comprehension.clauses.push_back({std::move(pattern), parseLogical()});
  }
  return make(start, std::move(comprehension));
}

} // namespace hec::he
