// `hec tune`: changes one setting at a time, and keeps each change that is faster.
#include "tools/hec/Command/Tune.h"

#include "compiler/Driver/CNames.h"
#include "compiler/Driver/Source.h"
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Contender.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace llvm;

namespace hec {
namespace {

/// A smaller gain may be noise, and is not worth leaving the default for.
constexpr double kLeastGain = 1.03;
constexpr unsigned kConfirmingRounds = 4;

/// On a terminal, one line under the rest of the output.
class ProgressBar {
public:
  ~ProgressBar() { clear(); }

  void show(double spent, double budget, StringRef doing) const {
    constexpr size_t kWidth = 20, kLongestNote = 44;
    if (!displayed) return;
    auto filled = static_cast<size_t>(spent < budget ? spent / budget * kWidth : kWidth);
    clear();
    errs() << formatv("[{0}{1}] {2:f0}/{3:f0} s {4}", std::string(filled, '#'),
                      std::string(kWidth - filled, '.'), spent, budget,
                      doing.take_front(kLongestNote));
  }
  void clear() const { errs() << (displayed ? "\r\033[K" : ""); }

private:
  bool displayed = errs().is_displayed();
};

std::string describe(const Settings &settings) {
  std::string text = scheduleOf(settings).str();
  return text.empty() ? "default" : text;
}

/// Every option's likeliest values come first, so that a short budget reaches all the options.
std::vector<Settings> singleChanges() {
  std::vector<std::pair<size_t, Settings>> ranked;
  for (const Schedule::Option &option : Schedule::options())
    for (auto [rank, value] : enumerate(option.values))
      ranked.emplace_back(rank, Settings{{option.name.str(), value.str()}});
  stable_sort(ranked, less_first());
  auto changes = make_second_range(ranked);
  return {changes.begin(), changes.end()};
}

class Tuner {
public:
  Tuner(mlir::ModuleOp program, const Request &request, const Workload &workload)
      : program(program), request(request), workload(workload), settings(request.settings),
        path(tunedPath(request)) {}

  Error run() {
    Expected<Settings> earlier = readTuned(path);
    if (!earlier) return earlier.takeError();
    if (Error error = start()) return error;
    // An earlier result stays until it has been timed again, whatever the budget.
    if (Error error = tryChange(*earlier)) return error;
    if (Error error = save()) return error;
    bool finished = false;
    if (Error error = search().moveInto(finished)) return error;
    report(finished);
    return Error::success();
  }

private:
  Expected<std::shared_ptr<Contender>> load(const Target &target, const Schedule &schedule) const {
    return Contender::create(program, {&target, schedule}, workload, request.threads);
  }

  Error start() {
    auto host = HostPath::choose(*request.options.target, /*emulate=*/false);
    if (!host) return host.takeError();
    variant = host->variant;
    bar.show(watch.seconds(), request.budget, describe(settings));
    if (Error error = load(*request.options.target, scheduleOf(settings)).moveInto(first))
      return error;
    best = first;
    if (Error error = isNewCode(settings).takeError()) return error;
    bar.show(watch.seconds(), request.budget, "gmp");
    if (Error error = load(Target::oracle(), {}).moveInto(oracle)) return error;
    return first->check(*oracle);
  }

  /// Whether it ended before the budget did, with no single change left that gains.
  Expected<bool> search() {
    while (true) {
      const Settings before = settings;
      for (const Settings &change : singleChanges()) {
        if (watch.seconds() + longestTrial > request.budget) return false;
        if (Error error = tryChange(change)) return error;
      }
      if (settings == before) return true;
    }
  }

  /// Many settings mean nothing to a given program or target.
  Expected<bool> isNewCode(const Settings &candidate) {
    Remarks unused;
    auto source = Source::generate(program, variant, scheduleOf(candidate), kJitSymbol, unused);
    if (!source) return source.takeError();
    return sources.insert(xxh3_64bits(source->text)).second;
  }

  Error tryChange(const Settings &change) {
    // `insert` replaces nothing, so the command line's settings come first.
    Settings candidate = request.settings;
    candidate.insert(change.begin(), change.end());
    candidate.insert(settings.begin(), settings.end());
    std::string name = describe(candidate);
    if (name == describe(settings) || !tried.insert(name).second) return Error::success();
    bar.show(watch.seconds(), request.budget, name);

    // The first schedule has shown the program's remarks.
    std::string refusal;
    mlir::ScopedDiagnosticHandler quiet(program.getContext(), [&](mlir::Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error && refusal.empty())
        refusal = diagnostic.str();
    });
    Stopwatch trial;
    Expected<bool> isNew = isNewCode(candidate);
    if (!isNew) {
      consumeError(isNew.takeError());
      log(name, "refused", refusal, "refused: " + refusal);
      return Error::success();
    }
    if (!*isNew) return Error::success();
    if (Error error = race(candidate, name))
      return makeError("with the schedule '{0}': {1}", name, toString(std::move(error)));
    longestTrial = std::max(longestTrial, trial.seconds());
    return Error::success();
  }

  Error race(const Settings &candidate, const std::string &name) {
    auto contender = load(*request.options.target, scheduleOf(candidate));
    if (!contender) return contender.takeError();
    if (Error error = (*contender)->check(*oracle)) return error;
    double gain = 0;
    if (Error error = (*contender)->speedupOver(*best, 1).moveInto(gain)) return error;
    if (gain > 1)
      if (Error error = (*contender)->speedupOver(*best, kConfirmingRounds).moveInto(gain))
        return error;
    double overFirst = gain * speedup;
    // Afresh, since a winner's own figure errs on the lucky side, on a busy machine by far.
    if (gain >= kLeastGain)
      if (Error error = (*contender)->speedupOver(*first, kConfirmingRounds).moveInto(overFirst))
        return error;
    const bool wins = gain >= kLeastGain && overFirst >= std::max(speedup, kLeastGain);
    if (wins) {
      best = *contender;
      settings = candidate;
      speedup = overFirst;
      if (Error error = save()) return error;
    }
    log(name, "speedup", overFirst, formatv("{0:f2}x{1}", overFirst, wins ? ", kept" : ""));
    return Error::success();
  }

  void log(const std::string &name, StringRef field, json::Value value, const std::string &text) {
    trials.push_back(json::Object{{"schedule", name}, {field, std::move(value)}});
    if (request.json) return;
    bar.clear();
    outs() << formatv("{0,-32} {1}\n", name, text);
    outs().flush();
  }

  std::string summary() const {
    if (best == first)
      return formatv("Nothing was faster than '{0}' on {1}.", describe(settings), nameOf(variant));
    return formatv("{0:f2} times as fast as '{1}' on {2}.", speedup, describe(request.settings),
                   nameOf(variant));
  }

  Error save() const {
    return writeScheduleFile(path, {kTuneHeading.str(), request.commandLine, summary()}, settings);
  }

  void report(bool finished) {
    bar.clear();
    if (request.json) {
      json::Value all = json::Object{{"variant", nameOf(variant)},
                                     {"schedule", scheduleOf(settings).str()},
                                     {"speedup", speedup},
                                     {"finished", finished},
                                     {"trials", std::move(trials)}};
      outs() << formatv("{0:2}\n", all);
      return;
    }
    if (!finished) outs() << "The budget ran out before the search did.\n";
    outs() << formatv("{0} Saved '{1}' in {2}\n", summary(), describe(settings), path);
  }

  mlir::ModuleOp program;
  const Request &request;
  const Workload &workload;
  /// Those of `best`.
  Settings settings;
  std::string path;
  Variant variant = Variant::C;

  std::shared_ptr<Contender> oracle, first, best;
  /// Of `best` over `first`.
  double speedup = 1;
  std::set<std::string> tried;
  std::set<uint64_t> sources;
  json::Array trials;

  Stopwatch watch;
  double longestTrial = 0;
  ProgressBar bar;
};

} // namespace

std::string tunedPath(const Request &request) {
  return request.output.empty() ? programName(request.file) + ".schedule" : request.output;
}

Expected<Settings> readTuned(StringRef path) {
  if (!sys::fs::exists(path)) return Settings();
  Expected<std::string> text = readFile(path);
  if (!text) return text.takeError();
  if (!StringRef(*text).contains(kTuneHeading))
    return makeError("'{0}' was not written by hec tune, so it stays; name another file with -o",
                     path);
  return readScheduleFile(path);
}

Schedule scheduleOf(const Settings &settings) {
  Schedule schedule;
  for (const auto &[name, value] : settings) cantFail(schedule.set(name, value));
  return schedule;
}

Error tuneProgram(mlir::ModuleOp program, const Request &request) {
  if (request.emulate)
    return makeError("emulated code has no real speed to tune; leave out --emulate");
  if (request.options.target == &Target::oracle())
    return makeError("the target 'gmp' has no schedules to tune");
  Expected<Workload> workload = Workload::create(program, request);
  if (!workload) return workload.takeError();
  return Tuner(program, request, *workload).run();
}

} // namespace hec
