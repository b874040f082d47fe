#include "compiler/Targets/HLS/Survey.h"

#include "compiler/Analysis/Functions.h"
#include "compiler/Targets/HLS/HostBuilder.h"
#include "dialects/Support/Primes.h"

using namespace mlir;

namespace hec::hls {
namespace {

class Survey {
public:
  LogicalResult run(ModuleOp module) {
    const StringRef reduction = NttChoices::of(module).reduction;
    if (!llvm::is_contained({"shoup", "barrett", "window"}, reduction))
      return module.emitError() << "hls has no reduction '" << reduction
                                << "'; use shoup, barrett or window";
    for (func::FuncOp function : module.getOps<func::FuncOp>()) {
      if (hasSecrets(function))
        return refuse(function.getLoc(), "take a secret: it does not wipe its memories");
      for (Type type :
           llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes()))
        if (failed(see(type, function.getLoc()))) return failure();
      for (Operation &op : function.front())
        if (failed(see(&op))) return failure();
    }
    return success();
  }

  int64_t degree = 0;

  /// A word must hold the quotient of a CRT sum. With no primes, it is only a limb.
  unsigned width() const {
    constexpr unsigned kLeastBits = 10, kLimbBits = 32;
    return largest ? std::max(kLeastBits, llvm::Log2_64(largest) + 1) : kLimbBits;
  }

private:
  static LogicalResult refuse(Location loc, const Twine &what) {
    return emitError(loc) << "a coprocessor cannot " << what << "; compile this for another target";
  }

  LogicalResult see(Operation *op) {
    if (isa<arith::ConstantOp>(op) &&
        llvm::all_of(op->getUsers(), llvm::IsaPred<rns::AutomorphismOp, rns::ShiftOp>))
      return success();
    for (Type type : op->getResultTypes())
      if (failed(see(type, op->getLoc()))) return failure();
    if (!isa<rns::NttOp, rns::InttOp>(op)) return success();
    rns::BasisAttr basis = cast<rns::ResiduesType>(op->getResult(0).getType()).getBasis();
    const bool isCyclic = powMod(basis.getRoots()[0], degree, basis.getModuli()[0]) == 1;
    if (std::exchange(cyclic, isCyclic) == !isCyclic)
      return refuse(op->getLoc(), "have both cyclic and negacyclic transforms");
    return success();
  }

  LogicalResult see(Type type, Location loc) {
    type = poly::itemTypeOf(type);
    if (type.isInteger()) return refuse(loc, "take a run-time `int`");
    const int64_t own = llvm::TypeSwitch<Type, int64_t>(type)
                            .Case<rns::LimbsType, rns::ResiduesType, poly::ElementType>(
                                [](auto typed) { return typed.getDegree(); })
                            .DefaultUnreachable("not a polynomial");
    if (degree && own != degree)
      return refuse(loc, "mix the degrees " + Twine(degree) + " and " + Twine(own));
    degree = own;
    if (auto ring = dyn_cast<poly::ElementType>(type);
        ring && !rns::isLimbRing(ring) && !rns::basisOf(ring))
      return refuse(loc, "hold a basis with an even modulus, or with one from 2^62 up");
    largest = std::max(largest, *llvm::max_element(moduliOf(type, kBusBits)));
    return success();
  }

  uint64_t largest = 0;
  std::optional<bool> cyclic;
};

} // namespace

FailureOr<RowShape> survey(ModuleOp module) {
  Survey seen;
  if (failed(seen.run(module))) return failure();
  if (seen.degree) return RowShape{seen.degree, seen.width()};
  return module.emitError("this program has no polynomial for a coprocessor to work on");
}

} // namespace hec::hls
