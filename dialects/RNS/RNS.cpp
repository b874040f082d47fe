#include "dialects/RNS/RNS.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace hec::rns {
namespace {

constexpr std::array<StringLiteral, 3> kFormNames = {"coefficient", "ntt", "weighted"};

StringRef nameOf(Form form) { return kFormNames[static_cast<size_t>(form)]; }

FailureOr<Form> parseForm(AsmParser &parser) {
  for (auto [index, name] : llvm::enumerate(kFormNames))
    if (succeeded(parser.parseOptionalKeyword(name))) return static_cast<Form>(index);
  return parser.emitError(parser.getCurrentLocation(), "expected coefficient, ntt or weighted");
}

/// Prints each basis once, at the top of the file.
struct BasisAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, raw_ostream &os) const override {
    auto basis = dyn_cast<BasisAttr>(attribute);
    if (!basis) return AliasResult::NoAlias;
    os << "basis_" << basis.size() << "p";
    return AliasResult::FinalAlias;
  }
};

/// The verdict of a conversion's verifier.
template <class Op> LogicalResult convertsIf(Op op, bool fits, StringRef rule) {
  if (fits && op.getInput().getType().getDegree() == op.getType().getDegree()) return success();
  return op.emitOpError() << "cannot turn " << op.getInput().getType() << " into " << op.getType()
                          << ": " << (fits ? "the degrees differ" : rule);
}

} // namespace
} // namespace hec::rns

#include "dialects/RNS/RNSDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/RNS/RNSAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/RNS/RNSTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/RNS/RNSOps.cpp.inc"

namespace hec::rns {

void RNSDialect::initialize() {
  addAttributes<BasisAttr>();
  addTypes<LimbsType, ResiduesType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/RNS/RNSOps.cpp.inc"
      >();
  addInterfaces<BasisAliases>();
}

BasisAttr basisOf(poly::ElementType ring) {
  SmallVector<uint64_t> moduli;
  for (poly::BigAttr modulus : ring.getModuli()) {
    if (modulus.getValue() >= kModulusLimit || modulus.getValue() % 2 == 0) return {};
    moduli.push_back(modulus.getValue().get_ui());
  }
  return BasisAttr::get(ring.getContext(), moduli,
                        ring.hasNtt() ? ring.getNttRoots() : SmallVector<uint64_t>());
}

LogicalResult BasisAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                ArrayRef<uint64_t> moduli, ArrayRef<uint64_t> roots) {
  for (uint64_t modulus : moduli)
    if (modulus % 2 == 0 || modulus >= kModulusLimit)
      return emitError() << "the modulus " << modulus << " is not odd and below 2^62";
  if (!roots.empty() && roots.size() != moduli.size())
    return emitError() << moduli.size() << " moduli have " << roots.size() << " roots";
  return success();
}

BigInt BasisAttr::getProduct() const {
  BigInt product = 1;
  for (uint64_t modulus : getModuli()) product *= modulus;
  return product;
}

std::optional<int64_t> BasisAttr::find(BasisAttr part) const {
  int64_t first = llvm::find(getModuli(), part.getModuli().front()) - getModuli().begin();
  if (first + part.size() > size() || hasNtt() != part.hasNtt() ||
      getModuli().slice(first, part.size()) != part.getModuli() ||
      (hasNtt() && getRoots().slice(first, part.size()) != part.getRoots()))
    return std::nullopt;
  return first;
}

LogicalResult LimbsType::verify(function_ref<InFlightDiagnostic()> emitError, int64_t degree,
                                int64_t bits) {
  if (bits < 1) return emitError() << "limbs need at least one bit";
  return poly::IntType::verify(emitError, degree);
}

LogicalResult ResiduesType::verify(function_ref<InFlightDiagnostic()> emitError, int64_t degree,
                                   BasisAttr basis, Form form) {
  if (form == Form::Ntt && !basis.hasNtt())
    return emitError() << "the NTT form needs a basis with roots";
  return poly::IntType::verify(emitError, degree);
}

LogicalResult UnpackOp::verify() {
  poly::ElementType ring = getInput().getType();
  return convertsIf(*this,
                    ring.getModuli().size() == 1 && coefficientBits(ring) == getType().getBits(),
                    "the limbs must have the bits of the ring's one modulus");
}

LogicalResult PackOp::verify() {
  return convertsIf(*this,
                    getType().getModuli().size() == 1 &&
                        getInput().getType().getBits() <= coefficientBits(getType()),
                    "the limbs must fit the ring's one modulus");
}

LogicalResult ToRowsOp::verify() {
  BasisAttr whole = basisOf(getInput().getType());
  return convertsIf(*this, whole && whole.find(getType().getBasis()),
                    "the basis must be a run of the ring's");
}

LogicalResult FromRowsOp::verify() {
  return convertsIf(*this, basisOf(getType()) == getInput().getType().getBasis(),
                    "the basis must be the ring's");
}

LogicalResult SelectOp::verify() {
  ResiduesType input = getInput().getType();
  return convertsIf(*this,
                    input.getForm() == getType().getForm() && input.getForm() != Form::Weighted &&
                        input.getBasis().find(getType().getBasis()),
                    "the result must be a run of unweighted rows");
}

LogicalResult LiftOp::verify() {
  ResiduesType input = getInput().getType();
  return convertsIf(*this, input.getBasis().size() == 1 && input.getForm() == Form::Coefficient,
                    "it takes coefficients modulo one modulus");
}

LogicalResult CrtOp::verify() {
  return convertsIf(*this, getType().getForm() == Form::Coefficient, "it gives coefficients");
}

LogicalResult IcrtOp::verify() {
  return convertsIf(*this, getInput().getType().getForm() == Form::Weighted,
                    "it takes weighted residues");
}

LogicalResult NttOp::verify() {
  return convertsIf(*this,
                    getType().getForm() == Form::Ntt &&
                        getInput().getType() == getType().with(Form::Coefficient),
                    "it takes coefficients to NTT form in one basis");
}

LogicalResult InttOp::verify() {
  ResiduesType input = getInput().getType();
  return convertsIf(*this,
                    input.getForm() == Form::Ntt && getType().getForm() != Form::Ntt &&
                        input.getBasis() == getType().getBasis(),
                    "it takes NTT form to coefficients in one basis");
}

LogicalResult CombineOp::verify() {
  if (getShifts().size() != getInputs().size() || getFactors().size() != getInputs().size())
    return emitOpError("needs one shift and one factor for each input");
  for (Type input : getInputs().getTypes())
    if (cast<LimbsType>(input).getDegree() != getType().getDegree())
      return emitOpError() << "mixes the degrees of " << input << " and " << getType();
  return success();
}

LogicalResult MulOp::verify() {
  if (getType().getForm() == Form::Ntt) return success();
  return emitOpError() << "needs NTT form, not " << getType();
}

} // namespace hec::rns
