// Checks a call's results against the oracle's.
#pragma once

#include "tools/hec/Command/Workload.h"

namespace hec {

using Results = std::vector<Buffer>;

bool handlesSecrets(const Function &function);

/// The error names the first word that differs from what `gmp` gave.
llvm::Error compare(const Function &function, const Results &results, const Results &expected);

} // namespace hec
