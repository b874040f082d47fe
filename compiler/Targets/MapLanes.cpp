// The CPU's mapping. A tile's items run in order, and the lanes become the elements of a vector.
// With one lane that leaves portable scalar code.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Passes.h"
#include "compiler/Targets/PairItems.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_MAPLANES
#include "compiler/Passes.h.inc"

namespace {

/// Returns the innermost of the loops that it makes, if any.
scf::ForOp runInOrder(scf::ParallelOp parallel) {
  scf::ForOp loop;
  OpBuilder builder(parallel);
  StringAttr over = parallel->getAttrOfType<StringAttr>(kernel::KernelDialect::kOver);
  Attribute role = parallel->getAttr(kernel::KernelDialect::kStepRole);
  for (auto [index, first, last, step] :
       llvm::zip(parallel.getInductionVars(), parallel.getLowerBound(), parallel.getUpperBound(),
                 parallel.getStep())) {
    // A step keeps a loop, by which `share-steps` finds it.
    const bool isOnlyLoop = role && index == parallel.getInductionVars().back() &&
                            parallel.getBody()->getOps<scf::ForOp>().empty();
    if (getConstantIntValue(last) == 1 && !isOnlyLoop) {
      index.replaceAllUsesWith(first);
      continue;
    }
    loop = scf::ForOp::create(builder, parallel.getLoc(), first, last, step);
    loop.getInductionVar().setLoc(
        NameLoc::get(builder.getStringAttr(over == "tiles" ? "tile" : "item")));
    if (role) loop->setAttr(kernel::KernelDialect::kStepRole, std::exchange(role, nullptr));
    index.replaceAllUsesWith(loop.getInductionVar());
    builder.setInsertionPointToStart(loop.getBody());
  }
  if (auto loops = parallel.getBody()->getOps<scf::ForOp>(); role && !loops.empty())
    (*loops.begin())->setAttr(kernel::KernelDialect::kStepRole, role);
  dissolve(parallel, builder);
  return loop;
}

/// Indices stay scalar: each is lane 0's, with a stride to the other lanes'. A word becomes a
/// vector once it may differ between lanes.
class Vectorizer : ImplicitLocOpBuilder {
public:
  Vectorizer(func::FuncOp kernel, const Machine &machine)
      : ImplicitLocOpBuilder(kernel.getLoc(), kernel.getContext()), lanes(machine.lanes),
        registerBits(machine.registerBits) {}

  LogicalResult run(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      setInsertionPoint(&op);
      setLoc(op.getLoc());
      if (failed(rewrite(&op))) return failure();
    }
    return success();
  }

private:
  using Values = SmallVector<Value>;

  LogicalResult rewrite(Operation *operation) {
    if (auto lane = dyn_cast<kernel::LaneOp>(operation)) {
      Value first = index(0);
      if (lanes > 1) strides[first] = index(1);
      return replace(lane, first);
    }
    if (lanes == 1) return rewriteRegions(operation);
    return llvm::TypeSwitch<Operation *, LogicalResult>(operation)
        .Case<memref::LoadOp, kernel::LookupOp>([&](auto op) { return rewriteLoad(op); })
        .Case([&](memref::StoreOp op) { return rewriteStore(op); })
        .Case([&](kernel::LoadRunOp op) { return rewriteLoadRun(op); })
        .Case([&](kernel::StoreRunOp op) { return rewriteStoreRun(op); })
        .Case([&](scf::ForOp op) {
          for (auto [initial, argument, result] :
               llvm::zip(op.getInitArgsMutable(), op.getRegionIterArgs(), op.getResults())) {
            initial.set(spread(initial.get()));
            argument.setType(initial.get().getType());
            result.setType(argument.getType());
          }
          return rewriteRegions(op);
        })
        .Default([&](Operation *op) {
          if (llvm::any_of(op->getOperands(), [&](Value v) { return strides.contains(v); }))
            return rewriteIndex(op);
          if (isa<mod::ModDialect>(op->getDialect()) || isa<scf::YieldOp>(op) ||
              llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>)) {
            for (OpOperand &operand : op->getOpOperands()) operand.set(spread(operand.get()));
            for (Value result : op->getResults()) result.setType(spread(result.getType()));
          }
          return rewriteRegions(op);
        });
  }

  LogicalResult rewriteRegions(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (failed(run(block))) return failure();
    return success();
  }

  LogicalResult rewriteIndex(Operation *op) {
    const bool scales = isa<arith::MulIOp>(op) && !strides.contains(op->getOperand(1));
    if (!scales && !isa<arith::AddIOp>(op)) return op->emitOpError("is not linear in the lane");
    Value lhs = strideOf(op->getOperand(0));
    strides[op->getResult(0)] = scales
                                    ? createOrFold<arith::MulIOp>(lhs, op->getOperand(1))
                                    : createOrFold<arith::AddIOp>(lhs, strideOf(op->getOperand(1)));
    return success();
  }

  LogicalResult rewriteLoad(Operation *op) {
    Value buffer = op->getOperand(0), at = op->getOperand(1), stride = strideOf(at);
    std::optional<int64_t> step = getConstantIntValue(stride);
    if (step == 0) return success();
    auto type = cast<VectorType>(spread(op->getResult(0).getType()));
    if (step != 1 && step != -1)
      return replace(op, kernel::GatherOp::create(*this, type, buffer, at, stride).getResult());
    if (step == -1) at = arith::AddIOp::create(*this, at, index(1 - lanes));
    Value words = isa<kernel::LookupOp>(op)
                      ? Value(kernel::LookupOp::create(*this, type, buffer, at))
                      : vector::LoadOp::create(*this, type, buffer, at);
    if (step == -1)
      words = vector::ShuffleOp::create(*this, words, words,
                                        llvm::to_vector(llvm::reverse(llvm::seq(lanes))));
    return replace(op, words);
  }

  LogicalResult rewriteStore(memref::StoreOp op) {
    Value words = spread(op.getValue()), at = op.getIndices()[0];
    if (getConstantIntValue(strideOf(at)) == 1)
      vector::StoreOp::create(*this, words, op.getMemRef(), at, op.getNontemporal());
    else
      kernel::ScatterOp::create(*this, words, op.getMemRef(), at, strideOf(at));
    return replace(op, {});
  }

  LogicalResult rewriteLoadRun(kernel::LoadRunOp op) {
    if (op.getNumResults() != lanes)
      return op.emitOpError("needs as many words as there are lanes");
    auto type = cast<VectorType>(spread(op.getType(0)));
    Value mask = maskOf(op.getCount());
    Value zero = spread(arith::ConstantOp::create(*this, getZeroAttr(type.getElementType())));
    Values runs;
    for (Value at : startsOfRuns(op.getIndex()))
      runs.push_back(
          mask ? Value(vector::MaskedLoadOp::create(*this, type, op.getBuffer(), at, mask, zero))
               : vector::LoadOp::create(*this, type, op.getBuffer(), at));
    return replace(op, transpose(runs));
  }

  LogicalResult rewriteStoreRun(kernel::StoreRunOp op) {
    if (std::ssize(op.getWords()) != lanes)
      return op.emitOpError("needs as many words as there are lanes");
    Values runs =
        transpose(llvm::map_to_vector(op.getWords(), [&](Value word) { return spread(word); }));
    Value mask = maskOf(op.getCount());
    for (auto [run, at] : llvm::zip(runs, startsOfRuns(op.getIndex())))
      if (mask)
        vector::MaskedStoreOp::create(*this, op.getBuffer(), at, mask, run);
      else
        vector::StoreOp::create(*this, run, op.getBuffer(), at);
    return replace(op, {});
  }

  Values startsOfRuns(Value first) {
    Values starts;
    for (int64_t lane : llvm::seq(lanes))
      starts.push_back(createOrFold<arith::AddIOp>(
          first, createOrFold<arith::MulIOp>(strideOf(first), index(lane))));
    return starts;
  }

  Value maskOf(Value count) {
    return count ? vector::CreateMaskOp::create(*this, VectorType::get(lanes, getI1Type()), count)
                 : Value();
  }

  /// Each round trades one bit of the row's number for one of the lane's, by the cheapest shuffle
  /// that reaches it: it interleaves within 128 bits, deals out such groups within a register, and
  /// swaps whole registers.
  Values transpose(Values square) {
    const int64_t bits = getElementTypeOrSelf(square[0]).getIntOrFloatBitWidth();
    const int64_t group = 128 / bits, inRegister = std::min(lanes, registerBits / bits);
    auto round = [&](int64_t distance, int64_t offset, function_ref<int64_t(int64_t)> source) {
      auto even = llvm::map_to_vector(llvm::seq(lanes), source);
      auto odd = llvm::map_to_vector(even, [&](int64_t lane) { return lane + offset; });
      for (int64_t row : llvm::seq(lanes)) {
        if (row & distance) continue;
        Value a = square[row], b = square[row + distance];
        square[row] = vector::ShuffleOp::create(*this, a, b, even);
        square[row + distance] = vector::ShuffleOp::create(*this, a, b, odd);
      }
    };
    for (int64_t distance = group / 2; distance; distance /= 2)
      round(distance, group / 2, [&](int64_t lane) {
        return lane / group * group + lane % group / 2 + lane % 2 * lanes;
      });
    for (int64_t distance = group; distance < inRegister; distance *= 2)
      round(distance, group, [&](int64_t lane) {
        const int64_t dealt = lane % inRegister / group * 2 * group + lane % group;
        return lane / inRegister * inRegister + dealt % inRegister + dealt / inRegister * lanes;
      });
    for (int64_t distance = inRegister; distance < lanes; distance *= 2)
      round(distance, distance,
            [&](int64_t lane) { return lane & distance ? lane - distance + lanes : lane; });
    return square;
  }

  Type spread(Type type) {
    if (auto wide = dyn_cast<mod::WideType>(type))
      return getType<mod::WideType>(wide.getWidth(), lanes, wide.getWords());
    return type.isInteger(32) || type.isInteger(64) || type.isF64() ? VectorType::get(lanes, type)
                                                                    : type;
  }

  Value spread(Value value) {
    Type type = spread(value.getType());
    return type == value.getType() ? value : vector::BroadcastOp::create(*this, type, value);
  }

  Value index(int64_t value) { return arith::ConstantIndexOp::create(*this, value); }
  Value strideOf(Value at) { return strides.contains(at) ? strides[at] : index(0); }

  static LogicalResult replace(Operation *op, ValueRange values) {
    op->replaceAllUsesWith(values);
    op->erase();
    return success();
  }

  int64_t lanes, registerBits;
  DenseMap<Value, Value> strides;
};

/// Lane 0 and loops that ran once leave additions of zero behind.
void foldIndices(func::FuncOp kernel) {
  kernel.walk([](Operation *op) {
    if (op->getNumResults() != 1 || !op->getResult(0).getType().isIndex() ||
        isa<arith::ConstantOp>(op))
      return;
    SmallVector<Value> folded;
    if (failed(OpBuilder(op).tryFold(op, folded)) || folded.empty()) return;
    op->replaceAllUsesWith(folded);
    op->erase();
  });
}

struct MapLanes : impl::MapLanesBase<MapLanes> {
  void runOnOperation() override {
    for (func::FuncOp kernel : kernelsOf(getOperation())) {
      kernel.walk([](kernel::BarrierOp barrier) { barrier.erase(); });
      SmallVector<scf::ForOp> independent;
      kernel.walk([&](scf::ParallelOp parallel) {
        if (scf::ForOp loop = runInOrder(parallel)) independent.push_back(loop);
      });
      if (failed(Vectorizer(kernel, machineOfKernel(kernel)).run(kernel.front())))
        return signalPassFailure();
      pairItems(kernel, independent);
      foldIndices(kernel);
    }
  }
};

} // namespace
} // namespace hec
