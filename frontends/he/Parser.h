// Recursive descent over tokens. Throws `builder::Error` at the first mistake.
#pragma once

#include "frontends/he/Lexer.h"
#include "frontends/he/Syntax.h"

#include "llvm/Support/SaveAndRestore.h"

namespace hec::he {

class Parser {
public:
  /// The tree points into `text`.
  Parser(builder::Builder &builder, llvm::StringRef text, llvm::StringRef path)
      : tokens(tokenize(builder, text, path)) {}

  Block parseFile();
  /// `name=expression`.
  statement::Param parseOverride();

private:
  // Parser.cpp: tokens and statements.
  const Token &peek(size_t ahead = 0) const;
  const Token &next();
  bool at(llvm::StringRef symbol, size_t ahead = 0) const;
  bool accept(llvm::StringRef symbol);
  void expect(llvm::StringRef symbol, llvm::StringRef where);
  llvm::StringRef expectName(llvm::StringRef what);
  /// The line breaks that start `ahead` tokens from here.
  size_t countNewlines(size_t ahead = 0) const;
  void skipNewlines();
  [[noreturn]] void fail(const llvm::Twine &message) const;
  [[noreturn]] void expected(const llvm::Twine &what) const;
  /// Items separated by commas, up to and including `closer`.
  void parseList(llvm::StringRef closer, llvm::function_ref<void()> parseItem);
  /// Counts one more level in the tree, until `depth` is restored.
  void descend();

  Block parseStatements();
  Block parseBlock();
  statement::Node parseStatement();
  statement::Node parseAssignmentOrCall();
  statement::Param parseParam();
  statement::Import parseImport();
  statement::Record parseRecord();
  statement::If parseIf();
  Pattern parsePatterns();
  Pattern parsePattern();
  Pattern patternOf(const Expression &target) const;
  std::unique_ptr<const Function> parseFunction(bool isNamed, bool isExport);
  void parseParameter(Function &function);

  // ParseExpressions.cpp, from the loosest to the tightest.
  /// `a, b` is a tuple.
  ExpressionPtr parseExpressions();
  ExpressionPtr parseType();
  ExpressionPtr parseExpression();
  ExpressionPtr parseLogical(bool isOr = true);
  ExpressionPtr parseNot();
  ExpressionPtr parseChain(size_t level);
  ExpressionPtr parseUnary();
  ExpressionPtr parsePostfix();
  ExpressionPtr parsePrimary();
  std::optional<builder::Binary> acceptOperator(size_t level);
  std::optional<builder::Qualifier> acceptQualifier();
  bool atRecordFields() const;
  void parseArgument(expression::Call &call);
  expression::Node parseSubscript(ExpressionPtr sequence);
  ExpressionPtr parseBrackets(mlir::Location start, bool isTuple);
  ExpressionPtr parseComprehension(ExpressionPtr item);

  static ExpressionPtr make(mlir::Location location, expression::Node node);
  static ExpressionPtr makeBinary(ExpressionPtr lhs, builder::Binary op, mlir::Location location,
                                  ExpressionPtr rhs);

  std::vector<Token> tokens;
  size_t position = 0;
  int depth = 0;
  bool inBlock = false;
  bool inFunction = false;
  bool inType = false;
};

} // namespace hec::he
