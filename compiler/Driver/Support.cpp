#include "compiler/Driver/Support.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/thread.h"

#include <random>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hec {

char ReportedError::ID;

/// LLVM's makers of unique names would also replace each '%' of a user's path.
static std::string randomTag() {
  std::random_device device;
  return formatv("{0:x-8}{1:x-8}", device(), device());
}

std::string joinPath(const Twine &folder, const Twine &name) {
  SmallString<256> path;
  sys::path::append(path, folder, name);
  return std::string(path);
}

Expected<std::unique_ptr<MemoryBuffer>> mapFile(StringRef path) {
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer) return makeError("cannot read '{0}': {1}", path, buffer.getError().message());
  return std::move(*buffer);
}

Expected<std::string> readFile(StringRef path) {
  auto buffer = mapFile(path);
  if (!buffer) return buffer.takeError();
  return (*buffer)->getBuffer().str();
}

Error writeFile(StringRef path, StringRef contents, bool ownerOnly) {
  auto fail = [&](std::error_code code) {
    return makeError("cannot write '{0}': {1}", path, code.message());
  };
  StringRef folder = sys::path::parent_path(path);
  if (!folder.empty())
    if (std::error_code code = fs::create_directories(folder, true, fs::all_all)) return fail(code);

  std::string temporary = (path + ".tmp-" + randomTag()).str();
  int descriptor = -1;
  unsigned mode = ownerOnly ? fs::owner_read | fs::owner_write : fs::all_read | fs::all_write;
  std::error_code code =
      fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew, fs::OF_None, mode);
  if (code) return fail(code);
  raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  os << contents;
  os.close();
  code = os.has_error() ? os.error() : fs::rename(temporary, path);
  os.clear_error();
  if (!code) return Error::success();
  std::ignore = fs::remove(temporary);
  return fail(code);
}

Expected<TemporaryFolder> TemporaryFolder::create(StringRef parent, fs::perms permissions) {
  std::string path = joinPath(parent, ".hec-" + randomTag());
  if (std::error_code code = fs::create_directory(path, /*IgnoreExisting=*/false, permissions))
    return makeError("cannot write in '{0}': {1}", parent, code.message());
  return TemporaryFolder(path);
}

TemporaryFolder::~TemporaryFolder() {
  if (!root.empty()) std::ignore = fs::remove_directories(root);
}

void runOnLargeStack(function_ref<void()> work) {
  constexpr std::optional<unsigned> kStackBytes = 256U << 20;
  llvm::thread(kStackBytes, work).join();
}

} // namespace hec
