find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "hec's Python package needs the headers of Python 3.11 or later. "
                      "On Debian 12: apt-get install python3-dev")
endif()
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(hecPython MODULE WITH_SOABI ${sources})
set_target_properties(hecPython PROPERTIES OUTPUT_NAME _native)
add_dependencies(hecPython hecGenerated)
target_precompile_headers(hecPython PRIVATE native/Precompiled.h)
target_link_libraries(hecPython PRIVATE hecDriver hecFrontends MLIRParser pybind11::headers)
# Calls and conversions are quick in every build type.
target_compile_options(hecPython PRIVATE -O2)
target_compile_definitions(hecPython PRIVATE HEC_VERSION="${PROJECT_VERSION}")
# The process may hold another LLVM, such as that of Numba or Triton.
target_link_options(hecPython PRIVATE -Wl,--exclude-libs,ALL)
install(TARGETS hecPython DESTINATION hec)
