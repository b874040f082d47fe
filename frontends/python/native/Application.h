#pragma once

#include "frontends/python/native/Support.h"

namespace hec::python {

void defineApplication(py::module_ &module);

} // namespace hec::python
