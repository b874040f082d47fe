// Counts and tables become arguments, so every level of a chain launches the same kernels. This
// runs before transforms are expanded, which keeps the later passes' work flat too.

#include "compiler/Analysis/Chunks.h"
#include "compiler/Analysis/Clusters.h"
#include "compiler/Analysis/Functions.h"
#include "compiler/Passes.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_OUTLINEKERNELS
#include "compiler/Passes.h.inc"

namespace {

using kernel::KernelDialect;
using kernel::Step;

int64_t valueOf(Value count) { return getConstantIntValue(sizeOf(count)).value_or(0); }

/// Without those of skipped chunks.
int64_t rowsOf(Step step) {
  kernel::ChunksOp chunks = chunksOf(step);
  return valueOf(step.getRows()) -
         (chunks ? valueOf(chunks.getFirst()) * valueOf(chunks.getEach()) : 0);
}

Axis axisOf(const Cluster &steps) {
  const bool inColumns =
      llvm::any_of(steps, [](Operation *step) { return hec::axisOf(step) == Axis::Column; });
  return inColumns ? Axis::Column : hec::axisOf(steps.front());
}

int64_t tasksOf(Step first, Axis axis) {
  const Machine machine = machineOf(first);
  const unsigned indexBits = first.getOutputType().getIndexBits(),
                 blockBits = blockBitsOfChunks(machine, indexBits);
  if (axis == Axis::Residue) return rowsOf(first);
  if (axis == Axis::Block) return valueOf(chunksOf(first).getEach()) << (indexBits - blockBits);
  return (int64_t{1} << (axis == Axis::Column ? blockBits : indexBits)) / machine.tile;
}

int64_t costOf(Step step) {
  int64_t words = rowsOf(step) * step.getOutputType().getDegree();
  if (auto contract = dyn_cast<kernel::ContractOp>(*step)) {
    auto chunks = contract.getTerms().getDefiningOp<kernel::ChunksOp>();
    return words * valueOf(chunks ? chunks.getEach() : contract.getTerms());
  }
  if (auto convolution = dyn_cast<kernel::ConvolveOp>(*step))
    return words * valueOf(convolution.getSizes().front());
  return isa<kernel::TransformOp>(*step) ? words * step.getOutputType().getIndexBits() : words;
}

std::string nameFor(const Cluster &steps) {
  SetVector<StringRef> roles, mainRoles;
  for (Operation *step : steps) {
    roles.insert(cast<Step>(step).getRole());
    if (isa<kernel::TransformOp, kernel::ContractOp, kernel::ConvolveOp>(step))
      mainRoles.insert(cast<Step>(step).getRole());
  }
  return llvm::join(mainRoles.empty() ? roles : mainRoles, "_");
}

/// What a kernel's argument is for, to name it in the source.
std::string nameOfUse(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<kernel::ArrayType>(use.get().getType())) return "input";
  if (auto table = use.get().getDefiningOp<kernel::TableOp>()) {
    auto transform = dyn_cast<kernel::TransformOp>(user);
    if (isa<kernel::ModulusOp>(user) || (transform && use.get() == transform.getModuli()))
      return "moduli";
    return table.getKind() == "words" ? "constants" : table.getKind().str();
  }
  if (isa<kernel::LimbMaskOp>(user)) return "bits";
  if (isa<kernel::ChooseOp>(user)) return "own";
  if (use.get().getDefiningOp<kernel::AmountOp>()) return "amount";
  if (use.get().getDefiningOp<kernel::FlagOp>()) return "flag";
  if (isa<kernel::ChunksOp>(user))
    return std::array{"rows", "chunk_rows", "first_chunk"}[use.getOperandNumber()];
  if (use.get() == cast<Step>(user).getRows()) return "rows";
  if (auto convolution = dyn_cast<kernel::ConvolveOp>(user))
    return llvm::is_contained(convolution.getSizes(), use.get()) ? "chunks" : "place";
  if (isa<kernel::PermuteOp>(user)) return "bits";
  if (auto scan = dyn_cast<kernel::ScanOp>(user))
    return use.get() == scan.getPrecision()                  ? "precision"
           : llvm::is_contained(scan.getShifts(), use.get()) ? "shift"
                                                             : "size";
  auto contract = cast<kernel::ContractOp>(user);
  if (contract.getReach()) return use.get() == contract.getReach() ? "reach" : "guard";
  return use.get() == contract.getTerms()   ? "terms"
         : use.get() == contract.getFirst() ? "first_row"
                                            : "gap";
}

/// Whether equal values share an argument. The steps of one residue all have the same count, moduli
/// and twiddles, but their chunks are equal only by chance.
bool isCommon(OpOperand &use, Axis axis, Operation *first) {
  if (axis == Axis::Block) return use.get().getDefiningOp<kernel::TableOp>() != nullptr;
  return axis == Axis::Residue && isa<kernel::MapOp, kernel::TransformOp>(first) &&
         !isa<kernel::ArrayType>(use.get().getType()) &&
         !isa<kernel::ChooseOp, kernel::ChunksOp>(use.getOwner());
}

class Outliner {
public:
  explicit Outliner(ModuleOp module) : symbols(module) {}

  void outline(func::FuncOp function, bool fuse) {
    Operation *exit = function.front().getTerminator();
    SmallVector<Operation *> steps;
    for (const Cluster &cluster : clusterSteps(function, fuse)) {
      if (!isa<Step>(cluster.front())) {
        if (cluster.front() != exit) cluster.front()->moveBefore(exit);
        continue;
      }
      launch(cluster, exit);
      steps.append(cluster.begin(), cluster.end());
    }
    for (Operation *step : steps) step->dropAllReferences();
    for (Operation *step : steps) step->erase();
    eraseUnused(function);
  }

private:
  /// Gives the kernel an argument for each value that its steps take from outside.
  static SmallVector<Value> capture(const Cluster &steps, Axis axis, func::FuncOp kernel,
                                    IRMapping &mapping) {
    SmallVector<Value> inputs;
    DenseMap<Attribute, Value> equal;
    std::function<void(OpOperand &)> add = [&](OpOperand &use) {
      Value value = use.get();
      Operation *source = value.getDefiningOp();
      if (value.getParentBlock() != steps.front()->getBlock() || mapping.contains(value) ||
          llvm::is_contained(steps, source))
        return;
      if (isa_and_present<kernel::ChunksOp>(source)) {
        llvm::for_each(source->getOpOperands(), add);
        OpBuilder::atBlockEnd(&kernel.front()).clone(*source, mapping);
        return;
      }
      Value unique;
      Value &argument =
          isCommon(use, axis, steps.front()) ? equal[source->getAttrDictionary()] : unique;
      if (!argument) {
        auto name = StringAttr::get(value.getContext(), nameOfUse(use));
        argument = kernel.front().addArgument(value.getType(), NameLoc::get(name));
        inputs.push_back(value);
      }
      mapping.map(value, argument);
    };
    for (Operation *step : steps)
      step->walk<WalkOrder::PreOrder>(
          [&](Operation *op) { llvm::for_each(op->getOpOperands(), add); });
    return inputs;
  }

  void launch(const Cluster &steps, Operation *before) {
    auto first = cast<Step>(steps.front());
    const int64_t degree = first.getOutputType().getDegree();
    const Axis axis = axisOf(steps);
    Location loc = steps.back()->getLoc();
    OpBuilder builder(loc.getContext());
    auto kernel = func::FuncOp::create(loc, nameFor(steps), builder.getFunctionType({}, {}));
    kernel.setPrivate();
    kernel->setAttr(KernelDialect::kTasks, builder.getStringAttr(nameOf(axis)));
    kernel->setAttr(KernelDialect::kDegree, builder.getI64IntegerAttr(degree));
    builder.setInsertionPointToEnd(kernel.addEntryBlock());

    IRMapping mapping;
    SmallVector<Value> inputs = capture(steps, axis, kernel, mapping), escaping, returned;
    SmallVector<int64_t> rows;
    int64_t cost = 0;
    for (Operation *op : steps) {
      auto step = cast<Step>(op);
      Value copy = builder.clone(*op, mapping)->getResult(0);
      cost += costOf(step);
      if (llvm::all_of(op->getUsers(),
                       [&](Operation *user) { return llvm::is_contained(steps, user); }))
        continue;
      escaping.push_back(step.getOutput());
      returned.push_back(copy);
      rows.push_back(Launches().mostRows(step));
    }
    func::ReturnOp::create(builder, loc, returned);
    kernel.setType(
        builder.getFunctionType(ValueRange(inputs).getTypes(), ValueRange(returned).getTypes()));

    builder.setInsertionPoint(before);
    kernel = intern(kernel);
    auto call = kernel::LaunchOp::create(builder, loc, kernel.getResultTypes(), kernel.getName(),
                                         inputs, tasksOf(first, axis), cost, rows);
    for (auto [old, fresh] : llvm::zip(escaping, call.getResults())) old.replaceAllUsesWith(fresh);
  }

  func::FuncOp intern(func::FuncOp kernel) {
    SmallVector<func::FuncOp> &alike = kernels[kernel.getFunctionType()];
    for (func::FuncOp known : alike)
      if (axisOfKernel(known) == axisOfKernel(kernel) &&
          OperationEquivalence::isRegionEquivalentTo(&known.getBody(), &kernel.getBody(),
                                                     OperationEquivalence::IgnoreLocations)) {
        kernel.erase();
        return known;
      }
    symbols.insert(kernel);
    return alike.emplace_back(kernel);
  }

  SymbolTable symbols;
  DenseMap<Type, SmallVector<func::FuncOp>> kernels;
};

struct OutlineKernels : impl::OutlineKernelsBase<OutlineKernels> {
  using Base::Base;

  void runOnOperation() override {
    Outliner outliner(getOperation());
    for (func::FuncOp function : hostFunctions(getOperation())) outliner.outline(function, fuse);
  }
};

} // namespace
} // namespace hec
