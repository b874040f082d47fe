#include "dialects/Kernel/Kernel.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "dialects/Kernel/KernelDialect.cpp.inc"
#include "dialects/Kernel/KernelEnums.cpp.inc"
#include "dialects/Kernel/KernelInterfaces.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Kernel/KernelTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/Kernel/KernelOps.cpp.inc"

namespace hec::kernel {
namespace {

LogicalResult verifyDegrees(Step step) {
  for (Type input : step.getInputs().getTypes())
    if (cast<ArrayType>(input).getDegree() != step.getOutputType().getDegree())
      return step->emitOpError() << "mixes the degrees of " << input << " and "
                                 << step.getOutputType();
  return success();
}

LogicalResult verifyUnary(Step step) {
  if (step.getInputs().size() != 1) return step->emitOpError("takes one array");
  return verifyDegrees(step);
}

size_t yieldCount(Block *body) {
  auto yield = body->empty() ? nullptr : dyn_cast<YieldOp>(body->back());
  return yield ? yield.getNumOperands() : 0;
}

LogicalResult verifyBody(Operation *step, size_t arguments, size_t yields) {
  Block *body = &step->getRegion(0).front();
  if (body->getNumArguments() == arguments && yieldCount(body) == yields) return success();
  return step->emitOpError() << "needs a body that takes " << arguments << " values and yields "
                             << yields;
}

} // namespace

void KernelDialect::initialize() {
  addTypes<ArrayType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/Kernel/KernelOps.cpp.inc"
      >();
}

MemRefType bufferOf(Type word) { return MemRefType::get({ShapedType::kDynamic}, word); }

ArrayType ArrayType::ofLimbs(int64_t degree, IntegerType word, unsigned bits) {
  return get(word.getContext(), degree, word, bits, {}, 1, false, false, false, false, {}, false,
             false);
}

ArrayType ArrayType::ofResidues(int64_t degree, IntegerType word, mod::ModulusType modulus) {
  return get(word.getContext(), degree, word, 0, modulus, 1, false, false, false, false, {}, false,
             false);
}

Layout ArrayType::getLayout() const {
  return {getPacked(), getPadded(), getInterleaved(), getStreamed(), getOrder()};
}

ArrayType ArrayType::with(Layout layout) const {
  return get(getContext(), getDegree(), getWord(), getLimb(), getMod(), getBelow(), layout.packed,
             layout.padded, layout.interleaved, layout.streamed, layout.order, getBroadcast(),
             getUniform());
}

ArrayType ArrayType::withBelow(unsigned below) const {
  return get(getContext(), getDegree(), getWord(), getLimb(), getMod(), below, getPacked(),
             getPadded(), getInterleaved(), getStreamed(), getOrder(), getBroadcast(),
             getUniform());
}

ArrayType ArrayType::repeating(bool broadcast, bool uniform) const {
  return get(getContext(), getDegree(), getWord(), getLimb(), getMod(), getBelow(), getPacked(),
             getPadded(), getInterleaved(), getStreamed(), getOrder(), broadcast, uniform);
}

BigInt ArrayType::getLimit() const {
  return getMod() ? BigInt(getMod().getCeiling() * getBelow()) : powerOfTwo(getLimb());
}

LogicalResult ArrayType::verify(function_ref<InFlightDiagnostic()> emitError, int64_t degree,
                                IntegerType word, unsigned limb, mod::ModulusType modulus,
                                unsigned below, bool packed, bool padded, bool interleaved,
                                bool streamed, DenseI32ArrayAttr order, bool broadcast,
                                bool uniform) {
  if (!llvm::isPowerOf2_64(degree))
    return emitError() << "the degree " << degree << " is not a power of two";
  if ((limb != 0) == (modulus != nullptr))
    return emitError() << "an array has either `limb` or `mod`";
  if (limb > word.getWidth()) return emitError() << limb << " bits do not fit " << word;
  if (packed && (padded || interleaved || streamed || order))
    return emitError() << "a packed array has no other layout";
  auto bits = llvm::seq(static_cast<int32_t>(llvm::Log2_64(degree)));
  if (order &&
      (interleaved || !std::ranges::is_permutation(order.asArrayRef(), llvm::to_vector(bits))))
    return emitError() << "an order names each index bit once, and is not interleaved";
  return success();
}

LogicalResult MapOp::verify() {
  if (getLow() + getSpan() > getType().getIndexBits())
    return emitOpError() << "spans index bits that " << getType() << " lacks";
  if (failed(verifyDegrees(*this))) return failure();
  return verifyBody(*this, getInputs().size() << getSpan(), size_t{1} << getSpan());
}

LogicalResult TransformOp::verify() { return verifyUnary(*this); }

LogicalResult ScanOp::verify() {
  if (getShifts().size() != getSizes().size() ||
      (!getShifts().empty() && getShifts().size() != getInputs().size()))
    return emitOpError("needs a shift and a size for every input, or for none");
  if (getReciprocals() && !(getTail() && getFractionLimb()))
    return emitOpError("needs a tail and a `fraction_limb` for its reciprocals");
  size_t carries = getTail() || yieldCount(getBody()) == 2 ? 1 : 0;
  if (failed(verifyDegrees(*this))) return failure();
  return verifyBody(*this, getInputs().size() + carries, 1 + carries);
}

LogicalResult ContractOp::verify() {
  size_t carry = !getChunk() && (getFirst() || yieldCount(getBody()) == 2) ? 1 : 0;
  if (failed(verifyUnary(*this)) ||
      failed(verifyBody(*this, carry || getChunk() ? 2 : 1, 1 + carry)))
    return failure();
  if (!isa<mod::WideType>(getBody()->getArgument(0).getType()))
    return emitOpError("needs a body that takes a wide sum");
  if (!getGap().empty() && (getGap().size() != 2 || carry))
    return emitOpError("needs two ends to its gap, and no carry");
  const bool chunked = getRows().getDefiningOp<ChunksOp>() != nullptr;
  if (chunked != !!getTerms().getDefiningOp<ChunksOp>() || !getReach() != !(chunked && carry))
    return emitOpError("needs chunks of both rows and terms, and a reach if they carry");
  if (getTile() && getTile()->size() != 2) return emitOpError("needs a tile of rows and vectors");
  return success();
}

LogicalResult ConvolveOp::verify() {
  if (getInputs().size() != 2 * getPlaces().size() || getInputs().size() != getSizes().size() ||
      !getRows().getDefiningOp<ChunksOp>())
    return emitOpError("needs a place for each pair of inputs, their sizes, and rows in chunks");
  if (failed(verifyDegrees(*this))) return failure();
  return verifyBody(*this, getRun() ? 2 : 1, 1);
}

LogicalResult TransposeOp::verify() {
  if (failed(verifyUnary(*this))) return failure();
  auto input = cast<ArrayType>(getInputs()[0].getType());
  if (input.getPacked() != getType().getPacked()) return success();
  return emitOpError() << "needs one of " << input << " and " << getType() << " to be packed";
}

LogicalResult PermuteOp::verify() {
  if (!getTable() != !getType().getMod() || !getBits() == !getTable())
    return emitOpError("needs a table for residues, or the bits of its limbs");
  return verifyUnary(*this);
}

LogicalResult TableOp::verify() {
  if (std::optional<uint64_t> terms = getPairedTerms();
      terms && (*terms == 0 || getRowWords() % *terms || !getPairedWidth()))
    return emitOpError("needs whole rows of paired terms, and their width");
  if (getRowData() > 0 && getData().size() % getRowData() == 0) return success();
  return emitOpError("needs whole rows of data");
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, getCalleeAttr());
  if (!callee) return emitOpError() << "names no function " << getCalleeAttr();
  if (callee.getNumArguments() + callee.getNumResults() + getConditional() !=
      getNumOperands() + getNumResults())
    return emitOpError() << "does not fit " << callee.getFunctionType();
  return success();
}

} // namespace hec::kernel
