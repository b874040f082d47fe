// Values in the layouts in which they enter and leave a compiled program.
#pragma once

#include "dialects/Poly/Poly.h"

#include "llvm/Support/Error.h"

namespace hec {

/// The words of a ring element, an i64 or an array of either.
class Layout {
public:
  explicit Layout(mlir::Type type);

  size_t words() const;
  bool isArray() const { return mlir::isa<poly::ArrayType>(type); }
  /// Null for integers.
  poly::ElementType ring() const { return element; }
  /// Such as `uint64_t[2][4096]`.
  std::string cType() const;

  /// A run of words that holds one reduced number, least significant first.
  struct Number {
    size_t offset;
    /// The modulus less one, in as many words as the number has.
    llvm::ArrayRef<uint64_t> largest;
  };
  /// Visits all residues or coefficients in memory order. Integers have none.
  void forEachNumber(llvm::function_ref<void(Number)> visit) const;

  /// The offset of the first number that is not below its modulus.
  std::optional<size_t> findUnreduced(llvm::ArrayRef<uint64_t> data) const;
  /// Names the place of a word, such as "coefficient 7 modulo 97 of item 2".
  std::string describe(size_t offset) const;

private:
  mlir::Type type;
  poly::ElementType element;
  size_t items = 1;
};

/// Zeroed words, aligned to cache lines and, where they are many, on huge pages.
class Buffer {
public:
  static llvm::Expected<Buffer> allocate(size_t words);

  llvm::MutableArrayRef<uint64_t> words() const { return {block.get(), size()}; }
  llvm::MutableArrayRef<char> bytes() const {
    return {reinterpret_cast<char *>(block.get()), block.get_deleter().bytes};
  }

private:
  struct Release {
    size_t bytes;
    void operator()(uint64_t *words) const;
  };

  Buffer(uint64_t *words, size_t bytes) : block(words, {bytes}) {}
  size_t size() const { return block.get_deleter().bytes / sizeof(uint64_t); }

  std::unique_ptr<uint64_t, Release> block;
};

/// Compares two numbers of as many words, least significant first.
inline bool exceeds(llvm::ArrayRef<uint64_t> number, llvm::ArrayRef<uint64_t> limit) {
  return std::lexicographical_compare(limit.rbegin(), limit.rend(), number.rbegin(), number.rend());
}

} // namespace hec
