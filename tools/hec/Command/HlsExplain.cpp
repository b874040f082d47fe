// `hec explain --target=hls`.
#include "compiler/Driver/Source.h"
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Hls.h"
#include "tools/hec/Command/Workload.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hec {
namespace {

using hls::Model;
using Functions = std::vector<const Model::Function *>;

void printFunction(const Model::Function &function, unsigned megahertz, raw_ostream &os) {
  os << formatv("\n{0}: {1:N} cycles, or {2:f2} us at {3} MHz\n", function.name, function.cycles,
                static_cast<double>(function.cycles) / megahertz, megahertz);
  constexpr const char *kRow = "  {0,-12} {1,7:N} {2,7:N} {3,7:N} {4,9} {5,12:N} {6,12:N}\n";
  os << formatv("  {0,-12} {1,7} {2,7} {3,7} {4,9} {5,12} {6,12}\n", "instruction", "count", "rows",
                "passes", "interval", "cycles each", "cycles");
  for (const auto &[opcode, all] : function.instructions)
    os << formatv(kRow, stringifyOpcode(opcode), all.bundles, all.rows, all.starts, all.interval,
                  all.cycles / all.bundles, all.cycles);
  if (const int64_t fills = function.windowFills)
    os << formatv(kRow, "fill windows", fills, 0, fills, 1, function.windowCycles() / fills,
                  function.windowCycles());
  os << formatv("  {0,-59} {1,12:N}\n  The link is busy for {2:N} of them.\n",
                "waiting for the link", function.cycles - function.busyCycles(),
                function.linkCycles);
}

void printText(const Model &model, const Functions &functions, const hls::Design::Part &part,
               raw_ostream &os) {
  const hls::Coprocessor &chip = model.chip;
  os << formatv("Modelled, with a pipeline depth of {0} and {1:f1} bytes a cycle to the host.\n"
                "{2}-bit words, ntt={3} reduction={4} residue_units={5} butterflies={6} "
                "lift_lanes={7} rows={8}\n",
                hls::kPipelineDepth, hls::kLinkBytesPerCycle, chip.width, chip.algorithm,
                chip.reduction, chip.units, chip.butterflies, chip.liftLanes, model.rows);
  for (const Model::Function *function : functions)
    printFunction(*function, chip.design.megahertz, os);

  constexpr const char *kRow = "  {0,-20} {1,8} {2,14} {3,8}\n";
  os << "\nOne coprocessor:\n" << formatv(kRow, "multipliers", "count", "bits", "DSPs");
  for (const Model::Multipliers &each : model.multipliers)
    os << formatv(kRow, each.unit, each.count, formatv("{0} x {1}", each.lhsBits, each.rhsBits),
                  each.dsps);
  os << formatv(kRow, "memories", "banks", "words x bits", "BRAM36");
  for (const Model::Memory &each : model.memories)
    os << formatv(kRow, each.name, each.banks, formatv("{0} x {1}", each.depth, each.width),
                  formatv("{0:f1}", each.halfBrams / 2.0));
  os << formatv("  Tables in logic hold {0:N} bits. Other logic is not modelled.\n",
                model.logicBits);
  const unsigned copies = chip.design.coprocessors;
  os << formatv("\n{0} coprocessor{1} on {2}: {3:N} of {4:N} DSPs, {5:N} of {6:N} block RAMs{7}\n",
                copies, copies == 1 ? "" : "s", chip.design.part, copies * model.dsps(), part.dsps,
                copies * model.brams(), part.brams,
                ModelledDesign{model}.fits(part) ? "" : "; it does not fit");
}

json::Value toJson(const Model &model, const Functions &functions, const hls::Design::Part &part) {
  json::Array list;
  for (const Model::Function *function : functions) {
    json::Object instructions;
    for (const auto &[opcode, all] : function->instructions)
      instructions[stringifyOpcode(opcode)] = json::Object{
          {"count", all.bundles},         {"rows", all.rows},         {"passes", all.starts},
          {"iterations", all.iterations}, {"interval", all.interval}, {"cycles", all.cycles}};
    list.push_back(json::Object{{"name", function->name},
                                {"cycles", function->cycles},
                                {"link_cycles", function->linkCycles},
                                {"window_cycles", function->windowCycles()},
                                {"instructions", std::move(instructions)}});
  }
  const int64_t copies = model.chip.design.coprocessors;
  return json::Object{{"modelled", true},
                      {"functions", std::move(list)},
                      {"rows", model.rows},
                      {"dsps", copies * model.dsps()},
                      {"brams", copies * model.brams()},
                      {"logic_table_bits", copies * model.logicBits},
                      {"budget", json::Object{{"dsps", part.dsps}, {"brams", part.brams}}}};
}

} // namespace

Expected<ModelledDesign> ModelledDesign::of(mlir::ModuleOp program, Schedule schedule) {
  constexpr unsigned kBoundless = 1000000;
  schedule.design.dsps = schedule.design.brams = kBoundless;
  Remarks remarks;
  auto lowered = lowerCopy(program, Variant::Hls, schedule, Stage::Loops, remarks);
  if (!lowered) return lowered.takeError();
  return ModelledDesign{Model::of(hls::coprocessorOf(**lowered))};
}

int64_t ModelledDesign::cycles(ArrayRef<std::string> functions) const {
  int64_t total = 0;
  for (const Model::Function &function : model.functions)
    if (is_contained(functions, function.name)) total += function.cycles;
  return total;
}

bool ModelledDesign::fits(const hls::Design::Part &part) const {
  const int64_t copies = model.chip.design.coprocessors;
  return copies * model.dsps() <= part.dsps && copies * model.brams() <= part.brams;
}

Error explainDesign(mlir::ModuleOp program, const Request &request) {
  if (!request.sweep.empty()) return makeError("--sweep counts kernels, and hls has none");
  Expected<Workload> workload = Workload::create(program, request);
  if (!workload) return workload.takeError();
  auto part = request.options.schedule.design.findPart();
  if (!part) return part.takeError();
  auto design = ModelledDesign::of(program, request.options.schedule);
  if (!design) return design.takeError();

  Functions functions;
  for (size_t index : workload->selected)
    for (const Model::Function &function : design->model.functions)
      if (function.name == workload->interface.functions[index].name)
        functions.push_back(&function);
  if (request.json)
    outs() << formatv("{0:2}\n", toJson(design->model, functions, *part));
  else
    printText(design->model, functions, *part, outs());
  return request.synthesize ? synthesize(program, request, design->model) : Error::success();
}

} // namespace hec
