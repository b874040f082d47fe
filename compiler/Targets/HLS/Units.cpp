// What the units share, and the two that reach the rows of every residue unit.

#include "compiler/Targets/HLS/Units.h"

#include "compiler/Emit/BodyPrinter.h"
#include "compiler/Targets/HLS/Reducers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace hec::hls {

UnitBuilder::UnitBuilder(ModuleOp module)
    : Circuit(module), chip(Coprocessor::of(module)), microcode(module), primes(primesOf(module)),
      file(table("file", {chip.units, numberOn(module, HLSDialect::kRows), chip.degree}, {},
                 chip.width)) {}

MemRefType UnitBuilder::streamType() {
  return streamOf(chip.streamLines(), getIntegerType(chip.butterflies * chip.width));
}

int64_t UnitBuilder::unitOf(Value row) { return row.getDefiningOp<InstructionOp>().getUnit(); }

int64_t UnitBuilder::slotOf(Value row) {
  return (*row.getDefiningOp<InstructionOp>().getSlots())[cast<OpResult>(row).getResultNumber()];
}

Value UnitBuilder::needsWindows(ArrayRef<Bundle> bundles, Value pc) {
  return lookUp("fills_windows", Numbers(llvm::map_range(bundles, fillsWindows)), pc);
}

static ArrayAttr attributeOf(Builder &builder, ArrayRef<Pattern> patterns) {
  return builder.getArrayAttr(llvm::map_to_vector(patterns, [&](const Pattern &pattern) {
    return Attribute(builder.getDenseI32ArrayAttr(pattern));
  }));
}

Value UnitBuilder::read(StringRef name, memref::GlobalOp memory, const Access &access,
                        int64_t lanes) {
  Value words = registers(name, lanes, chip.width);
  ReadOp::create(*this, memory.getName(), access.unit, access.slot, access.mode, access.iteration,
                 words, attributeOf(*this, access.patterns));
  return words;
}

void UnitBuilder::write(const Access &access, Value words, Value enable, ArrayRef<bool> apart) {
  WriteOp::create(*this, file.getName(), access.unit, access.slot, access.mode, access.iteration,
                  words, attributeOf(*this, access.patterns), enable, apart);
}

Value UnitBuilder::readAnyUnit(Access access, int64_t lanes) {
  if (chip.units == 1) return read("words", file, access, lanes);
  Value wanted = access.unit, chosen = registers("chosen", lanes, chip.width);
  unrolled("unit", chip.units, [&](Value unit) {
    access.unit = unit;
    Value words = read("words", file, access, lanes);
    when(isEqual(unit, wanted), [&] {
      unrolled("lane", lanes, [&](Value lane) { set(chosen, lane, get(words, lane)); });
    });
  });
  return chosen;
}

void UnitBuilder::writeAnyUnit(Access access, Value words, Value enable) {
  Value wanted = access.unit;
  unrolled("unit", chip.units, [&](Value unit) {
    access.unit = unit;
    write(access, words, apply<arith::AndIOp>(enable, isEqual(unit, wanted)),
          SmallVector<bool>(access.patterns.size(), true));
  });
}

static Pattern inOrder(unsigned bits, bool reversed) {
  Pattern pattern = {0};
  for (unsigned bit : llvm::seq(bits)) pattern.push_back(1 << (reversed ? bits - 1 - bit : bit));
  return pattern;
}

/// Each lane has one coefficient, and adds one word times one constant to its sum in each cycle.
/// Lift and Scale are lists of such steps, by either method.
func::FuncOp UnitBuilder::buildLiftUnit(ArrayRef<Bundle> bundles) {
  std::map<StringRef, Numbers> fields;
  size_t mostTerms = 1, mostReducedTerms = 1;
  for (const Bundle &bundle : bundles) {
    InstructionOp op = bundle.front();
    const SmallVector<Step> steps = stepsOf(op);
    const bool reduces = op.getModulus() != 0;
    fields["first_step"].push_back(fields["constant"].size());
    fields["steps"].push_back(steps.size());
    fields["reduces"].push_back(reduces);
    fields["lift_prime"].push_back(reduces ? llvm::find(primes, op.getModulus()) - primes.begin()
                                           : 0);
    fields["mask"].push_back(op.getMask());
    fields["target_unit"].push_back(op.getUnit());
    size_t output = 0, terms = 0;
    for (const Step &step : steps) {
      const bool isOne = step.input == Step::kOne;
      fields["constant"].push_back(step.constant);
      fields["is_one"].push_back(isOne);
      fields["source_unit"].push_back(isOne ? 0 : unitOf(op.getOperand(step.input)));
      fields["source_slot"].push_back(isOne ? 0 : slotOf(op.getOperand(step.input)));
      fields["target_slot"].push_back(slotOf(op.getResult(output)));
      fields["ending"].push_back(static_cast<uint64_t>(step.end));
      output += step.end == StepEnd::Emit;
      mostTerms = std::max(mostTerms, ++terms);
      if (step.end != StepEnd::None) terms = 1;
    }
    if (reduces) mostReducedTerms = std::max(mostReducedTerms, steps.size());
  }
  const unsigned width = chip.width;
  const unsigned pieceBits =
      std::max<unsigned>(width, llvm::bit_width(*llvm::max_element(fields["constant"])));
  const unsigned sumBits = width + pieceBits + llvm::Log2_64_Ceil(mostTerms);
  const Reducer reducer(*this, chip, "lift",
                        primes.empty() ? Numbers{3} : llvm::to_vector<0>(primes), chip.liftLanes,
                        2 * width + llvm::Log2_64_Ceil(mostReducedTerms));

  func::FuncOp made = function(loopOf(Unit::Lift), {{"pc", getIndexType()}});
  Value pc = made.getArgument(0), zero = at(0);
  auto field = [&](StringRef name, Value index) { return lookUp(name, fields[name], index); };
  Value first = toIndex(field("first_step", pc)), steps = toIndex(field("steps", pc));
  Value reduces = field("reduces", pc), mask = fit(field("mask", pc), width);
  Value targetUnit = toIndex(field("target_unit", pc));
  const Reducer::Prime prime = reducer.read(zero, toIndex(field("lift_prime", pc)));
  when(needsWindows(bundles, pc), [&] {
    reducer.fillWindows([&](Value) { return prime; }, [&](Value) { return bits(1, 1); });
  });
  const Pattern pattern = inOrder(chip.indexBits(), /*reversed=*/false);
  Value sums = registers("sums", chip.liftLanes, sumBits);
  Value stepCounter = registers("step", 1, getIndexType()),
        groupCounter = registers("group", 1, getIndexType());
  unrolled("lane", chip.liftLanes, [&](Value lane) { set(sums, lane, bits(sumBits, 0)); });
  set(stepCounter, zero, zero);
  set(groupCounter, zero, zero);

  pipelined(
      loopOf(Unit::Lift), apply<arith::MulIOp>(steps, chip.degree / chip.liftLanes), [&](Value) {
        Value step = get(stepCounter, zero), group = named("group", get(groupCounter, zero));
        Value next = apply<arith::AddIOp>(step, 1), isLast = named("is_last", isEqual(next, steps));
        set(stepCounter, zero, choose(isLast, zero, next));
        set(groupCounter, zero, choose(isLast, apply<arith::AddIOp>(group, 1), group));
        step = apply<arith::AddIOp>(first, step);
        Value constant = field("constant", step), isOne = field("is_one", step);
        Value ending = toIndex(field("ending", step));
        Value words = readAnyUnit({toIndex(field("source_unit", step)),
                                   toIndex(field("source_slot", step)), zero, group, pattern},
                                  chip.liftLanes);
        Value results = registers("results", chip.liftLanes, width);
        unrolled("lane", chip.liftLanes, [&](Value lane) {
          Value word = choose(isOne, bits(width, 1), get(words, lane));
          Value product = apply<arith::MulIOp>(word, constant, width + pieceBits);
          Value sum = named("sum", apply<arith::AddIOp>(get(sums, lane), product, sumBits));
          Value carried = select(ending, fields["ending"], [&](uint64_t end) {
            if (static_cast<StepEnd>(end) == StepEnd::None) return sum;
            const unsigned dropped =
                static_cast<StepEnd>(end) == StepEnd::DropPiece ? chip.pieceBits() : width;
            return dropped < sumBits ? apply<arith::ShRUIOp>(sum, dropped) : bits(sumBits, 0);
          });
          set(sums, lane, choose(isLast, bits(sumBits, 0), carried));
          Value limb = fit(sum, width);
          set(results, lane, choose(isLast, apply<arith::AndIOp>(limb, mask), limb));
          when(apply<arith::AndIOp>(isLast, reduces),
               [&] { set(results, lane, reducer.reduce(prime, lane, sum)); });
        });
        Value emits = apply<arith::OrIOp>(isLast, is(ending, static_cast<int64_t>(StepEnd::Emit)));
        writeAnyUnit({targetUnit, toIndex(field("target_slot", step)), zero, group, pattern},
                     results, emits);
      });
  return made;
}

/// One word a cycle, since no banking suits every g.
func::FuncOp UnitBuilder::buildPermutationUnit(ArrayRef<Bundle> bundles) {
  func::FuncOp made = function(loopOf(Unit::Permutation), {{"pc", getIndexType()}});
  auto field = [&](StringRef name, function_ref<uint64_t(InstructionOp)> of) {
    return lookUp(name, llvm::map_to_vector<0>(bundles, [&](const Bundle &b) { return of(b[0]); }),
                  made.getArgument(0));
  };
  auto index = [&](StringRef name, function_ref<uint64_t(InstructionOp)> of) {
    return toIndex(field(name, of));
  };
  using Op = InstructionOp;
  Value fromUnit = index("from_unit", [](Op op) { return unitOf(op.getOperand(0)); });
  Value fromSlot = index("from_slot", [](Op op) { return slotOf(op.getOperand(0)); });
  Value toUnit = index("to_unit", [](Op op) { return op.getUnit(); });
  Value toSlot = index("to_slot", [](Op op) { return slotOf(op.getResult(0)); });
  Value mode = index("reorders", [](Op op) { return op.getOpcode() == Opcode::Reorder; });
  Value stride = index("stride", [](Op op) { return op.getTimes(); });
  Value limit =
      fit(field("limit", [](Op op) { return op.getModulus() | op.getMask(); }), chip.width);
  Value isResidue = field("is_residue", [](Op op) { return op.getModulus() != 0; });
  Value zero = at(0), counter = registers("place", 1, getIndexType());
  set(counter, zero, index("start", [](Op op) { return op.getPlus(); }));
  const SmallVector<Pattern> patterns = {inOrder(chip.indexBits(), /*reversed=*/false),
                                         inOrder(chip.indexBits(), /*reversed=*/true)};

  pipelined(loopOf(Unit::Permutation), at(chip.degree), [&](Value iteration) {
    Value place = named("place", get(counter, zero));
    set(counter, zero,
        apply<arith::AndIOp>(apply<arith::AddIOp>(place, stride), 2 * chip.degree - 1));
    Value word = get(readAnyUnit({fromUnit, fromSlot, mode, iteration, patterns}, 1), zero);
    Value stays = apply<arith::AndIOp>(isResidue, isEqual(word, bits(chip.width, 0)));
    Value negated = choose(stays, word, apply<arith::SubIOp>(limit, word));
    Value wraps =
        apply<arith::AndIOp>(is(mode, 0), is(apply<arith::ShRUIOp>(place, chip.indexBits()), 1));
    Value result = registers("result", 1, chip.width);
    set(result, zero, choose(wraps, negated, word));
    writeAnyUnit({toUnit, toSlot, mode, place, patterns}, result, bits(1, 1));
  });
  return made;
}

} // namespace hec::hls
