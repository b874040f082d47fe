#include "compiler/Driver/Target.h"

#include "compiler/Driver/Support.h"

#include "core/context.h"

using namespace llvm;

namespace hec {

ArrayRef<Target> Target::all() {
  static const InstructionSet kIfma = {.description = "AVX-512 IFMA",
                                       .architectureMacro = "__x86_64__",
                                       .flags = {"-mavx512f", "-mavx512dq", "-mavx512ifma"},
                                       .emulationMacro = "HEC_EMULATE_AVX512",
                                       .isPresent = hec_cpu_has_avx512,
                                       .testName = "hec_cpu_has_avx512"};
  static const CodePath kAvx512 = {Variant::Avx512, &kIfma};
  static const Target kTargets[] = {
      {"cpu", "avx512 and c, picked at load", {kAvx512, {Variant::C}}},
      {"avx512", "vector code for AVX-512 IFMA", {kAvx512}},
      {"c", "portable C", {{Variant::C}}},
      {"cuda", "CUDA C++ for sm_80 and later", {{Variant::Cuda}}},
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
