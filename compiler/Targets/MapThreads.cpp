// The GPU's mapping. Each tile of each task is a block, a block's warps share out the items, and
// the lanes are a warp's threads. Local memory is the block's shared memory.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_MAPTHREADS
#include "compiler/Passes.h.inc"

namespace {

using kernel::KernelDialect;

/// What every GPU from sm_80 on gives a block.
constexpr int64_t kSharedBytes = int64_t{96} << 10;

/// The blocks of a kernel that strides over its tiles: a few for each multiprocessor.
constexpr int64_t kStridingBlocks = 512;

/// Short loops are unrolled, so that their loads overlap.
constexpr size_t kLongestUnrolledBody = 96;
constexpr int64_t kUnrollFactor = 4;

bool isOverTiles(scf::ParallelOp loop) {
  return loop->getAttrOfType<StringAttr>(KernelDialect::kOver) == "tiles";
}

std::optional<int64_t> staticSizeOf(scf::ParallelOp loop) {
  int64_t size = 1;
  for (Value bound : loop.getUpperBound()) {
    std::optional<int64_t> count = getConstantIntValue(bound);
    if (!count) return std::nullopt;
    size *= *count;
  }
  return size;
}

class Mapper : ImplicitLocOpBuilder {
public:
  /// A `gated` kernel has conditional launches.
  Mapper(func::FuncOp kernel, bool strided, bool gated)
      : ImplicitLocOpBuilder(kernel.getLoc(), kernel.getContext()), kernel(kernel),
        machine(machineOfKernel(kernel)),
        localBytes(kernel->getAttrOfType<IntegerAttr>(KernelDialect::kLocalBytes).getInt()),
        gated(gated), spills(localBytes > kSharedBytes),
        strides(spills ||
                (strided && kernel.walk([](memref::AllocaOp) { return WalkResult::interrupt(); })
                                .wasInterrupted())) {}

  void mapKernel() {
    kernel.walk([&](scf::ParallelOp loop) {
      if (isOverTiles(loop))
        tiles = staticSizeOf(loop).value_or(1);
      else
        warps = std::max(
            warps, std::min<int64_t>(machine.warps, staticSizeOf(loop).value_or(machine.warps)));
    });
    kernel->setAttr(KernelDialect::kThreads, getI64IntegerAttr(warps * machine.lanes));
    setInsertionPointToStart(&kernel.front());
    if (gated) runIfRaised();
    Value thread = kernel::ThreadOp::create(*this), block = kernel::BlockOp::create(*this);
    Value lane = arith::AndIOp::create(*this, thread, index(machine.lanes - 1));
    Value warp = shiftRight(thread, machine.lanes), tile = strides ? strideOverTiles(block) : block;
    Value task = shiftRight(tile, tiles);
    if (spills) moveLocalsToWorkspace(block);
    Operation *lastBarrier = nullptr;
    kernel.walk([&](Operation *op) {
      if (isa<kernel::LaneOp, kernel::TaskOp>(op))
        op->getResult(0).replaceAllUsesWith(isa<kernel::LaneOp>(op) ? lane : task);
      if (isa<kernel::BarrierOp>(op)) lastBarrier = op;
    });
    if (lastBarrier && !strides) lastBarrier->erase();
    kernel.walk([&](scf::ParallelOp loop) {
      setInsertionPoint(loop);
      if (isOverTiles(loop))
        inlineAt(loop, arith::AndIOp::create(*this, tile, index(tiles - 1)));
      else
        shareAmongWarps(loop, warp);
    });
    kernel.walk([&](scf::ForOp loop) {
      Block *body = loop.getBody();
      if (body->getOperations().size() <= kLongestUnrolledBody &&
          llvm::none_of(*body, [](Operation &op) { return op.getNumRegions(); }))
        loop->setAttr(KernelDialect::kUnroll, getI64IntegerAttr(kUnrollFactor));
    });
  }

  /// From here on a launch's tasks are its blocks. Returns the workspace that it needs from
  /// `scratch` on.
  int64_t mapLaunch(kernel::LaunchOp launch, int64_t scratch) {
    const auto total = static_cast<int64_t>(launch.getTasks()) * tiles;
    const int64_t blocks = strides ? std::min(total, kStridingBlocks) : total;
    launch.setTasks(blocks);
    setInsertionPoint(launch);
    if (gated && !launch.getConditional())
      launch.getInputsMutable().append(ValueRange(kernel::BufferOp::create(
          *this, kernel::bufferOf(getI32Type()), kernel::Space::Workspace, 0)));
    if (gated) launch.getInputsMutable().append(index(launch.getConditional()));
    launch.setConditional(false);
    if (strides) launch.getInputsMutable().append(index(total));
    if (!spills) return 0;
    launch.getInputsMutable().append(kernel::BufferOp::create(*this, kernel::bufferOf(getI64Type()),
                                                              kernel::Space::Workspace, scratch)
                                         .getResult());
    return blocks * localBytes;
  }

private:
  Value index(int64_t value) { return arith::ConstantIndexOp::create(*this, value); }
  Value shiftRight(Value value, int64_t powerOfTwo) {
    return createOrFold<arith::ShRSIOp>(value, index(llvm::Log2_64(powerOfTwo)));
  }

  Value addArgument(Type type, StringRef name) {
    (void)kernel.insertArgument(kernel.getNumArguments(), type, {},
                                NameLoc::get(getStringAttr(name)));
    return kernel.getArguments().back();
  }

  scf::ForOp namedLoop(StringRef name, Value first, Value last, int64_t step) {
    auto loop = scf::ForOp::create(*this, first, last, index(step));
    loop.getInductionVar().setLoc(NameLoc::get(getStringAttr(name)));
    return loop;
  }

  /// Moves the rest of the kernel into `op`, and goes on at the start of that.
  void enclose(Operation *op) {
    Block &outer = *op->getBlock(), &inner = op->getRegion(0).front();
    inner.getOperations().splice(inner.begin(), outer.getOperations(), std::next(op->getIterator()),
                                 std::prev(outer.end()));
    setInsertionPointToStart(&inner);
  }

  /// The host cannot wait to read a flag, so the kernel reads it, if its launch is conditional.
  void runIfRaised() {
    Value flag = addArgument(kernel::bufferOf(getI32Type()), "flag");
    Value conditional = addArgument(getIndexType(), "conditional"), none = index(0);
    auto read = scf::IfOp::create(
        *this, arith::CmpIOp::create(*this, arith::CmpIPredicate::sgt, conditional, none),
        [&](OpBuilder &inner, Location loc) {
          scf::YieldOp::create(inner, loc,
                               memref::LoadOp::create(inner, loc, flag, none).getResult());
        },
        [&](OpBuilder &inner, Location loc) {
          scf::YieldOp::create(inner, loc,
                               arith::ConstantIntOp::create(inner, loc, 1, 32).getResult());
        });
    auto raised = mod::AnyAboveOp::create(*this, read.getResult(0),
                                          arith::ConstantIntOp::create(*this, 1, 32));
    // A function with secrets may share the kernel, but has no conditional launch.
    raised->setAttr(KernelDialect::kPublic, getUnitAttr());
    enclose(scf::IfOp::create(*this, raised, /*withElseRegion=*/false));
  }

  Value strideOverTiles(Value block) {
    scf::ForOp loop =
        namedLoop("tile", block, addArgument(getIndexType(), "tiles"), kStridingBlocks);
    enclose(loop);
    return loop.getInductionVar();
  }

  /// Each block gets a stretch of the workspace in place of shared memory.
  void moveLocalsToWorkspace(Value block) {
    Value scratch = addArgument(kernel::bufferOf(getI64Type()), "scratch");
    kernel->setAttr(KernelDialect::kLocalBytes, getI64IntegerAttr(0));
    kernel.walk([&](kernel::BufferOp local) {
      setInsertionPoint(local);
      Value start = arith::MulIOp::create(
          *this, block, index(localBytes * 8 / local.getType().getElementTypeBitWidth()));
      Value moved = kernel::OffsetOp::create(*this, local.getType(), scratch, local.getBytes());
      for (Operation *access : local->getUsers()) {
        setInsertionPoint(access);
        OpOperand &at = access->getOpOperands().back();
        at.set(arith::AddIOp::create(*this, start, at.get()));
      }
      local.replaceAllUsesWith(moved);
      local.erase();
    });
  }

  /// Runs the iteration `number` of `loop` here. All its counts but the first are powers of two.
  void inlineAt(scf::ParallelOp loop, Value number) {
    const SmallVector<Value> indices = loop.getInductionVars();
    for (size_t axis = indices.size() - 1; axis > 0; --axis) {
      const int64_t count = getConstantIntValue(loop.getUpperBound()[axis]).value_or(1);
      Value(indices[axis])
          .replaceAllUsesWith(createOrFold<arith::AndIOp>(number, index(count - 1)));
      number = shiftRight(number, count);
    }
    Value(indices[0]).replaceAllUsesWith(number);
    dissolve(loop, *this);
  }

  void shareAmongWarps(scf::ParallelOp loop, Value warp) {
    if (staticSizeOf(loop) == warps) return inlineAt(loop, warp);
    Value items = index(1);
    for (Value count : loop.getUpperBound()) items = createOrFold<arith::MulIOp>(items, count);
    scf::ForOp turns = namedLoop("item", warp, items, warps);
    if (Attribute role = loop->removeAttr(kernel::KernelDialect::kStepRole))
      turns->setAttr(kernel::KernelDialect::kStepRole, role);
    setInsertionPointToStart(turns.getBody());
    inlineAt(loop, turns.getInductionVar());
  }

  func::FuncOp kernel;
  const Machine machine;
  const int64_t localBytes;
  const bool gated, spills, strides;
  int64_t tiles = 1, warps = 1;
};

struct MapThreads : impl::MapThreadsBase<MapThreads> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::map<StringRef, Mapper> mappers;
    DenseSet<StringRef> gated;
    module.walk([&](kernel::LaunchOp launch) {
      if (launch.getConditional()) gated.insert(launch.getCallee());
    });
    for (func::FuncOp kernel : kernelsOf(module))
      mappers.try_emplace(kernel.getName(), kernel, strided, gated.contains(kernel.getName()))
          .first->second.mapKernel();
    auto planned = module->getAttrOfType<IntegerAttr>(KernelDialect::kWorkspaceBytes);
    const int64_t arrays = planned ? planned.getInt() : 0;
    int64_t scratch = 0;
    module.walk([&](kernel::LaunchOp launch) {
      scratch = std::max(scratch, mappers.at(launch.getCallee()).mapLaunch(launch, arrays));
    });
    module->setAttr(KernelDialect::kWorkspaceBytes,
                    Builder(module).getI64IntegerAttr(
                        arrays + static_cast<int64_t>(llvm::alignTo(scratch, 64))));
  }
};

} // namespace
} // namespace hec
