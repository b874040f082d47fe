// Plain numbers in CSV and .npy files.
#pragma once

#include "compiler/Driver/Application.h"

namespace hec {

/// What parts the whole digits of a number from its fraction.
enum class DecimalMark : uint8_t { Unknown, Point, Comma };

/// Reads a table of numbers as spreadsheets and scripts save it, and refuses what is ambiguous.
llvm::Expected<Numbers> parseCsv(llvm::StringRef text, DecimalMark mark);
/// `numbers` has two axes. Each number reads back as it was.
std::string printCsv(const Numbers &numbers, bool asIntegers);

inline constexpr llvm::StringLiteral kNpyMagic = "\x93NUMPY";

llvm::Expected<Numbers> parseNpy(llvm::StringRef bytes);
std::string printNpy(const Numbers &numbers, bool asIntegers);

} // namespace hec
