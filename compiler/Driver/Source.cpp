#include "compiler/Driver/Source.h"

#include "compiler/Driver/Support.h"
#include "compiler/Emit/DataFiles.h"
#include "compiler/Emit/HlsPrinter.h"
#include "compiler/Targets/HLS/Coprocessor.h"
#include "dialects/Kernel/Kernel.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;
using llvm::Expected;

namespace hec {

void Remarks::add(const Diagnostic &remark) {
  Remark parts = {debugString(remark.getLocation()), remark.str()};
  for (const Diagnostic &note : remark.getNotes())
    llvm::append_values(parts, debugString(note.getLocation()), note.str());
  if (!llvm::is_contained(remarks, parts)) remarks.push_back(std::move(parts));
}

void Remarks::report(MLIRContext &context) const {
  auto locate = [&](StringRef text) -> Location {
    return cast<LocationAttr>(parseAttribute(text, &context));
  };
  for (const Remark &parts : remarks) {
    InFlightDiagnostic remark = emitRemark(locate(parts[0]), parts[1]);
    for (size_t i = 2; i < parts.size(); i += 2)
      remark.attachNote(locate(parts[i])) << parts[i + 1];
  }
}

// Each part ends with a null, and each remark with one more. JSON would refuse a message that
// quotes a file name in another encoding than UTF-8.
std::string Remarks::serialize() const {
  std::string text;
  for (const Remark &parts : remarks) {
    for (const std::string &part : parts) text += part + '\0';
    text += '\0';
  }
  return text;
}

Remarks Remarks::parse(StringRef text) {
  Remarks parsed;
  auto next = [&] {
    auto [part, rest] = text.split('\0');
    text = rest;
    return part.str();
  };
  while (!text.empty()) {
    Remark &parts = parsed.remarks.emplace_back();
    for (std::string location = next(); !location.empty(); location = next())
      llvm::append_values(parts, location, next());
  }
  return parsed;
}

Expected<OwningOpRef<ModuleOp>> lowerCopy(ModuleOp program, Variant variant,
                                          const Schedule &schedule, Stage stage, Remarks &remarks) {
  ScopedDiagnosticHandler collector(program.getContext(), [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Remark) return failure();
    remarks.add(diagnostic);
    return success();
  });
  OwningOpRef<ModuleOp> copy = program.clone();
  if (failed(lower(*copy, variant, schedule, stage))) return llvm::make_error<ReportedError>();
  return copy;
}

Scratch scratchOf(ModuleOp lowered) {
  using kernel::KernelDialect;
  auto read = [](Operation *op, StringRef name) {
    auto bytes = op->getAttrOfType<IntegerAttr>(name);
    return bytes ? bytes.getInt() : 0;
  };
  Scratch scratch = {.tableBytes = read(lowered, KernelDialect::kTableBytes),
                     .workspaceBytes = read(lowered, KernelDialect::kWorkspaceBytes)};
  for (Operation &op : lowered.getOps())
    scratch.localBytes = std::max(scratch.localBytes, read(&op, KernelDialect::kLocalBytes));
  return scratch;
}

Expected<Source> Source::generate(ModuleOp program, Variant variant, const Schedule &schedule,
                                  StringRef symbol, Remarks &remarks) {
  auto lowered = lowerCopy(program, variant, schedule, Stage::Source, remarks);
  if (!lowered) return lowered.takeError();
  std::map<std::string, std::string> data = moveDataToFiles(**lowered);
  if (variant == Variant::Hls && failed(hls::printDesign(hls::coprocessorOf(**lowered), data)))
    return llvm::make_error<ReportedError>();
  std::string text;
  llvm::raw_string_ostream os(text);
  if (failed(emitSource(**lowered, symbol, os))) return llvm::make_error<ReportedError>();
  return Source{.variant = variant,
                .symbol = symbol.str(),
                .text = std::move(text),
                .data = std::move(data),
                .needsBigint = hec::needsBigint(**lowered),
                .scratch = scratchOf(**lowered)};
}

} // namespace hec
