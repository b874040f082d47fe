// Between Python's integers and GMP's. Python's own conversions go byte by byte, which would take
// most of the time of `tolist`, so these read and write its digits.
#pragma once

#include "dialects/Support/BigInt.h"
#include "frontends/python/native/Support.h"

namespace hec::python {

/// `value` is a Python `int`. It keeps the memory of `result`.
void readInteger(py::handle value, BigInt &result);

/// The limbs come least significant first, and may end in zeros.
py::object makeInteger(llvm::ArrayRef<mp_limb_t> magnitude, bool isNegative = false);

inline llvm::ArrayRef<mp_limb_t> limbsOf(const BigInt &value) {
  return {mpz_limbs_read(value.get_mpz_t()), mpz_size(value.get_mpz_t())};
}

inline py::object makeInteger(const BigInt &value) {
  return makeInteger(limbsOf(value), value < 0);
}

bool isNumpyBool(py::handle value);
/// Whether it is one integer or truth value, of Python or NumPy, and no array.
bool isInteger(py::handle value);

/// Takes anything with `__index__`, and NumPy's truth values.
BigInt toBigInt(py::handle value);

} // namespace hec::python
