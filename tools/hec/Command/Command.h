// The `hec` command.
#pragma once

namespace hec {

/// Returns the exit status. It reads LLVM's global options, so a process calls it once.
int runCommand(int argc, const char *const *argv);

} // namespace hec
