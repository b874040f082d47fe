// Finds, reads and runs .he files.
#pragma once

#include "frontends/he/Evaluator.h"

#include "llvm/Support/SourceMgr.h"

#include <deque>

namespace hec {
/// The files of frontends/stdlib, which the build embeds.
const std::map<llvm::StringRef, llvm::StringRef> &standardLibrary();
} // namespace hec

namespace hec::he {

/// The paths of the standard library's files start with this.
constexpr llvm::StringLiteral kStandardFolder = "<std>/";

/// The functions of loaded files can be called with `builder::call` for as long as it lives. It
/// throws `builder::Error`.
class Loader {
public:
  Loader(builder::Builder &builder, llvm::SourceMgr &sources);
  Loader(const Loader &) = delete;
  Loader &operator=(const Loader &) = delete;
  virtual ~Loader() = default;

  /// Reads a file from the disk or the standard library.
  std::unique_ptr<llvm::MemoryBuffer> read(llvm::StringRef path) const;

  /// Builds the exports of a program. Each override is `name=expression`.
  void runProgram(llvm::StringRef text, llvm::StringRef path,
                  llvm::ArrayRef<std::string> overrides);

  /// The `builder::Module` of the file at `path`, which is run only once.
  Value load(llvm::StringRef path);

private:
  struct DataReader;

  virtual std::unique_ptr<llvm::MemoryBuffer> readFromDisk(llvm::StringRef path) const;

  /// Keeps a copy of the text for diagnostics to show, and returns the copy.
  llvm::StringRef keep(llvm::StringRef text, llvm::StringRef path);
  const Block &parse(llvm::StringRef text, llvm::StringRef path);
  llvm::StringMap<ExpressionPtr> parseOverrides(llvm::ArrayRef<std::string> overrides,
                                                const Block &program, llvm::StringRef path);
  Value run(const Block &file, llvm::StringRef path, Evaluator::FileContext context);
  std::string resolve(const statement::Import &import, llvm::StringRef importer) const;

  builder::Builder &builder;
  llvm::SourceMgr &sources;
  std::deque<Block> trees;
  Evaluator evaluator;
  /// By canonical path.
  llvm::StringMap<Value> modules;
  /// The files that are being run, the program first.
  std::vector<std::string> active;
};

} // namespace hec::he
