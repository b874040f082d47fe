// Between integers and the rows of an RNS basis, a tile of coefficients at a time. Moduli are
// packed into groups whose products fit a word, and only groups meet the wide numbers.
#pragma once

#include "frontends/python/native/Ring.h"

namespace hec::python {

class Basis {
public:
  /// Rows lie a power of two apart and would evict each other, so a tile finishes one at a time.
  static constexpr size_t kTile = 64;

  explicit Basis(const Ring &ring);

  /// `numbers` lie in [0, q). `rows` points at their place in the first row.
  template <typename Word> void split(llvm::ArrayRef<BigInt> numbers, Word *rows) const;
  template <typename Word>
  void combine(const Word *rows, llvm::MutableArrayRef<BigInt> numbers) const;

private:
  /// Division by a word through its reciprocal (Moller and Granlund, 2011).
  struct Divisor {
    explicit Divisor(uint64_t modulus);
    /// The remainder by `shifted` of a number whose upper word is below that.
    uint64_t remainder(__uint128_t number) const;

    unsigned shift;
    /// The modulus, moved up until its top bit is set.
    uint64_t shifted;
    uint64_t reciprocal;
  };

  struct Row {
    size_t index;
    Divisor divisor;
    /// What this row's residue is multiplied by in its group's digit, shifted like the group.
    uint64_t weight;
  };

  struct Group {
    Divisor divisor;
    std::vector<Row> rows;
    /// The value of each limb modulo the group, shifted like it.
    std::vector<uint64_t> powers;
    /// q over the group's product, in as many limbs as q.
    std::vector<mp_limb_t> cofactor;
    double inverse;
  };

  void addGroup(llvm::ArrayRef<size_t> indices, uint64_t product);

  const Ring &ring;
  std::vector<Group> groups;
  /// The row modulo 2^64, which fits no group, and its CRT idempotent.
  std::optional<size_t> fullRow;
  BigInt fullWeight;
};

} // namespace hec::python
