#include "frontends/he/DataFile.h"

#include "frontends/builder/Operators.h"
#include "frontends/he/Lexer.h"

namespace hec::he {

static bool isSign(const Token &token) { return token.text == "-" || token.text == "+"; }

/// An empty cell, or a date or a range, would otherwise move all later numbers in silence.
static void checkParted(const Token *last, const Token &token) {
  if (token.text == "," &&
      (!last || last->kind == Token::Newline || last->text == "," || last->text == "["))
    throw builder::Error(token.location, "a number is missing before this comma; write 0 for zero");
  if (isSign(token) && last && last->kind == Token::Number &&
      last->text.end() == token.text.begin())
    throw builder::Error(token.location,
                         "this is not one number; put a comma or a space between two");
}

builder::Value parseData(builder::Builder &builder, llvm::StringRef text, llvm::StringRef path) {
  const std::vector<Token> tokens = tokenize(builder, text, path);
  // The lexer has matched the brackets.
  std::vector<std::vector<builder::Value>> open(1);
  for (const Token *token = tokens.data(); token->kind != Token::End; ++token) {
    checkParted(token == tokens.data() ? nullptr : token - 1, *token);
    if (token->kind == Token::Newline || token->text == ",") continue;
    if (token->kind == Token::Number) {
      open.back().push_back(token->value);
    } else if (isSign(*token) && token[1].kind == Token::Number) {
      const auto sign = token->text == "-" ? builder::Unary::Minus : builder::Unary::Plus;
      open.back().push_back(apply(builder, sign, (++token)->value));
    } else if (token->text == "[") {
      open.emplace_back();
    } else if (token->text == "]") {
      builder::Value list = builder.list(std::move(open.back()));
      open.pop_back();
      open.back().push_back(std::move(list));
    } else {
      throw builder::Error(
          token->location,
          llvm::formatv("a data file holds numbers, commas and [ ], not '{0}'", token->text));
    }
  }
  std::vector<builder::Value> &items = open.front();
  return items.size() == 1 && items.front().as<builder::Sequence>()
             ? items.front()
             : builder.list(std::move(items));
}

} // namespace hec::he
