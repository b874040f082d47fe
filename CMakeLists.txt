cmake_minimum_required(VERSION 3.25)

# MLIR's packages come with this compiler, which builds hec several times faster than g++ does.
if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 c++)
endif()

project(hec VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/StaticMLIR.cmake)
include(cmake/Libraries.cmake)
include(cmake/Embed.cmake)

add_subdirectory(dialects)
add_subdirectory(compiler)
add_subdirectory(frontends)
add_subdirectory(tools)
add_subdirectory(test/fuzzers)
