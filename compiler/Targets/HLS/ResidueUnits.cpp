// The residue units run in step, each on the rows of its own primes. A lane has one modular
// multiplier, which serves butterflies, products, sums and keys.

#include "compiler/Targets/HLS/Reducers.h"
#include "compiler/Targets/HLS/Units.h"
#include "dialects/Support/Primes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace hec::hls {
namespace {

using Slot = MicroPass::Slot;
using Factor = MicroPass::Factor;
using Addend = MicroPass::Addend;

class ResidueUnits {
public:
  ResidueUnits(UnitBuilder &builder, ArrayRef<Bundle> bundles)
      : b(builder), chip(builder.chip), passes(builder.microcode.passes), bundles(bundles),
        isShoup(chip.reduction == "shoup"),
        reducer(builder, chip, "residue", primesOfUnits(), chip.butterflies, 2 * chip.width) {
    addTwiddles();
  }

  func::FuncOp build() {
    func::FuncOp function = b.function(
        loopOf(Unit::Residue),
        {{"pc", b.getIndexType()}, {"arriving", b.streamType()}, {"leaving", b.streamType()}});
    pc = function.getArgument(0);
    arriving = function.getArgument(1);
    leaving = function.getArgument(2);
    decode();
    b.when(b.needsWindows(bundles, pc), [&] {
      reducer.fillWindows([&](Value unit) { return primeOf(unit); },
                          [&](Value unit) { return fieldOf("enabled", unit); });
    });
    auto range = [&](StringRef name, size_t end) {
      return b.toIndex(b.lookUp(name,
                                llvm::map_to_vector<0>(bundles,
                                                       [&](Bundle bundle) {
                                                         return static_cast<uint64_t>(
                                                             (*bundle[0].getPasses())[end]);
                                                       }),
                                pc));
    };
    Value first = range("first_pass", 0), last = range("last_pass", 1);
    b.loop("pass", first, last, [&](Value pass) { runPass(pass); });
    return function;
  }

private:
  /// Lists of one length, with 3 where a unit has no more primes.
  SmallVector<Numbers> primesOfUnits() const {
    const size_t most = std::max<size_t>(1, llvm::divideCeil(b.primes.size(), chip.units));
    SmallVector<Numbers> lists(chip.units);
    for (auto [index, prime] : llvm::enumerate(b.primes))
      lists[chip.unitOfPrime(index)].push_back(prime);
    for (Numbers &list : lists) list.resize(most, list.empty() ? 3 : list.back());
    return lists;
  }

  void addTwiddles() {
    roots.resize(chip.units);
    size_t most = 0, words = 0;
    for (const Bundle &bundle : bundles)
      for (InstructionOp op : bundle)
        if (isTransform(op.getOpcode())) {
          roots[op.getUnit()].insert({op.getModulus(), op.getRoot()});
          most = std::max(most, roots[op.getUnit()].size());
        }
    if (most == 0) return;
    SmallVector<Numbers> factors(chip.units);
    for (auto [own, list] : llvm::zip(factors, roots))
      for (auto [prime, root] : list) {
        own.append(b.microcode.twiddlesFor(prime, root));
        if (words == 0) words = own.size();
      }
    auto add = [&](StringRef name, bool areCompanions) {
      Numbers entries(chip.units * most * words, 0);
      for (auto [unit, own] : llvm::enumerate(factors))
        for (auto [index, factor] : llvm::enumerate(own))
          entries[unit * most * words + index] =
              areCompanions ? companionOf(factor, roots[unit][index / words].first, chip.width)
                            : factor;
      return b.table(name, {chip.units, static_cast<int64_t>(most), static_cast<int64_t>(words)},
                     entries, chip.width);
    };
    twiddles = add("twiddles", false);
    if (isShoup) companions = add("companions", true);
  }

  /// A field of each unit's instruction, or 0 where it has none.
  Value field(StringRef name, Value unit, function_ref<uint64_t(InstructionOp)> of) {
    SmallVector<Numbers> tables(chip.units, Numbers(bundles.size(), 0));
    for (auto [index, bundle] : llvm::enumerate(bundles))
      for (InstructionOp op : bundle) tables[op.getUnit()][index] = of(op);
    return b.lookUp(name, tables, unit, pc);
  }

  /// Reads the instruction into registers, so that the pipeline reads no table but its twiddles.
  void decode() {
    Block *entry = b.getBlock();
    b.unrolled("unit", chip.units, [&](Value unit) {
      auto keep = [&](StringRef name, Value value) {
        {
          const OpBuilder::InsertionGuard guard(b);
          b.setInsertionPointToStart(entry);
          kept[name] = b.registers(name, chip.units, value.getType());
        }
        b.set(kept[name], unit, value);
        return value;
      };
      auto index = [&](StringRef name, function_ref<uint64_t(InstructionOp)> of) {
        return keep(name, b.toIndex(field(name, unit, of)));
      };
      auto word = [&](StringRef name, function_ref<uint64_t(InstructionOp)> of) {
        keep(name, b.fit(field(name, unit, of), chip.width));
      };
      auto slot = [](ValueRange rows, size_t number) -> uint64_t {
        return number < rows.size() ? UnitBuilder::slotOf(rows[number]) : 0;
      };
      keep("enabled", field("enabled", unit, [](InstructionOp) { return 1; }));
      index("first_input", [&](InstructionOp op) { return slot(op.getInputs(), 0); });
      index("second_input", [&](InstructionOp op) { return slot(op.getInputs(), 1); });
      index("result", [&](InstructionOp op) { return slot(op.getOutputs(), 0); });
      index("scratch",
            [](InstructionOp op) { return op.getSlots()->size() > 1 ? op.getSlots()->back() : 0; });
      index("root", [&](InstructionOp op) {
        const auto &own = roots[op.getUnit()];
        const auto *found = llvm::find(own, std::pair(op.getModulus(), op.getRoot()));
        return found == own.end() ? 0 : found - own.begin();
      });
      word("times", [](InstructionOp op) { return op.getTimes(); });
      word("plus", [](InstructionOp op) { return op.getPlus(); });
      word("times_companion", [&](InstructionOp op) {
        return op.getModulus() ? companionOf(op.getTimes(), op.getModulus(), chip.width) : 0;
      });
      Value number = field("prime", unit, [&](InstructionOp op) {
        const auto *found = llvm::find(b.primes, op.getModulus());
        return op.getModulus() ? (found - b.primes.begin()) / chip.units : 0;
      });
      const Reducer::Prime prime = reducer.read(unit, b.toIndex(number));
      keep("modulus", prime.modulus);
      keep("reciprocal", prime.reciprocal);
      // Where all primes have one length, the constant spares each lane a shifter.
      shift = prime.shift.getDefiningOp<arith::ConstantOp>();
      if (!shift) keep("shift", prime.shift);
    });
  }

  Value fieldOf(StringRef name, Value unit) { return b.named(name, b.get(kept.at(name), unit)); }

  Reducer::Prime primeOf(Value unit) {
    return {fieldOf("modulus", unit),
            shift ? b.clone(*shift)->getResult(0) : fieldOf("shift", unit),
            fieldOf("reciprocal", unit)};
  }

  /// A field of the pass, with the values that it can have.
  struct Control {
    Value value;
    Numbers possible;
  };

  template <typename Of> Control control(StringRef name, Of of) {
    Numbers entries;
    for (const MicroPass &pass : passes) entries.push_back(static_cast<uint64_t>(of(pass)));
    Value value = b.lookUp(name, entries, mode);
    return {std::is_same_v<decltype(of(passes[0])), bool> ? value : b.toIndex(value), entries};
  }

  void runPass(Value pass) {
    mode = pass;
    auto flag = [&](StringRef name, auto of) { return control(name, of).value; };
    source = control("source", [](const MicroPass &p) { return p.source; });
    target = control("target", [](const MicroPass &p) { return p.target; });
    factor = control("factor", [](const MicroPass &p) { return p.factor; });
    addend = control("addend", [](const MicroPass &p) { return p.addend; });
    subtractsFirst = flag("subtracts_first", [](const MicroPass &p) { return p.subtractsFirst; });
    takesTurns = flag("takes_turns", [](const MicroPass &p) { return readsTwoRows(p.opcode); });
    streams = flag("streams", [](const MicroPass &p) { return readsStream(p.opcode); });
    loads = flag("loads", [](const MicroPass &p) { return p.opcode == Opcode::Load; });
    stores = flag("stores", [](const MicroPass &p) { return p.opcode == Opcode::Store; });
    // Nothing is multiplied on its way in.
    isFixed = flag("is_fixed", [](const MicroPass &p) {
      return p.opcode == Opcode::Load || p.factor == Factor::Twiddle || p.factor == Factor::Times;
    });
    earlier = b.registers("earlier", chip.units * chip.butterflies, chip.width);
    b.unrolled("lane", chip.units * chip.butterflies,
               [&](Value lane) { b.set(earlier, lane, b.bits(chip.width, 0)); });

    memref::GlobalOp counts =
        b.table("iterations", std::ssize(passes),
                llvm::map_to_vector<0>(passes, [](auto &p) -> uint64_t { return p.iterations; }),
                chip.indexBits() + 2);
    b.pipelined(loopOf(Unit::Residue), b.toIndex(b.get(b.open(counts), mode)),
                [&](Value iteration) { runIteration(iteration); })
        ->setAttr(HLSDialect::kIterations, FlatSymbolRefAttr::get(counts.getNameAttr()));
  }

  void runIteration(Value iteration) {
    const unsigned lineBits = chip.butterflies * chip.width;
    Value isOdd = b.is(b.apply<arith::AndIOp>(iteration, 1), 1);
    isSecond = b.named("is_second", b.apply<arith::AndIOp>(takesTurns, isOdd));
    computes = b.named("computes", b.choose(takesTurns, isOdd, b.bits(1, 1)));
    item = b.named("item", b.choose(takesTurns, b.apply<arith::ShRUIOp>(iteration, 1), iteration));

    streamed = b.registers("streamed", chip.butterflies, chip.width);
    outgoing = b.registers("outgoing", chip.butterflies, chip.width);
    b.unrolled("lane", chip.butterflies, [&](Value lane) {
      b.set(streamed, lane, b.bits(chip.width, 0));
      b.set(outgoing, lane, b.bits(chip.width, 0));
    });
    auto placeOf = [&](Value lane) {
      return b.fit(b.apply<arith::MulIOp>(lane, chip.width), lineBits);
    };
    b.when(b.apply<arith::AndIOp>(streams, computes), [&] {
      Value line = b.named("line", PopOp::create(b, b.getIntegerType(lineBits), arriving));
      b.unrolled("lane", chip.butterflies, [&](Value lane) {
        b.set(streamed, lane, b.fit(b.apply<arith::ShRUIOp>(line, placeOf(lane)), chip.width));
      });
    });
    b.unrolled("unit", chip.units, [&](Value unit) { runUnit(unit); });
    b.when(stores, [&] {
      Value line = b.registers("line", 1, lineBits), zero = b.at(0);
      b.set(line, zero, b.bits(lineBits, 0));
      b.unrolled("lane", chip.butterflies, [&](Value lane) {
        Value word = b.fit(b.get(outgoing, lane), lineBits);
        Value moved = b.apply<arith::ShLIOp>(word, placeOf(lane));
        b.set(line, zero, b.apply<arith::OrIOp>(b.get(line, zero), moved));
      });
      PushOp::create(b, b.get(line, zero), leaving);
    });
  }

  Value slotFor(const Control &slot, Value unit) {
    return b.select(slot.value, slot.possible, [&](uint64_t which) {
      if (static_cast<Slot>(which) == Slot::Scratch) return fieldOf("scratch", unit);
      if (static_cast<Slot>(which) == Slot::Result) return fieldOf("result", unit);
      Value first = fieldOf("first_input", unit);
      return b.choose(isSecond, fieldOf("second_input", unit), first);
    });
  }

  void runUnit(Value unit) {
    auto patterns = [&](Pattern MicroPass::*member) {
      return llvm::map_to_vector<0>(passes, [&](const MicroPass &pass) { return pass.*member; });
    };
    const int64_t lanes = chip.butterflies;
    Value words =
        b.read("words", b.file,
               {unit, slotFor(source, unit), mode, item, patterns(&MicroPass::read)}, 2 * lanes);
    auto readTable = [&](StringRef name, memref::GlobalOp table) -> Value {
      if (!table) return nullptr;
      return b.read(name, table,
                    {unit, fieldOf("root", unit), mode, item, patterns(&MicroPass::twiddles)},
                    lanes);
    };
    Value factors = readTable("factors", twiddles), pairs = readTable("pairs", companions);
    Value results = b.registers("results", 2 * lanes, chip.width);
    Value enabled = fieldOf("enabled", unit), times = fieldOf("times", unit),
          plus = fieldOf("plus", unit), timesCompanion = fieldOf("times_companion", unit);
    const Reducer::Prime prime = primeOf(unit);

    b.unrolled("lane", lanes, [&](Value lane) {
      Value even = b.apply<arith::ShLIOp>(lane, 1), odd = b.apply<arith::OrIOp>(even, 1);
      Value own = b.apply<arith::AddIOp>(b.apply<arith::MulIOp>(unit, lanes), lane);
      Value x = b.named("x", b.get(words, even)), y = b.named("y", b.get(words, odd));
      Value before = b.named("before", b.get(earlier, own)), arrived = b.get(streamed, lane);
      b.set(earlier, own, y);
      b.set(outgoing, lane, b.choose(enabled, y, b.get(outgoing, lane)));

      Value w = b.select(factor.value, factor.possible, [&](uint64_t which) {
        if (static_cast<Factor>(which) == Factor::Twiddle) return b.get(factors, lane);
        if (static_cast<Factor>(which) == Factor::Times) return times;
        return static_cast<Factor>(which) == Factor::Earlier ? before : arrived;
      });
      Value companion = isShoup ? timesCompanion : nullptr;
      if (pairs)
        companion = b.choose(b.is(factor.value, static_cast<int64_t>(Factor::Twiddle)),
                             b.get(pairs, lane), companion);
      Value c = b.select(addend.value, addend.possible, [&](uint64_t which) {
        if (static_cast<Addend>(which) == Addend::X) return x;
        return static_cast<Addend>(which) == Addend::Plus ? plus : before;
      });
      Value word = b.choose(subtractsFirst, reducer.subtract(prime, y, x), y);
      Value t = b.named("t", reducer.multiply(prime, own, word, w, companion, isFixed));
      Value sum = reducer.add(prime, c, b.choose(subtractsFirst, y, t));
      b.set(results, even, b.choose(loads, arrived, sum));
      b.set(results, odd, b.choose(subtractsFirst, t, reducer.subtract(prime, x, t)));
    });

    Value writes = b.choose(stores, b.bits(1, 0), b.apply<arith::AndIOp>(enabled, computes));
    b.write({unit, slotFor(target, unit), mode, item, patterns(&MicroPass::write)}, results,
            b.named("writes", writes),
            llvm::map_to_vector(passes, [](const MicroPass &p) { return p.source != p.target; }));
  }

  UnitBuilder &b;
  const Coprocessor &chip;
  ArrayRef<MicroPass> passes;
  ArrayRef<Bundle> bundles;
  const bool isShoup;
  const Reducer reducer;
  /// For each unit, the prime and the root of each of its tables of twiddles.
  SmallVector<SetVector<std::pair<uint64_t, uint64_t>>> roots;
  memref::GlobalOp twiddles, companions;

  Value pc, arriving, leaving;
  llvm::StringMap<Value> kept;
  arith::ConstantOp shift;
  /// Of the pass.
  Control source, target, factor, addend;
  Value mode, subtractsFirst, takesTurns, streams, loads, stores, isFixed, earlier;
  /// Of the iteration.
  Value isSecond, computes, item, streamed, outgoing;
};

} // namespace

func::FuncOp UnitBuilder::buildResidueUnits(ArrayRef<Bundle> bundles) {
  return ResidueUnits(*this, bundles).build();
}

} // namespace hec::hls
