// A kernel's task is a run of phases. A phase visits its tiles one by one and runs all its steps on
// each, so that an array which lives within a phase needs only one tile of local memory.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_KERNELTOLOOPS
#include "compiler/Passes.h.inc"

namespace {

using namespace kernel_to_loops;
using kernel::ArrayType;
using kernel::KernelDialect;
using kernel::Step;

class KernelLowering {
public:
  KernelLowering(func::FuncOp kernel, const Launches &launches)
      : kernel(kernel), launches(launches), machine(machineOfKernel(kernel)),
        steps(llvm::to_vector(kernel.getOps<Step>())), byResidue(runsByResidue(steps.front())),
        indexBits(steps.front().getOutputType().getIndexBits()) {}

  void run() {
    const Axis axis = axisOfKernel(kernel);
    const bool inPhases = axis == Axis::Coefficient || axis == Axis::Residue;
    if (inPhases) orderByPhase();
    func::FuncOp loops = declare();
    LoopBuilder builder(loops, machine, launches);
    placeArguments(builder, loops);
    if (inPhases)
      emitPhases(builder, loops);
    else
      loops->setAttr(KernelDialect::kLocalBytes,
                     builder.getI64IntegerAttr(builder.emitChunkKernel(steps, axis)));
    func::ReturnOp::create(builder);
    kernel.erase();
  }

private:
  void emitPhases(LoopBuilder &builder, func::FuncOp loops) {
    placeInResults(builder);
    placeLocals(builder, loops);
    if (byResidue && chunksOf(steps.front())) builder.enterRowOfTask(steps);
    findGuards();
    builder.chooseToFetch(steps.front());
    if (permutes() && !machine.hasThreads())
      loops->setAttr(KernelDialect::kScalar, builder.getUnitAttr());
    for (ArrayRef<Step> rest = steps; !rest.empty();) {
      const unsigned phase = phases[rest.front()];
      const Bits shared = machine.hasThreads() ? Bits() : sharedLoopOf(rest.front());
      ArrayRef<Step> own = rest.take_while([&](Step step) {
        return phases[step] == phase && (machine.hasThreads() || sharedLoopOf(step) == shared);
      });
      Bits inside = tileBitsOf(phase);
      llvm::erase_if(inside, [&](unsigned bit) { return llvm::is_contained(shared, bit); });
      emitPhase(builder, own, inside);
      rest = rest.drop_front(own.size());
    }
  }

  /// Odd phases work within a block; even ones hold the passes that reach across blocks, and those
  /// whose plan has chosen their loops.
  void orderByPhase() {
    for (Step step : steps) {
      auto map = dyn_cast<kernel::MapOp>(*step);
      const bool planned =
          step->hasAttr(KernelDialect::kLoops) || step->hasAttr(KernelDialect::kSharedLoop);
      const unsigned parity = !map || machine.hasThreads() ||
                              (!planned && map.getLow() + map.getSpan() <= machine.blockBits);
      unsigned phase = 0;
      for (Value input : step.getInputs())
        phase = std::max(phase, phases.lookup(input.getDefiningOp()));
      phases[step] = phase + (phase % 2 != parity);
    }
    // What reads only memory waits for its first user, so that it is kept for one block alone.
    for (Step step : llvm::reverse(steps)) {
      if (phases[step] != 1 || machine.hasThreads()) continue;
      unsigned first = UINT_MAX;
      for (Operation *user : step->getUsers())
        first = std::min(first, isa<Step>(user) ? phases[user] : 1);
      if (first % 2) phases[step] = first;
    }
    llvm::stable_sort(steps, [&](Step a, Step b) { return phases[a] < phases[b]; });
  }

  bool permutes() const { return isa<kernel::PermuteOp>(*steps.front()); }

  /// The choice that is all that `use` feeds, as its second operand.
  kernel::ChooseOp guardOf(OpOperand &use) {
    auto map = dyn_cast<kernel::MapOp>(use.getOwner());
    if (!map || guards.contains(map) || map.getSpan()) return guards.lookup(use.getOwner());
    Value word = map.getBody()->getArgument(use.getOperandNumber());
    return agreed(word, [&](OpOperand &inner) {
      auto choice = dyn_cast<kernel::ChooseOp>(inner.getOwner());
      return choice && choice.getInside() != word ? choice : nullptr;
    });
  }

  /// Null unless all uses of `value` have a guard with the same rows.
  static kernel::ChooseOp agreed(Value value, function_ref<kernel::ChooseOp(OpOperand &)> guardOf) {
    kernel::ChooseOp guard;
    for (OpOperand &use : value.getUses()) {
      kernel::ChooseOp own = guardOf(use);
      if (!own || (guard && own.getFirst() != guard.getFirst())) return nullptr;
      guard = own;
    }
    return guard;
  }

  /// A step that only the other rows of a choice need does not run for the chosen ones.
  void findGuards() {
    for (Step step : llvm::reverse(steps))
      if (auto guard = agreed(step.getOutput(), [&](OpOperand &use) { return guardOf(use); }))
        guards[step] = guard;
  }

  Bits tileBitsOf(unsigned phase) const {
    if (!byResidue) return bitsBetween(0, llvm::Log2_64(machine.tile));
    if (machine.hasThreads()) return tileBitsOfBlock(machine, steps);
    return bitsBetween(0, phase % 2 ? machine.blockBits : indexBits);
  }

  /// The arguments, then the results, all as buffers.
  func::FuncOp declare() {
    SmallVector<Type> types;
    for (Type type : llvm::concat<const Type>(kernel.getArgumentTypes(), kernel.getResultTypes())) {
      auto array = dyn_cast<ArrayType>(type);
      types.push_back(array ? kernel::bufferOf(array.getWord()) : type);
    }
    OpBuilder builder(kernel);
    auto loops = builder.cloneWithoutRegions(kernel);
    loops.setType(builder.getFunctionType(types, {}));
    if (mod::ModulusType modulus = steps.front().getOutputType().getMod(); modulus && byResidue)
      loops->setAttr(KernelDialect::kWidth, builder.getI64IntegerAttr(modulus.getWidth()));
    loops.addEntryBlock();
    for (BlockArgument argument : loops.getArguments())
      argument.setLoc(argument.getArgNumber() < kernel.getNumArguments()
                          ? kernel.getArgument(argument.getArgNumber()).getLoc()
                          : Location(NameLoc::get(builder.getStringAttr("output"))));
    return loops;
  }

  Place inMemory(Value buffer, ArrayType type) const {
    if (type.getUniform()) return {.buffer = buffer, .strides = Strides(indexBits), .pitch = 1};
    return {.buffer = buffer,
            .strides = stridesOf(machine, type),
            .pitch = type.getBroadcast() ? 0 : pitchOf(machine, type),
            .packed = type.getPacked()};
  }

  size_t lastReaderOf(Value array) const {
    size_t last = 0;
    for (auto [number, step] : llvm::enumerate(steps))
      if (llvm::is_contained(Step(step).getInputs(), array)) last = number;
    return last;
  }

  ValueRange results() { return kernel.front().getTerminator()->getOperands(); }

  bool mayOverwrite(Value argument, Value result) const {
    auto type = dyn_cast<ArrayType>(argument.getType());
    const size_t writer = llvm::find(steps, result.getDefiningOp<Step>()) - steps.begin();
    return type && !type.getBroadcast() && !permutes() &&
           lastReaderOf(argument) + (byResidue ? 0 : 1) <= writer;
  }

  void placeArguments(LoopBuilder &builder, func::FuncOp loops) {
    for (OpOperand &result : kernel.front().getTerminator()->getOpOperands()) {
      auto step = result.get().getDefiningOp<Step>();
      Place place =
          inMemory(loops.getArgument(kernel.getNumArguments() + result.getOperandNumber()),
                   step.getOutputType());
      auto contract = dyn_cast<kernel::ContractOp>(*step);
      place.streamed = step.getOutputType().getStreamed() && step->hasOneUse() &&
                       !(contract && (contract.getFirst() || contract.getFlag()));
      builder.places[result.get()] = place;
    }
    for (auto [old, argument] : llvm::zip(kernel.getArguments(), loops.getArguments())) {
      auto type = dyn_cast<ArrayType>(old.getType());
      if (!type) {
        builder.captures.map(old, argument);
        continue;
      }
      builder.places[old] = inMemory(argument, type);
      uint64_t mask = 0;
      for (auto [bit, result] : llvm::zip(llvm::seq(64), results()))
        mask |= uint64_t{mayOverwrite(old, result)} << bit;
      if (mask)
        loops.setArgAttr(argument.getArgNumber(), KernelDialect::kInPlace,
                         builder.getI64IntegerAttr(static_cast<int64_t>(mask)));
    }
    for (auto chunks : kernel.getOps<kernel::ChunksOp>())
      builder.captures.map(chunks.getResult(), builder.captures.lookup(chunks.getSize()));
  }

  /// The passes that lead up to a result work in its place, which keeps one row less in the cache.
  /// They start no earlier than the last reader of an operand that the result may lie over.
  void placeInResults(LoopBuilder &builder) {
    if (machine.hasThreads()) return;
    for (Value result : results()) {
      size_t earliest = 0;
      for (Value argument : kernel.getArguments())
        if (mayOverwrite(argument, result)) earliest = std::max(earliest, lastReaderOf(argument));
      const Place place = builder.places[result];
      auto map = result.getDefiningOp<kernel::MapOp>();
      while (map && !place.streamed && map.getInputs().size() == 1 &&
             !map->hasAttr(KernelDialect::kApart)) {
        auto before = map.getInputs()[0].getDefiningOp<kernel::MapOp>();
        if (!before || !before.getSpan() || !before->hasOneUse() ||
            !llvm::is_contained(ArrayRef(steps).drop_front(earliest), before) ||
            before.getType().getWord() != map.getType().getWord() ||
            stridesOf(machine, before.getType()) != place.strides)
          break;
        builder.places[before] = place;
        map = before;
      }
    }
  }

  /// A local array's layout, and its words.
  std::pair<Place, int64_t> localLayout(Step step, bool withinTile) const {
    ArrayType type = step.getOutputType();
    Place place = {.buffer = nullptr, .strides = stridesOf(machine, type), .local = true};
    if (!withinTile) return {place, pitchOf(machine, type)};
    const Bits inside = tileBitsOf(phases.lookup(step));
    place.strides = localStridesOf(machine, step, inside);
    int64_t words = 1;
    for (int64_t stride : place.strides) words += stride;
    if (byResidue) return {place, words};
    const int64_t rows = launches.mostRows(step);
    place.pitch = machine.tile;
    if (!machine.hasThreads())
      return {place, words * static_cast<int64_t>(llvm::alignTo(rows, machine.lanes))};
    place.packed = isa<kernel::TransposeOp>(*step) ||
                   llvm::any_of(step->getUsers(), llvm::IsaPred<kernel::TransposeOp>);
    return {place, words * (rows + place.packed)};
  }

  /// On a GPU, two words for each group of rows of the tallest contraction that carries.
  int64_t carryRows() const {
    int64_t rows = 0;
    for (Step step : steps)
      if (auto op = dyn_cast<kernel::ContractOp>(*step);
          op && machine.hasThreads() && op.carries() && op.getTile())
        rows = std::max(
            rows, 2 * llvm::divideCeilSigned(launches.largest(op.getRows()), op.getTileAttr()[0]));
    return rows;
  }

  /// Arrays whose lives do not overlap share a slot. A map may write over a dying input in the same
  /// order, since each item reads all its words before it writes them.
  void placeLocals(LoopBuilder &builder, func::FuncOp loops) {
    struct Slot {
      bool withinTile;
      int64_t bytes = 0;
      SmallVector<Value> arrays;
    };
    SmallVector<Slot> slots;
    for (auto [number, step] : llvm::enumerate(steps)) {
      Value array = step.getOutput();
      if (builder.places.contains(array)) continue;
      const bool withinTile =
          phases[step] % 2 && phases[steps[lastReaderOf(array)]] == phases[step];
      auto [place, words] = localLayout(step, withinTile);
      // The slot that was read last is the warmest.
      Slot *chosen = nullptr;
      for (Slot &slot : slots) {
        size_t last = lastReaderOf(slot.arrays.back());
        const size_t shuffled = last == number ? bitsOfSquare(machine, step) : 0;
        bool sameOrder =
            ArrayRef(builder.places[slot.arrays.back()].strides).drop_front(shuffled) ==
                ArrayRef(place.strides).drop_front(shuffled) &&
            cast<ArrayType>(slot.arrays.back().getType()).getWord() ==
                step.getOutputType().getWord();
        // Steps that take turns on each tile overwrite what later tiles have yet to read.
        const bool takesTurns = !withinTile && last < number &&
                                phases[steps[last]] == phases[step] &&
                                (phases[step] % 2 || step->hasAttr(KernelDialect::kSharedLoop));
        bool free = byResidue && (last == number || takesTurns) ? sameOrder : last < number;
        free &= last != number || !step->hasAttr(KernelDialect::kApart);
        if (slot.withinTile == withinTile && free &&
            (!chosen || last > lastReaderOf(chosen->arrays.back())))
          chosen = &slot;
      }
      if (!chosen) chosen = &slots.emplace_back(Slot{.withinTile = withinTile, .arrays = {}});
      chosen->bytes = std::max(chosen->bytes, words * step.getOutputType().getWordBytes());
      chosen->arrays.push_back(array);
      builder.places[array] = place;
    }
    int64_t used = 0;
    for (const Slot &slot : slots) {
      for (Value array : slot.arrays)
        builder.places[array].buffer = kernel::BufferOp::create(
            builder, kernel::bufferOf(cast<ArrayType>(array.getType()).getWord()),
            kernel::Space::Local, used);
      // The gap staggers the slots in the cache.
      used += static_cast<int64_t>(llvm::alignTo(slot.bytes, 64)) + 8 * machine.gap * 8;
    }
    if (int64_t rows = carryRows()) {
      auto type = kernel::bufferOf(builder.getIntegerType(machine.wordBits()));
      builder.carries = {.buffer =
                             kernel::BufferOp::create(builder, type, kernel::Space::Local, used),
                         .strides = localStridesOf(machine, steps.front(), tileBitsOf(1)),
                         .pitch = machine.tile,
                         .local = true};
      used += rows * machine.tile * machine.wordBits() / 8;
    }
    loops->setAttr(KernelDialect::kLocalBytes, builder.getI64IntegerAttr(used));
  }

  PhaseSteps stepsAround(ArrayRef<Step> own) {
    auto crossesBlocks = [&](Step step) { return phases[step] % 2 == 0; };
    const ArrayRef<Step> rest(own.end(), steps.end());
    PhaseSteps around = {.own = own, .later = rest.take_while(crossesBlocks), .earlier = {}};
    if (around.later == rest) around.earlier = ArrayRef(steps).take_while(crossesBlocks);
    return around;
  }

  void emitPhase(LoopBuilder &builder, ArrayRef<Step> own, const Bits &inside) {
    for (Step step : own) builder.fetchToWrite(step);
    auto emitSteps = [&](const Position &tile) {
      if (phases[own.front()] % 2) builder.planFetches(stepsAround(own), tile);
      for (Step step : own) {
        scf::IfOp branch;
        if (kernel::ChooseOp guard = guards.lookup(step)) {
          branch = scf::IfOp::create(builder, builder.isOutside(guard), /*withElseRegion=*/false);
          builder.setInsertionPointToStart(branch.thenBlock());
        }
        builder.emit(step, tile, inside);
        if (branch) builder.setInsertionPointAfter(branch);
        kernel::BarrierOp::create(builder);
      }
    };
    Bits outside = llvm::filter_to_vector<20>(
        bitsBetween(0, indexBits), [&](unsigned bit) { return !llvm::is_contained(inside, bit); });
    if (byResidue) return builder.forEach("tiles", {}, outside, emitSteps);
    emitSteps({.fields = {{builder.task, outside}}});
  }

  func::FuncOp kernel;
  const Launches &launches;
  const Machine machine;
  SmallVector<Step> steps;
  const bool byResidue;
  const unsigned indexBits;
  DenseMap<Operation *, unsigned> phases;
  DenseMap<Operation *, kernel::ChooseOp> guards;
};

struct KernelToLoops : impl::KernelToLoopsBase<KernelToLoops> {
  void runOnOperation() override {
    const Launches launches(getOperation());
    for (func::FuncOp kernel : kernelsOf(getOperation())) {
      if (!kernel.getOps<kernel::TransformOp>().empty()) {
        kernel.emitError("holds a transform with no plan; run select-radix first");
        return signalPassFailure();
      }
      KernelLowering(kernel, launches).run();
    }
  }
};

} // namespace
} // namespace hec
