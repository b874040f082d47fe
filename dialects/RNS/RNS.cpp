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

/// Roots matter only to the NTT form.
bool isRunOf(BasisAttr whole, ResiduesType part) {
  return (part.getForm() == Form::Ntt ? whole.find(part.getBasis())
                                      : whole.findModuli(part.getBasis()))
      .has_value();
}

} // namespace
} // namespace hec::rns

#include "dialects/RNS/RNSDialect.cpp.inc"
#include "dialects/RNS/RNSEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/RNS/RNSAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/RNS/RNSTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/RNS/RNSOps.cpp.inc"

namespace hec::rns {

void RNSDialect::initialize() {
  addAttributes<BasisAttr>();
  addTypes<LimbsType, ResiduesType, ChunksType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/RNS/RNSOps.cpp.inc"
      >();
  addInterfaces<BasisAliases>();
}

BasisAttr basisOf(poly::ElementType ring) {
  SmallVector<uint64_t> moduli;
  for (poly::BigAttr modulus : ring.getModuli()) {
    if (!fitsRow(modulus.getValue())) return {};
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

std::optional<int64_t> BasisAttr::findModuli(BasisAttr part) const {
  int64_t first = llvm::find(getModuli(), part.getModuli().front()) - getModuli().begin();
  if (first + part.size() > size() || getModuli().slice(first, part.size()) != part.getModuli())
    return std::nullopt;
  return first;
}

std::optional<int64_t> BasisAttr::find(BasisAttr part) const {
  std::optional<int64_t> first = findModuli(part);
  return first && slice(*first, part.size()) == part ? first : std::nullopt;
}

BasisAttr BasisAttr::slice(int64_t first, int64_t count) const {
  return get(getContext(), getModuli().slice(first, count),
             hasNtt() ? getRoots().slice(first, count) : ArrayRef<uint64_t>());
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

LogicalResult ChunksType::verify(function_ref<InFlightDiagnostic()> emitError, int64_t degree,
                                 BasisAttr basis, int64_t count, int64_t bits) {
  if (count < 1 || bits < 1) return emitError() << "there must be a chunk, of at least one bit";
  return ResiduesType::verify(emitError, degree, basis, Form::Ntt);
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
  return convertsIf(*this, whole && isRunOf(whole, getType()),
                    "the basis must be a run of the ring's");
}

LogicalResult FromRowsOp::verify() {
  BasisAttr whole = basisOf(getType());
  ResiduesType input = getInput().getType();
  return convertsIf(*this,
                    whole && whole.size() == input.getBasis().size() && isRunOf(whole, input),
                    "the basis must be the ring's");
}

LogicalResult SelectOp::verify() {
  ResiduesType input = getInput().getType();
  return convertsIf(*this,
                    input.getForm() == getType().getForm() && input.getForm() != Form::Weighted &&
                        isRunOf(input.getBasis(), getType()),
                    "the result must be a run of unweighted rows");
}

LogicalResult LiftOp::verify() {
  ResiduesType input = getInput().getType();
  return convertsIf(*this, input.getBasis().size() == 1 && input.getForm() == Form::Coefficient,
                    "it takes coefficients modulo one modulus");
}

LogicalResult CrtOp::verify() {
  return convertsIf(*this, getType().getForm() != Form::Weighted, "it gives unweighted rows");
}

LogicalResult WeighOp::verify() {
  return convertsIf(*this,
                    getType().getForm() == Form::Weighted &&
                        getInput().getType() == getType().with(Form::Coefficient),
                    "it takes coefficients to weighted ones in one basis");
}

LogicalResult ExtendOp::verify() {
  return convertsIf(*this,
                    getInput().getType().getForm() == Form::Weighted &&
                        getType().getForm() == Form::Coefficient,
                    "it takes weighted residues to coefficients");
}

LogicalResult SpreadOp::verify() {
  ResiduesType input = getInput().getType();
  return convertsIf(*this,
                    input.getBasis().size() == 1 && input.getForm() == Form::Coefficient &&
                        getType().getForm() == Form::Coefficient,
                    "it takes coefficients modulo one modulus to coefficients");
}

LogicalResult ConcatOp::verify() {
  SmallVector<uint64_t> moduli;
  for (Type type : getParts().getTypes()) {
    auto part = cast<ResiduesType>(type);
    if (part.with(getType().getBasis()) != getType())
      return emitOpError() << "cannot make " << getType() << " of " << part;
    llvm::append_range(moduli, part.getBasis().getModuli());
  }
  if (ArrayRef(moduli) == getType().getBasis().getModuli()) return success();
  return emitOpError() << "has parts that do not make up the basis of " << getType();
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

LogicalResult LowBitsOp::verify() { return convertsIf(*this, true, ""); }
LogicalResult IntegerOp::verify() { return convertsIf(*this, true, ""); }

LogicalResult CutOp::verify() { return convertsIf(*this, getBias() >= 0, "its bias is negative"); }

LogicalResult ConvolveOp::verify() {
  const size_t products = getLhs().size();
  if (products == 0 || getRhs().size() != products || getFactors().size() != products ||
      getPlaces().size() != products)
    return emitOpError("needs two operands, a factor and a place for each product");
  auto first = cast<ChunksType>(getLhs()[0].getType());
  for (Type type : getOperandTypes())
    if (auto chunks = cast<ChunksType>(type); chunks.getDegree() != getType().getDegree() ||
                                              chunks.getBasis() != first.getBasis() ||
                                              chunks.getBits() != first.getBits())
      return emitOpError() << "cannot make " << getType() << " of " << first << " and " << chunks;
  return success();
}

LogicalResult ShiftOp::verify() {
  auto residues = dyn_cast<ResiduesType>(getType());
  if (!residues || residues.getForm() != Form::Ntt) return success();
  return emitOpError() << "needs coefficients, not " << getType();
}

} // namespace hec::rns
