// Headers that most files of the Python module include.
#pragma once

#include "cmake/Precompiled.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
