#include "compiler/Targets/HLS/Banking.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

#include <algorithm>
#include <cstdint>
#include <set>

using namespace llvm;

namespace hec::hls {
namespace {

/// Gaussian elimination. Each vector carries a tag, which combines as the vector does.
class Span {
public:
  std::pair<int32_t, int32_t> reduce(int32_t vector, int32_t tag = 0) const {
    for (auto [known, knownTag] : basis)
      if ((vector ^ known) < vector) {
        vector ^= known;
        tag ^= knownTag;
      }
    return {vector, tag};
  }

  /// Whether it was outside the span.
  bool add(int32_t vector, int32_t tag = 0) {
    const std::pair<int32_t, int32_t> rest = reduce(vector, tag);
    if (rest.first) basis.push_back(rest);
    return rest.first;
  }

private:
  SmallVector<std::pair<int32_t, int32_t>, 8> basis;
};

} // namespace

int32_t applyTo(ArrayRef<int32_t> map, int64_t bits) {
  int32_t sum = 0;
  for (; bits; bits &= bits - 1)
    if (const size_t bit = countr_zero<uint64_t>(bits); bit < map.size()) sum ^= map[bit];
  return sum;
}

unsigned Banking::turnBits(ArrayRef<int32_t> lanes) const {
  Span span;
  for (size_t bit = 0; bit < lanes.size(); ++bit)
    if (lanes[bit] && !span.add(applyTo(bankOf, lanes[bit]))) return lanes.size() - bit;
  return 0;
}

Banking Banking::choose(unsigned bits, unsigned addressBits, ArrayRef<Columns> lanes) {
  Banking banking = {bits, Columns(addressBits, 0)};
  for (unsigned bit : seq(bits)) banking.bankOf[bit] = 1 << bit;
  const std::set<Columns> distinct(lanes.begin(), lanes.end());
  auto cost = [&] {
    int64_t turns = 0, gates = 0;
    for (const Columns &columns : distinct) {
      const unsigned lost = banking.turnBits(columns);
      // The first bit pairs a butterfly's words, which cannot take turns.
      turns += lost && lost == columns.size() ? INT32_MAX : int64_t{1} << lost;
    }
    for (int32_t column : banking.bankOf) gates += popcount<uint32_t>(column);
    return std::pair(turns, gates);
  };
  // One column at a time, until none can be improved.
  for (auto best = cost(), last = std::pair(INT64_MAX, INT64_MAX);
       std::exchange(last, best) != best;)
    for (int32_t &column : MutableArrayRef(banking.bankOf).drop_front(bits)) {
      int32_t kept = column;
      for (column = 0; column < banking.banks(); ++column)
        if (const auto tried = cost(); tried < best) {
          best = tried;
          kept = column;
        }
      column = kept;
    }
  return banking;
}

Columns Banking::laneOf(ArrayRef<int32_t> lanes, unsigned laneBits) const {
  Span span;
  for (size_t bit = 0; bit < lanes.size(); ++bit) span.add(applyTo(bankOf, lanes[bit]), 1 << bit);
  for (unsigned bit : seq(bits)) span.add(1 << bit, 1 << (laneBits + bit));
  Columns inverse;
  for (unsigned bit : seq(bits)) inverse.push_back(span.reduce(1 << bit).second);
  return inverse;
}

} // namespace hec::hls
