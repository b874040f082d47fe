#include "compiler/Driver/Target.h"

#include "compiler/Driver/Support.h"

#include "core/context.h"

using namespace llvm;

namespace hec {

ArrayRef<Target> Target::all() {
  // It follows, and so overrides, any flags of the user's own.
  constexpr StringLiteral kExactFloatsFlag = "-fno-fast-math";
  static const InstructionSet kIfma = {.description = "AVX-512 IFMA",
                                       .architectureMacro = "__x86_64__",
                                       .flags = {"-mavx512f", "-mavx512dq", "-mavx512ifma"},
                                       .emulationMacro = "HEC_EMULATE_AVX512",
                                       .isPresent = hec_cpu_has_avx512,
                                       .testName = "hec_cpu_has_avx512"};
  static const InstructionSet kDq = {
      .description = "AVX-512 DQ",
      .architectureMacro = "__x86_64__",
      .flags = {"-mavx512f", "-mavx512dq", "-mfma", kExactFloatsFlag},
      .emulationMacro = "HEC_EMULATE_AVX512",
      .isPresent = hec_cpu_has_avx512dq,
      .testName = "hec_cpu_has_avx512dq"};
  static const InstructionSet kFma = {.description = "AVX2 and FMA",
                                      .architectureMacro = "__x86_64__",
                                      .flags = {"-mavx2", "-mfma", kExactFloatsFlag},
                                      .emulationMacro = "HEC_EMULATE_AVX2",
                                      .isPresent = hec_cpu_has_avx2,
                                      .testName = "hec_cpu_has_avx2"};
  static const CodePath kAvx512 = {Variant::Avx512, &kIfma}, kAvx512Dq = {Variant::Avx512Dq, &kDq},
                        kAvx2 = {Variant::Avx2, &kFma};
  static const Target kTargets[] = {
      {"cpu", "the next four, picked at load", {kAvx512, kAvx512Dq, kAvx2, {Variant::C}}},
      {"avx512", "vector code for AVX-512 IFMA", {kAvx512}},
      {"avx512dq", "vector code for AVX-512 without IFMA", {kAvx512Dq}},
      {"avx2", "vector code for AVX2 and FMA", {kAvx2}},
      {"c", "portable C", {{Variant::C}}},
      {"cuda", "CUDA C++ for sm_80 and later", {{Variant::Cuda}}},
      {"hls", "an FPGA design for Vitis HLS or Catapult", {{Variant::Hls}}},
      {"gmp", "the big-integer reference", {{Variant::Gmp}}},
  };
  return kTargets;
}

Expected<const Target &> Target::named(StringRef name) {
  for (const Target &target : all())
    if (target.name == name) return target;
  auto names = map_range(all(), [](const Target &target) { return target.name; });
  return makeError("unknown target '{0}'; the targets are {1}", name, join(names, ", "));
}

const Target &Target::oracle() { return cantFail(named("gmp")); }

} // namespace hec
