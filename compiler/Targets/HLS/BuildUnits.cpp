// Three tasks, joined by streams. `fetch` reads rows from the host in bursts, in the order in which
// `execute` takes them, and `drain` writes back what it stores. Each has its own list.

#include "compiler/Targets/HLS/Passes.h"
#include "compiler/Targets/HLS/Units.h"

using namespace mlir;

namespace hec::hls {
#define GEN_PASS_DEF_BUILDUNITS
#include "compiler/Targets/HLS/Passes.h.inc"

namespace {

/// What a task does for all programs, one after another.
template <typename Entry> struct List {
  SmallVector<Entry, 0> entries;
  Numbers starts = {0};

  void endProgram() { starts.push_back(entries.size()); }
  template <typename Of> Numbers column(Of of) const {
    return llvm::map_to_vector<0>(entries, [&](Entry entry) -> uint64_t { return of(entry); });
  }
};

class TaskBuilder {
public:
  explicit TaskBuilder(ModuleOp module)
      : b(module), chip(b.chip), beatBits(chip.wordsInBeat() * chip.storedBits()),
        beatsInRow(chip.degree / chip.wordsInBeat()),
        beatsInLine(chip.butterflies / chip.wordsInBeat()), lineBits(chip.butterflies * chip.width),
        filledBits(chip.wordsInBeat() * chip.width) {
    for (func::FuncOp program : programsOf(module)) {
      for (const Bundle &bundle : bundlesOf(program)) add(bundle);
      calls.endProgram();
      arriving.endProgram();
      leaving.endProgram();
    }
  }

  void build() {
    func::FuncOp execute = buildExecute(), fetch = buildFetch(), drain = buildDrain();
    SmallVector<std::pair<StringRef, Type>> arguments = {{"program", b.getIndexType()},
                                                         {"results", portType(resultRows)}};
    arguments.append(inputPorts());
    func::FuncOp top = b.function("top", arguments);
    top->setAttr(HLSDialect::kTop, b.getUnitAttr());
    Value in = b.named("arriving", memref::AllocaOp::create(b, b.streamType()));
    Value out = b.named("leaving", memref::AllocaOp::create(b, b.streamType()));
    Value program = top.getArgument(0);
    SmallVector<Value> passed = {program, in};
    llvm::append_range(passed, top.getArguments().drop_front(2));
    func::CallOp::create(b, fetch, passed);
    func::CallOp::create(b, execute, {program, in, out});
    func::CallOp::create(b, drain, {program, out, top.getArgument(1)});
    b.sweep();
  }

private:
  void add(const Bundle &bundle) {
    InstructionOp first = bundle.front();
    const Opcode opcode = first.getOpcode();
    SmallVector<Bundle, 0> &own = bundles[unitFor(opcode)];
    calls.entries.emplace_back(unitFor(opcode), own.size());
    own.push_back(bundle);
    auto [from, to] = b.microcode.rangeOf(opcode);
    if (unitFor(opcode) == Unit::Residue)
      for (InstructionOp op : bundle) op.setPasses(ArrayRef{from, to});
    const int64_t rows = first.getOffset() + 1;
    if (readsStream(opcode)) {
      arriving.entries.push_back(first);
      if (portRows.size() <= first.getPort()) portRows.resize(first.getPort() + 1, 1);
      portRows[first.getPort()] = std::max(portRows[first.getPort()], rows);
    } else if (opcode == Opcode::Store) {
      leaving.entries.push_back(first);
      resultRows = std::max(resultRows, rows);
    }
  }

  Type portType(int64_t rows) {
    return MemRefType::get({rows * beatsInRow}, b.getIntegerType(beatBits));
  }

  SmallVector<std::pair<StringRef, Type>> inputPorts() {
    SmallVector<std::pair<StringRef, Type>> ports;
    for (int64_t rows : portRows)
      ports.emplace_back(ports.empty() ? "operands" : "keys", portType(rows));
    return ports;
  }

  void forEachEntry(StringRef task, ArrayRef<uint64_t> starts, Value program, Circuit::Body body) {
    Value first = b.toIndex(b.lookUp(task + "_first", starts.drop_back(), program));
    Value last = b.toIndex(b.lookUp(task + "_last", starts.drop_front(), program));
    b.loop("entry", first, last, body);
  }

  func::FuncOp buildExecute() {
    std::map<Unit, func::FuncOp> units;
    for (const auto &[unit, own] : bundles)
      units[unit] = unit == Unit::Residue ? b.buildResidueUnits(own)
                    : unit == Unit::Lift  ? b.buildLiftUnit(own)
                                          : b.buildPermutationUnit(own);
    func::FuncOp made = b.function(
        "execute",
        {{"program", b.getIndexType()}, {"arriving", b.streamType()}, {"leaving", b.streamType()}});
    forEachEntry("execute", calls.starts, made.getArgument(0), [&](Value entry) {
      auto unitOf = [](auto call) { return static_cast<uint64_t>(call.first); };
      Value which = b.toIndex(b.lookUp("called_unit", calls.column(unitOf), entry));
      Value pc = b.toIndex(
          b.lookUp("called_pc", calls.column([](auto call) { return call.second; }), entry));
      const SmallVector<Value> passed = {pc, made.getArgument(1), made.getArgument(2)};
      for (auto [unit, function] : units)
        b.when(b.is(which, static_cast<int64_t>(unit)), [&] {
          func::CallOp::create(b, function,
                               ArrayRef(passed).take_front(function.getNumArguments()));
        });
    });
    return made;
  }

  Value firstBeatOf(StringRef name, const List<InstructionOp> &list, Value entry) {
    Value row = b.lookUp(name, list.column([](InstructionOp op) { return op.getOffset(); }), entry);
    return b.apply<arith::MulIOp>(b.toIndex(row), beatsInRow);
  }

  /// The same words at another pitch.
  Value repack(Value words, unsigned from, unsigned to) {
    const unsigned bits = chip.wordsInBeat() * to;
    Value packed = b.bits(bits, 0);
    for (int64_t word : llvm::seq(chip.wordsInBeat())) {
      Value moved = b.fit(b.slice(words, word * from, chip.width), bits);
      packed = b.apply<arith::OrIOp>(b.apply<arith::ShLIOp>(moved, word * to), packed);
    }
    return packed;
  }

  Value dropBeat(Value line) {
    return beatsInLine == 1 ? b.bits(lineBits, 0) : b.apply<arith::ShRUIOp>(line, filledBits);
  }

  Value isBeat(Value beat, int64_t place) {
    return b.is(b.apply<arith::AndIOp>(beat, beatsInLine - 1), place);
  }

  func::FuncOp buildFetch() {
    SmallVector<std::pair<StringRef, Type>> arguments = {{"program", b.getIndexType()},
                                                         {"arriving", b.streamType()}};
    arguments.append(inputPorts());
    func::FuncOp made = b.function("fetch", arguments);
    Value line = b.registers("line", 1, lineBits), zero = b.at(0);
    b.set(line, zero, b.bits(lineBits, 0));
    forEachEntry("fetch", arriving.starts, made.getArgument(0), [&](Value entry) {
      Value port = b.toIndex(b.lookUp(
          "fetch_port", arriving.column([](InstructionOp op) { return op.getPort(); }), entry));
      Value first = firstBeatOf("fetch_row", arriving, entry);
      for (auto [number, memory] : llvm::enumerate(made.getArguments().drop_front(2)))
        b.when(b.is(port, number), [&] {
          b.pipelined("fetch", b.at(beatsInRow), [&](Value beat) {
            Value words = b.get(memory, b.apply<arith::AddIOp>(first, beat));
            Value top = b.apply<arith::ShLIOp>(
                b.fit(repack(words, chip.storedBits(), chip.width), lineBits),
                lineBits - filledBits);
            Value filled = b.apply<arith::OrIOp>(top, dropBeat(b.get(line, zero)));
            b.set(line, zero, filled);
            b.when(isBeat(beat, beatsInLine - 1),
                   [&] { PushOp::create(b, filled, made.getArgument(1)); });
          });
        });
    });
    return made;
  }

  func::FuncOp buildDrain() {
    func::FuncOp made = b.function("drain", {{"program", b.getIndexType()},
                                             {"leaving", b.streamType()},
                                             {"results", portType(resultRows)}});
    Value line = b.registers("line", 1, lineBits), zero = b.at(0);
    forEachEntry("drain", leaving.starts, made.getArgument(0), [&](Value entry) {
      Value first = firstBeatOf("drain_row", leaving, entry);
      b.pipelined("drain", b.at(beatsInRow), [&](Value beat) {
        b.when(isBeat(beat, 0), [&] {
          b.set(line, zero, PopOp::create(b, b.getIntegerType(lineBits), made.getArgument(1)));
        });
        Value rest = b.get(line, zero);
        b.set(made.getArgument(2), b.apply<arith::AddIOp>(first, beat),
              repack(rest, chip.width, chip.storedBits()));
        b.set(line, zero, dropBeat(rest));
      });
    });
    return made;
  }

  UnitBuilder b;
  const Coprocessor &chip;
  const unsigned beatBits;
  const int64_t beatsInRow, beatsInLine;
  /// Of a line, and of the part of it that one beat fills.
  const unsigned lineBits, filledBits;

  std::map<Unit, SmallVector<Bundle, 0>> bundles;
  /// A unit, and a place among its bundles.
  List<std::pair<Unit, size_t>> calls;
  List<InstructionOp> arriving, leaving;
  SmallVector<int64_t> portRows = {1};
  int64_t resultRows = 1;
};

struct BuildUnits : impl::BuildUnitsBase<BuildUnits> {
  void runOnOperation() override { TaskBuilder(getOperation()).build(); }
};

} // namespace
} // namespace hec::hls
