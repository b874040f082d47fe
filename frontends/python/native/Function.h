// The base class of `hec.Kernel`, which holds the whole path of a call.
#pragma once

#include "frontends/python/native/Support.h"

namespace hec::python {

void defineFunction(py::module_ &module);

} // namespace hec::python
