#include "tools/hec/Command/Request.h"

#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Hls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace hec {
namespace {

std::string describeTargets() {
  std::string text = "What to compile for; the first is the default";
  for (const Target &target : Target::all())
    text += formatv("\n  {0,-7} {1}", target.name, target.description);
  return text;
}

struct Options {
  cl::OptionCategory own{"Options"};
  cl::SubCommand compile{"compile", "Write a folder of C or CUDA that builds on its own"};
  cl::SubCommand run{"run",
                     "Run a program on ciphertexts, or each export on given or random words"};
  cl::SubCommand keygen{"keygen", "Make the keys that a program over encrypted vectors needs"};
  cl::SubCommand encrypt{"encrypt", "Encrypt a CSV or .npy file"};
  cl::SubCommand decrypt{"decrypt", "Decrypt a ciphertext into CSV or .npy"};
  cl::SubCommand bench{"bench", "Time each function and each kernel"};
  cl::SubCommand explain{"explain", "Show each kernel's choices, operations and memory traffic"};
  cl::SubCommand tune{"tune", "Time schedules, and save the fastest"};
  cl::SubCommand primes{"primes", "List the NTT primes of a degree and a length"};
  cl::SubCommandGroup all{&compile, &run, &bench, &explain, &tune, &keygen, &encrypt, &decrypt},
      running{&run, &bench, &tune, &keygen, &encrypt, &decrypt}, filling{&run, &bench, &tune},
      reading{&run, &bench, &tune, &encrypt}, seeding{&run, &bench, &tune, &keygen, &encrypt},
      keyed{&run, &keygen, &encrypt, &decrypt}, selecting{&run, &bench, &explain, &tune},
      writing{&compile, &run, &tune, &keygen, &encrypt, &decrypt},
      reporting{&bench, &explain, &tune};
  std::string targetHelp = describeTargets();

  cl::list<std::string> files{cl::Positional, cl::desc("prog.he [data]"), cl::sub(all),
                              cl::cat(own)};
  cl::opt<std::string> target{"target",
                              cl::desc(targetHelp),
                              cl::value_desc("name"),
                              cl::init(Target::all().front().name.str()),
                              cl::sub(all),
                              cl::cat(own)};
  cl::list<std::string> overrides{"D",
                                  cl::Prefix,
                                  cl::desc("Set a param of the program"),
                                  cl::value_desc("name=expr"),
                                  cl::sub(all),
                                  cl::cat(own)};
  cl::list<std::string> schedule{"schedule",
                                 cl::CommaSeparated,
                                 cl::desc("Change how the code is scheduled, such as radix=2"),
                                 cl::value_desc("name=value"),
                                 cl::sub(all),
                                 cl::cat(own)};
  cl::opt<std::string> scheduleFile{"schedule-file",
                                    cl::desc("Read a schedule, such as one that hec tune saved"),
                                    cl::value_desc("file"), cl::sub(all), cl::cat(own)};
  cl::opt<std::string> word{"word",
                            cl::desc("With 32, rings whose moduli all fit have rows of uint32_t"),
                            cl::value_desc("64|32"),
                            cl::init("64"),
                            cl::sub(all),
                            cl::cat(own)};
  cl::opt<std::string> output{"output", cl::desc("The folder or file to write"),
                              cl::value_desc("path"), cl::sub(writing), cl::cat(own)};
  cl::alias shortOutput{"o", cl::aliasopt(output), cl::desc("The same as --output"), cl::NotHidden};
  cl::opt<std::string> emit{"emit", cl::desc("Print the IR of a stage, and write no folder"),
                            cl::value_desc("poly|rns|kernel|loops"), cl::sub(compile),
                            cl::cat(own)};

  cl::list<std::string> functions{"function",
                                  cl::CommaSeparated,
                                  cl::desc("Take only this export"),
                                  cl::value_desc("name"),
                                  cl::sub(selecting),
                                  cl::cat(own)};
  cl::list<std::string> inputs{"input", cl::desc("Read an argument from a file"),
                               cl::value_desc("name=file"), cl::sub(reading), cl::cat(own)};
  cl::opt<std::string> fill{"fill",
                            cl::desc("The other arguments; max makes coefficients q - 1"),
                            cl::value_desc("random|max|zero"),
                            cl::init("random"),
                            cl::sub(filling),
                            cl::cat(own)};
  cl::opt<uint64_t> seed{"seed", cl::desc("For tests: fix all that is drawn at random"),
                         cl::value_desc("number"), cl::sub(seeding), cl::cat(own)};
  cl::opt<std::string> key{"key", cl::desc("The key; for keygen, a secret key to keep using"),
                           cl::value_desc("file"), cl::sub(keyed), cl::cat(own)};
  cl::opt<bool> insecure{"insecure", cl::desc("Allow parameters under 128-bit security"),
                         cl::sub(keygen), cl::cat(own)};
  cl::opt<std::string> decimal{"decimal",
                               cl::desc("The decimal mark of a CSV file that leaves it open"),
                               cl::value_desc("point|comma"), cl::sub(encrypt), cl::cat(own)};
  cl::opt<int> flood{"flood", cl::desc("For reals that others will see: add noise of 2^-bits"),
                     cl::value_desc("bits"), cl::sub(decrypt), cl::cat(own)};
  cl::opt<unsigned> threads{"threads", cl::desc("Threads (default HEC_NUM_THREADS, or all CPUs)"),
                            cl::value_desc("count"), cl::sub(running), cl::cat(own)};
  cl::opt<bool> emulate{"emulate", cl::desc("Run vector or CUDA code on any CPU, slowly"),
                        cl::sub(running), cl::cat(own)};
  cl::opt<bool> check{"check", cl::desc("Compare every result with that of the gmp target"),
                      cl::sub(run), cl::cat(own)};
  cl::opt<bool> countAccesses{
      "count-accesses",
      cl::desc("Count the memory accesses of each emulated CUDA kernel, or HLS loop"), cl::sub(run),
      cl::cat(own)};
  cl::opt<bool> json{"json", cl::desc("Print the figures as JSON"), cl::sub(reporting),
                     cl::cat(own)};
  cl::opt<double> seconds{"seconds", cl::desc("How long to time each function (default 1)"),
                          cl::init(1), cl::sub(bench), cl::cat(own)};
  cl::opt<bool> inPlace{"in-place", cl::desc("Write each result over an argument of its type"),
                        cl::sub(bench), cl::cat(own)};

  cl::opt<double> budget{"budget", cl::desc("The seconds to search for (default 60)"), cl::init(60),
                         cl::sub(tune), cl::cat(own)};
  cl::list<std::string> sweep{
      "sweep", cl::desc("Count for each value of a param; several sweeps move together"),
      cl::value_desc("name=expr,..."), cl::sub(explain), cl::cat(own)};
  cl::opt<std::string> plot{"plot", cl::desc("Draw the sweep"), cl::value_desc("file.svg"),
                            cl::sub(explain), cl::cat(own)};

  cl::opt<bool> synthesize{"synthesize",
                           cl::desc("For hls: also run Vitis HLS, and print its figures"),
                           cl::sub(explain), cl::cat(own)};

  cl::opt<uint64_t> degree{"degree", cl::desc("The primes are 1 modulo 2N"), cl::value_desc("N"),
                           cl::sub(primes), cl::cat(own)};
  cl::opt<unsigned> bits{"bits", cl::desc("Their length"), cl::value_desc("number"),
                         cl::sub(primes), cl::cat(own)};
  cl::opt<std::string> count{"count",
                             cl::desc("How many, from the largest down (default 20)"),
                             cl::value_desc("number|all"),
                             cl::init("20"),
                             cl::sub(primes),
                             cl::cat(own)};
  cl::opt<bool> oneCorrection{"one-correction",
                              cl::desc("Only those for which classical Barrett corrects once"),
                              cl::sub(primes), cl::cat(own)};
};

/// As a shell would read it.
std::string quoteCommand(ArrayRef<const char *> arguments) {
  std::string line = "hec";
  for (StringRef argument : arguments) {
    auto isPlain = [](char c) { return isAlnum(c) || StringRef("+,-./:=_").contains(c); };
    if (!argument.empty() && all_of(argument, isPlain))
      line += " " + argument.str();
    else
      line += " '" + join(to_vector(split(argument, '\'')), "'\\''") + "'";
  }
  return line;
}

template <typename T>
Expected<T> choose(StringRef option, StringRef value, ArrayRef<std::pair<StringRef, T>> choices) {
  for (auto [name, choice] : choices)
    if (name == value) return choice;
  return makeError("unknown value '{0}' for --{1}; the choices are {2}", value, option,
                   join(make_first_range(choices), ", "));
}

Error forEachSetting(const cl::list<std::string> &option,
                     function_ref<Error(StringRef name, StringRef value)> apply) {
  for (StringRef setting : option) {
    auto [name, value] = setting.split('=');
    if (name.empty() || value.empty())
      return makeError("--{0} takes {1}, not '{2}'", option.ArgStr, option.ValueStr, setting);
    if (Error error = apply(name, value)) return error;
  }
  return Error::success();
}

Error readSchedule(const Options &given, Request &request) {
  if (given.scheduleFile.getNumOccurrences())
    if (Error error = readScheduleFile(given.scheduleFile).moveInto(request.settings)) return error;
  for (const auto &[name, value] : request.settings)
    cantFail(request.options.schedule.set(name, value));
  return forEachSetting(given.schedule, [&](StringRef name, StringRef value) {
    request.settings[name.str()] = value;
    return request.options.schedule.set(name, value);
  });
}

Error readCompileOptions(const Options &given, Request &request) {
  auto target = Target::named(given.target);
  if (!target) return target.takeError();
  request.options.target = &*target;
  append_range(request.overrides, given.overrides);
  auto narrow = choose<bool>("word", given.word, {{"64", false}, {"32", true}});
  if (Error error = std::move(narrow).moveInto(request.narrow)) return error;
  request.output = given.output;
  if (given.output.getNumOccurrences() && request.output.empty())
    return makeError("the name of the output {0} is empty",
                     given.tune || given.encrypt || given.decrypt ? "file" : "folder");
  if (given.emit.getNumOccurrences()) {
    if (!request.output.empty())
      return makeError("--emit prints to standard output and writes no folder, so leave out -o");
    std::vector<std::pair<StringRef, Stage>> stages;
    for (auto [index, name] : enumerate(kStageNames))
      stages.emplace_back(name, static_cast<Stage>(index));
    auto stage = choose<Stage>("emit", given.emit, stages);
    if (Error error = std::move(stage).moveInto(request.emit)) return error;
  }
  return readSchedule(given, request);
}

/// At the commas that no bracket encloses.
std::vector<StringRef> splitExpressions(StringRef text) {
  std::vector<StringRef> parts;
  size_t start = 0;
  int depth = 0;
  for (auto [index, c] : enumerate(text)) {
    depth += StringRef("([{").count(c) - StringRef(")]}").count(c);
    if (c == ',' && depth == 0) parts.push_back(text.slice(std::exchange(start, index + 1), index));
  }
  parts.push_back(text.substr(start));
  return parts;
}

Error readSweep(const Options &given, Request &request) {
  request.plot = given.plot;
  if (given.plot.getNumOccurrences() && given.sweep.empty())
    return makeError("--plot needs --sweep");
  if (given.plot.getNumOccurrences() && !StringRef(request.plot).ends_with_insensitive(".svg"))
    return makeError("--plot writes SVG, so '{0}' must end in .svg", request.plot);
  return forEachSetting(given.sweep, [&](StringRef name, StringRef list) -> Error {
    std::vector<StringRef> values = splitExpressions(list);
    if (request.sweep.empty()) request.sweep.resize(values.size());
    if (values.size() != request.sweep.size())
      return makeError("sweeps move together, but '{0}' has {1} values and the first has {2}", name,
                       values.size(), request.sweep.size());
    for (auto [point, value] : zip(request.sweep, values))
      point.push_back((name + "=" + value.trim()).str());
    return Error::success();
  });
}

Error readRunOptions(const Options &given, Request &request) {
  append_range(request.functions, given.functions);
  request.seed = given.seed;
  request.threads = given.threads;
  request.emulate = given.emulate;
  request.check = given.check;
  request.countAccesses = given.countAccesses;
  const Target &target = *request.options.target;
  if (request.countAccesses && !(request.emulate && target.isCuda()) && !target.isHls())
    return makeError("--count-accesses needs --target=cuda and --emulate, or --target=hls");
  request.synthesize = given.synthesize;
  if (request.synthesize &&
      (!target.isHls() || request.options.schedule.design.vendor != "vitis" || given.json))
    return makeError("--synthesize needs --target=hls with vendor=vitis, and prints no JSON");
  request.json = given.json;
  request.inPlace = given.inPlace;
  request.seconds = given.seconds;
  if (!std::isfinite(request.seconds) || request.seconds < 0)
    return makeError("--seconds must be a finite number, and not negative");
  request.budget = given.budget;
  if (!std::isfinite(request.budget) || request.budget < 0)
    return makeError("--budget must be a finite number, and not negative");
  auto fill = choose<Fill>("fill", given.fill,
                           {{"random", Fill::Random}, {"max", Fill::Max}, {"zero", Fill::Zero}});
  if (Error error = std::move(fill).moveInto(request.fill)) return error;
  return forEachSetting(given.inputs, [&](StringRef name, StringRef file) -> Error {
    if (request.inputs.try_emplace(name.str(), file).second) return Error::success();
    return makeError("--input gives '{0}' twice", name);
  });
}

Error readKeyOptions(const Options &given, Request &request) {
  append_range(request.data, drop_begin(given.files));
  request.key = given.key;
  request.insecure = given.insecure;
  if (given.seed.getNumOccurrences()) request.fixedSeed = given.seed;
  if (given.flood.getNumOccurrences()) request.flood = given.flood;
  if (!given.decimal.getNumOccurrences()) return Error::success();
  return choose<DecimalMark>("decimal", given.decimal,
                             {{"point", DecimalMark::Point}, {"comma", DecimalMark::Comma}})
      .moveInto(request.decimalMark);
}

Error readPrimeQuery(const Options &given, PrimeQuery &query) {
  constexpr uint64_t kLargestDegree = 1 << 17;
  if (!given.degree.getNumOccurrences() || !given.bits.getNumOccurrences())
    return makeError("give the degree and the length, as in 'hec primes --degree=4096 --bits=50'");
  query = {.degree = given.degree,
           .count = UINT64_MAX,
           .bits = given.bits,
           .oneCorrection = given.oneCorrection};
  if (query.degree < 2 || query.degree > kLargestDegree || !isPowerOf2_64(query.degree))
    return makeError("--degree must be a power of two from 2 to 2^17, not {0}", query.degree);
  if (query.bits < 2 || query.bits > 64)
    return makeError("--bits must be from 2 to 64, not {0}", query.bits);
  if (given.count != "all" && (!to_integer(given.count, query.count, 10) || query.count == 0))
    return makeError("--count takes a positive number or all, not '{0}'", given.count.getValue());
  return Error::success();
}

template <auto Action> Error onProgram(const Request &request) {
  return withProgram(request, Action);
}

} // namespace

Expected<Request> Request::parse(int argc, const char *const *argv) {
  static Options given;
  cl::SetVersionPrinter([](raw_ostream &os) { os << "hec " HEC_VERSION "\n"; });
  for (cl::SubCommand *command : cl::getRegisteredSubcommands())
    cl::HideUnrelatedOptions(given.own, *command);
  if (!cl::ParseCommandLineOptions(argc, argv, "a compiler for homomorphic-encryption kernels\n",
                                   &errs()))
    return make_error<ReportedError>();

  Request request;
  if (given.primes) {
    request.action = listPrimes;
    if (Error error = readPrimeQuery(given, request.primes)) return error;
    return request;
  }
  if (given.compile) request.action = onProgram<compileProgram>;
  if (given.run) request.action = onProgram<runProgram>;
  if (given.keygen) request.action = onProgram<generateKeys>;
  if (given.encrypt) request.action = onProgram<encryptFile>;
  if (given.decrypt) request.action = onProgram<decryptFile>;
  if (given.bench) request.action = onProgram<benchProgram>;
  if (given.explain) request.action = explainProgram;
  if (given.tune) request.action = onProgram<tuneProgram>;
  if (!request.action)
    return makeError("name a command: compile, run, keygen, encrypt, decrypt, bench, explain, tune "
                     "or primes; see 'hec --help'");
  const bool takesData = given.encrypt || given.decrypt || given.run;
  if (given.files.empty() || (given.files.size() > 1 && !takesData))
    return makeError("name one .he file, as in 'hec {0} prog.he'", argv[1]);
  request.file = given.files.front();
  request.commandLine = quoteCommand(ArrayRef(argv, argc).drop_front());
  if (Error error = readCompileOptions(given, request)) return error;
  if (Error error = readRunOptions(given, request)) return error;
  if (Error error = readKeyOptions(given, request)) return error;
  if (Error error = readSweep(given, request)) return error;
  if (!request.options.target->isHls()) return request;
  if (given.bench)
    return makeError("a simulation's time says nothing about an FPGA; 'hec explain' models it");
  if (given.explain) request.action = onProgram<explainDesign>;
  if (given.tune) request.action = onProgram<tuneDesign>;
  return request;
}

} // namespace hec
