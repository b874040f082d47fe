#include "frontends/he/Frontend.h"
#include "frontends/he/Loader.h"

using namespace mlir;
using llvm::SourceMgr;

namespace hec::he {
namespace {

constexpr size_t kMostCallers = 8;

/// Appends the places of a location, the innermost call first. A recursion appears once.
void collectFrames(Location location, SmallVector<FileLineColLoc> &frames) {
  while (auto call = dyn_cast<CallSiteLoc>(location)) {
    collectFrames(call.getCallee(), frames);
    location = call.getCaller();
  }
  auto place = location->findInstanceOf<FileLineColLoc>();
  if (place && !llvm::is_contained(frames, place)) frames.push_back(place);
}

SourceMgr::DiagKind kindOf(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Error: return SourceMgr::DK_Error;
  case DiagnosticSeverity::Warning: return SourceMgr::DK_Warning;
  case DiagnosticSeverity::Remark: return SourceMgr::DK_Remark;
  case DiagnosticSeverity::Note: return SourceMgr::DK_Note;
  }
  llvm_unreachable("unknown severity");
}

struct Printer {
  SourceMgr &sources;
  llvm::raw_ostream &os;

  void print(FileLineColLoc place, SourceMgr::DiagKind kind, StringRef message) const {
    // The newest text of a name wins, since a param may be overridden twice.
    for (unsigned id = sources.getNumBuffers(); id > 0; --id) {
      if (sources.getMemoryBuffer(id)->getBufferIdentifier() != place.getFilename()) continue;
      SMLoc position = sources.FindLocForLineAndColumn(id, place.getLine(), place.getColumn());
      if (position.isValid()) return sources.PrintMessage(os, position, kind, message);
    }
    std::string where = llvm::formatv("{0}:{1}:{2}", place.getFilename().getValue(),
                                      place.getLine(), place.getColumn());
    llvm::SMDiagnostic(where, kind, message).print(nullptr, os);
  }

  void print(const Diagnostic &diagnostic) const {
    SourceMgr::DiagKind kind = kindOf(diagnostic.getSeverity());
    SmallVector<FileLineColLoc> frames;
    collectFrames(diagnostic.getLocation(), frames);
    if (frames.empty()) return llvm::SMDiagnostic("hec", kind, diagnostic.str()).print(nullptr, os);

    auto *user = llvm::find(frames, userPlace(diagnostic.getLocation()));
    print(*user, kind, diagnostic.str());
    for (FileLineColLoc place : llvm::reverse(ArrayRef(frames.begin(), user)))
      print(place, SourceMgr::DK_Note, "in the standard library");
    for (FileLineColLoc place : ArrayRef(user + 1, frames.end()).take_front(kMostCallers))
      print(place, SourceMgr::DK_Note, "called from here");
  }
};

} // namespace

FileLineColLoc userPlace(Location location) {
  SmallVector<FileLineColLoc> frames;
  collectFrames(location, frames);
  for (FileLineColLoc place : frames)
    if (!place.getFilename().getValue().starts_with(kStandardFolder)) return place;
  return frames.empty() ? nullptr : frames.front();
}

DiagnosticPrinter::DiagnosticPrinter(SourceMgr &sources, MLIRContext &context,
                                     llvm::raw_ostream &os)
    : ScopedDiagnosticHandler(&context) {
  setHandler([printer = Printer{sources, os}](Diagnostic &diagnostic) {
    printer.print(diagnostic);
    for (const Diagnostic &note : diagnostic.getNotes()) printer.print(note);
  });
}

} // namespace hec::he
