#include "tools/hec/Command/Contender.h"

#include "tools/hec/Command/Timing.h"

using namespace llvm;

namespace hec {

Expected<std::shared_ptr<Contender>> Contender::create(mlir::ModuleOp program,
                                                       const CompileOptions &options,
                                                       const Workload &workload, unsigned threads) {
  auto code = Executable::load(program, options);
  if (!code) return code.takeError();
  Expected<Context> context = Context::create(*code, threads);
  if (!context) return context.takeError();
  // Its calls refer to its context, so it never moves.
  std::shared_ptr<Contender> contender(new Contender(workload, std::move(*context)));
  for (size_t index : workload.selected) {
    Expected<Call> call = Call::create(workload, index, contender->context);
    if (!call) return call.takeError();
    if (Error error = call->run()) return error;
    if (Error error = call->fetch()) return error;
    contender->calls.push_back(std::move(*call));
  }
  return contender;
}

Error Contender::check(const Contender &oracle) const {
  for (auto [index, call, expected] : zip(workload.selected, calls, oracle.calls))
    if (Error error = compare(workload.interface.functions[index], call.results, expected.results))
      return error;
  return Error::success();
}

Expected<double> Contender::speedupOver(Contender &other, unsigned rounds) {
  constexpr double kTurnSeconds = 0.02;
  double logSum = 0;
  for (size_t index : seq(calls.size())) {
    std::array<double, 2> least = {INFINITY, INFINITY};
    for (unsigned turn : seq(2 * rounds)) {
      Call &call = (turn % 2 ? other.calls : calls)[index];
      Expected<CallTime> time = timeCalls(call, context.device() != nullptr, kTurnSeconds);
      if (!time) return time.takeError();
      least[turn % 2] = std::min(least[turn % 2], time->minimum);
    }
    logSum += std::log(least[1] / least[0]);
  }
  return std::exp(logSum / static_cast<double>(calls.size()));
}

} // namespace hec
