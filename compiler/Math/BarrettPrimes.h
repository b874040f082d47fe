// Modulus selection for classical Barrett reduction.
#pragma once

#include <cstdint>

namespace hec {

/// Whether classical Barrett reduction leaves every x up to (q - 1)^2 below 2q, so that its second
/// correction can go. With m the length of q and mu = floor(2^2m / q), its quotient is
/// ((x >> (m - 1)) * mu) >> (m + 1). The answer is exact at every length. Needs q >= 2.
bool needsOneCorrection(uint64_t q);

} // namespace hec
