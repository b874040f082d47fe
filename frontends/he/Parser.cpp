// Tokens and statements.

#include "frontends/he/Parser.h"

using llvm::SaveAndRestore;
using llvm::StringRef;

namespace hec::he {

using builder::Binary;
using builder::Error;

/// The parser, the evaluator and the tree's destructor all recurse this deep.
constexpr int kMostLevels = 200;

const Token &Parser::peek(size_t ahead) const {
  return tokens[std::min(position + ahead, tokens.size() - 1)];
}

const Token &Parser::next() {
  const Token &token = peek();
  ++position;
  return token;
}

bool Parser::at(StringRef symbol, size_t ahead) const {
  return peek(ahead).kind == Token::Symbol && peek(ahead).text == symbol;
}

bool Parser::accept(StringRef symbol) {
  if (!at(symbol)) return false;
  ++position;
  return true;
}

void Parser::expect(StringRef symbol, StringRef where) {
  if (!accept(symbol)) expected("'" + symbol + "' " + where);
}

StringRef Parser::expectName(StringRef what) {
  if (peek().kind != Token::Name) expected(what);
  return next().text;
}

size_t Parser::countNewlines(size_t ahead) const {
  size_t count = 0;
  while (peek(ahead + count).kind == Token::Newline) ++count;
  return count;
}

void Parser::skipNewlines() { position += countNewlines(); }

void Parser::fail(const llvm::Twine &message) const { throw Error(peek().location, message.str()); }

void Parser::expected(const llvm::Twine &what) const {
  if (peek().kind == Token::End) fail("expected " + what + ", but the text ends here");
  if (peek().kind == Token::Newline) fail("expected " + what + ", but the line ends here");
  fail("expected " + what + ", not '" + peek().text + "'" +
       (at("//") ? "; a comment starts with '#'" : ""));
}

void Parser::parseList(StringRef closer, llvm::function_ref<void()> parseItem) {
  do {
    skipNewlines();
    if (at(closer)) break;
    parseItem();
    skipNewlines();
  } while (accept(","));
  if (!accept(closer)) expected("',' or '" + closer + "'");
}

void Parser::descend() {
  if (++depth > kMostLevels) fail("this is nested too deeply; name some of its parts with 'let'");
}

Block Parser::parseFile() { return parseStatements(); }

statement::Param Parser::parseOverride() {
  statement::Param param = parseParam();
  skipNewlines();
  if (peek().kind != Token::End) expected("the end of the value");
  return param;
}

Block Parser::parseStatements() {
  auto atEnd = [&] { return at("}") || peek().kind == Token::End; };
  Block block;
  for (skipNewlines(); !atEnd(); skipNewlines()) {
    mlir::Location start = peek().location;
    block.push_back({start, parseStatement()});
    if (!accept(";") && peek().kind != Token::Newline && !atEnd()) expected("the end of the line");
  }
  return block;
}

Block Parser::parseBlock() {
  SaveAndRestore level(depth);
  SaveAndRestore block(inBlock, true);
  SaveAndRestore type(inType, false);
  descend();
  if (at("{", countNewlines())) skipNewlines();
  expect("{", "to open the body");
  Block body = parseStatements();
  expect("}", "to close the body");
  return body;
}

statement::Node Parser::parseStatement() {
  if (inBlock && (at("param") || at("import")))
    fail("'" + peek().text + "' belongs at the top level of the file");
  if (inFunction && at("export")) fail("an export cannot be inside a function");
  if (!inFunction && at("return")) fail("'return' belongs inside a function");

  if (accept("param")) return parseParam();
  if (accept("import")) return parseImport();
  if (accept("record")) return parseRecord();
  if (accept("if")) return parseIf();
  if (accept("return")) return statement::Return{parseExpressions()};
  if (at("export") || at("fn")) {
    bool isExport = accept("export");
    expect("fn", "after 'export'");
    return statement::Define{parseFunction(/*isNamed=*/true, isExport)};
  }
  if (accept("let")) {
    Pattern pattern = parsePatterns();
    expect("=", "after the name");
    skipNewlines();
    return statement::Let{std::move(pattern), parseExpressions()};
  }
  if (accept("for")) {
    Pattern pattern = parsePatterns();
    expect("in", "after the loop's variable");
    return statement::For{std::move(pattern), parseExpressions(), parseBlock()};
  }
  if (accept("require")) {
    ExpressionPtr condition = parseExpression();
    if (!accept(",")) return statement::Require{std::move(condition), nullptr};
    skipNewlines();
    return statement::Require{std::move(condition), parseExpression()};
  }
  return parseAssignmentOrCall();
}

statement::Node Parser::parseAssignmentOrCall() {
  const Token &first = peek();
  ExpressionPtr target = parseExpressions();
  if (accept("=")) {
    skipNewlines();
    return statement::Assign{patternOf(*target), parseExpressions()};
  }
  for (Binary op :
       llvm::enum_seq(Binary::Add, Binary::Equal, llvm::force_iteration_on_noniterable_enum)) {
    mlir::Location location = peek().location;
    if (!accept((builder::spell(op) + "=").str())) continue;
    return statement::Assign{patternOf(*target),
                             makeBinary(std::move(target), op, location, parseExpressions())};
  }
  if (std::holds_alternative<expression::Call>(target->node))
    return statement::Discard{std::move(target)};
  if (std::holds_alternative<expression::Name>(target->node) && peek().kind == Token::Name)
    throw Error(first.location,
                llvm::formatv("'{0}' starts no statement; expected param, let, fn, export, import, "
                              "record, for, if, require or return",
                              first.text));
  throw Error(first.location, "this value is unused; return it, or bind it with 'let'. To continue "
                              "a line, end it with the operator");
}

statement::Param Parser::parseParam() {
  StringRef name = expectName("the name of a param");
  expect("=", "and a value after the name");
  skipNewlines();
  return {name, parseExpressions()};
}

statement::Import Parser::parseImport() {
  statement::Import import;
  do {
    import.path.push_back(expectName("the name of a file, with no quotes and no '.he'"));
  } while (accept("."));
  import.alias = import.path.back();
  if (peek().text == "as") {
    next();
    import.alias = expectName("a name after 'as'");
  }
  return import;
}

statement::Record Parser::parseRecord() {
  statement::Record record{expectName("the name of the record")};
  skipNewlines();
  expect("{", "before the fields");
  if (at("}", countNewlines())) fail("a record needs at least one field");
  parseList("}", [&] {
    if (std::ssize(record.fields) == builder::kMostArguments)
      fail("a record has at most " + llvm::Twine(builder::kMostArguments) + " fields");
    if (llvm::is_contained(record.fields, peek().text))
      fail("there is already a field named '" + peek().text + "'");
    record.fields.push_back(expectName("the name of a field"));
    if (at(":")) fail("a record only names its fields; give their types where an export uses it");
  });
  return record;
}

statement::If Parser::parseIf() {
  statement::If choice;
  do {
    choice.branches.push_back({parseExpression(), parseBlock()});
    if (!at("else", countNewlines())) return choice;
    skipNewlines();
    next();
  } while (accept("if"));
  choice.branches.push_back({nullptr, parseBlock()});
  return choice;
}

Pattern Parser::parsePatterns() {
  Pattern first = parsePattern();
  if (!at(",")) return first;
  Pattern tuple{.location = first.location, .parts = {first}};
  while (accept(",")) tuple.parts.push_back(parsePattern());
  return tuple;
}

Pattern Parser::parsePattern() {
  SaveAndRestore level(depth);
  descend();
  Pattern pattern{peek().location};
  if (!at("(") && !at("[")) {
    pattern.name = expectName("a name");
    return pattern;
  }
  if (at("(") && at(")", 2) && peek(1).kind == Token::Name) {
    pattern.name = peek(1).text;
    position += 3;
    return pattern;
  }
  parseList(next().text == "(" ? ")" : "]", [&] { pattern.parts.push_back(parsePattern()); });
  return pattern;
}

Pattern Parser::patternOf(const Expression &target) const {
  if (const auto *name = std::get_if<expression::Name>(&target.node))
    return {target.location, name->name};
  const auto *sequence = std::get_if<expression::Sequence>(&target.node);
  if (!sequence)
    throw Error(
        target.location,
        "only a variable can be assigned; lists and records never change, so build a new one");
  Pattern tuple{target.location};
  for (const ExpressionPtr &item : sequence->items) tuple.parts.push_back(patternOf(*item));
  return tuple;
}

std::unique_ptr<const Function> Parser::parseFunction(bool isNamed, bool isExport) {
  Function function{.location = peek().location,
                    .name = isNamed ? expectName("the name of the function") : "fn",
                    .isExport = isExport,
                    .body = {}};
  if (isExport && accept("[")) {
    function.familyIndex = parsePatterns();
    expect("in", "after the family's index");
    function.familyValues = parseExpression();
    expect("]", "after the family's values");
  }
  expect("(", "before the arguments");
  parseList(")", [&] { parseParameter(function); });
  if (!isExport && at("->")) fail("only an export declares types; remove this, or add 'export'");
  if (accept("->")) function.resultType = parseType();
  SaveAndRestore body(inFunction, true);
  function.body = parseBlock();
  return std::make_unique<Function>(std::move(function));
}

void Parser::parseParameter(Function &function) {
  if (std::ssize(function.parameters) == builder::kMostArguments)
    fail("a function has at most " + llvm::Twine(builder::kMostArguments) + " arguments");
  if (peek().text != "_" &&
      llvm::is_contained(llvm::map_range(function.parameters, [](auto &each) { return each.name; }),
                         peek().text))
    fail("there is already an argument named '" + peek().text + "'");
  Function::Parameter parameter{peek().location, expectName("the name of an argument")};
  if (function.isExport) {
    expect(":", "and a type after an export's argument");
    parameter.type = parseType();
  } else if (at(":")) {
    fail("only an export declares types; remove this, or add 'export'");
  } else if (accept("=")) {
    parameter.fallback = parseExpression();
  }
  function.parameters.push_back(std::move(parameter));
}

} // namespace hec::he
