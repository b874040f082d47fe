#include "compiler/Targets/HLS/Model.h"

#include "compiler/Emit/BodyPrinter.h"
#include "compiler/Targets/HLS/Passes.h"
#include "compiler/Targets/HLS/Timeline.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace hec::hls {
#define GEN_PASS_DEF_CHECKBUDGET
#include "compiler/Targets/HLS/Passes.h.inc"

namespace {

/// The shapes of a BRAM18 that has one port to read and one to write.
int64_t halfBramsFor(int64_t depth, int64_t width) {
  constexpr std::array<std::pair<int64_t, int64_t>, 6> kShapes = {
      {{512, 36}, {1024, 18}, {2048, 9}, {4096, 4}, {8192, 2}, {16384, 1}}};
  int64_t least = INT64_MAX;
  for (auto [words, bits] : kShapes)
    least =
        std::min(least, llvm::divideCeilSigned(depth, words) * llvm::divideCeilSigned(width, bits));
  return least;
}

/// How many times the hardware of an operation exists.
int64_t copiesOf(Operation *op) {
  int64_t copies = 1;
  for (auto loop = op->getParentOfType<scf::ForOp>(); loop;
       loop = loop->getParentOfType<scf::ForOp>())
    if (loop->hasAttr(HLSDialect::kUnrolled)) copies *= *getConstantIntValue(loop.getUpperBound());
  return copies;
}

unsigned bitsOf(Value word) {
  if (auto wider = word.getDefiningOp<arith::ExtUIOp>()) return bitsOf(wider.getIn());
  return word.getType().getIntOrFloatBitWidth();
}

void addMemory(Model &model, StringRef name, MemRefType type, int64_t copies = 1) {
  const int64_t depth = type.getShape().back(), banks = copies * type.getNumElements() / depth;
  const unsigned width = type.getElementTypeBitWidth();
  model.memories.push_back({name.str(), banks, depth, width, banks * halfBramsFor(depth, width)});
}

void countResources(Model &model, ModuleOp module) {
  module.walk([&](arith::MulIOp product) {
    if (product.getType().isIndex()) return;
    const unsigned lhs = bitsOf(product.getLhs()), rhs = bitsOf(product.getRhs());
    const int64_t count = copiesOf(product);
    model.multipliers.push_back({product->getParentOfType<func::FuncOp>().getName().str(), lhs, rhs,
                                 count, count * dspsFor(lhs, rhs)});
  });
  for (auto global : module.getOps<memref::GlobalOp>())
    if (isBlockRam(global)) {
      addMemory(model, global.getName(), global.getType());
      model.memories.back().isFile = !global.getConstant();
    }
  llvm::stable_sort(model.memories, [](auto &a, auto &b) { return a.halfBrams > b.halfBrams; });
  module.walk([&](memref::LoadOp load) {
    auto table = load.getMemRef().getDefiningOp<memref::GetGlobalOp>();
    if (table && !isBlockRam(module.lookupSymbol(table.getName())))
      model.logicBits += copiesOf(load) * load.getMemRefType().getShape().back() *
                         load.getMemRefType().getElementTypeBitWidth();
  });
  module.walk([&](memref::AllocaOp array) {
    if (isStream(array.getType()))
      addMemory(model, array->getAttrOfType<StringAttr>(kResultName), array.getType());
  });
  // The AXI master buffers its bursts, in each direction.
  constexpr int64_t kBurstBuffer = 512;
  addMemory(model, "AXI buffers",
            MemRefType::get({kBurstBuffer}, IntegerType::get(module.getContext(), kBusBits)), 2);
}

class Clock {
public:
  Clock(ModuleOp module, const Coprocessor &chip) : chip(chip) {
    module.walk([&](scf::ForOp loop) {
      auto name = loop->getAttrOfType<StringAttr>(HLSDialect::kPipeline);
      if (!name || !loop->hasAttr(HLSDialect::kInterval)) return;
      intervals[name] = numberOn(loop, HLSDialect::kInterval);
      auto table = loop->getAttrOfType<FlatSymbolRefAttr>(HLSDialect::kIterations);
      if (!table) return;
      turns = loop->getAttrOfType<DenseI64ArrayAttr>(HLSDialect::kTurns);
      Attribute data = module.lookupSymbol<memref::GlobalOp>(table).getConstantInitValue();
      for (const APInt &count : cast<DenseElementsAttr>(data).getValues<APInt>())
        counts.push_back(count.getZExtValue());
    });
  }

  Model::Function time(func::FuncOp program) const {
    Model::Function function = {program.getName().str()};
    Timeline timeline(chip);
    for (Bundle &bundle : bundlesOf(program)) {
      InstructionOp op = bundle.front();
      Model::Instructions &total = function.instructions[op.getOpcode()];
      const int64_t interval = intervals.lookup(loopOf(unitFor(op.getOpcode())));
      int64_t starts = 1, iterations = iterationsOutsidePasses(op, chip), mostTurns = 1;
      if (std::optional<ArrayRef<int64_t>> passes = op.getPasses()) {
        starts = passes->back() - passes->front();
        iterations = llvm::sum_of(ArrayRef(counts).slice(passes->front(), starts));
        mostTurns = *llvm::max_element(turns.slice(passes->front(), starts))
                    << readsTwoRows(op.getOpcode());
      }
      const Work work = {op.getOpcode(), starts, iterations * interval};
      if (fillsWindows(bundle)) {
        timeline.run(kWindowWork);
        ++function.windowFills;
      }
      timeline.run(work);
      if (usesStream(op.getOpcode())) function.linkBytes += chip.rowBytes();
      total = {total.bundles + 1,
               total.rows + std::ssize(bundle),
               total.starts + starts,
               total.iterations + iterations,
               total.cycles + work.cycles(),
               interval * mostTurns};
    }
    function.cycles = timeline.end();
    function.linkCycles = timeline.linkCycles();
    return function;
  }

private:
  const Coprocessor &chip;
  llvm::StringMap<int64_t> intervals;
  ArrayRef<int64_t> turns;
  SmallVector<int64_t> counts;
};

struct CheckBudget : impl::CheckBudgetBase<CheckBudget> {
  void runOnOperation() override {
    const Model model = Model::of(getOperation());
    const Design &design = model.chip.design;
    llvm::Expected<Design::Part> part = design.findPart();
    const int64_t dsps = design.coprocessors * model.dsps(),
                  brams = design.coprocessors * model.brams();
    if (part && dsps <= part->dsps && brams <= part->brams) return;
    signalPassFailure();
    InFlightDiagnostic error = getOperation().emitError();
    if (!part) {
      error << toString(part.takeError());
      return;
    }
    error << llvm::formatv(
        "this design needs {0} DSPs and {1} block RAMs, and {2} allows {3} and {4}; its memory "
        "file has {5} rows. Lower butterflies, lift_lanes, residue_units, rows or coprocessors, "
        "try reduction=window, or let 'hec tune --target=hls' choose",
        dsps, brams, design.dsps || design.brams ? "the budget" : design.part, part->dsps,
        part->brams, model.rows);
  }
};

} // namespace

/// Any other table of up to 8 Kbit takes at most 128 look-up tables.
bool isBlockRam(Operation *op) {
  constexpr int64_t kMostLogicBits = 8192;
  const MemRefType type = cast<memref::GlobalOp>(op).getType();
  return op->hasAttr(HLSDialect::kBlockRam) ||
         (!op->hasAttr(HLSDialect::kCopied) &&
          type.getShape().back() * type.getElementTypeBitWidth() > kMostLogicBits);
}

int64_t Model::Function::busyCycles() const {
  return windowCycles() +
         llvm::sum_of(llvm::map_range(instructions, [](auto &each) { return each.second.cycles; }));
}

int64_t Model::Function::windowCycles() const { return windowFills * kWindowWork.cycles(); }

int64_t Model::dsps() const {
  return llvm::sum_of(llvm::map_range(multipliers, [](auto &each) { return each.dsps; }));
}

static int64_t halfBramsOf(ArrayRef<Model::Memory> memories) {
  return llvm::sum_of(llvm::map_range(memories, [](auto &each) { return each.halfBrams; }));
}

int64_t Model::brams() const { return (halfBramsOf(memories) + 1) / 2; }

int64_t Model::rowsWithin(int64_t budget) const {
  const Memory &file = *llvm::find_if(memories, [](const Memory &each) { return each.isFile; });
  const int64_t others = halfBramsOf(memories) - file.halfBrams;
  int64_t fewer = rows;
  while (fewer > 0 &&
         others + file.banks * halfBramsFor(file.depth / rows * fewer, file.width) > 2 * budget)
    --fewer;
  return fewer;
}

Model Model::of(ModuleOp module) {
  Model model = {.chip = Coprocessor::of(module),
                 .rows = numberOn(module, HLSDialect::kRows),
                 .primes = std::ssize(primesOf(module))};
  countResources(model, module);
  const Clock clock(module, model.chip);
  for (func::FuncOp program : programsOf(module)) model.functions.push_back(clock.time(program));
  return model;
}

} // namespace hec::hls
