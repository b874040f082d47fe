// The word size is part of a ring's type, so that whatever reads a type also learns its layout.
// Equal rings are narrowed alike, inside functions too, so no operation has to convert.

#include "compiler/Pipeline.h"
#include "compiler/Targets/Machine.h"
#include "dialects/Poly/Poly.h"

#include "mlir/IR/AttrTypeSubElements.h"

void hec::narrowWords(mlir::ModuleOp module) {
  constexpr unsigned kBits = 32;
  module->setAttr(Machine::kNarrowWords, mlir::UnitAttr::get(module.getContext()));
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](poly::ElementType ring) {
    if (!ring.fitsWords(kBits)) return ring;
    return poly::ElementType::get(ring.getContext(), ring.getDegree(), ring.getModuli(),
                                  ring.getRoots(), kBits, ring.getCyclic());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}
