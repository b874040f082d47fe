// `hec primes`.
#include "dialects/Support/Primes.h"
#include "compiler/Driver/Support.h"
#include "compiler/Math/BarrettPrimes.h"
#include "tools/hec/Command/Request.h"

using namespace llvm;

namespace hec {

Error listPrimes(const Request &request) {
  const PrimeQuery &query = request.primes;
  const uint64_t floor = uint64_t{1} << (query.bits - 1);
  // 2^bits - 1 is never 1 modulo 4, so nothing is lost below it.
  std::optional<uint64_t> prime = maskTrailingOnes<uint64_t>(query.bits);
  uint64_t listed = 0;
  while (listed < query.count && !outs().has_error() &&
         (prime = nttPrimeBelow(*prime, floor, static_cast<int64_t>(query.degree)))) {
    if (query.oneCorrection && !needsOneCorrection(*prime)) continue;
    outs() << *prime << "\n";
    ++listed;
  }
  if (listed > 0) return Error::success();
  return makeError("no {0}-bit prime is 1 modulo {1}{2}", query.bits, 2 * query.degree,
                   query.oneCorrection ? " and needs only one correction" : "");
}

} // namespace hec
