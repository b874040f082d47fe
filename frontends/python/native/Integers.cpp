#include "frontends/python/native/Integers.h"

#include "llvm/Support/Endian.h"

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
    // Each digit lies within one unaligned word; the last few share the top limb.
    const char *bytes = reinterpret_cast<const char *>(magnitude.data());
    size_t top = (magnitude.size() - 1) * kLimbBits, bit = 0;
    for (; bit < top; bit += kDigitBits)
      *digits++ =
          llvm::support::endian::read64le(bytes + bit / CHAR_BIT) >> bit % CHAR_BIT & PyLong_MASK;
    for (; bit < bits; bit += kDigitBits) *digits++ = magnitude.back() >> (bit - top) & PyLong_MASK;
  }
  return isNegative ? -result : result;
}

// By name, so that NumPy is never imported for it.
bool isNumpyBool(py::handle value) {
  return llvm::StringRef(Py_TYPE(value.ptr())->tp_name) == "numpy.bool";
}

bool isInteger(py::handle value) {
  return (PyIndex_Check(value.ptr()) && !PySequence_Check(value.ptr())) || isNumpyBool(value);
}

BigInt toBigInt(py::handle value) {
  if (isNumpyBool(value)) return PyObject_IsTrue(value.ptr());
  BigInt result;
  readInteger(checked(PyNumber_Index(value.ptr())), result);
  return result;
}

} // namespace hec::python
