#include "frontends/python/native/Integers.h"

namespace hec::python {
namespace {

constexpr size_t kDigitBits = PyLong_SHIFT;
constexpr size_t kLimbBits = GMP_NUMB_BITS;

digit *digitsOf(PyObject *value) {
#if PY_VERSION_HEX >= 0x030C0000
  return reinterpret_cast<PyLongObject *>(value)->long_value.ob_digit;
#else
  return reinterpret_cast<PyLongObject *>(value)->ob_digit;
#endif
}

} // namespace

void readInteger(py::handle value, BigInt &result) {
  size_t bits = _PyLong_NumBits(value.ptr());
  auto count = static_cast<mp_size_t>(llvm::divideCeil(bits, kLimbBits));
  // The last digit's leading zeros may spill into one more limb.
  mp_limb_t *next = mpz_limbs_write(result.get_mpz_t(), count + 1);
  mp_limb_t limb = 0;
  size_t filled = 0;
  for (mp_limb_t each : llvm::ArrayRef(digitsOf(value.ptr()), llvm::divideCeil(bits, kDigitBits))) {
    limb |= each << filled;
    filled += kDigitBits;
    if (filled < kLimbBits) continue;
    *next++ = limb;
    filled -= kLimbBits;
    limb = each >> (kDigitBits - filled);
  }
  *next = limb;
  mpz_limbs_finish(result.get_mpz_t(), count * _PyLong_Sign(value.ptr()));
}

py::object makeInteger(llvm::ArrayRef<mp_limb_t> magnitude, bool isNegative) {
  while (!magnitude.empty() && magnitude.back() == 0) magnitude = magnitude.drop_back();
  py::object result;
  if (magnitude.size() <= 1) {
    result = checked(PyLong_FromUnsignedLong(magnitude.empty() ? 0 : magnitude[0]));
  } else {
    size_t bits = magnitude.size() * kLimbBits - std::countl_zero(magnitude.back());
    size_t count = llvm::divideCeil(bits, kDigitBits);
    result = checked(reinterpret_cast<PyObject *>(_PyLong_New(count)));
    digit *digits = digitsOf(result.ptr());
    for (size_t i = 0; i < count; ++i) {
      size_t limb = i * kDigitBits / kLimbBits, shift = i * kDigitBits % kLimbBits;
      __uint128_t above = limb + 1 < magnitude.size() ? magnitude[limb + 1] : 0;
      digits[i] = static_cast<digit>((above << kLimbBits | magnitude[limb]) >> shift) & PyLong_MASK;
    }
  }
  return isNegative ? -result : result;
}

BigInt toBigInt(py::handle value) {
  BigInt result;
  readInteger(checked(PyNumber_Index(value.ptr())), result);
  return result;
}

} // namespace hec::python
