#include "frontends/he/Lexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using llvm::formatv;
using llvm::StringRef;

namespace hec::he {
namespace {

constexpr auto kKeywords =
    std::to_array<StringRef>({"and", "else", "export", "fn", "for", "if", "import", "in", "let",
                              "not", "or", "param", "record", "require", "return"});

/// Longer ones come before their prefixes.
constexpr auto kPunctuation = std::to_array<StringRef>(
    {"**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "==", "!=", "<=", ">=", "->", "+=", "-=",
     "*=",  "/=",  "%=",  "&=",  "|=", "^=", "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",  "~",
     "<",   ">",   "=",   "(",   ")",  "[",  "]",  "{",  "}",  ",",  ":",  ";",  "."});

constexpr StringRef kOpeners = "([{";
constexpr StringRef kClosers = ")]}";
constexpr int64_t kLargestDecimalExponent = 100000;
constexpr size_t kLongestName = 1000;
constexpr int64_t kStepsInToken = 4;

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

std::optional<BigInt> parseDigits(StringRef digits, int base) {
  BigInt value;
  if (value.set_str(digits.str(), base) != 0) return std::nullopt;
  return value;
}

/// Nothing if the text, which is in lower case, is no number.
builder::Value parseNumber(StringRef text) {
  int base = text.consume_front("0x") ? 16 : text.consume_front("0o") ? 8 : 10;
  if (base == 10 && text.consume_front("0b")) base = 2;
  if (std::optional<BigInt> integer = parseDigits(text, base)) return *integer;

  auto [mantissa, exponentText] = text.split('e');
  auto [whole, fraction] = mantissa.split('.');
  std::optional<BigInt> digits = parseDigits((whole + fraction).str(), 10);
  int64_t exponent = 0;
  exponentText.consume_front("+");
  if (base != 10 || !digits || (text.contains('e') && exponentText.getAsInteger(10, exponent)) ||
      exponent < -kLargestDecimalExponent || exponent > kLargestDecimalExponent)
    return {};
  exponent -= std::ssize(fraction);
  BigInt scale;
  mpz_ui_pow_ui(scale.get_mpz_t(), 10, std::abs(exponent));
  builder::Rational exact = *digits;
  return builder::Real(exponent < 0 ? builder::Rational(exact / scale) : exact * scale);
}

class Lexer {
public:
  Lexer(builder::Builder &builder, StringRef text, StringRef path)
      : builder(builder), path(mlir::StringAttr::get(builder.context(), path)), rest(text),
        lineStart(text.begin()) {}

  std::vector<Token> run() {
    while (!rest.empty()) step();
    if (!open.empty())
      throw builder::Error(open.back().location,
                           formatv("this '{0}' is never closed", open.back().text));
    take(Token::End, 0);
    return std::move(tokens);
  }

private:
  mlir::Location here() const {
    return mlir::FileLineColLoc::get(path, line, rest.begin() - lineStart + 1);
  }

  [[noreturn]] void fail(const std::string &message) const {
    throw builder::Error(here(), message);
  }

  void take(Token::Kind kind, size_t length, builder::Value value = {}) {
    if (kind == Token::Name && length > kLongestName)
      fail(formatv("this name has {0} characters, and the limit is {1}", length, kLongestName));
    builder.spend(kStepsInToken + value.bytes() / builder::kBytesInStep);
    builder.checkRoom(bytes += int64_t{sizeof(Token)} + value.bytes());
    tokens.push_back({kind, rest.take_front(length), here(), std::move(value)});
    rest = rest.drop_front(length);
  }

  void step() {
    char first = rest.front();
    if (first == '\n' || first == '\r') return lineBreak();
    if (llvm::isDigit(first) || (first == '.' && rest.size() > 1 && llvm::isDigit(rest[1])))
      return number();
    if (first == '"' || first == '\'') return string();
    if (StringRef word = rest.take_while(isWordCharacter); !word.empty())
      return take(llvm::is_contained(kKeywords, word) ? Token::Symbol : Token::Name, word.size());
    if (first == '#')
      rest = rest.substr(rest.find_first_of("\r\n"));
    else if (llvm::isSpace(first))
      rest = rest.drop_front();
    else
      punctuation();
  }

  void lineBreak() {
    if (open.empty() || open.back().text == "{") take(Token::Newline, 0);
    // Only a line feed counts as a line, as in the source manager that shows the line.
    if (rest.front() == '\n') {
      ++line;
      lineStart = rest.begin() + 1;
    }
    rest = rest.drop_front();
  }

  void number() {
    bool isHex = rest.starts_with_insensitive("0x");
    char last = 0;
    StringRef text = rest.take_while([&](char c) {
      bool followsExponent = llvm::toLower(std::exchange(last, c)) == 'e' && !isHex;
      return isWordCharacter(c) || c == '.' || (followsExponent && (c == '+' || c == '-'));
    });
    std::string digits = text.lower();
    llvm::erase(digits, '_');
    if (std::ssize(digits) > builder::kMostBits / 3)
      fail(formatv("this number is too long: the limit is {0} bits", builder::kMostBits));
    builder::Value value = parseNumber(digits);
    if (value.isNone()) fail(formatv("'{0}' is not a valid number", text));
    take(Token::Number, text.size(), value);
  }

  void string() {
    const StringRef text = rest;
    std::string value;
    for (size_t i = 1; i < text.size() && text[i] != '\n'; ++i) {
      if (text[i] == text.front()) return take(Token::String, i + 1, value);
      size_t escape = text[i] == '\\' && i + 1 < text.size()
                          ? StringRef("nt\\\"'").find(text[i + 1])
                          : StringRef::npos;
      value += escape == StringRef::npos ? text[i] : "\n\t\\\"'"[escape];
      if (escape != StringRef::npos) ++i;
    }
    fail("this string is never closed; end it on the same line");
  }

  void punctuation() {
    const StringRef *symbol =
        llvm::find_if(kPunctuation, [&](StringRef each) { return rest.starts_with(each); });
    if (symbol == kPunctuation.end()) refuseCharacter();
    if (size_t kind = kClosers.find(*symbol); kind != StringRef::npos) {
      if (open.empty()) fail(formatv("this '{0}' closes nothing", *symbol));
      Token opener = open.pop_back_val();
      if (opener.text.front() != kOpeners[kind])
        throw builder::Error(opener.location, formatv("this '{0}' is closed by '{1}' on line {2}",
                                                      opener.text, *symbol, line));
    }
    take(Token::Symbol, symbol->size());
    if (kOpeners.contains(*symbol)) open.push_back(tokens.back());
  }

  [[noreturn]] void refuseCharacter() const {
    if (llvm::isPrint(rest.front())) fail(formatv("unexpected character '{0}'", rest.front()));
    const llvm::UTF8 *next = rest.bytes_begin();
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, rest.bytes_end(), &code, llvm::strictConversion) !=
            llvm::conversionOK ||
        code == 0)
      fail("this is not UTF-8 text; save the file as UTF-8");
    fail(
        formatv("unexpected character U+{0:X-4}; outside comments and strings, write ASCII", code));
  }

  builder::Builder &builder;
  int64_t bytes = 0;
  mlir::StringAttr path;
  StringRef rest;
  const char *lineStart;
  unsigned line = 1;
  std::vector<Token> tokens;
  llvm::SmallVector<Token, 4> open;
};

} // namespace

std::vector<Token> tokenize(builder::Builder &builder, StringRef text, StringRef path) {
  return Lexer(builder, text, path).run();
}

} // namespace hec::he
