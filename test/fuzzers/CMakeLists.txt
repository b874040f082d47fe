# The target's own source is always built, so that it stays in step with the frontend.
add_library(hecFuzzTarget OBJECT he.cpp)
hec_configure(hecFuzzTarget)

# tools/fuzz-inputs builds this. Only the frontend is instrumented: it is compiled again here, and
# the linker then leaves the library's copy alone.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/frontends/builder/*.cpp
     ${PROJECT_SOURCE_DIR}/frontends/he/*.cpp)
add_executable(hec-fuzz-he EXCLUDE_FROM_ALL ${sources})
set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
target_compile_options(hec-fuzz-he PRIVATE ${sanitize} -gline-tables-only -D_GLIBCXX_ASSERTIONS)
target_link_options(hec-fuzz-he PRIVATE ${sanitize})
target_link_libraries(hec-fuzz-he PRIVATE hecFuzzTarget hecFrontends)
target_precompile_headers(hec-fuzz-he PRIVATE ${PROJECT_SOURCE_DIR}/frontends/builder/Export.h)
set_target_properties(hec-fuzz-he PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
