#include "compiler/Driver/Boundary.h"

#include "compiler/Driver/Support.h"

#include "core/memory.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

#include <random>

using namespace llvm;
namespace endian = support::endian;

namespace hec {

Layout::Layout(mlir::Type type) : type(type) {
  if (auto array = dyn_cast<poly::ArrayType>(type)) {
    items = array.getSize();
    type = array.getElementType();
  }
  element = dyn_cast<poly::ElementType>(type);
}

std::string Layout::cWordType() const {
  return element ? formatv("uint{0}_t", element.getWordBits()).str() : "int64_t";
}

std::string Layout::cType() const {
  std::string array = cWordType() + (isArray() ? formatv("[{0}]", items).str() : "");
  if (!element) return array;
  return formatv(element.hasRows() ? "{0}[{1}][{2}]" : "{0}[{2}][{1}]", array,
                 element.getWordsPerCoefficient(), element.getDegree());
}

std::vector<uint64_t> Layout::decode(ArrayRef<char> from) const {
  std::vector<uint64_t> to(words());
  const size_t step = wordBytes();
  const char *at = from.data();
  for (size_t i = 0; i < to.size(); ++i, at += step)
    to[i] = step == sizeof(uint32_t) ? endian::read32le(at) : endian::read64le(at);
  return to;
}

void Layout::encode(ArrayRef<uint64_t> from, MutableArrayRef<char> to) const {
  const size_t step = wordBytes();
  char *at = to.data();
  for (size_t i = 0; i < from.size(); ++i, at += step)
    if (step == sizeof(uint32_t))
      endian::write32le(at, from[i]);
    else
      endian::write64le(at, from[i]);
}

void Layout::forEachRow(function_ref<void(Number)> visit) const {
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
  for (size_t item = 0; item < items; ++item)
    for (ArrayRef<uint64_t> largest : rows) {
      visit({offset, largest});
      offset += element.getDegree() * largest.size();
    }
}

void Layout::forEachNumber(function_ref<void(Number)> visit) const {
  forEachRow([&](Number number) {
    for (int64_t left = element.getDegree(); left; --left, number.offset += number.largest.size())
      visit(number);
  });
}

std::vector<uint64_t> Layout::randomWords(StringRef name, uint64_t seed) const {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): test data must repeat.
  std::mt19937_64 random(xxh3_64bits((name + "/" + Twine(seed)).str()));
  std::vector<uint64_t> data(words());
  // Odd, so that any integer can be the exponent of an automorphism.
  if (!element) std::ranges::generate(data, [&] { return random() | 1; });
  forEachNumber([&](Number number) {
    const MutableArrayRef<uint64_t> limbs(&data[number.offset], number.largest.size());
    do {
      for (uint64_t &limb : limbs) limb = random();
      limbs.back() >>= countl_zero(number.largest.back());
    } while (exceeds(limbs, number.largest));
  });
  return data;
}

std::optional<size_t> Layout::findUnreduced(ArrayRef<char> data) const {
  std::optional<size_t> found;
  const bool narrow = wordBytes() == sizeof(uint32_t);
  auto wordAt = [&](size_t at) {
    return narrow ? endian::read32le(data.data() + 4 * at) : endian::read64le(data.data() + 8 * at);
  };
  forEachRow([&](Number row) {
    const size_t limbs = row.largest.size(), end = row.offset + element.getDegree() * limbs;
    for (size_t at = row.offset; at < end && !found; at += limbs) {
      size_t top = limbs - 1;
      while (top && wordAt(at + top) == row.largest[top]) --top;
      if (wordAt(at + top) > row.largest[top]) found = at;
    }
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

Expected<Buffer> Buffer::allocate(const Layout &layout) {
  size_t bytes = layout.bytes();
  void *block = hec_allocate(bytes);
  if (!block) return makeError("out of memory for a value of {0} bytes", bytes);
  return Buffer(static_cast<char *>(block), bytes);
}

void Buffer::Release::operator()(char *start) const { hec_free(start, bytes); }

std::vector<Parameter> inputsOf(const Function &function, const Interface &interface) {
  std::vector<Parameter> inputs;
  copy_if(function.arguments, std::back_inserter(inputs),
          [](const Parameter &argument) { return !argument.keyGroup; });
  for (unsigned group : function.keyGroups) append_range(inputs, interface.keyGroups[group].keys);
  return inputs;
}

} // namespace hec
