// Afterwards every bank is named by a constant, and is read once and written once in an iteration.
// Words reach their lanes through a layer of swaps for each bank bit that the iteration changes,
// and then through fixed wires. Where no banking suits a mode, its lanes take turns.

#include "compiler/Targets/HLS/Banking.h"
#include "compiler/Targets/HLS/Circuit.h"
#include "compiler/Targets/HLS/Coprocessor.h"
#include "compiler/Targets/HLS/Passes.h"

using namespace mlir;

namespace hec::hls {
#define GEN_PASS_DEF_BANKMEMORIES
#include "compiler/Targets/HLS/Passes.h.inc"

namespace {

/// An `hls.read` or an `hls.write`.
struct Access {
  template <typename Op>
  explicit Access(Op op)
      : op(op), loop(op->template getParentOfType<scf::ForOp>()), memory(op.getMemory()),
        unit(op.getUnit()), row(op.getRow()), mode(op.getMode()), iteration(op.getIteration()),
        words(op.getWords()), laneBits(llvm::Log2_64(op.getWords().getType().getNumElements())) {
    while (!loop->hasAttr(HLSDialect::kPipeline)) loop = loop->getParentOfType<scf::ForOp>();
    for (auto pattern : op.getPatterns().template getAsRange<DenseI32ArrayAttr>())
      patterns.emplace_back(pattern.asArrayRef());
    const Columns any = *llvm::find_if(patterns, [](const Columns &p) { return !p.empty(); });
    for (Columns &pattern : patterns)
      if (pattern.empty()) pattern = any;
  }

  /// With `turnBits` of them given to the iteration.
  Columns lanesOf(const Columns &pattern, unsigned turnBits = 0) const {
    return Columns(ArrayRef(pattern).slice(1, laneBits - turnBits));
  }

  Operation *op;
  scf::ForOp loop;
  StringRef memory;
  Value unit, row, mode, iteration, words;
  unsigned laneBits;
  SmallVector<Columns, 0> patterns;
};

/// Rewrites one access.
class Router {
public:
  Router(Circuit &circuit, const Access &access, ArrayRef<int64_t> turnBits)
      : b(circuit), access(access), name(access.memory.str()), write(dyn_cast<WriteOp>(access.op)) {
    b.setInsertionPoint(access.op);
    SmallVector<Columns, 0> steps;
    for (auto [pattern, lost] : llvm::zip(access.patterns, turnBits)) {
      lanes.push_back(access.lanesOf(pattern, lost));
      steps.emplace_back(1, pattern.front())
          .append(pattern.begin() + 1 + lanes.back().size(), pattern.end());
      varying.append(steps.back());
    }
    start =
        b.named("start", choice("_order", steps)([&](const Columns &pattern) {
                  return b.apply<arith::XOrIOp>(
                      b.linear(access.iteration, ArrayRef(pattern).drop_front()), pattern.front());
                }));
  }

  /// One memory for each unit, and each lane for itself.
  void leaveWhole(memref::GlobalOp global, int64_t rowWords) {
    Value memory = b.open(global), first = b.apply<arith::MulIOp>(access.row, rowWords);
    const Choice wiring = choice("_wiring", lanes);
    b.unrolled("lane", int64_t{1} << access.laneBits, [&](Value lane) {
      Value place = wiring([&](const Columns &map) { return b.linear(lane, map); });
      place = b.apply<arith::AddIOp>(first, b.apply<arith::XOrIOp>(start, place));
      if (!write) return b.set(access.words, lane, b.get(memory, {access.unit, place}));
      Value shared = wiring([&](const Columns &map) {
        int64_t mask = 0;
        for (auto [bit, column] : llvm::enumerate(map)) mask |= int64_t{column == 0} << bit;
        return b.apply<arith::AndIOp>(lane, mask);
      });
      b.when(b.apply<arith::AndIOp>(write.getEnable(), b.is(shared, 0)),
             [&] { b.set(memory, {access.unit, place}, b.get(access.words, lane)); });
    });
  }

  void split(memref::GlobalOp global, const Banking &banking, int64_t rowWords) {
    const int64_t banks = banking.banks(), laneMask = (int64_t{1} << access.laneBits) - 1;
    const Type word = global.getType().getElementType();
    SmallVector<Columns, 0> banksOfLanes, lanesOfBanks, places, idles;
    for (const Columns &columns : lanes) {
      auto each = [](ArrayRef<int32_t> map, auto of) -> Columns {
        return llvm::map_to_vector<20>(map, [&](int32_t column) -> int32_t { return of(column); });
      };
      const Columns inverse = banking.laneOf(columns, access.laneBits);
      banksOfLanes.push_back(each(columns, [&](int32_t c) { return applyTo(banking.bankOf, c); }));
      lanesOfBanks.push_back(each(inverse, [&](int32_t c) { return c & laneMask; }));
      places.push_back(
          each(inverse, [&](int32_t c) { return applyTo(columns, c & laneMask) >> banking.bits; }));
      idles.push_back(each(inverse, [&](int32_t c) { return c >> access.laneBits; }));
    }
    Value memory = b.open(global), skew = b.named("skew", b.linear(start, banking.bankOf));
    Value firstBank = b.apply<arith::MulIOp>(access.unit, banks);
    Value first = b.apply<arith::MulIOp>(access.row, rowWords / banks);
    Value high = b.apply<arith::ShRUIOp>(start, banking.bits);
    const Choice place = choice("_place", places);
    auto cell = [&](Value bank) -> SmallVector<Value> {
      Value plain = b.apply<arith::XOrIOp>(bank, skew);
      Value own = place([&](const Columns &map) { return b.linear(plain, map); });
      return {b.apply<arith::AddIOp>(firstBank, bank),
              b.apply<arith::AddIOp>(first, b.apply<arith::XOrIOp>(high, own))};
    };
    auto wire = [&](ArrayRef<Columns> maps, Value from, Value to, int64_t count) {
      const Choice wiring = choice("_wiring", maps);
      b.unrolled("wire", count, [&](Value index) {
        b.set(to, index,
              wiring([&](const Columns &map) { return b.get(from, b.linear(index, map)); }));
      });
    };

    Value words = b.registers("banks", banks, word);
    if (!write) {
      b.unrolled("bank", banks, [&](Value bank) { b.set(words, bank, b.get(memory, cell(bank))); });
      return wire(banksOfLanes, swap(words, skew, banking), access.words, laneMask + 1);
    }
    b.when(write.getEnable(), [&] {
      wire(lanesOfBanks, access.words, words, banks);
      Value swapped = swap(words, skew, banking);
      const Choice idle = choice("_idle", idles);
      b.unrolled("bank", banks, [&](Value bank) {
        Value plain = b.apply<arith::XOrIOp>(bank, skew);
        b.when(b.is(idle([&](const Columns &map) { return b.linear(plain, map); }), 0),
               [&] { b.set(memory, cell(bank), b.get(swapped, bank)); });
      });
    });
  }

private:
  /// Builds something for each distinct map, and takes that of the mode.
  using Choice = std::function<Value(function_ref<Value(const Columns &)>)>;

  Choice choice(StringRef suffix, ArrayRef<Columns> maps) {
    SmallVector<Columns, 0> distinct;
    Numbers numbers;
    for (const Columns &map : maps) {
      if (!llvm::is_contained(distinct, map)) distinct.push_back(map);
      numbers.push_back(llvm::find(distinct, map) - distinct.begin());
    }
    const OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(access.loop);
    Value number = b.toIndex(b.lookUp(name + suffix, numbers, access.mode));
    return [=, this](function_ref<Value(const Columns &)> build) {
      return b.select(number, numbers, [&](uint64_t index) { return build(distinct[index]); });
    };
  }

  /// Word i of the result is word `i ^ skew`.
  Value swap(Value words, Value skew, const Banking &banking) {
    int32_t changing = 0;
    for (int32_t column : varying) changing |= applyTo(banking.bankOf, column);
    for (int64_t bit = 1; bit < banking.banks(); bit *= 2) {
      if (!(changing & bit)) continue;
      Value stays = b.is(b.apply<arith::AndIOp>(skew, bit), 0);
      Value next = b.registers("swapped", banking.banks(),
                               cast<MemRefType>(words.getType()).getElementType());
      b.unrolled("bank", banking.banks(), [&](Value bank) {
        Value own = b.get(words, bank);
        b.set(next, bank, b.choose(stays, own, b.get(words, b.apply<arith::XOrIOp>(bank, bit))));
      });
      words = next;
    }
    return words;
  }

  Circuit &b;
  const Access &access;
  const std::string name;
  WriteOp write;
  SmallVector<Columns, 0> lanes;
  /// Everything that `start` is a sum of.
  Columns varying;
  /// The address of the first lane's word.
  Value start;
};

/// An iteration's words are its own if it writes another row, or just the words that it has read.
LogicalResult proveIndependent(const Access &write, ArrayRef<Access> accesses) {
  ArrayRef<bool> apart = cast<WriteOp>(write.op).getApart();
  for (const Access &read : accesses) {
    if (!isa<ReadOp>(read.op) || read.loop != write.loop || read.memory != write.memory) continue;
    for (auto [mode, isApart] : llvm::enumerate(apart))
      if (!isApart &&
          (read.patterns[mode] != write.patterns[mode] || read.iteration != write.iteration))
        return write.op->emitOpError("may overwrite what a later iteration reads, in mode ")
               << mode;
  }
  write.loop->setAttr(HLSDialect::kIndependent,
                      FlatSymbolRefAttr::get(write.op->getContext(), write.memory));
  return success();
}

/// From units, rows and words to banks and places.
void reshape(memref::GlobalOp global, const Banking &banking) {
  const MemRefType old = global.getType();
  const int64_t words = old.getDimSize(2), depth = old.getDimSize(1) * words / banking.banks();
  const auto type =
      MemRefType::get({old.getDimSize(0) * banking.banks(), depth}, old.getElementType());
  if (auto data = dyn_cast_if_present<DenseElementsAttr>(global.getConstantInitValue())) {
    std::vector<APInt> moved(data.size());
    for (auto [index, entry] : llvm::enumerate(data.getValues<APInt>())) {
      const int64_t unit = index / (depth * banking.banks()),
                    place = index % (depth * banking.banks());
      const int64_t bank = unit * banking.banks() + applyTo(banking.bankOf, place % words);
      moved[bank * depth + (place >> banking.bits)] = entry;
    }
    global.setInitialValueAttr(DenseElementsAttr::get(
        RankedTensorType::get(type.getShape(), type.getElementType()), moved));
  }
  global.setType(type);
  global->setAttr(HLSDialect::kBlockRam, UnitAttr::get(global.getContext()));
}

/// A mode whose lanes take turns has as many times the iterations.
LogicalResult recordTurns(scf::ForOp loop, ArrayRef<int64_t> turnBits, SymbolTable &symbols) {
  const auto turns = llvm::map_to_vector(turnBits, [](int64_t bits) { return int64_t{1} << bits; });
  loop->setAttr(HLSDialect::kTurns, DenseI64ArrayAttr::get(loop.getContext(), turns));
  if (*llvm::max_element(turns) == 1) return success();
  auto name = loop->getAttrOfType<FlatSymbolRefAttr>(HLSDialect::kIterations);
  if (!name) return loop.emitOpError("has lanes that collide, and no table of iterations");
  auto table = symbols.lookup<memref::GlobalOp>(name.getAttr());
  auto counts = cast<DenseElementsAttr>(table.getConstantInitValue());
  SmallVector<APInt> more;
  for (auto [count, bits] : llvm::zip(counts.getValues<APInt>(), turnBits))
    more.push_back(count << bits);
  table.setInitialValueAttr(DenseElementsAttr::get(counts.getType(), more));
  return success();
}

struct BankMemories : impl::BankMemoriesBase<BankMemories> {
  void runOnOperation() override {
    if (failed(run(getOperation()))) signalPassFailure();
  }

  static LogicalResult run(ModuleOp module) {
    const bool isOn = Coprocessor::of(module).design.banking == "on";
    SymbolTable symbols(module);
    SmallVector<Access, 0> accesses;
    module.walk([&](ReadOp read) { accesses.emplace_back(read); });
    module.walk([&](WriteOp write) { accesses.emplace_back(write); });

    std::map<StringRef, Banking> bankings;
    std::map<StringRef, int64_t> rowWords;
    for (const Access &access : accesses) {
      if (bankings.contains(access.memory)) continue;
      SmallVector<Columns, 0> lanes;
      unsigned bits = 0;
      for (const Access &other : accesses)
        if (isOn && other.memory == access.memory) {
          bits = std::max(bits, other.laneBits);
          for (const Columns &pattern : other.patterns) lanes.push_back(other.lanesOf(pattern));
        }
      auto global = symbols.lookup<memref::GlobalOp>(access.memory);
      const int64_t words = rowWords[access.memory] = global.getType().getDimSize(2);
      reshape(global,
              bankings[access.memory] = Banking::choose(bits, llvm::Log2_64_Ceil(words), lanes));
    }

    llvm::MapVector<Operation *, SmallVector<int64_t>> turnBits;
    DenseMap<Operation *, int64_t> intervals;
    for (const Access &access : accesses) {
      if (isa<WriteOp>(access.op) && failed(proveIndependent(access, accesses))) return failure();
      SmallVector<int64_t> &own = turnBits[access.loop];
      own.resize(access.patterns.size());
      int64_t &interval = intervals[access.loop];
      interval = std::max(interval, isOn ? 1 : int64_t{1} << access.laneBits);
      for (auto [bits, pattern] : llvm::zip(own, access.patterns))
        if (isOn)
          bits = std::max<int64_t>(bits, bankings[access.memory].turnBits(access.lanesOf(pattern)));
    }

    Circuit circuit(module);
    for (auto &[loop, bits] : turnBits) {
      if (failed(recordTurns(cast<scf::ForOp>(loop), bits, symbols))) return failure();
      loop->setAttr(HLSDialect::kInterval, circuit.getI64IntegerAttr(intervals[loop]));
    }
    for (const Access &access : accesses) {
      auto global = symbols.lookup<memref::GlobalOp>(access.memory);
      Router router(circuit, access, turnBits[access.loop]);
      if (isOn)
        router.split(global, bankings[access.memory], rowWords[access.memory]);
      else
        router.leaveWhole(global, rowWords[access.memory]);
      access.op->erase();
    }
    circuit.sweep();
    return success();
  }
};

} // namespace
} // namespace hec::hls
