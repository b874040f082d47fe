#pragma once

#include "frontends/python/native/Support.h"

namespace hec::python {

void defineEncoder(py::module_ &module);

} // namespace hec::python
