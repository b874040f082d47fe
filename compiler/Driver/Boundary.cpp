#include "compiler/Driver/Boundary.h"

#include "compiler/Driver/Support.h"

#include "core/memory.h"

using namespace llvm;

namespace hec {

Layout::Layout(mlir::Type type) : type(type) {
  if (auto array = dyn_cast<poly::ArrayType>(type)) {
    items = array.getSize();
    type = array.getElementType();
  }
  element = dyn_cast<poly::ElementType>(type);
}

size_t Layout::words() const { return poly::boundaryBytes(type) / sizeof(uint64_t); }

std::string Layout::cType() const {
  std::string array = isArray() ? formatv("[{0}]", items).str() : "";
  if (!element) return "int64_t" + array;
  return formatv(element.hasRows() ? "uint64_t{0}[{1}][{2}]" : "uint64_t{0}[{2}][{1}]", array,
                 element.getWordsPerCoefficient(), element.getDegree());
}

void Layout::forEachNumber(function_ref<void(Number)> visit) const {
  if (!element) return;
  // A wide modulus is one row of wide numbers.
  bool hasRows = element.hasRows();
  SmallVector<SmallVector<uint64_t, 1>> rows;
  auto addRow = [&](const BigInt &modulus) {
    BigInt largest = modulus - 1;
    auto &limbs = rows.emplace_back(hasRows ? 1 : element.getWordsPerCoefficient());
    mpz_export(limbs.data(), nullptr, -1, sizeof(uint64_t), 0, 0, largest.get_mpz_t());
  };
  if (hasRows)
    for (poly::BigAttr modulus : element.getModuli()) addRow(modulus.getValue());
  else
    addRow(element.getModulus());

  size_t offset = 0;
  int64_t degree = element.getDegree();
  for (size_t item = 0; item < items; ++item)
    for (ArrayRef<uint64_t> largest : rows)
      for (int64_t i = 0; i < degree; ++i, offset += largest.size()) visit({offset, largest});
}

std::optional<size_t> Layout::findUnreduced(ArrayRef<uint64_t> data) const {
  std::optional<size_t> found;
  forEachNumber([&](Number number) {
    if (!found && exceeds(data.slice(number.offset, number.largest.size()), number.largest))
      found = number.offset;
  });
  return found;
}

std::string Layout::describe(size_t offset) const {
  if (!element) return formatv("item {0}", offset);
  size_t degree = element.getDegree(), width = element.getWordsPerCoefficient();
  size_t item = offset / (degree * width), word = offset % (degree * width);
  std::string place = formatv("coefficient {0}", element.hasRows() ? word % degree : word / width);
  if (element.hasRows() && width > 1)
    place += " modulo " + toString(element.getModuli()[word / degree].getValue());
  if (isArray()) place += formatv(" of item {0}", item);
  return place;
}

Expected<Buffer> Buffer::allocate(size_t words) {
  size_t bytes = words * sizeof(uint64_t);
  void *block = hec_allocate(bytes);
  if (!block) return makeError("out of memory for a value of {0} bytes", bytes);
  return Buffer(static_cast<uint64_t *>(block), bytes);
}

void Buffer::Release::operator()(uint64_t *words) const { hec_free(words, bytes); }

} // namespace hec
