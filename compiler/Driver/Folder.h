// Writes generated files where a user's own files may also be.
#pragma once

#include "compiler/Driver/RuntimeFiles.h"

namespace hec {

/// Makes `folder` hold `files`, in place of whatever an earlier call left there. A list of digests
/// in the folder tells those files from the user's, which stay. If one of `files` would replace a
/// file that the user wrote or edited, that is an error and nothing changes.
llvm::Error writeFolder(const FileSet &files, llvm::StringRef folder);

} // namespace hec
