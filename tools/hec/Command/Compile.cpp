// `hec compile`.
#include "compiler/Driver/Folder.h"
#include "compiler/Driver/Package.h"
#include "tools/hec/Command/Request.h"

using namespace llvm;

namespace hec {

static Error printStage(mlir::ModuleOp program, const CompileOptions &options, Stage stage) {
  Remarks remarks;
  Variant variant = options.target->paths.front().variant;
  auto lowered = lowerCopy(program, variant, options.schedule, stage, remarks);
  if (!lowered) return lowered.takeError();
  remarks.report(*program.getContext());
  (*lowered)->print(outs());
  return Error::success();
}

Error compileProgram(mlir::ModuleOp program, const Request &request) {
  if (request.emit) return printStage(program, request.options, *request.emit);
  std::string name = programName(request.file);
  auto files = generatePackage(program, request.options, name, request.commandLine);
  if (!files) return files.takeError();
  return writeFolder(*files, request.output.empty() ? name : request.output);
}

} // namespace hec
