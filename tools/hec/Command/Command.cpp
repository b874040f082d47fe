#include "tools/hec/Command/Command.h"

#include "compiler/Driver/Support.h"
#include "frontends/he/Frontend.h"
#include "tools/hec/Command/Request.h"

#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace hec {

Error withProgram(const Request &request, ProgramAction action) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgr sources;
  he::DiagnosticPrinter printer(sources, context);
  auto program = he::loadFile(request.file, sources, context, request.overrides);
  if (!program) return make_error<ReportedError>();
  if (request.narrow) narrowWords(*program);
  return action(*program, request);
}

static Error execute(int argc, const char *const *argv) {
  Expected<Request> request = Request::parse(argc, argv);
  if (!request) return request.takeError();
  if (Error error = request->action(*request)) return error;

  outs().flush();
  std::error_code code = outs().error();
  outs().clear_error();
  return code ? makeError("cannot write to standard output: {0}", code.message())
              : Error::success();
}

int runCommand(int argc, const char *const *argv) {
  int status = 0;
  runOnLargeStack([&] {
    handleAllErrors(execute(argc, argv), [&](const ErrorInfoBase &error) {
      status = 1;
      outs().flush();
      if (!error.isA<ReportedError>()) WithColor::error(errs(), "hec") << error.message() << "\n";
    });
  });
  return status;
}

} // namespace hec
