#include "tools/hec/Command/Results.h"

#include "compiler/Driver/Support.h"

using namespace llvm;

namespace hec {

bool handlesSecrets(const Function &function) {
  return any_of(concat<const Parameter>(function.arguments, function.results),
                [](const Parameter &parameter) { return parameter.secret; });
}

Error compare(const Function &function, const Results &results, const Results &expected) {
  for (auto [result, got, wanted] : zip(function.results, results, expected)) {
    if (got.bytes() == wanted.bytes()) continue;
    Layout layout(result.type);
    std::vector<uint64_t> words = layout.decode(got.bytes()),
                          wantedWords = layout.decode(wanted.bytes());
    auto [word, wantedWord] = std::ranges::mismatch(words, wantedWords);
    std::string values = handlesSecrets(function)
                             ? ""
                             : formatv(": a word is {0:x}, not {1:x}", *word, *wantedWord).str();
    return makeError("'{0}' differs from gmp in '{1}', first at {2}{3}", function.name, result.name,
                     layout.describe(word - words.begin()), values);
  }
  return Error::success();
}

} // namespace hec
