// Between the coefficients of a ring element and its words.
#pragma once

#include "frontends/python/native/Ring.h"

namespace hec::python {

/// Asks `produce` for each coefficient in turn, and stores it modulo q.
void storeCoefficients(Format format, char *data,
                       llvm::function_ref<void(size_t index, BigInt &result)> produce);

/// The first `count` coefficients, in [0, q) or in [-q/2, q/2).
py::list loadCoefficients(Format format, char *data, size_t count, bool centered);

} // namespace hec::python
