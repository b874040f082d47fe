// Values in the layouts in which they enter and leave a compiled program.
#pragma once

#include "compiler/Analysis/Interface.h"

#include "llvm/Support/Error.h"

namespace hec {

/// The words of a ring element, an i64 or an array of either.
class Layout {
public:
  explicit Layout(mlir::Type type);

  size_t bytes() const { return poly::boundaryBytes(type); }
  size_t wordBytes() const { return poly::boundaryWordBits(type) / CHAR_BIT; }
  size_t words() const { return bytes() / wordBytes(); }
  bool isArray() const { return mlir::isa<poly::ArrayType>(type); }
  /// Null for integers.
  poly::ElementType ring() const { return element; }
  /// Such as `uint64_t`.
  std::string cWordType() const;
  /// Such as `uint64_t[2][4096]`.
  std::string cType() const;

  /// Between a value's bytes and one `uint64_t` for each word, which is what the rest works on.
  std::vector<uint64_t> decode(llvm::ArrayRef<char> from) const;
  void encode(llvm::ArrayRef<uint64_t> from, llvm::MutableArrayRef<char> to) const;

  /// A run of words that holds one reduced number, least significant first.
  struct Number {
    size_t offset;
    /// The modulus less one, in as many words as the number has.
    llvm::ArrayRef<uint64_t> largest;
  };
  /// Visits all residues or coefficients in memory order. Integers have none.
  void forEachNumber(llvm::function_ref<void(Number)> visit) const;

  /// Reduced test data, which depends only on the type, an argument's name and the seed.
  std::vector<uint64_t> randomWords(llvm::StringRef name, uint64_t seed) const;

  /// The offset of the first number that is not below its modulus.
  std::optional<size_t> findUnreduced(llvm::ArrayRef<char> data) const;
  /// Names the place of a word, such as "coefficient 7 modulo 97 of item 2".
  std::string describe(size_t offset) const;

private:
  /// Visits the first number of each run that has one modulus.
  void forEachRow(llvm::function_ref<void(Number)> visit) const;

  mlir::Type type;
  poly::ElementType element;
  size_t items = 1;
};

/// The zeroed bytes of a value, aligned to cache lines and, where they are many, on huge pages.
class Buffer {
public:
  static llvm::Expected<Buffer> allocate(const Layout &layout);

  llvm::MutableArrayRef<char> bytes() const { return {block.get(), block.get_deleter().bytes}; }

private:
  struct Release {
    size_t bytes;
    void operator()(char *start) const;
  };

  Buffer(char *start, size_t bytes) : block(start, {bytes}) {}

  std::unique_ptr<char, Release> block;
};

/// All that a call reads: its own arguments, and then the keys of each of its groups.
std::vector<Parameter> inputsOf(const Function &function, const Interface &interface);

/// Compares two numbers of as many words, least significant first.
inline bool exceeds(llvm::ArrayRef<uint64_t> number, llvm::ArrayRef<uint64_t> limit) {
  return std::lexicographical_compare(limit.rbegin(), limit.rend(), number.rbegin(), number.rend());
}

} // namespace hec
