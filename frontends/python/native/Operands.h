// The memory behind each pointer of one call.
#pragma once

#include "frontends/python/native/Arrays.h"
#include "frontends/python/native/Poly.h"
#include "frontends/python/native/Program.h"

namespace hec::python {

/// The items of one argument's leaf.
class Input {
public:
  /// The words of the item that is in `value`.
  void add(const Leaf &leaf, py::handle value, const llvm::Twine &role);
  void add(Region words) { items.push_back(std::move(words)); }

  bool isOnGpu() const;
  /// All items side by side. They are copied unless they already lie so, at that place.
  const Region &join(const Leaf &leaf, Place place);
  /// The same in new host memory, where later writes to the items do not show.
  Region snapshot(const Leaf &leaf) const { return copy(leaf, Place::Host); }

private:
  Region copy(const Leaf &leaf, Place place) const;

  llvm::SmallVector<Region, 1> items;
};

/// One leaf of the result.
class Output {
public:
  /// The next item goes to `target`, which is part of `out=`.
  void add(const Leaf &leaf, py::handle target, const llvm::Twine &role);
  /// Raises if targets share a word. The runtime finds overlaps only among those that it writes.
  static void checkDistinct(llvm::ArrayRef<Output> outputs);

  /// Where the call should write.
  char *open(const Leaf &leaf, const std::shared_ptr<Spares> &spares, Place place, bool isSecret);
  /// After a call that worked: fills the targets, or with none, moves the result to `place`.
  void close(const Leaf &leaf, Place place);
  /// The next item of a result that has no targets.
  py::object take(const Leaf &leaf);

private:
  struct Target {
    /// The start of its words, which lie side by side unless `strided` is set.
    Region words;
    size_t bytes = 0;
    std::unique_ptr<Array> strided;
    /// The `hec.Poly`, if it is one.
    py::object poly;
  };

  llvm::SmallVector<Target, 1> targets;
  Region written;
  bool isDirect = false;
  size_t taken = 0;
};

/// Item `index` of a leaf whose words are in `words`: a `hec.Poly` or an integer.
py::object itemOf(const Leaf &leaf, const Region &words, size_t index);

} // namespace hec::python
