// A plugin that keeps clang-tidy out of system headers, in which it reports nothing anyway. Without
// it, some check loads and walks all of MLIR's declarations for every file: most of the run.

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

class ScopeSetter : public ASTConsumer {
public:
  void HandleTranslationUnit(ASTContext &context) override {
    std::vector<Decl *> own;
    for (Decl *decl : context.getTranslationUnitDecl()->decls())
      if (!context.getSourceManager().isInSystemHeader(decl->getLocation())) own.push_back(decl);
    context.setTraversalScope(own);
  }
};

class OwnCode : public PluginASTAction {
public:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<ScopeSetter>();
  }
  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how a plugin is found.
const FrontendPluginRegistry::Add<OwnCode> kRegistration("own-code", "skips system headers");

} // namespace
