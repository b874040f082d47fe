// A libFuzzer target for the .he lexer, parser and evaluator. An input is a program; what follows
// its first null is the text of every file that it loads.

#include "frontends/he/Frontend.h"
#include "frontends/he/Loader.h"

#include "mlir/IR/Verifier.h"

using namespace hec;

namespace {

/// Small, so that any work which the budget misses shows as a timeout or as lack of memory.
constexpr builder::Budget kBudget = {.stepsInRow = 1 << 18, .steps = 1 << 19, .bytes = 1 << 22};

class MemoryLoader : public he::Loader {
public:
  using Loader::Loader;

  llvm::StringRef data;

private:
  std::unique_ptr<llvm::MemoryBuffer> readFromDisk(llvm::StringRef path) const override {
    return llvm::MemoryBuffer::getMemBufferCopy(data, path);
  }
};

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const char *bytes, size_t size) {
  const auto [text, data] = llvm::StringRef(bytes, size).split('\0');
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  std::string messages;
  llvm::raw_string_ostream os(messages);
  const he::DiagnosticPrinter printer(sources, context, os);
  mlir::OwningOpRef module = mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  builder::Builder builder(*module, kBudget);
  MemoryLoader loader(builder, sources);
  loader.data = data;
  // Each unknown name is sought in the library of encrypted vectors, whose loading would take most
  // of the fuzzer's time.
  if (!text.contains("depth="))
    builder.library = [](llvm::StringRef) { return std::make_shared<builder::Module>(); };
  try {
    loader.runProgram(text, "fuzzed.he", {});
  } catch (const builder::Error &error) {
    mlir::emitError(error.location, error.what());
    return 0;
  }
  if (failed(mlir::verify(*module)))
    llvm::report_fatal_error("an accepted program has invalid IR: " + llvm::Twine(messages));
  return 0;
}
