#include "frontends/he/Frontend.h"

#include "frontends/he/Loader.h"

using namespace mlir;

namespace hec::he {
namespace {

/// Without `text`, the file is read.
OwningOpRef<ModuleOp> load(std::optional<StringRef> text, StringRef path, llvm::SourceMgr &sources,
                           MLIRContext &context, ArrayRef<std::string> overrides) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(FileLineColLoc::get(&context, path, 1, 1));
  builder::Builder builder(*module);
  Loader loader(builder, sources);
  try {
    builder.at(UnknownLoc::get(&context));
    loader.runProgram(text ? *text : loader.read(path)->getBuffer(), path, overrides);
  } catch (const builder::Error &error) {
    emitError(error.location, error.what());
    return nullptr;
  }
  return module;
}

} // namespace

OwningOpRef<ModuleOp> loadFile(StringRef path, llvm::SourceMgr &sources, MLIRContext &context,
                               ArrayRef<std::string> overrides) {
  return load(std::nullopt, path, sources, context, overrides);
}

OwningOpRef<ModuleOp> loadSource(StringRef text, StringRef path, llvm::SourceMgr &sources,
                                 MLIRContext &context, ArrayRef<std::string> overrides) {
  return load(text, path, sources, context, overrides);
}

} // namespace hec::he
