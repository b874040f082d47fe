#include "compiler/Driver/Package.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hec {
namespace {

/// Targets begin with `hec_`, since CMake reserves names such as `test` and `all`.
void printLibrary(StringRef name, ArrayRef<std::string> sources, raw_ostream &os) {
  os << formatv(R"(add_library(hec_{0} STATIC
  {1})
add_library(hec::{0} ALIAS hec_{0})
set_target_properties(hec_{0} PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
target_compile_options(hec_{0} PRIVATE ${{flags})
)",
                name, join(sources, "\n  "));
}

void printInstructionSet(const Package &package, const CodePath &path, raw_ostream &os) {
  const InstructionSet &set = *path.instructions;
  os << formatv(R"(
# Only this file may use {0}, since the others run before the CPU is tested.
option({1} "Run the {0} path on any CPU, slowly, through plain C" OFF)
include(CheckSymbolExists)
check_symbol_exists({2} stddef.h HEC_HAS{2})
if({1})
  target_compile_definitions(hec_{3} PRIVATE {1})
  target_compile_options(hec_{3} PRIVATE {4})
elseif(HEC_HAS{2})
  set_source_files_properties({5} PROPERTIES COMPILE_OPTIONS "{6}")
endif()
)",
                set.description, set.emulationMacro, set.architectureMacro, package.names.prefix,
                kEmulationFlag, package.fileOf(path.variant), join(set.flags, ";"));
}

void printKeys(StringRef name, raw_ostream &os) {
  os << formatv(R"(
# Sampling and encoding, for callers that make keys and ciphertexts.
find_path(HEC_SODIUM_INCLUDE sodium.h)
find_library(HEC_SODIUM {1})
if(NOT HEC_SODIUM_INCLUDE OR NOT HEC_SODIUM)
  message(STATUS "hec::{0}_keys is left out: install libsodium-dev to build it")
  return()
endif()
)",
                name, kKeysPart.library);
  printLibrary((name + "_keys").str(), kKeysPart.sources(), os);
  os << formatv(R"(target_include_directories(hec_{0}_keys SYSTEM PRIVATE ${{HEC_SODIUM_INCLUDE})
target_link_libraries(hec_{0}_keys PUBLIC hec_{0} ${{HEC_SODIUM})
)",
                name);
}

} // namespace

void printCMakeLists(const Package &package, raw_ostream &os) {
  StringRef name = package.names.prefix;
  const bool isCuda = package.target.isCuda();
  os << formatv(R"(#
# Use it with add_subdirectory(), and link hec::{0}.
cmake_minimum_required(VERSION {3})
project(hec_{0} LANGUAGES C)

# Optimised in every build type: otherwise a kernel's frame outgrows the stack that is wiped.
set(flags {1} $<$<C_COMPILER_ID:GNU>:{2}>)

)",
                name, kOptimiseFlag, kGccFlag, isCuda ? "3.20" : "3.16");

  std::vector<std::string> sources = {(name + ".c").str()};
  if (isCuda)
    append_range(sources, kCudaPart.sources());
  else
    for (const Source &source : package.sources) sources.push_back(package.fileOf(source.variant));
  append_range(sources, kCorePart.sources());
  if (package.needsBigint()) append_range(sources, kBigintPart.sources());
  printLibrary(name, sources, os);
  if (isCuda)
    os << formatv("include({0})\nhec_cuda_sources(hec_{1} {2})\n", kCudaModule, name,
                  package.fileOf(Variant::Cuda));

  os << formatv(
      R"(# Not -I, under which a program named like a system header would hide that header.
target_compile_options(hec_{0} PUBLIC "-iquote${{CMAKE_CURRENT_SOURCE_DIR}")
find_package(Threads REQUIRED)
target_link_libraries(hec_{0} PUBLIC Threads::Threads {1}{2})
)",
      name, kCorePart.library, package.needsBigint() ? " " + kBigintPart.library.str() : "");
  for (const CodePath &path : package.target.paths)
    if (path.instructions) printInstructionSet(package, path, os);
  if (package.hasSecrets) printKeys(name, os);
}

} // namespace hec
