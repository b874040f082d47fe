#include "compiler/Emit/HlsPrinter.h"

#include "compiler/Emit/HlsSpelling.h"
#include "compiler/Targets/HLS/Model.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using llvm::formatv;

namespace hec::hls {
namespace {

void printHeader(func::FuncOp top, const Coprocessor &chip, Vendor vendor, raw_ostream &out) {
  raw_indented_ostream os(out);
  os << "#ifndef HEC_COPROCESSOR_H\n#define HEC_COPROCESSOR_H\n\n#include <stdint.h>\n\n"
     << formatv("// Runs one program. Each port holds rows of {0} words of {1} bits.\n",
                chip.degree, chip.storedBits());
  for (auto [number, program] : llvm::enumerate(programsOf(top->getParentOfType<ModuleOp>())))
    os << formatv("//   {0}: {1}\n", number, identifier("", program.getName()));
  os << (vendor == Vendor::Vitis ? "extern \"C\" " : "") << HlsPrinter(os, vendor).headOf(top)
     << ";\n\n#endif\n";
}

void printMemory(memref::GlobalOp global, Vendor vendor, raw_ostream &os) {
  const MemRefType type = global.getType();
  const std::string word = wordType(vendor, type.getElementTypeBitWidth());
  const std::string shape =
      llvm::join(llvm::map_range(type.getShape(), [](int64_t n) { return llvm::itostr(n); }), "][");
  if (global->hasAttr(HLSDialect::kBlockRam))
    os << formatv("HEC_BANKS({0}, {1})\n", nameOf(global), type.getDimSize(0));
  if (!global.getConstant()) {
    os << formatv("static {0} {1}[{2}];\n", word, nameOf(global), shape);
    return;
  }
  constexpr size_t kEntriesInLine = 8;
  os << formatv("static const HEC_ENTRY({0}) {1}[{2}] = {{", word, nameOf(global), shape);
  for (auto [index, entry] :
       llvm::enumerate(cast<DenseElementsAttr>(global.getConstantInitValue()).getValues<APInt>()))
    os << (index % kEntriesInLine ? " " : "\n  ") << entry.getZExtValue() << "u,";
  os << "\n};\n";
}

void printSimulation(func::FuncOp top, raw_ostream &os) {
  os << R"(#include "coprocessor.h"
#include "hls/driver.h"

#include <mutex>

// The design's memories are static, so one call is simulated at a time.
hec_status hec_hls_launch(int, int program, const hec_hls_port *ports, size_t count) {
  static std::mutex turn;
  const std::lock_guard<std::mutex> lock(turn);
  auto rows = [&](size_t port) { return port < count ? ports[port].rows : nullptr; };
  )" << kTopName
     << "(program";
  for (auto [port, type] : llvm::enumerate(top.getArgumentTypes().drop_front()))
    os << formatv(", ({0} *)rows({1})", portWordType(type), port);
  os << ");\n  return HEC_OK;\n}\n";
}

/// Catapult flattens an array, so a bank is a block of it. Resources are found by their names.
void printDirectives(func::FuncOp top, const Coprocessor &chip, raw_ostream &os) {
  os << formatv(R"(proc on_resources {{name args} {{
  foreach path [solution get /DIRECTIVE/{0}/.../$name:rsc -match glob -return path] {{
    directive set [string range $path [string length /DIRECTIVE] end] {{*}$args
  }
}

# A local array has at most a word for each lane of each unit, and is registers.
directive set /{0} -REGISTER_THRESHOLD 4096
directive set /{0} -MEM_MAP_THRESHOLD 4097
on_resources arriving_0 -FIFO_DEPTH {1}
on_resources leaving_0 -FIFO_DEPTH {1}
)",
                kTopName, chip.streamLines());
  for (StringRef port : {"results_0", "operands_0", "keys_*"})
    os << "on_resources " << port << " -MAP_TO_MODULE amba.ccs_axi4_master_core\n";
  for (auto global : top->getParentOfType<ModuleOp>().getOps<memref::GlobalOp>()) {
    const bool isRegister = global.getConstant() && !isBlockRam(global);
    os << formatv("on_resources {0} -MAP_TO_MODULE {1}\n", nameOf(global),
                  isRegister             ? "{[Register]}"
                  : global.getConstant() ? "Xilinx_ROMS.mgc_rom"
                  : isBlockRam(global)   ? "Xilinx_RAMS.BLOCK_1R1W_RBW"
                                         : "Xilinx_RAMS.DIST_1R1W_RBW");
    if (!isRegister && global.getType().getRank() > 1)
      os << formatv("on_resources {0} -BLOCK_SIZE {1}\n", nameOf(global),
                    global.getType().getShape().back());
  }
  os << "go architect\n# Proved by hec: no iteration touches a word that another one writes.\n";
  SetVector<Operation *> independent;
  top->getParentOp()->walk([&](Operation *loop) {
    if (auto memory = loop->getAttrOfType<FlatSymbolRefAttr>(HLSDialect::kIndependent))
      independent.insert(SymbolTable::lookupNearestSymbolFrom(loop, memory));
  });
  for (Operation *global : independent)
    os << formatv("ignore_memory_precedences -from *write_mem({0}* -to *read_mem({0}*\n",
                  nameOf(cast<memref::GlobalOp>(global)));
}

} // namespace

LogicalResult printDesign(ModuleOp module, std::map<std::string, std::string> &files) {
  const Coprocessor chip = Coprocessor::of(module);
  const Vendor vendor = chip.design.vendor == "vitis" ? Vendor::Vitis : Vendor::Catapult;
  llvm::raw_string_ostream tables(files["memories.h"]), design(files[kDesignFile.str()]);
  for (auto global : module.getOps<memref::GlobalOp>()) printMemory(global, vendor, tables);

  raw_indented_ostream os(design);
  if (vendor == Vendor::Vitis)
    os << "#define AP_INT_MAX_W 4096\n#include <ap_int.h>\n#include <hls_stream.h>\n";
  else
    os << "#include <ac_channel.h>\n#include <ac_int.h>\n";
  os << "\n#include \"coprocessor.h\"\n#include \"hls/counters.h\"\n#include \"memories.h\"\n";
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function->hasAttr(HLSDialect::kProgram)) continue;
    os << "\n";
    if (failed(HlsPrinter(os, vendor).printFunction(function))) return failure();
    if (!function->hasAttr(HLSDialect::kTop)) continue;
    llvm::raw_string_ostream header(files["coprocessor.h"]),
        simulation(files[kSimulationFile.str()]);
    printHeader(function, chip, vendor, header);
    printSimulation(function, simulation);
    if (vendor == Vendor::Vitis) continue;
    llvm::raw_string_ostream directives(files[kDirectivesFile.str()]);
    printDirectives(function, chip, directives);
  }
  return success();
}

} // namespace hec::hls
