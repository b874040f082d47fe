#include "compiler/Math/NttChoices.h"

#include "compiler/Math/Barrett.h"

using namespace mlir;

namespace hec {
namespace {

constexpr std::array<std::pair<StringLiteral, StringRef NttChoices::*>, 4> kAttributes = {
    {{"hec.ntt", &NttChoices::algorithm},
     {"hec.reduction", &NttChoices::reduction},
     {"hec.butterfly", &NttChoices::butterfly},
     {"hec.scaling", &NttChoices::scaling}}};

} // namespace

NttChoices NttChoices::of(ModuleOp module) {
  NttChoices choices;
  for (auto [name, member] : kAttributes)
    if (auto word = module->getAttrOfType<StringAttr>(name)) choices.*member = word;
  return choices;
}

/// A butterfly leaves words of up to four moduli.
unsigned NttChoices::leastHeadroom() const {
  const std::optional<Barrett> barrett = Barrett::named(reduction);
  return barrett ? 1U << barrett->spareBits() : 4;
}

void NttChoices::writeTo(ModuleOp module) const {
  for (auto [name, member] : kAttributes)
    if (this->*member != NttChoices().*member)
      module->setAttr(name, StringAttr::get(module.getContext(), this->*member));
}

} // namespace hec
