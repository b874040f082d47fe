// The named algorithms, each as the passes of a forward transform. All of them run the same
// butterflies, from the top index bit down. They differ in where the twiddles stand, in the order
// of the words in memory, and in their loops.
//
// With vectors, the index bits of the last pass keep the lowest places in every order. So an
// algorithm moves whole vectors, and the stages below run on a transposed square as in `merged`.

#include "compiler/Math/NttPlan.h"

using namespace mlir;

namespace hec {
namespace {

using Passes = SmallVector<NttPass, 0>;

IndexBits upwards(unsigned low, unsigned high) {
  return llvm::to_vector_of<int32_t, 20>(llvm::seq(low, high));
}

IndexBits joined(std::initializer_list<IndexBits> runs) {
  IndexBits bits;
  for (const IndexBits &run : runs) bits.append(run);
  return bits;
}

class Presets {
public:
  Presets(const Machine &target, unsigned indexBits, ArrayRef<unsigned> radices)
      : machine(target), top(indexBits), radices(radices) {
    // A GPU's threads can follow any order, so no pass of theirs is special.
    if (machine.hasThreads()) machine.lastStages = machine.blockBits = 0;
    fixed = machine.lastStages;
  }

  /// In place on the bit-reversed input, so that the distance between partners grows.
  Passes dit(bool flat) const {
    Passes passes = cut();
    for (NttPass &pass : upper(passes)) {
      arrange(pass, reversedFrom(fixed), reversedFrom(fixed), /*nested=*/!flat);
      if (pass.held.low == fixed) pass.store = natural();
    }
    passes.insert(passes.begin(), copy(natural(), reversedFrom(fixed)));
    return passes;
  }

  /// In place, with the twiddle after the difference. The input is twisted first.
  Passes dif() const {
    Passes passes = cut();
    for (NttPass &pass : passes) pass.butterfly = Butterfly::GentlemanSande;
    for (NttPass &pass : upper(passes)) arrange(pass, natural(), natural(), /*nested=*/true);
    passes.front().factors = Twiddle{.time = {0, top}, .frequency = {top, 1}};
    return passes;
  }

  /// Each pass reads its partners from the top places and writes them side by side.
  Passes pease(bool copies) const {
    auto rotatedAt = [&](unsigned bit) {
      return joined({upwards(0, fixed), upwards(bit, top), upwards(fixed, bit)});
    };
    Passes passes;
    for (NttPass &pass : cut()) {
      passes.push_back(pass);
      if (pass.held.low < fixed) continue;
      const IndexBits rotated = rotatedAt(pass.held.low);
      arrange(passes.back(), rotatedAt(pass.held.end()), rotated, /*nested=*/false);
      passes.back().apart = true;
      if (copies) passes.push_back(copy(rotated, rotated));
    }
    return passes;
  }

  /// Each pass sorts the bits that it has transformed into the order of their frequencies.
  Passes stockham() const {
    Passes passes = cut();
    for (NttPass &pass : upper(passes)) {
      arrange(pass, reversedFrom(pass.held.end()),
              pass.held.low == fixed ? natural() : reversedFrom(pass.held.low), /*nested=*/true);
      pass.apart = true;
    }
    return passes;
  }

  /// Transposes, transforms the columns, multiplies by twiddles, transposes back and transforms the
  /// rows. The sixth step, another transposition, cancels against the boundary's bit reversal.
  Passes sixStep() const {
    const unsigned row = std::max(top / 2, fixed);
    const IndexBits transposed =
        joined({upwards(0, fixed), upwards(row, top), upwards(fixed, row)});
    Passes columns, rows;
    for (const NttPass &pass : cut(row)) (pass.held.low >= row ? columns : rows).push_back(pass);
    columns.emplace_back().factors = Twiddle{.time = {0, row}, .frequency = {row, top + 1 - row}};
    for (NttPass &pass : columns) {
      arrange(pass, transposed, transposed, /*nested=*/true);
      pass.sharedLoop = upwards(fixed, row);
    }
    for (NttPass &pass : upper(rows)) arrange(pass, natural(), natural(), /*nested=*/true);
    for (NttPass &pass : rows) {
      pass.reach = row;
      pass.sharedLoop =
          upwards(std::min(top, std::max(row, fixed + machine.laneBits() * (fixed > 0))), top);
    }
    Passes passes = {copy(natural(), transposed)};
    passes.append(columns);
    passes.push_back(copy(transposed, natural()));
    passes.append(rows);
    return passes;
  }

private:
  /// The passes of the radix plan, none of which reaches across `edge`.
  Passes cut(unsigned edge = 0) const {
    return llvm::to_vector<0>(
        llvm::reverse(passesOf(machine, 0, planStages(machine, top, radices, edge))));
  }

  MutableArrayRef<NttPass> upper(Passes &passes) const {
    return MutableArrayRef(passes).take_while(
        [&](const NttPass &pass) { return pass.held.low >= fixed; });
  }

  IndexBits natural() const { return upwards(0, top); }

  IndexBits reversedFrom(unsigned bit) const {
    IndexBits order = natural();
    std::reverse(order.begin() + bit, order.end());
    return order;
  }

  /// The items follow the input. Nested, one loop runs between partners and one across groups.
  static void arrange(NttPass &pass, const IndexBits &load, const IndexBits &store, bool nested) {
    pass.load = load;
    pass.store = store;
    pass.loops = {{}};
    for (int32_t bit : load)
      if (!pass.held.contains(bit))
        pass.loops.back().push_back(bit);
      else if (nested && !pass.loops.back().empty())
        pass.loops.emplace_back();
    if (pass.loops.size() > 1 && pass.loops.back().empty()) pass.loops.pop_back();
  }

  static NttPass copy(const IndexBits &load, const IndexBits &store) {
    NttPass pass;
    arrange(pass, load, store, /*nested=*/false);
    pass.apart = true;
    return pass;
  }

  Machine machine;
  unsigned top, fixed;
  ArrayRef<unsigned> radices;
};

} // namespace

SmallVector<NttPass, 0> forwardPasses(const Machine &machine, unsigned indexBits,
                                      ArrayRef<unsigned> radices, unsigned edge) {
  const StringRef algorithm = machine.ntt.algorithm;
  const Presets presets(machine, indexBits, radices);
  if (algorithm == "dit" || algorithm == "flat") return presets.dit(algorithm == "flat");
  if (algorithm == "dif") return presets.dif();
  if (algorithm == "pease" || algorithm == "pease_nc") return presets.pease(algorithm == "pease");
  if (algorithm == "stockham") return presets.stockham();
  if (algorithm == "six_step") return presets.sixStep();
  return llvm::to_vector<0>(
      llvm::reverse(passesOf(machine, 0, planStages(machine, indexBits, radices, edge))));
}

} // namespace hec
