// What turns a runaway program into an error before it exhausts the machine. docs/language.md
// states these limits.
#pragma once

#include "dialects/Support/BigInt.h"

namespace hec::builder {

constexpr int64_t kMostBits = 1 << 24;
constexpr int64_t kMostModulusBits = 1 << 16;
constexpr int64_t kMostCoefficientBits = 1 << 18;
constexpr int64_t kMostModuli = 1 << 10;
constexpr int64_t kMostItems = 1 << 22;
constexpr int64_t kMostOperations = 1 << 21;
constexpr int64_t kMostExports = 1 << 12;
constexpr int64_t kMostArguments = 1 << 12;
constexpr int64_t kMostArgumentBytes = int64_t{1} << 36;
constexpr int64_t kMostFileBytes = 1 << 28;
constexpr int kMostValueLevels = 100;
constexpr size_t kMostCalls = 500;

/// What one program may use at compile time. All is counted, never measured, so a program passes
/// or fails on all machines alike.
struct Budget {
  /// A step is about the work of one small expression. A loop that runs away makes no polynomials,
  /// and is stopped early, while a large program that keeps making them may go on.
  int64_t stepsInRow = 1 << 28;
  int64_t steps = int64_t{1} << 32;
  /// Of the lists, records, functions, constants and files that are alive at once.
  int64_t bytes = int64_t{1} << 31;
};

/// Making or copying this much is a step too, which bounds the memory that `Budget::bytes` misses.
constexpr int64_t kBytesInStep = 32;

/// The steps of a product or quotient of two integers.
inline int64_t stepsToMultiply(const BigInt &a, const BigInt &b) {
  // Beyond that many limbs, GMP's time is nearly linear.
  constexpr size_t kSchoolbookLimbs = 256, kProductsInStep = 64;
  const size_t left = mpz_size(a.get_mpz_t()), right = mpz_size(b.get_mpz_t());
  return static_cast<int64_t>(std::max(left, right) * std::min({left, right, kSchoolbookLimbs}) /
                              kProductsInStep);
}

/// The same for their greatest common divisor, which a fraction of them needs too.
inline int64_t stepsOfGcd(const BigInt &a, const BigInt &b) {
  constexpr int64_t kProductsInGcd = 32;
  return kProductsInGcd * stepsToMultiply(a, b);
}

} // namespace hec::builder
