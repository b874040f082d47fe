// How the lists, tuples and records of a signature map to the flat pointers of the C interface.
#pragma once

#include "frontends/python/native/Support.h"

namespace hec::python {

class Shape {
public:
  /// `type` is as `Session::finish` describes it. Its leaves are numbered from `leaves` on.
  Shape(py::handle type, size_t &leaves);

  using Visit = llvm::function_ref<void(size_t leaf, py::handle item, const llvm::Twine &role)>;
  /// Raises unless `value` has this shape. The items of one leaf come in their order in memory.
  void forEachItem(py::handle value, const llvm::Twine &role, Visit visit) const;
  /// Asks for the items in that same order.
  py::object build(llvm::function_ref<py::object(size_t leaf)> next) const;

  bool isTuple() const { return kind == Kind::Tuple; }

  /// An array has one, which it repeats.
  std::vector<Shape> parts;
  size_t firstLeaf, endLeaf;

private:
  enum class Kind : uint8_t { Leaf, Array, List, Tuple, Record };

  const Shape &part(size_t index) const { return parts[kind == Kind::Array ? 0 : index]; }

  Kind kind = Kind::Leaf;
  size_t size = 0;
  py::object recordClass, fieldNames;
  std::vector<std::string> fields;
};

} // namespace hec::python
