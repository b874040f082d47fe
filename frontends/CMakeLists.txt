hec_library(hecFrontends DIRECTORIES builder he LINK hecCompiler hecHostRuntime)
hec_embed(hecFrontends standardLibrary DIRECTORY stdlib PATTERNS *.he)

# pip builds the package, and brings pybind11.
if(SKBUILD)
  add_subdirectory(python)
endif()
