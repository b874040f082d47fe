// `hec explain --target=hls --synthesize`.
#include "compiler/Driver/CNames.h"
#include "compiler/Driver/Folder.h"
#include "compiler/Driver/HlsProject.h"
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Hls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace hec {

/// The contents of each element of that name, in order.
static SmallVector<StringRef> elementsOf(StringRef xml, StringRef name) {
  const std::string tag = ("<" + name + ">").str();
  SmallVector<StringRef> contents;
  for (StringRef rest : drop_begin(split(xml, tag)))
    contents.push_back(rest.split('<').first.trim());
  return contents;
}

static void printReport(StringRef xml, const hls::Model &model) {
  // The top function comes first.
  auto first = [&](StringRef name) {
    const SmallVector<StringRef> all = elementsOf(xml, name);
    return all.empty() ? "-" : all.front().str();
  };
  auto largest = [&](StringRef name) {
    int64_t most = 0;
    for (StringRef text : elementsOf(xml, name))
      if (int64_t number = 0; to_integer(text, number)) most = std::max(most, number);
    return most ? itostr(most) : "-";
  };
  auto row = [](StringRef name, const Twine &modelled, const Twine &real) {
    outs() << formatv("  {0,-20} {1,10} {2,10}\n", name, modelled.str(), real.str());
  };
  outs() << "\nOne coprocessor, synthesised:\n";
  row("", "model", "Vitis HLS");
  row("DSPs", Twine(model.dsps()), first("DSP"));
  row("BRAM18", Twine(2 * model.brams()), first("BRAM_18K"));
  row("LUTs", "-", first("LUT"));
  row("flip-flops", "-", first("FF"));
  row("clock period (ns)", formatv("{0:f3}", 1000.0 / model.chip.design.megahertz),
      first("EstimatedClockPeriod"));
  row("longest interval", model.chip.design.banking == "on" ? "1" : "-", largest("PipelineII"));
  row("deepest pipeline", Twine(hls::kPipelineDepth), largest("PipelineDepth"));
}

Error synthesize(mlir::ModuleOp program, const Request &request, const hls::Model &model) {
  auto tool = sys::findProgramByName("vitis-run");
  if (!tool) return makeError("--synthesize needs vitis-run, which is not on the PATH");
  const std::string folder = programName(request.file);
  Expected<FileSet> files = generatePackage(program, request.options, folder, request.commandLine);
  if (!files) return files.takeError();
  if (Error error = writeFolder(*files, folder)) return error;

  const std::string report = joinPath(folder, kVitisReport), log = joinPath(folder, "vitis.log");
  std::ignore = sys::fs::remove(report);
  std::ignore = sys::fs::remove(log);
  outs() << formatv("\nSynthesising; the log is {0}\n", log);
  outs().flush();
  const std::string script = joinPath(folder, kVitisScript);
  if (sys::ExecuteAndWait(*tool, {*tool, "--mode", "hls", "--tcl", script}, std::nullopt,
                          {"", log, log}) != 0)
    return makeError("vitis-run failed; see {0}", log);
  Expected<std::string> xml = readFile(report);
  if (!xml) return xml.takeError();
  printReport(*xml, model);
  return Error::success();
}

} // namespace hec
