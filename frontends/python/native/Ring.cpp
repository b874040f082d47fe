#include "frontends/python/native/Ring.h"

#include "compiler/Driver/Boundary.h"
#include "frontends/builder/Value.h"
#include "frontends/python/native/Integers.h"

namespace hec::python {
namespace {

struct Registry {
  Registry() { context.loadDialect<poly::PolyDialect>(); }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  llvm::DenseMap<mlir::Type, std::unique_ptr<Ring>> rings;
};

poly::ElementType copyInto(mlir::MLIRContext *context, poly::ElementType type) {
  auto moduli = llvm::map_to_vector(type.getModuli(), [&](poly::BigAttr modulus) {
    return poly::BigAttr::get(context, modulus.getValue());
  });
  return poly::ElementType::get(context, type.getDegree(), moduli, type.getRoots(),
                                type.getCyclic());
}

/// The top bit of the result is the borrow of `largest - word`. Unlike a comparison, this
/// vectorises on every x86-64.
template <typename Word> Word borrowOf(Word largest, Word word) {
  return (~largest & word) | ((~largest | word) & (largest - word));
}

/// The offset of the first number that is not below its modulus.
template <typename Word> std::optional<size_t> findUnreduced(const Ring &ring, const Word *words) {
  for (size_t row = 0; row < ring.width; ++row) {
    llvm::ArrayRef residues(words + row * ring.degree, ring.degree);
    auto largest = static_cast<Word>(ring.largest[row]);
    Word borrows = 0;
    for (Word residue : residues) borrows |= borrowOf(largest, residue);
    if (std::countl_one(borrows))
      return llvm::find_if(residues, [&](Word each) { return each > largest; }) - words;
  }
  return std::nullopt;
}

std::optional<size_t> findUnreducedLimbs(const Ring &ring, const uint64_t *limbs) {
  for (size_t offset = 0; offset < ring.degree * ring.width; offset += ring.width)
    if (exceeds({limbs + offset, ring.width}, ring.largest)) return offset;
  return std::nullopt;
}

} // namespace

const Ring &Ring::of(poly::ElementType type) {
  // Never destroyed, since values may outlive the interpreter's own clean-up.
  static auto &registry = *new Registry;
  type = copyInto(&registry.context, type);
  std::unique_ptr<Ring> &ring = registry.rings[type];
  if (ring) return *ring;
  std::vector<uint64_t> largest;
  for (poly::BigAttr modulus : type.getModuli())
    llvm::append_range(largest, limbsOf(modulus.getValue() - 1));
  ring = std::make_unique<Ring>(type, type.getModulus(), type.getDegree(), largest.size(),
                                type.hasRows(), largest);
  return *ring;
}

poly::ElementType Ring::in(mlir::MLIRContext *context) const { return copyInto(context, type); }

std::string spell(const Ring &ring) { return builder::spell(ring.type); }

std::array<int64_t, 2> Format::shape() const {
  auto degree = static_cast<int64_t>(ring->degree), width = static_cast<int64_t>(ring->width);
  return ring->hasRows ? std::array{width, degree} : std::array{degree, width};
}

void Format::checkReduced(char *data, const llvm::Twine &role) const {
  std::optional<size_t> offset =
      ring->hasRows ? withWords(data, [&](auto *words) { return findUnreduced(*ring, words); })
                    : findUnreducedLimbs(*ring, reinterpret_cast<uint64_t *>(data));
  if (offset)
    raise(PyExc_ValueError,
          "{0} is not reduced in {1}, at {2}; an array holds words below the modulus, and only a "
          "list is reduced for you",
          role.str(), spell(*ring), Layout(ring->type).describe(*offset));
}

} // namespace hec::python
