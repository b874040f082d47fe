// Prints a package's header, and the wrappers that turn its typed calls into the runtime's.
#include "compiler/Driver/Boundary.h"
#include "compiler/Driver/Package.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hec {
namespace {

using Role = CParameter::Role;

constexpr size_t kColumns = 100;

constexpr StringLiteral kRules = R"(//
// Layouts. Every word is fully reduced, in operands as in results. An array is its items in order.
//   An RNS basis, or one modulus up to 2^64:  uint64_t[moduli][N]
//   A wider modulus:                          uint64_t[N][limbs], least significant limb first
//   With --word=32, moduli all up to 2^32:    uint32_t[moduli][N]
//   NTT form: entry i of a row is a(psi^(2 * bitreverse(i) + 1)), for the root psi of that row.
//             In a cyclic ring it is a(omega^bitreverse(i)).
// Buffers are aligned to the size of their words, and are fastest on 64-byte boundaries.
//
// Aliasing. Operands may overlap each other, and a result may overlap operands in any way. Results
// must not overlap each other. A batch holds `count` consecutive values in each buffer and shares
// the keys; it is refused if, run forward or backward, it would overwrite an operand still to be
// read. A call that is refused writes nothing.
)";

constexpr StringLiteral kCpuRules = R"(//
// Threads. A context runs one call at a time, on threads of its own; hec_context_clone() makes
// another that shares its tables. A prepared key serves any number of contexts at once.
//
// Every call returns HEC_OK, or an error that hec_status_message() puts in words.
)";

constexpr StringLiteral kCudaRules = R"(//
// The GPU. Every buffer is a device pointer, in the memory of the GPU that was current when the
// context was created; that GPU must be current in each call too. A call queues its work on the
// context's stream, which hec_cuda_set_stream() chooses, and returns without waiting. It can be
// captured in a CUDA graph. Creating a context and preparing a key wait, and cannot be captured.
//
// All calls of a context share its scratch; hec_context_clone() makes another, for another stream
// or thread, that shares its tables. A prepared key serves any number of contexts at once.
//
// Every call returns HEC_OK, or an error that hec_cuda_message() puts in words. hec_cuda_error()
// gives the cudaError_t behind it.
)";

/// `head`, the items with commas between them, and `tail`. Further lines begin with `margin`.
std::string wrap(const Twine &head, ArrayRef<std::string> items, StringRef tail, StringRef margin) {
  std::string text, line = head.str();
  for (auto [index, item] : enumerate(items)) {
    std::string piece = item + (index + 1 < items.size() ? "," : tail.str());
    if (index > 0 && line.size() + 1 + piece.size() > kColumns)
      text += std::exchange(line, margin.str()) + "\n";
    else if (index > 0)
      line += ' ';
    line += piece;
  }
  return text + line + "\n";
}

/// The same, with further lines under the first item.
std::string wrap(const Twine &head, ArrayRef<std::string> items, StringRef tail) {
  return wrap(head, items, tail, std::string(head.str().size(), ' '));
}

bool passesByValue(const CParameter &parameter, bool batched) {
  return !batched && !parameter.onDevice && parameter.role == Role::Operand &&
         parameter.value->type.isInteger();
}

/// What a parameter is in each member of a family, or else its one value. A key has none.
SmallVector<const Parameter *> valuesOf(const CFunction &function, const CParameter &parameter) {
  if (!parameter.value) return {};
  if (function.members.empty()) return {parameter.value};
  return map_to_vector(function.members, [&](const Function &member) {
    return &function.valueIn(member, parameter);
  });
}

std::string declare(const CFunction &function, const CParameter &parameter, bool batched) {
  if (parameter.role == Role::PreparedKey) return "const hec_key *" + parameter.name;
  if (passesByValue(parameter, batched)) return "int64_t " + parameter.name;
  auto words = map_to_vector(valuesOf(function, parameter), [](const Parameter *value) {
    return Layout(value->type).cWordType();
  });
  return formatv("{0}{1} *{2}", parameter.role == Role::Operand ? "const " : "",
                 all_equal(words) ? words.front() : "void", parameter.name);
}

std::string signature(const CFunction &function, bool batched, StringRef tail) {
  std::vector<std::string> parameters = {"hec_context *context"};
  if (batched) parameters.emplace_back("size_t count");
  if (!function.members.empty()) parameters.push_back("int64_t " + function.index);
  for (const CParameter &parameter : function.parameters)
    parameters.push_back(declare(function, parameter, batched));
  if (function.batchName.empty()) parameters.emplace_back("hec_key **prepared");
  return wrap("hec_status " + (batched ? function.batchName : function.name) + "(", parameters,
              (")" + tail).str());
}

/// Gives each ring a short name, so that its moduli are listed once.
class RingNames {
public:
  explicit RingNames(const CNames &names) {
    for (const CFunction &function : concat<const CFunction>(names.functions, names.preparers))
      for (const CParameter &parameter : function.parameters)
        for (const Parameter *value : valuesOf(function, parameter))
          if (poly::ElementType ring = Layout(value->type).ring()) needsRoots[ring] |= value->ntt;
  }

  std::string operator[](poly::ElementType ring) const {
    return formatv("R{0}", needsRoots.find(ring) - needsRoots.begin());
  }

  void print(raw_ostream &os) const {
    for (auto [ring, withRoots] : needsRoots) {
      auto moduli = map_to_vector(
          ring.getModuli(), [](poly::BigAttr modulus) { return toString(modulus.getValue()); });
      os << wrap(formatv("//   {0}: N = {1}, {2}{3} ", (*this)[ring], ring.getDegree(),
                         ring.getCyclic() ? "cyclic, " : "",
                         moduli.size() > 1 ? "moduli" : "modulus"),
                 moduli, "", "//     ");
      if (!withRoots) continue;
      auto roots = map_to_vector(ring.getNttRoots(), [](uint64_t root) { return utostr(root); });
      os << wrap(ring.getCyclic() ? "//     omega = " : "//     psi = ", roots, "", "//     ");
    }
  }

private:
  MapVector<poly::ElementType, bool> needsRoots;
};

std::string describe(const Parameter &value, const RingNames &rings) {
  Layout layout(value.type);
  return layout.cType() + (layout.ring() ? " in " + rings[layout.ring()] : "") +
         (value.ntt ? ", NTT form" : "") + (value.secret ? ", secret" : "");
}

/// In a family the length depends on the index, and is 0 for an index with no member.
void printLength(const CFunction &function, const CParameter &parameter, raw_ostream &os) {
  os << "#define " << parameter.wordsMacro;
  if (function.members.empty()) {
    os << " " << Layout(parameter.value->type).words() << "\n";
    return;
  }
  os << "(" << function.index << ") ( \\\n";
  for (auto [member, value] : zip(function.members, valuesOf(function, parameter)))
    os << formatv("  ({0}) == {1} ? {2} : \\\n", function.index, member.member->value,
                  Layout(value->type).words());
  os << "  0)\n";
}

void printDeclaration(const CFunction &function, const CNames &names, const RingNames &rings,
                      raw_ostream &os) {
  size_t width = 0;
  for (const CParameter &parameter : function.parameters)
    width = std::max(width, parameter.name.size());
  for (const CParameter &parameter : function.parameters) {
    os << "//   " << left_justify(parameter.name, width)
       << (parameter.role == Role::Result ? "  out  " : "  in   ");
    if (!parameter.value) {
      os << "from " << names.preparers[parameter.keyGroup].name << "()\n";
      continue;
    }
    auto lines = map_to_vector(valuesOf(function, parameter),
                               [&](const Parameter *value) { return describe(*value, rings); });
    if (all_equal(lines)) {
      os << lines.front() << "\n";
      continue;
    }
    os << "by " << function.index << ":\n";
    for (auto [member, line] : zip(function.members, lines))
      os << "//     " << member.member->value << ": " << line << "\n";
  }
  os << signature(function, /*batched=*/false, ";");
  if (!function.batchName.empty()) os << signature(function, /*batched=*/true, ";");
  for (const CParameter &parameter : function.parameters)
    if (parameter.value) printLength(function, parameter, os);
}

void printCudaScratch(const Scratch &scratch, raw_ostream &os) {
  os << formatv(R"(//
// Scratch. A context reserves all its device memory when it is created: {0} bytes of tables and,
// for each item of a batch that it runs at once, {1} bytes of workspace and room to copy the
// operands. It runs one item, or as many as keep each of the two below 24 MiB. Calls allocate nothing.
)",
                scratch.tableBytes, scratch.workspaceBytes);
}

void printScratch(const Package &package, raw_ostream &os) {
  if (package.target.isCuda()) return printCudaScratch(package.sources.front().scratch, os);
  os << "//\n// Scratch. A context reserves all its memory when it is created, in bytes:\n";
  for (const Source &source : package.sources)
    os << formatv("//   {0}: tables {1}, workspace {2}, and {3} for each thread\n",
                  nameOf(source.variant), source.scratch.tableBytes, source.scratch.workspaceBytes,
                  source.scratch.localBytes);
  os << "// Room to copy one call's operands is reserved too, and touched only by aliased calls.\n"
     << (package.needsBigint() ? "// The parts that run on GMP also allocate during a call.\n"
                               : "// Calls allocate nothing.\n");
}

void printChoice(const Package &package, raw_ostream &os) {
  os << "static const hec_variant *choose(void) {\n";
  for (auto [path, symbol] : zip(package.target.paths, package.names.variants)) {
    const InstructionSet *set = path.instructions;
    if (!set) {
      os << "  return &" << symbol << ";\n}\n";
      return;
    }
    os << formatv("#if defined({0})\n  return &{1};\n"
                  "#elif defined({2})\n  if ({3}()) return &{1};\n#endif\n",
                  set->emulationMacro, symbol, set->architectureMacro, set->testName);
  }
  os << "  return NULL;\n}\n";
}

void printWrapper(const CFunction &function, bool batched, raw_ostream &os) {
  bool prepares = function.batchName.empty();
  SmallVector<std::string> arguments;
  for (const CParameter &parameter : function.parameters)
    arguments.push_back((passesByValue(parameter, batched) ? "&" : "") + parameter.name);
  if (arguments.empty()) arguments.emplace_back("NULL");
  os << "\n" << signature(function, batched, " {");
  if (prepares) os << "  if (prepared) *prepared = NULL;\n";
  os << "  if (foreign(context)) return HEC_ERROR_WRONG_CONTEXT;\n"
     << wrap("  const void *const arguments[] = {", arguments, "};");
  auto call = [&](size_t number) {
    return formatv(prepares  ? "return hec_key_prepare(context, {0}, arguments, prepared);\n"
                   : batched ? "return hec_call_batch(context, {0}, count, arguments);\n"
                             : "return hec_call(context, {0}, arguments);\n",
                   number)
        .str();
  };
  if (function.members.empty()) {
    os << "  " << call(function.number) << "}\n";
    return;
  }
  os << "  switch (" << function.index << ") {\n";
  for (auto [place, member] : enumerate(function.members))
    os << "  case " << member.member->value << ": " << call(function.number + place);
  os << "  default: return HEC_ERROR_NO_MEMBER;\n  }\n}\n";
}

/// What differs between the interfaces of the CPU and the GPU.
struct Platform {
  StringRef rules, header, aboutCreate;
  /// Those of `create` before the context, and the runtime's function with its arguments there.
  StringRef parameters, creation;
};

const Platform &platformOf(const Package &package) {
  static const Platform kCpu = {
      kCpuRules, "core/context.h",
      "// Picks the fastest code path that this CPU runs, and builds its tables. With `threads` 0, "
      "the\n"
      "// count is HEC_NUM_THREADS or else the CPUs that the process may use.",
      "size_t threads, ", "hec_context_create(variant, threads"};
  static const Platform kCuda = {kCudaRules, "cuda/device.h",
                                 "// Builds the tables, and copies them to the current GPU.", "",
                                 "hec_cuda_create(variant"};
  return package.target.isCuda() ? kCuda : kCpu;
}

} // namespace

void printHeader(const Package &package, raw_ostream &os) {
  const CNames &names = package.names;
  RingNames rings(names);
  const Platform &platform = platformOf(package);
  os << kRules << platform.rules;
  printScratch(package, os);
  os << "//\n// Rings.\n";
  rings.print(os);
  os << formatv(R"(#ifndef {0}
#define {0}

#include "{3}"

#ifdef __cplusplus
extern "C" {{
#endif

{4}
hec_status {1}({5}hec_context **context);
void {2}(hec_context *context);
)",
                names.includeGuard, names.create, names.destroy, platform.header,
                platform.aboutCreate, platform.parameters);
  for (const CFunction &preparer : names.preparers) {
    os << "\n// Computes what depends on these keys alone. They are not needed afterwards. "
          "Release\n"
          "// `*prepared` with hec_key_destroy().\n";
    printDeclaration(preparer, names, rings, os);
  }
  for (const CFunction &function : names.functions) {
    os << "\n// " << function.name << "\n";
    if (!function.members.empty())
      os << wrap("// " + function.index + " is one of ",
                 map_to_vector(function.members,
                               [](const Function &each) { return itostr(each.member->value); }),
                 ".", "//   ");
    printDeclaration(function, names, rings, os);
  }
  os << "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

void printWrappers(const Package &package, raw_ostream &os) {
  const CNames &names = package.names;
  os << "#include \"" << names.prefix << ".h\"\n\n"
     << wrap("extern const hec_variant ", names.variants, ";") << "\n";
  printChoice(package, os);
  os << formatv(R"(
static inline bool foreign(const hec_context *context) {{
  return context && hec_context_variant(context) != choose();
}

hec_status {0}({2}hec_context **context) {{
  if (context) *context = NULL;
  const hec_variant *variant = choose();
  return variant ? {3}, context) : HEC_ERROR_UNSUPPORTED_CPU;
}

void {1}(hec_context *context) {{ hec_context_destroy(context); }
)",
                names.create, names.destroy, platformOf(package).parameters,
                platformOf(package).creation);
  for (const CFunction &preparer : names.preparers) printWrapper(preparer, /*batched=*/false, os);
  for (const CFunction &function : names.functions)
    for (bool batched : {false, true}) printWrapper(function, batched, os);
}

} // namespace hec
