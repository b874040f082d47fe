// A key switch runs the same passes of an NTT dozens of times, in a dozen kernels. Each loop that
// stands more than once becomes one function, so the C compiler sees it once. A call costs nothing
// beside the block of words that it works on.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Passes.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_SHARESTEPS
#include "compiler/Passes.h.inc"

namespace {

using kernel::KernelDialect;

/// A shorter loop is not worth a name.
constexpr size_t kLeastOperations = 48;

/// Where a row or a block starts. As an argument, it lets arrays of any pitch share a function.
bool isStart(Operation *op) {
  if (!op->getResult(0).getType().isIndex()) return isa<kernel::ItemOp>(op);
  return isa<arith::MulIOp>(op) ||
         (isa<arith::AddIOp>(op) && !getConstantIntValue(op->getOperand(1)));
}

struct Site {
  scf::ForOp loop;
  SmallVector<Value> arguments;
};

/// Copies a loop into a function of its own, with the constants and table entries that it uses.
class Extractor {
public:
  explicit Extractor(scf::ForOp loop) : site{loop, {}}, builder(loop.getContext()) {
    auto role = loop->getAttrOfType<StringAttr>(KernelDialect::kStepRole);
    function = func::FuncOp::create(loop.getLoc(), (role.getValue() + "_step").str(),
                                    builder.getFunctionType({}, {}));
    function->setPrivate();
    function.get()->setAttr(KernelDialect::kStepRole, role);
    builder.setInsertionPointToEnd(function->addEntryBlock());
    SetVector<Value> outer(loop->operand_begin(), loop->operand_end());
    getUsedValuesDefinedAbove(loop.getRegion(), outer);
    for (Value value : outer) bring(value);
    builder.clone(*loop, copies);
    func::ReturnOp::create(builder, loop.getLoc());
    function->setType(builder.getFunctionType(function->front().getArgumentTypes(), {}));
  }

  Site site;
  OwningOpRef<func::FuncOp> function;

private:
  void bring(Value value) {
    if (copies.contains(value)) return;
    Operation *op = value.getDefiningOp();
    if (op && isPure(op) && !op->getNumRegions() && !isa<kernel::TaskOp, kernel::BufferOp>(op) &&
        !isStart(op)) {
      for (Value operand : op->getOperands()) bring(operand);
      builder.clone(*op, copies);
      return;
    }
    Location name = value.getLoc();
    if (op)
      name =
          NameLoc::get(builder.getStringAttr(isStart(op) ? "start" : op->getName().stripDialect()));
    copies.map(value, function->front().addArgument(value.getType(), name));
    site.arguments.push_back(value);
  }

  OpBuilder builder;
  IRMapping copies;
};

struct Shape {
  OwningOpRef<func::FuncOp> function;
  llvm::hash_code hash;
  SmallVector<Site> sites;
};

struct ShareSteps : impl::ShareStepsBase<ShareSteps> {
  void collect(scf::ForOp loop, std::vector<Shape> &shapes) {
    size_t size = 0;
    llvm::hash_code hash = 0;
    loop.walk([&](Operation *op) {
      ++size;
      hash = llvm::hash_combine(hash, op->getName());
    });
    if (size < kLeastOperations) return;
    Extractor extracted(loop);
    auto known = llvm::find_if(shapes, [&](Shape &shape) {
      return shape.hash == hash && OperationEquivalence::isRegionEquivalentTo(
                                       &shape.function->getBody(), &extracted.function->getBody(),
                                       OperationEquivalence::IgnoreLocations);
    });
    if (known != shapes.end()) return known->sites.push_back(extracted.site);
    shapes.push_back({std::move(extracted.function), hash, {extracted.site}});
  }

  void runOnOperation() override {
    const SmallVector<func::FuncOp> kernels = kernelsOf(getOperation());
    std::vector<Shape> shapes;
    for (func::FuncOp kernel : kernels)
      kernel.walk([&](scf::ForOp loop) {
        if (loop->hasAttr(KernelDialect::kStepRole) && loop.getNumResults() == 0)
          collect(loop, shapes);
      });
    SymbolTable symbols(getOperation());
    for (Shape &shape : shapes) {
      if (shape.sites.size() == 1) continue;
      func::FuncOp function = shape.function.release();
      symbols.insert(function);
      for (Site &site : shape.sites) {
        OpBuilder builder(site.loop);
        func::CallOp::create(builder, site.loop.getLoc(), function, site.arguments);
        site.loop.erase();
      }
    }
    IRRewriter rewriter(&getContext());
    for (func::FuncOp kernel : kernels) (void)runRegionDCE(rewriter, kernel->getRegions());
  }
};

} // namespace
} // namespace hec
