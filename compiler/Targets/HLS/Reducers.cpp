#include "compiler/Targets/HLS/Reducers.h"

#include "dialects/Support/BigInt.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace hec::hls {

constexpr unsigned kEntryBits = 64;

Reducer::Reducer(Circuit &circuit, const Coprocessor &chip, StringRef name,
                 ArrayRef<Numbers> primes, int64_t lanes, unsigned inputBits)
    : circuit(circuit), name(name), width(chip.width), inputBits(inputBits), lanes(lanes),
      moduli(primes) {
  for (const Numbers &own : primes) {
    shifts.emplace_back();
    reciprocals.emplace_back();
    for (uint64_t prime : own) {
      shifts.back().push_back(width - llvm::bit_width(prime));
      const BigInt full = BigInt(prime) << shifts.back().back();
      const BigInt reciprocal = powerOfTwo(inputBits) / full;
      // It may pass 64 bits, so it is two entries.
      reciprocals.back().append({floorMod(reciprocal, powerOfTwo(kEntryBits)).get_ui(),
                                 BigInt(reciprocal >> kEntryBits).get_ui()});
    }
  }
  if (chip.reduction != "window") return;
  for (unsigned bits = inputBits; windowStarts.empty() || windowStarts.back() != width;
       bits = windowStarts.back() + 1)
    windowStarts.push_back(std::max(width, bits - kWindowBits));
  windows = circuit.table(name + "_windows",
                          {std::ssize(primes) * lanes * std::ssize(windowStarts), 1 << kWindowBits},
                          {}, width);
  windows->setAttr(HLSDialect::kCopied, circuit.getUnitAttr());
}

Reducer::Prime Reducer::read(Value unit, Value number) const {
  auto half = [&](StringRef which, size_t first) {
    SmallVector<Numbers> tables;
    for (const Numbers &pairs : reciprocals) {
      tables.emplace_back();
      for (size_t index = first; index < pairs.size(); index += 2)
        tables.back().push_back(pairs[index]);
    }
    return circuit.lookUp(name + which, tables, unit, number);
  };
  const unsigned bits = inputBits - width + 1;
  Value reciprocal = circuit.fit(half("_reciprocal", 0), bits);
  if (bits > kEntryBits)
    reciprocal = circuit.apply<arith::OrIOp>(
        reciprocal,
        circuit.apply<arith::ShLIOp>(circuit.fit(half("_reciprocal_top", 1), bits), kEntryBits));
  return {circuit.fit(circuit.lookUp(name + "_modulus", moduli, unit, number), width),
          circuit.lookUp(name + "_shift", shifts, unit, number), reciprocal};
}

Value Reducer::normalised(const Prime &prime, Value input) const {
  return circuit.apply<arith::ShLIOp>(input, prime.shift, Circuit::widthOf(input));
}

Value Reducer::correct(Value input, Value modulus, unsigned times) const {
  while (times--) {
    Value less = circuit.apply<arith::SubIOp>(input, modulus, Circuit::widthOf(input));
    input =
        circuit.fit(circuit.choose(circuit.isBelow(input, modulus), input, less), width + times);
  }
  return input;
}

std::pair<Value, Value> Reducer::barrettFactors(const Prime &prime, Value input) const {
  return {circuit.slice(normalised(prime, input), width - 1, inputBits - width + 1),
          prime.reciprocal};
}

Value Reducer::remainder(const Prime &prime, Value input, Value lhs, Value rhs,
                         unsigned corrections) const {
  const unsigned low = inputBits - width + 1, kept = width + corrections;
  Value estimate = circuit.apply<arith::MulIOp>(lhs, rhs, 2 * low);
  Value quotient = circuit.named("quotient", circuit.slice(estimate, low, std::min(low - 1, kept)));
  Value multiple = circuit.apply<arith::MulIOp>(quotient, prime.modulus, kept);
  return correct(circuit.apply<arith::SubIOp>(input, multiple, kept), prime.modulus, corrections);
}

/// Entry w is w * 2^width modulo the normalised prime, so one addition leads to the next.
void Reducer::fillWindows(function_ref<Prime(Value)> primeOf,
                          function_ref<Value(Value)> enabled) const {
  const int64_t units = std::ssize(moduli), copies = lanes * std::ssize(windowStarts);
  Value table = circuit.open(windows), entries = circuit.registers("entries", units, width);
  circuit.unrolled("unit", units,
                   [&](Value unit) { circuit.set(entries, unit, circuit.bits(width, 0)); });
  circuit.pipelined("windows", circuit.at(1 << kWindowBits), [&](Value window) {
    circuit.unrolled("unit", units, [&](Value unit) {
      Value entry = circuit.get(entries, unit), first = circuit.apply<arith::MulIOp>(unit, copies);
      circuit.when(enabled(unit), [&] {
        circuit.unrolled("copy", copies, [&](Value copy) {
          circuit.set(table, {circuit.apply<arith::AddIOp>(first, copy), window}, entry);
        });
      });
      Prime full = primeOf(unit);
      full.modulus = normalised(full, full.modulus);
      Value step = circuit.apply<arith::SubIOp>(circuit.bits(width, 0), full.modulus);
      circuit.set(entries, unit, add(full, entry, step));
    });
  });
}

/// Each step replaces the top bits by their residue, which a table holds, and so gains all but one
/// of them. What is left is below 2^width plus the prime.
Value Reducer::slideWindow(const Prime &prime, Value lane, Value input) const {
  Value rest = normalised(prime, input), table = circuit.open(windows);
  Value first = circuit.apply<arith::MulIOp>(lane, std::ssize(windowStarts));
  for (auto [step, low] : llvm::enumerate(windowStarts)) {
    Value window = circuit.toIndex(circuit.slice(rest, low, Circuit::widthOf(rest) - low));
    Value entry = circuit.get(table, {circuit.apply<arith::AddIOp>(first, step), window});
    Value moved = circuit.apply<arith::ShLIOp>(circuit.fit(entry, low), low - width);
    rest =
        circuit.named("rest", circuit.apply<arith::AddIOp>(circuit.fit(rest, low), moved, low + 1));
  }
  return circuit.apply<arith::ShRUIOp>(correct(rest, normalised(prime, prime.modulus), 2),
                                       prime.shift, width);
}

Value Reducer::reduce(const Prime &prime, Value lane, Value input) const {
  input = circuit.fit(input, inputBits);
  if (windows) return slideWindow(prime, lane, input);
  auto [lhs, rhs] = barrettFactors(prime, input);
  return remainder(prime, input, lhs, rhs, 2);
}

Value Reducer::multiply(const Prime &prime, Value lane, Value word, Value factor, Value companion,
                        Value isFixed) const {
  Value product = circuit.named("product", circuit.apply<arith::MulIOp>(word, factor, 2 * width));
  if (!companion) return reduce(prime, lane, product);
  auto [lhs, rhs] = barrettFactors(prime, product);
  Value doubled = circuit.apply<arith::ShLIOp>(circuit.fit(companion, width + 1), 1);
  lhs = circuit.choose(isFixed, circuit.fit(word, width + 1), lhs);
  rhs = circuit.choose(isFixed, doubled, rhs);
  return remainder(prime, product, lhs, rhs, matchPattern(isFixed, m_One()) ? 1 : 2);
}

Value Reducer::add(const Prime &prime, Value lhs, Value rhs) const {
  return correct(circuit.apply<arith::AddIOp>(lhs, rhs, width + 1), prime.modulus, 1);
}

Value Reducer::subtract(const Prime &prime, Value lhs, Value rhs) const {
  Value difference = circuit.apply<arith::SubIOp>(lhs, rhs);
  Value raised = circuit.apply<arith::AddIOp>(difference, prime.modulus);
  return circuit.choose(circuit.isBelow(lhs, rhs), raised, difference);
}

} // namespace hec::hls
