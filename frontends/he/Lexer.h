// Splits .he source into tokens.
#pragma once

#include "frontends/builder/Builder.h"

namespace hec::he {

struct Token {
  /// A `Symbol` is a keyword or punctuation.
  enum Kind : uint8_t { Name, Symbol, Number, String, Newline, End };

  Kind kind;
  /// Points into the source.
  llvm::StringRef text;
  mlir::Location location;
  /// For a number or a string.
  builder::Value value = {};
};

/// The last token is `End`. Line breaks directly inside ( ) or [ ] make no token. Throws
/// `builder::Error`, for unbalanced brackets too.
std::vector<Token> tokenize(builder::Builder &builder, llvm::StringRef text, llvm::StringRef path);

} // namespace hec::he
