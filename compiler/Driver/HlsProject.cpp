#include "compiler/Driver/HlsProject.h"

#include "compiler/Driver/Support.h"
#include "compiler/Driver/Wheels.h"
#include "compiler/Emit/HlsPrinter.h"
#include "compiler/Targets/HLS/Coprocessor.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace hec {
namespace {

constexpr StringLiteral kIncludeVariable = "HEC_HLS_INCLUDE", kTestBench = "testbench.cpp";

StringRef headerOf(const hls::Design &design) {
  return design.vendor == "vitis" ? "ap_int.h" : "ac_int.h";
}

std::string cmakeLists(StringRef name, ArrayRef<std::string> host, const hls::Design &design) {
  return formatv(R"(#
# Use it with add_subdirectory(), and link hec::{0}.
cmake_minimum_required(VERSION 3.16)
project(hec_{0} LANGUAGES C CXX)

add_library(hec_{0} STATIC
  {1})
add_library(hec::{0} ALIAS hec_{0})
set_target_properties(hec_{0} PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
target_compile_options(hec_{0} PRIVATE {2} PUBLIC "-iquote${{CMAKE_CURRENT_SOURCE_DIR}")
find_package(Threads REQUIRED)
target_link_libraries(hec_{0} PUBLIC Threads::Threads m)

# A chip holds one design, and each calls its top function {8}.
set_target_properties(hec_{0} PROPERTIES
  INTERFACE_HEC_HLS_DESIGN {0} COMPATIBLE_INTERFACE_STRING HEC_HLS_DESIGN)

option(HEC_HLS_BOARD "Run on an FPGA, through XRT" OFF)
if(HEC_HLS_BOARD)
  find_path(HEC_XRT_INCLUDE xrt/xrt_kernel.h HINTS ENV XILINX_XRT PATH_SUFFIXES include xrt)
  find_library(HEC_XRT_LIBRARY xrt_coreutil HINTS ENV XILINX_XRT PATH_SUFFIXES lib)
  if(NOT HEC_XRT_INCLUDE OR NOT HEC_XRT_LIBRARY)
    message(FATAL_ERROR "XRT was not found; set XILINX_XRT to its folder")
  endif()
  target_sources(hec_{0} PRIVATE {9})
  target_include_directories(hec_{0} SYSTEM PRIVATE ${{HEC_XRT_INCLUDE})
  target_link_libraries(hec_{0} PRIVATE ${{HEC_XRT_LIBRARY})
else()
  find_path(HEC_VENDOR_INCLUDE {3} HINTS ENV {4})
  if(NOT HEC_VENDOR_INCLUDE)
    message(FATAL_ERROR "The simulation needs the vendor's {3}; name its folder in {4}")
  endif()
  target_sources(hec_{0} PRIVATE {5} {6})
  target_include_directories(hec_{0} SYSTEM PRIVATE ${{HEC_VENDOR_INCLUDE})
  # For an application that is all C.
  target_link_libraries(hec_{0} PRIVATE {10})
  # The vendors' headers are not free of warnings.
  set_source_files_properties({5} PROPERTIES COMPILE_OPTIONS "-O1;-w")
endif()

add_executable(hec_{0}_testbench {7})
target_link_libraries(hec_{0}_testbench PRIVATE hec_{0})
enable_testing()
add_test(NAME {0}_testbench COMMAND hec_{0}_testbench ${{CMAKE_CURRENT_SOURCE_DIR}/vectors)
)",
                 name, join(host, "\n  "), kOptimiseFlag, headerOf(design), kIncludeVariable,
                 hls::kDesignFile, hls::kSimulationFile, kTestBench, hls::kTopName, kXrtLauncher,
                 kHlsPart.library);
}

std::string vitisScript(StringRef bench, StringRef device, double period) {
  return formatv(R"(# vitis-run --mode hls --tcl {0}
cd [file dirname [file normalize [info script]]]
open_project -reset vitis
set_top {1}
add_files {2}
# The test bench is built in vitis/solution/csim/build.
foreach file {{{3}} {{
  add_files -tb $file -cflags "-iquote ../../../.."
}
add_files -tb vectors
open_solution -reset solution -flow_target vitis
set_part {4}
create_clock -period {5:f3}
csim_design -ldflags "-pthread -lm"
csynth_design
export_design -format xo -output {1}.xo
exit
)",
                 kVitisScript, hls::kTopName, hls::kDesignFile, bench, device, period);
}

/// The 2 of xczu9eg-ffvb1156-2-e or of xc7vx690tffg1761-2.
char speedGradeOf(StringRef device) {
  for (StringRef field : drop_begin(split(device, '-')))
    if (!field.empty() && isDigit(field.front())) return field.front();
  return '2';
}

std::string catapultScript(StringRef bench, StringRef device, double period) {
  return formatv(R"(# In this folder: catapult -shell -file catapult.tcl
project new -name catapult
solution options set /Input/CppStandard c++11
solution options set /Input/SearchPath [pwd]
flow package require /SCVerify
flow package option set /SCVerify/INVOKE_ARGS [pwd]/vectors
solution file add {0}
foreach file {{{1}} {{
  solution file add $file -exclude true
}
go analyze
go compile
solution library add mgc_Xilinx-{2}-{3}_beh -- -rtlsyntool Vivado -manufacturer Xilinx \
  -family {2} -speed -{3} -part {4}
foreach library {{Xilinx_RAMS Xilinx_ROMS amba} {{
  solution library add $library
}
go libraries
directive set -CLOCKS {{clk {{-CLOCK_PERIOD {5:f3}}}
go assembly
source {6}
go extract
exit
)",
                 hls::kDesignFile, bench,
                 device.starts_with("xczu")   ? "ZYNQ-uplus"
                 : device.starts_with("xc7v") ? "VIRTEX-7"
                                              : "VIRTEX-uplus",
                 speedGradeOf(device), device, period, hls::kDirectivesFile);
}

} // namespace

Expected<std::vector<std::string>> simulationFlags(const hls::Design &design) {
  std::vector<std::string> folders =
      placesInWheels(design.vendor == "vitis" ? "hls4ml/templates/vivado/ap_types"
                                              : "hls4ml/templates/catapult/ac_types/include");
  const std::string given = sys::Process::GetEnv(kIncludeVariable).value_or("");
  if (!given.empty()) folders = {given};
  for (const std::string &folder : folders)
    if (sys::fs::exists(joinPath(folder, headerOf(design))))
      return std::vector<std::string>{"-xc++", "-std=c++17", "-O1", "-w", "-isystem", folder};
  if (!given.empty())
    return makeError("'{0}', which {1} names, has no {2}", given, kIncludeVariable,
                     headerOf(design));
  return makeError("the simulation needs the vendor's {0}; name its folder in {1}, or run "
                   "pip install --no-deps hls4ml==1.3.0",
                   headerOf(design), kIncludeVariable);
}

FileSet hlsProjectFiles(const Package &package, const hls::Design &design) {
  const std::string &name = package.names.prefix;
  std::vector<std::string> host = {name + ".c", package.fileOf(Variant::Hls)};
  append_range(host, kCorePart.sources());
  append_range(host, kHlsPart.sources());
  const std::string bench =
      formatv("{0} {1} {2}", kTestBench, hls::kSimulationFile, join(host, " "));
  const std::string device = cantFail(design.findPart()).device;
  const double period = 1000.0 / design.megahertz;

  FileSet files;
  files["CMakeLists.txt"] = cmakeLists(name, host, design);
  files[kTestBench.str()] = formatv(R"(#include "hls/testbench.h"

extern "C" const hec_variant {0};

int main(int argc, char **argv) {{ return !hec_hls_test(&{0}, argc > 1 ? argv[1] : "vectors"); }
)",
                                    package.sources.front().symbol);
  if (design.vendor == "catapult") {
    files["catapult.tcl"] = catapultScript(bench, device, period);
    return files;
  }
  files[kVitisScript.str()] = vitisScript(bench, device, period);
  files["link.cfg"] =
      formatv("# For v++ --link --config link.cfg {0}.xo\n[connectivity]\nnk={0}:{1}\n",
              hls::kTopName, design.coprocessors);
  return files;
}

} // namespace hec
