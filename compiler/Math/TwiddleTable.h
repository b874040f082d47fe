// The twiddles of any plan, for any reduction. Each rectangle of the plan has a section, in the
// order in which its pass reads it. `TwiddleLayout` is the smaller table of the default plan.
#pragma once

#include "compiler/Math/NttPlan.h"
#include "compiler/Targets/Layouts.h"

namespace hec {

class TwiddleTable {
public:
  /// A row opens with the reciprocal and the shift of a Barrett reduction.
  static constexpr int64_t kHeadWords = 2;

  struct Section {
    Twiddle twiddle;
    int64_t first;
    /// The index bit behind each bit of an entry's place.
    IndexBits bits;
    /// Whether the entries carry their stage's share of 1/N.
    bool halved;

    /// Shoup's companions follow the factors.
    int64_t size() const { return int64_t{1} << bits.size(); }
    Strides strides(unsigned indexBits) const;
  };

  TwiddleTable(const Machine &machine, const NttPlan &plan);

  /// Whether the plan can do with `TwiddleLayout`.
  static bool isNeeded(const Machine &machine, const NttPlan &plan);

  const Section &sectionOf(const Twiddle &twiddle) const;
  int64_t rowWords() const;

  /// For `hec_table_factors`.
  llvm::SmallVector<int64_t> recipe() const;

private:
  void add(const Machine &machine, const NttPass &pass, const Twiddle &twiddle, bool halved);

  const unsigned indexBits;
  const bool cyclic;
  llvm::SmallVector<Section, 0> sections;
  int64_t used = kHeadWords;
};

} // namespace hec
