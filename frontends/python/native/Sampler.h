// `hec.Sampler`.
#pragma once

#include "frontends/python/native/Support.h"

namespace hec::python {

void defineSampler(py::module_ &module);

} // namespace hec::python
