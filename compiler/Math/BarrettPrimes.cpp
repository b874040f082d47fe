#include "compiler/Math/BarrettPrimes.h"

#include "dialects/Support/BigInt.h"

#include <algorithm>
#include <bit>

namespace hec {
namespace {

/// x -> floor((rise * x + start) / run), with no negative member.
struct Staircase {
  BigInt rise, start, run;
};

/// The largest a * x + b * stairs(x) for x in [0, last]. On each stair only one end can win, and
/// those ends form a staircase with rise and run exchanged: so this ends as Euclid's algorithm
/// does.
BigInt maximum(BigInt a, const BigInt &b, Staircase stairs, const BigInt &last) {
  auto &[rise, start, run] = stairs;
  a += b * (rise / run);
  BigInt base = b * (start / run);
  rise %= run;
  start %= run;
  BigInt top = (rise * last + start) / run;
  BigInt atEnd = a > 0 ? BigInt(a * last + b * top) : BigInt(0);
  if (top == 0) return base + atEnd;
  // The last x of each stair but the highest, or the first x of each but the lowest.
  BigInt inside = a > 0 ? maximum(b, a, {run, run - start - 1, rise}, top - 1)
                        : b + maximum(b, a, {run, run - start - 1 + rise, rise}, top - 1);
  return base + std::max(atEnd, inside);
}

} // namespace

// By Theorem 1 of Livesay et al., only the multiples x = j * q matter. The quotient of one is at
// least j - 1 just when j * 2^(m + 1) - floor(j * q / 2^(m - 1)) * mu <= 2^(m + 1).
bool needsOneCorrection(uint64_t q) {
  unsigned length = std::bit_width(q);
  BigInt half = BigInt(1) << (length - 1), scale = 4 * half;
  BigInt mu = half * scale / q;
  return maximum(scale, -mu, {q, 0, half}, q - 2) <= scale;
}

} // namespace hec
