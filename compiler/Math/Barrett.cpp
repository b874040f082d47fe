#include "compiler/Math/Barrett.h"

#include "compiler/Math/BarrettPrimes.h"
#include "dialects/Support/BigInt.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace hec {

std::optional<Barrett> Barrett::named(StringRef reduction) {
  return StringSwitch<std::optional<Barrett>>(reduction)
      .Case("barrett", Barrett{.alpha = 0, .beta = -1})
      .Case("dhem_quisquater", Barrett{.alpha = 3, .beta = -2})
      .Case("better_barrett", Barrett{.alpha = 1, .beta = -2})
      .Default(std::nullopt);
}

uint64_t Barrett::reciprocal(uint64_t q, unsigned width) const {
  const int length = bit_width(q);
  return BigInt(powerOfTwo(2 * length + alpha) / q).get_ui() << (width - (length + alpha + 1));
}

uint64_t Barrett::shift(uint64_t q) const { return bit_width(q) + beta; }

uint64_t Barrett::largestLazy(uint64_t q) {
  return BigInt(sqrt(powerOfTwo(2 * bit_width(q) - 1))).get_ui();
}

Expected<unsigned> Barrett::bound(uint64_t q, unsigned width, unsigned from) const {
  const int length = bit_width(q);
  if (length + beta < 1)
    return createStringError(formatv("it needs at least {0} bits", 1 - beta).str());
  if (length + spareBits() > width)
    return createStringError(formatv("it has {0} bits, and a {1}-bit multiplier allows {2}", length,
                                     width, width - spareBits())
                                 .str());
  if (BigInt(q) * q * from >= powerOfTwo(2 * length))
    return createStringError(
        formatv("a product of up to {0} q^2 must stay below 2^{1}, which needs q of at most {2}",
                from, 2 * length, BigInt(sqrt(powerOfTwo(2 * length) / from)).get_ui())
            .str());
  // The quotient loses less than 1 to its own floor, 2^-alpha to the reciprocal's, and
  // 2^(beta + 1) to the bits of x that are dropped.
  const auto general =
      static_cast<unsigned>(std::ceil(1 + std::ldexp(1, -alpha) + std::ldexp(1, beta + 1)));
  const bool classical = alpha == 0 && beta == -1;
  return classical && from == 1 && needsOneCorrection(q) ? 2 : general;
}

} // namespace hec
