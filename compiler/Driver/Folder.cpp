#include "compiler/Driver/Folder.h"

#include "compiler/Driver/Support.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hec {
namespace {

/// In the format of `sha256sum`.
constexpr StringLiteral kListName = ".hec-files";

/// A checkout may turn line ends into CRLF, which is no edit.
std::string listLine(StringRef path, StringRef text) {
  SHA256 hash;
  for (StringRef piece : split(text, '\r')) hash.update(piece);
  return toHex(hash.final(), /*LowerCase=*/true) + "  " + path.str();
}

bool isPresent(const Twine &path) {
  fs::file_status status;
  return !fs::status(path, status, /*follow=*/false);
}

/// The line that the file would have in the list; empty if it cannot be read.
std::string currentLine(StringRef folder, StringRef path) {
  std::optional<std::string> text = expectedToOptional(readFile(joinPath(folder, path)));
  return text ? listLine(path, *text) : "";
}

/// The files that an earlier call wrote and that nobody has edited.
StringSet<> findGenerated(StringRef folder) {
  std::string list = expectedToOptional(readFile(joinPath(folder, kListName))).value_or("");
  StringSet<> paths;
  for (StringRef line : split(list, '\n')) {
    line = line.rtrim();
    StringRef path = line.split("  ").second;
    if (!path.empty() && !path.contains("..") && currentLine(folder, path) == line)
      paths.insert(path);
  }
  return paths;
}

Error moveTo(const Twine &from, StringRef to) {
  std::error_code code = fs::create_directories(sys::path::parent_path(to), true, fs::all_all);
  if (!code) code = fs::rename(from, to);
  return code ? makeError("cannot write '{0}': {1}", to, code.message()) : Error::success();
}

Error create(const FileSet &files, StringRef folder) {
  StringRef parent = sys::path::parent_path(folder);
  if (std::error_code code = fs::create_directories(parent, true, fs::all_all))
    return makeError("cannot create '{0}': {1}", folder, code.message());
  auto staging = TemporaryFolder::create(parent, fs::all_all);
  if (!staging) return staging.takeError();
  if (Error error = writeFiles(files, staging->path())) return error;
  return moveTo(staging->path(), folder);
}

Error checkReplaceable(StringRef folder, StringRef path) {
  std::string full = joinPath(folder, path);
  StringRef parent = sys::path::parent_path(full);
  bool isBlocked = isPresent(parent) && !fs::is_directory(parent);
  if (!isBlocked && !isPresent(full)) return Error::success();
  return makeError("'{0}' is in the way: hec did not write it, or it has been edited; move it, or "
                   "choose another folder",
                   isBlocked ? parent : StringRef(full));
}

Error update(const FileSet &files, StringRef folder) {
  StringSet<> generated = findGenerated(folder);
  // Files that stay the same keep their times, so that they are not compiled again.
  FileSet changed;
  for (const auto &[path, text] : files) {
    if (currentLine(folder, path) == listLine(path, text)) continue;
    if (path != kListName && !generated.contains(path))
      if (Error error = checkReplaceable(folder, path)) return error;
    changed[path] = text;
  }

  // All that may run out of space happens before the first file is replaced.
  auto staging = TemporaryFolder::create(folder, fs::owner_all);
  if (!staging) return staging.takeError();
  if (Error error = writeFiles(changed, staging->path())) return error;
  // The list sorts first. It goes last, so that an interrupted call can be repeated.
  for (const std::string &path : make_first_range(reverse(changed)))
    if (Error error = moveTo(joinPath(staging->path(), path), joinPath(folder, path))) return error;

  for (StringRef path : generated.keys()) {
    if (files.contains(path.str())) continue;
    std::ignore = fs::remove(joinPath(folder, path));
    // This fails, as it should, while the subfolder holds anything.
    if (sys::path::has_parent_path(path))
      ::rmdir(joinPath(folder, sys::path::parent_path(path)).c_str());
  }
  return Error::success();
}

} // namespace

Error writeFolder(const FileSet &files, StringRef folder) {
  FileSet listed = files;
  for (const auto &[path, text] : files) listed[kListName.str()] += listLine(path, text) + "\n";
  if (fs::is_directory(folder)) return update(listed, folder);
  if (isPresent(folder)) return makeError("'{0}' exists and is not a folder", folder);

  SmallString<256> absolute = folder;
  if (std::error_code code = fs::make_absolute(absolute)) return errorCodeToError(code);
  sys::path::remove_dots(absolute);
  return create(listed, absolute);
}

} // namespace hec
