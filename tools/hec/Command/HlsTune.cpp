// `hec tune --target=hls`: models the unit counts that the DSPs allow, the most promising first,
// until none that is left could win.

#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Hls.h"
#include "tools/hec/Command/Tune.h"
#include "tools/hec/Command/Workload.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hec {
namespace {

using hls::Model;

/// The search ends when no design could be faster by this factor.
constexpr double kLeastGain = 1.02;

struct Candidate {
  Settings settings;
  /// No schedule of its units takes fewer cycles.
  int64_t leastCycles = 0;
  /// Of the units alone. Where the link sets the bound, the least busy come closest to it.
  int64_t busyCycles = 0;
  int64_t dsps = 0;
};

class DesignTuner {
public:
  DesignTuner(mlir::ModuleOp program, const Request &request, std::vector<std::string> functions,
              hls::Design::Part part)
      : program(program), request(request), functions(std::move(functions)), part(std::move(part)),
        copies(request.options.schedule.design.coprocessors) {}

  Error run(StringRef path) {
    SmallVector<StringRef> reductions = {"window", "barrett", "shoup"};
    if (request.settings.contains("reduction")) reductions = {request.options.schedule.reduction};
    for (StringRef reduction : reductions)
      if (Error error = addCandidates(reduction)) return error;
    stable_sort(candidates, [](const Candidate &a, const Candidate &b) {
      return std::tie(a.leastCycles, a.busyCycles, a.dsps) <
             std::tie(b.leastCycles, b.busyCycles, b.dsps);
    });
    bool finished = true;
    for (const Candidate &candidate : candidates) {
      if (best && kLeastGain * candidate.leastCycles >= best->cycles(functions)) break;
      if (best && watch.seconds() > request.budget) {
        finished = false;
        break;
      }
      tryCandidate(candidate.settings);
    }
    if (!best)
      return makeError("no design fits {0} DSPs and {1} block RAMs; the smallest needs {2} and {3}",
                       part.dsps, part.brams, smallest.first, smallest.second);
    const std::string summary = "Modelled: " + describe(*best) + ".";
    if (Error error =
            writeScheduleFile(path, {kTuneHeading.str(), request.commandLine, summary}, chosen))
      return error;
    const std::string schedule = scheduleOf(chosen).str();
    if (request.json)
      outs() << formatv("{0:2}\n", json::Value(json::Object{{"schedule", schedule},
                                                            {"cycles", best->cycles(functions)},
                                                            {"dsps", copies * best->model.dsps()},
                                                            {"brams", copies * best->model.brams()},
                                                            {"finished", finished}}));
    else
      outs() << formatv("{0}{1} Saved '{2}' in {3}\n",
                        finished ? "" : "The budget ran out before the search did.\n", summary,
                        schedule, path);
    return Error::success();
  }

private:
  std::string describe(const ModelledDesign &design) const {
    return formatv("{0:N} cycles, {1} DSPs, {2} block RAMs", design.cycles(functions),
                   copies * design.model.dsps(), copies * design.model.brams());
  }

  /// The command line's settings stay as they are.
  Settings sized(StringRef reduction, int64_t units, int64_t butterflies, int64_t lanes) const {
    Settings settings = request.settings;
    settings.insert({{"reduction", reduction.str()},
                     {"residue_units", itostr(units)},
                     {"butterflies", itostr(butterflies)},
                     {"lift_lanes", itostr(lanes)}});
    return settings;
  }

  /// DSPs grow with the lanes and iterations shrink with them, so the smallest design bounds all.
  Error addCandidates(StringRef reduction) {
    auto least = ModelledDesign::of(program, scheduleOf(sized(reduction, 1, 1, 1)));
    if (!least) return least.takeError();
    const Model &model = least->model;
    smallest = std::min(smallest, {copies * model.dsps(), copies * model.brams()});
    constexpr int64_t kMostLanes = 64;
    const int64_t degree = model.chip.degree;
    for (int64_t units = 1; units <= std::clamp<int64_t>(model.primes, 1, kMostLanes); ++units)
      for (int64_t butterflies = 1; butterflies <= std::min(kMostLanes, degree / 2);
           butterflies *= 2)
        for (int64_t lanes = 1; lanes <= std::min(kMostLanes, degree); lanes *= 2) {
          const Candidate candidate = bound(model, sized(reduction, units, butterflies, lanes));
          if (copies * candidate.dsps <= part.dsps && none_of(candidates, [&](const Candidate &c) {
                return c.settings == candidate.settings;
              }))
            candidates.push_back(candidate);
          if (none_of(model.multipliers, isOfLiftUnit)) break;
        }
    return Error::success();
  }

  static bool isOfLiftUnit(const Model::Multipliers &each) {
    return each.unit == loopOf(hls::Unit::Lift);
  }

  Candidate bound(const Model &small, const Settings &settings) const {
    const hls::Design design = scheduleOf(settings).design;
    const int64_t units = design.residueUnits / small.chip.units,
                  butterflies = design.butterflies / small.chip.butterflies,
                  lanes = design.liftLanes / small.chip.liftLanes;
    Candidate candidate = {settings};
    for (const Model::Multipliers &each : small.multipliers)
      candidate.dsps += each.dsps * (isOfLiftUnit(each) ? lanes : units * butterflies);
    for (const Model::Function &function : small.functions) {
      if (!is_contained(functions, function.name)) continue;
      int64_t busy = 0;
      for (const auto &[opcode, all] : function.instructions) {
        const hls::Unit unit = unitFor(opcode);
        const bool isResidue = unit == hls::Unit::Residue;
        const int64_t width = isResidue ? butterflies : unit == hls::Unit::Lift ? lanes : 1;
        busy += (all.iterations / width + all.starts * hls::kPipelineDepth) /
                (isResidue && !usesStream(opcode) ? units : 1);
      }
      candidate.busyCycles += busy;
      candidate.leastCycles +=
          std::max<int64_t>(busy, function.linkBytes / hls::kLinkBytesPerCycle);
    }
    return candidate;
  }

  /// Takes rows from the memory file until the design fits, or cannot be scheduled.
  void tryCandidate(Settings settings) {
    const mlir::ScopedDiagnosticHandler quiet(program.getContext(), [](mlir::Diagnostic &) {});
    while (auto design = expectedToOptional(ModelledDesign::of(program, scheduleOf(settings)))) {
      const Model &model = design->model;
      if (design->fits(part)) {
        const bool wins = !best || design->cycles(functions) < best->cycles(functions);
        if (!request.json)
          outs() << formatv("{0}: {1}{2}\n", scheduleOf(settings).str(), describe(*design),
                            wins ? ", kept" : "");
        outs().flush();
        if (wins) std::tie(best, chosen) = std::tie(design, settings);
        return;
      }
      const int64_t rows = model.rowsWithin(part.brams / copies);
      if (rows < 1 || rows >= model.rows || request.settings.contains("rows")) return;
      settings["rows"] = itostr(rows);
    }
  }

  mlir::ModuleOp program;
  const Request &request;
  const std::vector<std::string> functions;
  const hls::Design::Part part;
  const int64_t copies;
  std::vector<Candidate> candidates;
  std::pair<int64_t, int64_t> smallest = {INT64_MAX, INT64_MAX};
  std::optional<ModelledDesign> best;
  Settings chosen;
  Stopwatch watch;
};

} // namespace

Error tuneDesign(mlir::ModuleOp program, const Request &request) {
  Expected<Workload> workload = Workload::create(program, request);
  if (!workload) return workload.takeError();
  auto part = request.options.schedule.design.findPart();
  if (!part) return part.takeError();
  const std::string path = tunedPath(request);
  if (Error error = readTuned(path).takeError()) return error;
  std::vector<std::string> functions;
  for (size_t index : workload->selected)
    functions.push_back(workload->interface.functions[index].name);
  return DesignTuner(program, request, functions, *part).run(path);
}

} // namespace hec
