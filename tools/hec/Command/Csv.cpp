// Tables of numbers as text. Lines of words before the first number are titles and headers.
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/NumberFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <charconv>

using namespace llvm;

namespace hec {
namespace {

/// Its cells have no quotes and no space around them, and the last is not empty.
struct Row {
  size_t line;
  SmallVector<StringRef> cells = {};
};

constexpr StringLiteral kSpace = " \t";

StringRef trimmed(StringRef cell) {
  constexpr StringLiteral kNoBreakSpace = "\xC2\xA0";
  cell = cell.trim(kSpace);
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
    cell = cell.drop_front().drop_back().trim(kSpace);
  while (cell.consume_front(kNoBreakSpace) || cell.consume_back(kNoBreakSpace)) continue;
  return cell;
}

/// The last line is the surest to hold numbers alone. A comma may also be a decimal mark.
char findSeparator(StringRef text, DecimalMark mark) {
  text = text.rtrim("\r\n ");
  const StringRef line = text.substr(text.find_last_of("\r\n") + 1).trim(' ');
  std::string bare;
  for (auto [index, part] : enumerate(to_vector(split(line, '"'))))
    if (index % 2 == 0) bare += part;
  const bool isMark = mark == DecimalMark::Comma && !text.contains('"');
  for (char separator : StringRef(isMark ? ";\t| " : ";\t|, "))
    if (StringRef(bare).contains(separator)) return separator;
  return isMark ? ';' : ',';
}

Expected<std::vector<Row>> splitRows(StringRef text, char separator) {
  std::vector<Row> rows = {{1}};
  bool isQuoted = false;
  for (size_t start = 0, at = 0, line = 1; at <= text.size(); ++at) {
    const char c = at < text.size() ? text[at] : '\n';
    const bool endsLine = c == '\n' || (c == '\r' && !text.substr(at).starts_with("\r\n"));
    line += endsLine;
    // A quote within a bare cell, as in 5", is only a character.
    if (c == '"' && text.slice(start, at + 1).ltrim(kSpace).starts_with('"')) isQuoted = !isQuoted;
    if (isQuoted || (c != separator && !endsLine)) continue;
    const StringRef cell = trimmed(text.slice(std::exchange(start, at + 1), at).rtrim('\r'));
    if (separator != ' ' || !cell.empty()) rows.back().cells.push_back(cell);
    if (!endsLine) continue;
    while (!rows.back().cells.empty() && rows.back().cells.back().empty())
      rows.back().cells.pop_back();
    rows.push_back({line});
  }
  if (isQuoted) return makeError("line {0} opens a quote that is never closed", rows.back().line);
  return rows;
}

/// The other of point and comma may group the whole digits in threes.
std::optional<double> parseNumber(StringRef cell, DecimalMark mark) {
  constexpr size_t kGroup = 3;
  const auto [point, grouping] =
      mark == DecimalMark::Point ? std::pair('.', ',') : std::pair(',', '.');
  const bool isNegative = cell.consume_front("-") || cell.consume_front("\xE2\x88\x92");
  if (!isNegative) cell.consume_front("+");
  if (cell.empty() || !(isDigit(cell.front()) || cell.front() == point)) return std::nullopt;
  const StringRef whole = cell.take_while([&](char c) { return isDigit(c) || c == grouping; });
  SmallString<32> plain;
  for (StringRef group : split(whole, grouping)) {
    const bool fits =
        plain.empty() ? group.size() <= kGroup && !group.starts_with('0') : group.size() == kGroup;
    if (group.size() != whole.size() && !fits) return std::nullopt;
    plain += group;
  }
  for (char c : cell.substr(whole.size())) {
    if (c == grouping) return std::nullopt;
    plain += c == point ? '.' : c;
  }
  double value = 0;
  const auto [end, code] = std::from_chars(plain.begin(), plain.end(), value);
  if (code != std::errc() || end != plain.end()) return std::nullopt;
  return isNegative ? -value : value;
}

/// Not what stands in for a number, such as N/A, nor a number in another notation, such as $5.
bool isLabel(StringRef cell) {
  const std::string lower = cell.lower();
  if (is_contained({"nan", "-nan", "inf", "-inf", "na", "n/a", "null", "none", "true", "false"},
                   lower) ||
      (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?') || lower == "#n/a")))
    return false;
  const StringRef start = cell.take_until(isDigit);
  return any_of(start, isAlpha) || (start == cell && !cell.empty() && cell != "-");
}

bool isComment(const Row &row) {
  return !row.cells.empty() && row.cells.front().split(' ').first == "#";
}

/// An empty line, a comment, or words with no number among them.
bool isHeading(const Row &row) {
  if (row.cells.empty() || isComment(row)) return true;
  auto isNumber = [](StringRef cell) {
    return parseNumber(cell, DecimalMark::Point) || parseNumber(cell, DecimalMark::Comma);
  };
  return any_of(row.cells, isLabel) && none_of(row.cells, isNumber);
}

/// Above a lone column, a missing or mistyped number would pass for a heading, so only one line may
/// lie between the numbers and the last empty line, which parts them from any title.
Error checkLoneHeader(ArrayRef<Row> headings) {
  auto isBreak = [](const Row &row) { return row.cells.empty() || isComment(row); };
  if (all_of(headings, isBreak) || isComment(headings.back())) return Error::success();
  if (!isBreak(headings.back()) && (headings.size() == 1 || isBreak(headings.end()[-2])))
    return Error::success();
  return makeError("line {0} may be a heading or a missing number; leave one line of words right "
                   "above the column",
                   headings.back().line);
}

/// pandas names columns 0, 1, 2 and so on, and writes every real with a fraction.
bool mayBeNumberedHeader(ArrayRef<Row> rows) {
  return rows.size() > 1 && rows.front().cells.size() > 1 &&
         all_of(enumerate(rows.front().cells),
                [](auto cell) { return cell.value() == utostr(cell.index()); }) &&
         any_of(rows[1].cells, [](StringRef cell) { return cell.contains('.'); });
}

Expected<Numbers> readCells(ArrayRef<Row> rows, size_t margin, DecimalMark mark) {
  const size_t width = rows.front().cells.size();
  Numbers numbers{{}, {0, width - margin}};
  for (const Row &row : rows) {
    // In a lone column, an empty line is a missing number.
    if (row.cells.empty() && width - margin > 1) continue;
    for (size_t column = margin; column < std::max(width, row.cells.size()); ++column) {
      const StringRef cell = column < row.cells.size() ? row.cells[column] : "";
      const std::optional<double> value = parseNumber(cell, mark);
      if (!value)
        return makeError("line {0}, column {1} {2}", row.line, column + 1,
                         cell.empty() ? "is empty"
                                      : ("holds '" + cell + "', which is no plain number").str());
      numbers.values.push_back(*value);
    }
    if (row.cells.size() > width)
      return makeError("line {0} has {1} columns, and line {2} has {3}", row.line, row.cells.size(),
                       rows.front().line, width);
    ++numbers.shape[0];
  }
  return numbers;
}

/// Semicolons come from the countries that write 1,5 and 1.000.
Expected<DecimalMark> findMark(ArrayRef<Row> rows, char separator) {
  std::string doubt;
  for (const Row &row : rows)
    for (StringRef cell : row.cells) {
      const std::optional<double> point = parseNumber(cell, DecimalMark::Point),
                                  comma = parseNumber(cell, DecimalMark::Comma);
      if (point.has_value() != comma.has_value())
        return point ? DecimalMark::Point : DecimalMark::Comma;
      if (point != comma && doubt.empty() && (separator == ';' || cell.contains(',')))
        doubt = formatv("line {0} holds '{1}', which could be {2} or {3}", row.line, cell,
                        format("%g", *point), format("%g", *comma));
    }
  if (doubt.empty()) return DecimalMark::Point;
  return makeError("{0}; say which with --decimal=point or --decimal=comma", doubt);
}

} // namespace

Expected<Numbers> parseCsv(StringRef text, DecimalMark mark) {
  std::string converted;
  if (const ArrayRef<char> bytes(text.data(), text.size());
      hasUTF16ByteOrderMark(bytes) && convertUTF16ToUTF8String(bytes, converted))
    text = converted;
  if (text.contains('\0'))
    return makeError("this is neither text nor a .npy file; save it as CSV in UTF-8");
  text.consume_front("\xEF\xBB\xBF");
  const char separator = findSeparator(text, mark);
  Expected<std::vector<Row>> all = splitRows(text, separator);
  if (!all) return all.takeError();
  ArrayRef<Row> rows = ArrayRef(*all).drop_while(isHeading);
  if (rows.empty()) return makeError("no line holds numbers");
  while (rows.back().cells.empty()) rows = rows.drop_back();
  if (mayBeNumberedHeader(rows))
    return makeError("line {0} counts from 0, so it may be a header; delete it, or write 0.0",
                     rows.front().line);

  // Empty columns may stand before the table.
  size_t margin = rows.front().cells.size();
  for (const Row &row : rows)
    if (!row.cells.empty())
      margin =
          std::min(margin, ArrayRef(row.cells).take_while(std::mem_fn(&StringRef::empty)).size());
  if (rows.front().cells.size() == margin + 1)
    if (Error error = checkLoneHeader(ArrayRef(*all).take_while(isHeading))) return error;
  if (mark == DecimalMark::Unknown)
    if (Error error = findMark(rows, separator).moveInto(mark)) return error;
  return readCells(rows, margin, mark);
}

std::string printCsv(const Numbers &numbers, bool asIntegers) {
  std::string text;
  for (auto [index, value] : enumerate(numbers.values)) {
    std::array<char, 32> digits{};
    const auto result =
        asIntegers ? std::to_chars(digits.begin(), digits.end(), static_cast<int64_t>(value))
                   : std::to_chars(digits.begin(), digits.end(), value);
    text.append(digits.data(), result.ptr);
    text += (index + 1) % numbers.shape[1] == 0 ? '\n' : ',';
  }
  return text;
}

} // namespace hec
