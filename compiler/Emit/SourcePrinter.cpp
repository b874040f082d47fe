// Prints a lowered module as one C file: its data, its kernels, its functions, and the description
// of them that the runtime reads.

#include "compiler/Analysis/Application.h"
#include "compiler/Analysis/Chunks.h"
#include "compiler/Analysis/Functions.h"
#include "compiler/Emit/BodyPrinter.h"
#include "compiler/Emit/DataFiles.h"
#include "compiler/Pipeline.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using llvm::formatv;

namespace hec {
namespace {

using kernel::KernelDialect;
using Scope = raw_indented_ostream::DelimitedScope;

/// Optimising a longer list of launches would take most of the build, and gain nothing.
constexpr size_t kLongestOptimised = 128;

/// For each `Axis`.
constexpr std::array kTasks = {"a tile of coefficients", "one residue row",
                               "one block of one residue, in all chunks", "one tile in each block"};

class SourcePrinter {
public:
  SourcePrinter(ModuleOp module, raw_ostream &out)
      : module(module), os(out), target(module->getAttrOfType<StringAttr>(Machine::kTarget)),
        cuda(target == "cuda") {}

  LogicalResult print(StringRef symbol) {
    os << "#include \"core/program.h\"\n#include \"core/tables.h\"\n";
    if (cuda)
      os << "#include \"cuda/launch.h\"\n#include \"cuda/word.h\"\n";
    else
      os << "#include \"core/"
         << (target.getValue().starts_with("avx") ? "word_" + target.str() : "word") << ".h\"\n";
    if (target == "hls") os << "#include \"hls/driver.h\"\n";
    if (needsBigint(module)) os << "#include \"bigint/bigint.h\"\n";
    if (module.walk([](cf::AssertOp) { return WalkResult::interrupt(); }).wasInterrupted())
      os << "\n// These checks were asked for, so they stay in a release build.\n"
            "#undef NDEBUG\n#include <assert.h>\n";
    os << "\n";
    for (auto global : module.getOps<memref::GlobalOp>()) printData(global);
    for (auto function : module.getOps<func::FuncOp>())
      if (function->hasAttr(KernelDialect::kStepRole) && failed(printSharedStep(function)))
        return failure();
    for (func::FuncOp kernel : kernelsOf(module))
      if (failed(printKernel(kernel))) return failure();
    for (auto function : module.getOps<func::FuncOp>())
      if (function->hasAttr(poly::PolyDialect::kBigint) && failed(printDirect(function)))
        return failure();
    SmallVector<func::FuncOp> exports, preparers;
    func::FuncOp tables;
    for (func::FuncOp function : hostFunctions(module)) {
      if (function->hasAttr(KernelDialect::kBuildsTables))
        tables = function;
      else if (preparedGroupOf(function) == kConstantGroup)
        constants = function;
      else
        (function->hasAttr(rns::RNSDialect::kPrepares) ? preparers : exports).push_back(function);
      if (failed(function == tables || function == constants ? printDirect(function)
                                                             : printEntry(function)))
        return failure();
    }
    printVariant(symbol, tables, exports, preparers);
    return success();
  }

private:
  void printData(memref::GlobalOp global) {
    os << "static const uint64_t " << identifier("data_", global.getName()) << "[] = {\n";
    if (auto file = global->getAttrOfType<StringAttr>(kDataFile))
      os << "#include \"" << file.getValue() << "\"\n";
    else
      os << spellWords(global);
    os << "};\n";
  }

  LogicalResult printSharedStep(func::FuncOp function) {
    BodyPrinter body(os, kernels, cuda);
    auto parameters = llvm::map_to_vector(function.getArguments(),
                                          [&](Value argument) { return body.declare(argument); });
    os << "\n__attribute__((noinline)) static void " << identifier("kernel_", function.getName())
       << "(" << llvm::join(parameters, ", ");
    Scope scope(os, ") {\n", "}\n");
    return body.print(function.front());
  }

  LogicalResult printKernel(func::FuncOp kernel) {
    kernels.try_emplace(kernel.getName(), kernels.size());
    if (!cuda) localBytes = std::max(localBytes, numberOn(kernel, KernelDialect::kLocalBytes));
    os << formatv("\n// Degree {0}. A task is {1}.\n", numberOn(kernel, KernelDialect::kDegree),
                  kTasks[static_cast<size_t>(axisOfKernel(kernel))]);
    if (cuda) {
      BodyPrinter body(os, kernels, cuda);
      body.printCudaKernelHead(kernel);
      Scope scope(os, "", "}\n");
      return body.print(kernel.front());
    }
    os << "static void " << identifier("kernel_", kernel.getName())
       << "(const hec_argument *arguments, int64_t first, int64_t last, void *local) {\n";
    Scope scope(os, "", "}\n");
    BodyPrinter body(os, kernels, cuda);
    for (BlockArgument argument : kernel.getArguments())
      if (!argument.use_empty())
        os << formatv("{0} = arguments[{1}].{2};\n", body.declare(argument),
                      argument.getArgNumber(), argument.getType().isIndex() ? "number" : "pointer");
    os << "(void)local;\n";
    const bool usesFloats = machineOfKernel(kernel).usesFloats;
    if (usesFloats) os << "const hec_float_state caller = hec_enter_floats();\n";
    Scope tasks(os, "HEC_LOOP for (int64_t task = first; task < last; ++task) {\n",
                usesFloats ? "}\nhec_leave_floats(caller);\n" : "}\n");
    return body.print(kernel.front());
  }

  /// One array serves all launches, so that the frame does not grow with the program.
  void declarePassed(func::FuncOp function) {
    unsigned most = 0;
    function.walk([&](kernel::LaunchOp launch) { most = std::max(most, launch.getNumOperands()); });
    if (most && !cuda) os << "hec_argument passed[" << most << "];\n";
  }

  /// A function that generated code or the runtime calls by name.
  LogicalResult printDirect(func::FuncOp function) {
    BodyPrinter body(os, kernels, cuda);
    os << "\nstatic void " << identifier("run_", function.getName()) << "(hec_context *context";
    for (Value argument : function.getArguments())
      os << ", " << body.declare(argument)
         << (argument.use_empty() ? " __attribute__((unused))" : "");
    Scope scope(os, ") {\n", "}\n");
    os << "(void)context;\n";
    declarePassed(function);
    if (cuda && function->hasAttr(KernelDialect::kBuildsTables))
      for (func::FuncOp kernel : kernelsOf(module))
        os << formatv("hec_cuda_allow_shared(context, {0}, {1});\n",
                      identifier("kernel_", kernel.getName()),
                      numberOn(kernel, KernelDialect::kLocalBytes));
    return body.print(function.front());
  }

  LogicalResult printEntry(func::FuncOp function) {
    os << "\nstatic const hec_parameter " << identifier("parameters_", function.getName());
    {
      Scope list(os, "[] = {\n", "};\n");
      for (unsigned index : llvm::seq(function.getNumArguments())) {
        StringRef role = function.getArgAttrOfType<StringAttr>(index, KernelDialect::kRole);
        os << formatv(
            "{{.role = HEC_{0}, .bytes = {1}", role == "key" ? "PREPARED_KEY" : role.upper(),
            function.getArgAttrOfType<IntegerAttr>(index, KernelDialect::kBytes).getInt());
        if (auto results = function.getArgAttrOfType<IntegerAttr>(index, KernelDialect::kInPlace))
          os << formatv(", .in_place = {0:x}", results.getValue().getZExtValue());
        if (function.getArgAttr(index, KernelDialect::kNarrow)) os << ", .narrow = true";
        if (auto group = function.getArgAttrOfType<IntegerAttr>(index, KernelDialect::kKeyGroup))
          os << ", .key = " << group.getInt();
        os << "},\n";
      }
      if (function.getNumArguments() == 0) os << "{.role = HEC_OPERAND},\n";
    }
    const bool isLong = !cuda && function.front().getOperations().size() > kLongestOptimised;
    os << (isLong ? "\nHEC_UNOPTIMISED" : "") << "\nstatic void "
       << identifier("run_", function.getName())
       << "(hec_context *context, void *const *arguments)";
    Scope scope(os, " {\n", "}\n");
    BodyPrinter body(os, kernels, cuda);
    os << "(void)context, (void)arguments;\n";
    declarePassed(function);
    for (BlockArgument argument : function.getArguments())
      if (!argument.use_empty())
        os << body.declare(argument) << " = (uint64_t *)arguments[" << argument.getArgNumber()
           << "];\n";
    return body.print(function.front());
  }

  /// Returns what points to the list.
  std::string printFunctions(StringRef name, ArrayRef<func::FuncOp> functions) {
    if (functions.empty()) return "NULL";
    os << "\nstatic const hec_function " << name;
    Scope list(os, "[] = {\n", "};\n");
    for (func::FuncOp function : functions) {
      os << "{.name = \"";
      os.write_escaped(function.getName());
      os << formatv("\", .run = run_{0}, .parameter_count = {1}, .parameters = parameters_{0}",
                    identifier("", function.getName()), function.getNumArguments());
      if (function->hasAttr(KernelDialect::kSecret)) os << ", .secret = true";
      if (!cuda && function->hasAttr(KernelDialect::kWorkspaceBytes))
        os << ", .spare_bytes = "
           << numberOn(module, KernelDialect::kWorkspaceBytes) -
                  numberOn(function, KernelDialect::kWorkspaceBytes);
      os << "},\n";
    }
    return name.str();
  }

  void printVariant(StringRef symbol, func::FuncOp tables, ArrayRef<func::FuncOp> exports,
                    ArrayRef<func::FuncOp> preparers) {
    std::string exportList = printFunctions("functions", exports),
                preparerList = printFunctions("preparers", preparers);
    os << "\nstatic const char *const names_of_kernels[] = {";
    for (func::FuncOp kernel : kernelsOf(module)) os << "\"" << kernel.getName() << "\", ";
    os << "NULL};\n\n" << (cuda ? "extern \"C\" " : "") << "const hec_variant " << symbol;
    Scope fields(os, " = {\n", "};\n");
    os << formatv(
        ".name = \"{0}\",\n.table_bytes = {1},\n.workspace_bytes = {2},\n.local_bytes = {3},\n",
        target.getValue(), numberOn(module, KernelDialect::kTableBytes),
        numberOn(module, KernelDialect::kWorkspaceBytes), localBytes);
    os << ".build_tables = " << identifier("run_", tables.getName()) << ",\n";
    os << formatv(".function_count = {0},\n.functions = {1},\n", exports.size(), exportList);
    os << formatv(".preparer_count = {0},\n.preparers = {1},\n", preparers.size(), preparerList);
    os << formatv(".kernel_count = {0},\n.kernel_names = names_of_kernels,\n", kernels.size());
    if (constants)
      os << ".prepare_constants = " << identifier("run_", constants.getName()) << ",\n";
    if (StringAttr description = applicationOf(module)) {
      os << ".application =";
      for (StringRef line : llvm::split(description.getValue(), '\n'))
        (os << "\n  \"").write_escaped(line) << "\\n\"";
      os << ",\n";
    }
  }

  ModuleOp module;
  raw_indented_ostream os;
  StringAttr target;
  bool cuda;
  llvm::StringMap<int64_t> kernels;
  int64_t localBytes = 0;
  func::FuncOp constants;
};

} // namespace

LogicalResult emitSource(ModuleOp lowered, StringRef symbol, raw_ostream &os) {
  return SourcePrinter(lowered, os).print(symbol);
}

} // namespace hec
