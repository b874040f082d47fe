#include "compiler/Driver/Cache.h"

#include "compiler/Driver/Support.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

#include <link.h>

using namespace llvm;

// NOLINTNEXTLINE: the linker defines this name, at the header of the binary that holds this code.
extern "C" __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;

namespace hec {

static void appendWord(std::string &bytes, uint64_t word) {
  bytes.resize(bytes.size() + sizeof word);
  support::endian::write64le(&bytes[bytes.size() - sizeof word], word);
}

static uint64_t takeWord(StringRef &bytes) {
  bytes = bytes.drop_back(sizeof(uint64_t));
  return support::endian::read64le(bytes.end());
}

std::optional<CacheEntry::Contents> CacheEntry::read() const {
  std::string file = expectedToOptional(readFile(path)).value_or("");
  if (file.size() < 2 * sizeof(uint64_t)) return std::nullopt;
  StringRef bytes = file;
  uint64_t checksum = takeWord(bytes);
  if (checksum != xxh3_64bits(bytes)) return std::nullopt;
  uint64_t codeSize = takeWord(bytes);
  return Contents{bytes.take_front(codeSize).str(), bytes.substr(codeSize).str()};
}

Error CacheEntry::write(const Contents &contents) const {
  std::string bytes = contents.code + contents.notes;
  appendWord(bytes, contents.code.size());
  appendWord(bytes, xxh3_64bits(bytes));
  if (Error error = writeFile(path, bytes))
    return makeError("{0}; set HEC_CACHE_DIR to a folder for compiled code",
                     toString(std::move(error)));
  return Error::success();
}

Expected<Cache> Cache::open() {
  SmallString<256> folder(sys::Process::GetEnv("HEC_CACHE_DIR").value_or(""));
  if (folder.empty()) {
    if (!sys::path::cache_directory(folder))
      return makeError("there is no home folder; set HEC_CACHE_DIR to a folder for compiled code");
    sys::path::append(folder, "hec");
  }
  if (std::error_code code = sys::fs::make_absolute(folder)) return createFileError(folder, code);
  Cache cache;
  cache.folder = folder.str();
  return cache;
}

CacheEntry Cache::entry(ArrayRef<StringRef> inputs, StringRef extension) const {
  BLAKE3 hash;
  for (StringRef input : inputs) {
    hash.update(utostr(input.size()) + ":");
    hash.update(input);
  }
  // LLVM's pruning removes only files with this prefix.
  return {joinPath(folder, "llvmcache-" + toHex(hash.final<20>(), /*LowerCase=*/true) + extension)};
}

void Cache::prune() const {
  CachePruningPolicy policy;
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = uint64_t{2} << 30;
  pruneCache(folder, policy);
}

std::string buildIdentity() {
  // The linker's build ID is one of the binary's notes.
  const char *base = reinterpret_cast<const char *>(&__ehdr_start);
  ArrayRef segments(reinterpret_cast<const ElfW(Phdr) *>(base + __ehdr_start.e_phoff),
                    __ehdr_start.e_phnum);
  ElfW(Addr) origin = find_if(segments, [](auto &s) { return s.p_type == PT_LOAD; })->p_vaddr;
  std::string notes;
  for (const ElfW(Phdr) &segment : segments)
    if (segment.p_type == PT_NOTE) notes.append(base + (segment.p_vaddr - origin), segment.p_memsz);
  return notes;
}

} // namespace hec
