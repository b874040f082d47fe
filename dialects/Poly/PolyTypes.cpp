// The types and attributes of the poly dialect. Their errors reach users of the language as is.

#include "dialects/Poly/Poly.h"
#include "dialects/Support/Primes.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace hec;
using namespace hec::poly;

#define GET_ATTRDEF_CLASSES
#include "dialects/Poly/PolyAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Poly/PolyTypes.cpp.inc"

namespace {

using EmitError = function_ref<InFlightDiagnostic()>;

constexpr int64_t kLargestDegree = 1 << 17;
constexpr unsigned kWordBits = 64;
constexpr unsigned kNarrowWordBits = 32;

/// Whether every residue fits one word, which 2^64 itself allows.
bool fitsWord(const BigInt &modulus, int64_t bits = kWordBits) {
  return bitLength(modulus - 1) <= bits;
}

int64_t rootOrder(int64_t degree, bool cyclic) { return cyclic ? degree : 2 * degree; }

bool isNttPrime(BigAttr modulus, int64_t order) {
  const BigInt &value = modulus.getValue();
  return value.fits_ulong_p() && value.get_ui() % order == 1 && isPrime(value.get_ui());
}

SmallVector<uint64_t> smallestRoots(int64_t order, ArrayRef<BigAttr> moduli) {
  return llvm::map_to_vector(
      moduli, [&](BigAttr prime) { return smallestRoot(prime.getValue().get_ui(), order / 2); });
}

LogicalResult verifyDegree(EmitError emitError, int64_t degree) {
  if (degree >= 2 && degree <= kLargestDegree && llvm::isPowerOf2_64(degree)) return success();
  return emitError() << "the degree must be a power of two from 2 to " << kLargestDegree << ", not "
                     << degree;
}

LogicalResult verifyModuli(EmitError emitError, ArrayRef<BigAttr> moduli) {
  if (moduli.empty()) return emitError() << "a basis needs at least one modulus";
  BigInt product = 1;
  for (BigAttr modulus : moduli) {
    const BigInt &value = modulus.getValue();
    if (value < 2) return emitError() << "a modulus must be at least 2, not " << toString(value);
    if (moduli.size() > 1 && !fitsWord(value))
      return emitError() << "the moduli of a basis must be at most 2^64, not " << toString(value);
    if (gcd(product, value) != 1) {
      const BigAttr *other =
          llvm::find_if(moduli, [&](BigAttr m) { return gcd(m.getValue(), value) != 1; });
      return emitError() << "the moduli of a basis must be pairwise coprime, but "
                         << toString(other->getValue()) << " and " << toString(value)
                         << " share a factor";
    }
    product *= value;
  }
  return success();
}

LogicalResult verifyRoots(EmitError emitError, int64_t order, ArrayRef<BigAttr> moduli,
                          ArrayRef<uint64_t> roots) {
  if (roots.size() != moduli.size())
    return emitError() << "expected one root for each of the " << moduli.size() << " moduli, got "
                       << roots.size();
  for (auto [modulus, root] : llvm::zip(moduli, roots)) {
    if (!isNttPrime(modulus, order))
      return emitError() << "roots need primes = 1 mod " << order << ", and "
                         << toString(modulus.getValue()) << " is not one";
    uint64_t prime = modulus.getValue().get_ui();
    if (root >= prime || powMod(root, order / 2, prime) != prime - 1)
      return emitError() << root << " is not a primitive root of unity of order " << order
                         << " modulo " << prime << "; the smallest is "
                         << smallestRoot(prime, order / 2);
  }
  return success();
}

LogicalResult verifyWord(EmitError emitError, ArrayRef<BigAttr> moduli, unsigned bits) {
  if (bits == kWordBits) return success();
  if (bits != kNarrowWordBits) return emitError() << "a word has 32 or 64 bits, not " << bits;
  for (BigAttr modulus : moduli)
    if (!fitsWord(modulus.getValue(), bits))
      return emitError() << "32-bit words need moduli of at most 2^32, not "
                         << toString(modulus.getValue());
  return success();
}

} // namespace

void PolyDialect::registerTypesAndAttributes() {
  // NOLINTBEGIN(clang-analyzer-core.StackAddressEscape): inside MLIR's registration templates.
  addAttributes<BigAttr>();
  addTypes<ElementType, IntType, ArrayType>();
  // NOLINTEND(clang-analyzer-core.StackAddressEscape)
}

Attribute BigAttr::parse(AsmParser &parser, Type) {
  BigInt value;
  if (parser.parseLess() || parseBigInt(parser, value) || parser.parseGreater()) return {};
  return get(parser.getContext(), value);
}

void BigAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printBigInt(printer, getValue());
  printer << '>';
}

ElementType ElementType::getCanonical(EmitError emitError, MLIRContext *context, int64_t degree,
                                      ArrayRef<BigAttr> moduli, ArrayRef<uint64_t> roots,
                                      unsigned wordBits, bool cyclic) {
  if (failed(verify(emitError, degree, moduli, roots, wordBits, cyclic))) return {};
  if (!roots.empty() && llvm::equal(roots, smallestRoots(rootOrder(degree, cyclic), moduli)))
    roots = {};
  return get(context, degree, moduli, roots, wordBits, cyclic);
}

Type ElementType::parse(AsmParser &parser) {
  SMLoc start = parser.getCurrentLocation();
  int64_t degree = 0;
  SmallVector<BigAttr> moduli;
  SmallVector<uint64_t> roots;
  auto parseModulus = [&]() -> ParseResult {
    BigInt value;
    if (parseBigInt(parser, value)) return failure();
    moduli.push_back(BigAttr::get(parser.getContext(), value));
    return success();
  };
  auto parseRoot = [&] { return parser.parseInteger(roots.emplace_back()); };
  if (parser.parseLess() || parser.parseInteger(degree) || parser.parseComma() ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseModulus))
    return {};
  bool hasMore = succeeded(parser.parseOptionalComma());
  if (hasMore && succeeded(parser.parseOptionalKeyword("roots"))) {
    if (parser.parseEqual() ||
        parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseRoot))
      return {};
    hasMore = succeeded(parser.parseOptionalComma());
  }
  const bool cyclic = hasMore && succeeded(parser.parseOptionalKeyword("cyclic"));
  if (cyclic) hasMore = succeeded(parser.parseOptionalComma());
  unsigned wordBits = kWordBits;
  if (hasMore &&
      (parser.parseKeyword("word") || parser.parseEqual() || parser.parseInteger(wordBits)))
    return {};
  if (parser.parseGreater()) return {};
  return getCanonical([&] { return parser.emitError(start); }, parser.getContext(), degree, moduli,
                      roots, wordBits, cyclic);
}

void ElementType::print(AsmPrinter &printer) const {
  printer << '<' << getDegree() << ", [";
  llvm::interleaveComma(getModuli(), printer,
                        [&](BigAttr modulus) { printBigInt(printer, modulus.getValue()); });
  printer << ']';
  if (!getRoots().empty()) {
    printer << ", roots = [";
    llvm::interleaveComma(getRoots(), printer);
    printer << ']';
  }
  if (getCyclic()) printer << ", cyclic";
  if (getWordBits() != kWordBits) printer << ", word = " << getWordBits();
  printer << '>';
}

LogicalResult ElementType::verify(EmitError emitError, int64_t degree, ArrayRef<BigAttr> moduli,
                                  ArrayRef<uint64_t> roots, unsigned wordBits, bool cyclic) {
  if (failed(verifyDegree(emitError, degree)) || failed(verifyModuli(emitError, moduli)) ||
      failed(verifyWord(emitError, moduli, wordBits)))
    return failure();
  return roots.empty() ? success()
                       : verifyRoots(emitError, rootOrder(degree, cyclic), moduli, roots);
}

BigInt ElementType::getModulus() const {
  BigInt product = 1;
  for (BigAttr modulus : getModuli()) product *= modulus.getValue();
  return product;
}

int64_t ElementType::getRootOrder() const { return rootOrder(getDegree(), getCyclic()); }

bool ElementType::hasNtt() const {
  return llvm::all_of(getModuli(),
                      [&](BigAttr prime) { return isNttPrime(prime, getRootOrder()); });
}

bool ElementType::hasRows() const { return fitsWord(getModuli().front().getValue()); }

bool ElementType::fitsWords(unsigned bits) const {
  return llvm::all_of(getModuli(), [&](BigAttr m) { return fitsWord(m.getValue(), bits); });
}

int64_t ElementType::getWordsPerCoefficient() const {
  if (hasRows()) return std::ssize(getModuli());
  return llvm::divideCeilSigned(bitLength(getModulus() - 1), kWordBits);
}

SmallVector<uint64_t> ElementType::getNttRoots() const {
  assert(hasNtt() && "only NTT primes have roots");
  return getRoots().empty() ? smallestRoots(getRootOrder(), getModuli())
                            : SmallVector<uint64_t>(getRoots());
}

LogicalResult IntType::verify(EmitError emitError, int64_t degree) {
  return verifyDegree(emitError, degree);
}

LogicalResult ArrayType::verify(EmitError emitError, Type elementType, int64_t size) {
  if (!isa<ElementType>(elementType) && !elementType.isSignlessInteger(kWordBits) &&
      elementType.getDialect().getNamespace() != "rns")
    return emitError() << "an array holds ring elements or i64, not " << elementType;
  if (size < 1) return emitError() << "an array needs at least one item, not " << size;
  return success();
}

int64_t poly::degreeOf(Type type) {
  if (auto ring = dyn_cast<ElementType>(type)) return ring.getDegree();
  return cast<IntType>(type).getDegree();
}

bool poly::isCyclic(Type type) {
  auto ring = dyn_cast<ElementType>(type);
  return ring && ring.getCyclic();
}

Type poly::itemTypeOf(Type type) {
  auto array = dyn_cast<ArrayType>(type);
  return array ? array.getElementType() : type;
}

int64_t poly::itemCountOf(Type type) {
  auto array = dyn_cast<ArrayType>(type);
  return array ? array.getSize() : 1;
}

ArrayType poly::repeated(Type part, int64_t count) {
  return ArrayType::get(part.getContext(), itemTypeOf(part), count * itemCountOf(part));
}

int64_t poly::boundaryBytes(Type type) {
  if (auto array = dyn_cast<ArrayType>(type))
    return array.getSize() * boundaryBytes(array.getElementType());
  if (auto ring = dyn_cast<ElementType>(type))
    return ring.getDegree() * ring.getWordsPerCoefficient() * ring.getWordBits() / CHAR_BIT;
  return sizeof(int64_t);
}

unsigned poly::boundaryWordBits(Type type) {
  auto ring = dyn_cast<ElementType>(itemTypeOf(type));
  return ring ? ring.getWordBits() : kWordBits;
}
