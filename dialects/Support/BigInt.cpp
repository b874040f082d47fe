#include "dialects/Support/BigInt.h"

#include "llvm/ADT/StringExtras.h"

llvm::hash_code hash_value(const mpz_class &value) {
  const mp_limb_t *limbs = mpz_limbs_read(value.get_mpz_t());
  return llvm::hash_combine(sgn(value),
                            llvm::hash_combine_range(limbs, limbs + mpz_size(value.get_mpz_t())));
}

namespace hec {
namespace {

constexpr int64_t kLongestDecimalPower = 20;
constexpr uint32_t kLargestExponent = 1U << 28;

/// The k of a large `value` = 2^k.
std::optional<int64_t> exponentOf(const BigInt &value) {
  if (!isPowerOfTwo(value) || bitLength(value) <= kLongestDecimalPower) return std::nullopt;
  return bitLength(value) - 1;
}

} // namespace

BigInt floorDiv(const BigInt &value, const BigInt &divisor) {
  BigInt quotient;
  mpz_fdiv_q(quotient.get_mpz_t(), value.get_mpz_t(), divisor.get_mpz_t());
  return quotient;
}

BigInt inverseMod(const BigInt &value, const BigInt &modulus) {
  BigInt inverse;
  mpz_invert(inverse.get_mpz_t(), value.get_mpz_t(), modulus.get_mpz_t());
  return inverse;
}

BigInt floorMod(const BigInt &value, const BigInt &modulus) {
  BigInt remainder;
  mpz_fdiv_r(remainder.get_mpz_t(), value.get_mpz_t(), modulus.get_mpz_t());
  return remainder;
}

std::string toString(const BigInt &value) {
  std::optional<int64_t> exponent = exponentOf(value);
  return exponent ? "2^" + std::to_string(*exponent) : value.get_str();
}

// MLIR's lexer reads `^` as a block name, so the IR spells powers as Python does.
void printBigInt(mlir::AsmPrinter &printer, const BigInt &value) {
  if (std::optional<int64_t> exponent = exponentOf(value))
    printer << "2**" << *exponent;
  else
    printer << value.get_str();
}

mlir::ParseResult parseBigInt(mlir::AsmParser &parser, BigInt &value) {
  llvm::APInt digits;
  if (parser.parseInteger(digits)) return mlir::failure();
  value = BigInt(llvm::toString(digits, 16, /*Signed=*/true), 16);
  if (parser.parseOptionalStar()) return mlir::success();
  uint32_t exponent = 0;
  if (parser.parseStar() || parser.parseInteger(exponent)) return mlir::failure();
  if (value != 2 || exponent > kLargestExponent)
    return parser.emitError(parser.getCurrentLocation(), "expected 2**k with k at most ")
           << kLargestExponent;
  value = powerOfTwo(exponent);
  return mlir::success();
}

} // namespace hec
