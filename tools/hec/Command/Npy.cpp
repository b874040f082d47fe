// NumPy's .npy: a magic string, a version, and a Python dictionary that describes the array.
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/NumberFiles.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;

namespace hec {
namespace {

/// What follows a key of the header, up to the end of the header.
StringRef valueOf(StringRef header, StringRef key) {
  return header.split(("'" + key + "':").str()).second.ltrim();
}

double decodeItem(StringRef bytes, char order, char kind) {
  uint64_t word = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    word = word << CHAR_BIT | static_cast<uint8_t>(bytes[order == '>' ? i : bytes.size() - 1 - i]);
  if (kind == 'i') return static_cast<double>(SignExtend64(word, CHAR_BIT * bytes.size()));
  if (kind != 'f') return static_cast<double>(word);
  if (bytes.size() == sizeof(double)) return bit_cast<double>(word);
  if (bytes.size() == sizeof(float)) return bit_cast<float>(static_cast<uint32_t>(word));
  return APFloat(APFloat::IEEEhalf(), APInt(CHAR_BIT * bytes.size(), word)).convertToDouble();
}

/// Where the item at a place in C's order lies in Fortran's.
size_t transposed(size_t place, ArrayRef<size_t> shape) {
  size_t other = 0;
  for (size_t extent : reverse(shape)) {
    other = other * extent + place % extent;
    place /= extent;
  }
  return other;
}

} // namespace

Expected<Numbers> parseNpy(StringRef bytes) {
  const size_t lengthAt = kNpyMagic.size() + 2;
  if (bytes.size() < lengthAt + sizeof(uint32_t)) return makeError("the file is truncated");
  const bool isShort = bytes[kNpyMagic.size()] == 1;
  const size_t length = isShort ? support::endian::read16le(bytes.data() + lengthAt)
                                : support::endian::read32le(bytes.data() + lengthAt);
  const StringRef rest = bytes.substr(lengthAt + (isShort ? 2 : 4));
  if (rest.size() < length) return makeError("the file is truncated");
  const StringRef header = rest.take_front(length), data = rest.substr(length);

  const StringRef type = valueOf(header, "descr").substr(1).split('\'').first;
  if (!is_contained({"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"},
                    type.substr(1)))
    return makeError("the array does not hold real numbers or integers; save it with "
                     "astype(float)");
  Numbers numbers;
  const size_t itemBytes = type[2] - '0';
  size_t count = 1;
  for (StringRef extent : split(valueOf(header, "shape").substr(1).split(')').first, ',')) {
    if (extent.trim().empty()) continue;
    if (!to_integer(extent.trim(), numbers.shape.emplace_back(), 10))
      return makeError("the array's header is damaged");
    count = SaturatingMultiply(count, numbers.shape.back());
  }
  if (SaturatingMultiply(count, itemBytes) != data.size())
    return makeError("the file is truncated or holds several arrays: it has {0} bytes for {1} "
                     "numbers of {2} bytes",
                     data.size(), count, itemBytes);
  const bool isFortran = valueOf(header, "fortran_order").starts_with("True");
  for (size_t place = 0; place < count; ++place) {
    const size_t item = isFortran ? transposed(place, numbers.shape) : place;
    numbers.values.push_back(
        decodeItem(data.substr(item * itemBytes, itemBytes), type[0], type[1]));
  }
  return numbers;
}

std::string printNpy(const Numbers &numbers, bool asIntegers) {
  constexpr uint16_t kHeaderBytes = 118;
  const std::string header =
      formatv("{{'descr': '<{0}8', 'fortran_order': False, 'shape': ({1}, {2}), }",
              asIntegers ? 'i' : 'f', numbers.shape[0], numbers.shape[1]);
  std::string bytes;
  raw_string_ostream os(bytes);
  support::endian::Writer writer(os, endianness::little);
  os << kNpyMagic << '\1' << '\0';
  writer.write(kHeaderBytes);
  os << left_justify(header, kHeaderBytes - 1) << '\n';
  for (double value : numbers.values)
    asIntegers ? writer.write(static_cast<int64_t>(value)) : writer.write(value);
  return bytes;
}

} // namespace hec
