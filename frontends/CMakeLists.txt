hec_library(hecFrontends DIRECTORIES builder he LINK hecCompiler)
hec_embed(hecFrontends standardLibrary DIRECTORY stdlib PATTERNS *.he)

if(HEC_PYTHON)
  add_subdirectory(python)
endif()
