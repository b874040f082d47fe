#include "compiler/Emit/DataFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace hec {

std::string spellWords(memref::GlobalOp global) {
  constexpr size_t kWordsInLine = 5;
  std::string text;
  for (auto [index, word] : llvm::enumerate(
           cast<DenseElementsAttr>(global.getConstantInitValue()).getValues<uint64_t>())) {
    if (index % kWordsInLine == 0) text += index ? "\n " : " ";
    text += " 0x" + llvm::utohexstr(word, /*LowerCase=*/true) + ",";
  }
  return text + "\n";
}

std::map<std::string, std::string> moveDataToFiles(ModuleOp lowered) {
  constexpr int64_t kMostInlineWords = 1000;
  std::map<std::string, std::string> files;
  for (auto global : lowered.getOps<memref::GlobalOp>()) {
    if (global.getType().getNumElements() <= kMostInlineWords) continue;
    std::string text = spellWords(global);
    std::string name =
        "data/" + llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true) + ".inc";
    global->setAttr(kDataFile, StringAttr::get(lowered.getContext(), name));
    files[name] = std::move(text);
  }
  return files;
}

} // namespace hec
