// `hec explain`.
#include "compiler/Analysis/Executions.h"
#include "compiler/Analysis/Instructions.h"
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Explanation.h"
#include "tools/hec/Command/Workload.h"

using namespace llvm;

namespace hec {
namespace {

bool fallsBack(mlir::func::FuncOp function) {
  bool found = false;
  Executions().walk(function, [&](mlir::Operation *op, int64_t) {
    found |= op->getParentOp()->hasAttr(poly::PolyDialect::kBigint);
  });
  return found;
}

/// The path that `run` would take here; for a CPU that this is not, the target's first.
Variant variantOf(const Target &target) {
  const auto *path = find_if(target.paths, [](const CodePath &each) { return each.runsHere(); });
  return (path == target.paths.end() ? target.paths.front() : *path).variant;
}

Error explain(mlir::ModuleOp program, const Request &request, Explanation &explanation) {
  Expected<Workload> workload = Workload::create(program, request);
  if (!workload) return workload.takeError();
  const Variant variant = variantOf(*request.options.target);
  const Schedule &schedule = request.options.schedule;
  Remarks remarks;
  auto steps = lowerCopy(program, variant, schedule, Stage::Kernel, remarks);
  if (!steps) return steps.takeError();
  auto loops = lowerCopy(program, variant, schedule, Stage::Loops, remarks);
  if (!loops) return loops.takeError();
  remarks.report(*program.getContext());

  explanation.variant = nameOf(variant);
  explanation.schedule = schedule.str();
  explanation.scratch = scratchOf(**loops);
  for (size_t index : workload->selected) {
    const std::string &name = workload->interface.functions[index].name;
    auto function = (*steps)->lookupSymbol<mlir::func::FuncOp>(name);
    FunctionWork &work = explanation.functions.emplace_back();
    work.name = name;
    work.kernels = workOf(function);
    work.fallsBack = fallsBack(function);
    if (variant == Variant::Cuda) continue;
    for (const auto &[role, count] :
         instructionsOf((*loops)->lookupSymbol<mlir::func::FuncOp>(name)))
      work.instructions[role].emulated = count;
    for (const KernelWork &kernel : work.kernels)
      for (const RoleWork &part : kernel.roles)
        if (part.nativeInstructions) work.instructions[part.role].native += part.nativeInstructions;
  }
  return Error::success();
}

} // namespace

std::map<std::string, Operations> FunctionWork::operationsByRole() const {
  std::map<std::string, Operations> sums;
  for (const KernelWork &kernel : kernels)
    for (const RoleWork &work : kernel.roles) sums[work.role] += work.operations;
  return sums;
}

int64_t FunctionWork::bytesMoved() const {
  int64_t bytes = 0;
  for (const KernelWork &kernel : kernels)
    bytes += kernel.bytesRead + kernel.bytesWritten + kernel.tableBytes;
  return bytes;
}

std::vector<Series> seriesOf(ArrayRef<Explanation> sweep) {
  std::vector<Series> all;
  for (const Explanation &point : sweep)
    for (const FunctionWork &function : point.functions) {
      auto found = find_if(all, [&](const Series &each) { return each.function == function.name; });
      Series &series = found != all.end() ? *found : all.emplace_back(function.name);
      series.points.emplace_back(&point, &function);
      for (const auto &[role, operations] : function.operationsByRole())
        if (operations.total()) series.roles.insert(role);
    }
  return all;
}

Error explainProgram(const Request &request) {
  if (request.options.target == &Target::oracle())
    return makeError("the target 'gmp' has no kernels to explain");
  std::vector<Explanation> points(std::max<size_t>(1, request.sweep.size()));
  for (auto [explanation, point] : zip(points, request.sweep)) explanation.point = point;
  for (Explanation &explanation : points) {
    Request here = request;
    append_range(here.overrides, explanation.point);
    if (Error error = withProgram(here, [&](mlir::ModuleOp program, const Request &) {
          return explain(program, here, explanation);
        }))
      return error;
  }
  if (!request.plot.empty()) {
    std::string svg;
    raw_string_ostream os(svg);
    printPlot(points, os);
    if (Error error = writeFile(request.plot, svg)) return error;
  }
  if (request.json)
    printJson(points, outs());
  else if (request.sweep.empty())
    printText(points.front(), outs());
  else
    printSweep(points, outs());
  return Error::success();
}

} // namespace hec
