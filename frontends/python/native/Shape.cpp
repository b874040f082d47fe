#include "frontends/python/native/Shape.h"

namespace hec::python {

Shape::Shape(py::handle type, size_t &leaves) : firstLeaf(leaves) {
  auto is = [&](const char *name) { return py::isinstance(type, imported("_types", name)); };
  if (is("Qualified")) {
    *this = Shape(type.attr("type"), leaves);
  } else if (is("Array")) {
    kind = Kind::Array;
    size = type.attr("size").cast<size_t>();
    parts.emplace_back(type.attr("item"), leaves);
  } else if (is("RecordType")) {
    kind = Kind::Record;
    recordClass = type.attr("cls");
    fieldNames = py::tuple(type.attr("fields"));
    for (auto [name, field] : py::dict(type.attr("fields"))) {
      fields.push_back(py::str(name));
      parts.emplace_back(field, leaves);
    }
    size = parts.size();
  } else if (PySequence_Check(type.ptr())) {
    kind = PyTuple_Check(type.ptr()) ? Kind::Tuple : Kind::List;
    for (py::handle item : type) parts.emplace_back(item, leaves);
    size = parts.size();
  } else {
    ++leaves;
  }
  endLeaf = leaves;
}

void Shape::forEachItem(py::handle value, const llvm::Twine &role, Visit visit) const {
  if (kind == Kind::Leaf) return visit(firstLeaf, value, role);
  if (kind == Kind::Record && !PyTuple_CheckExact(value.ptr()) && !PyList_Check(value.ptr())) {
    for (auto [index, name] : llvm::enumerate(fields)) {
      py::object field =
          py::getattr(value, PyTuple_GET_ITEM(fieldNames.ptr(), index), py::handle());
      if (!field)
        raise(PyExc_TypeError, "{0} must be a {1} record, with the fields {2}, not {3}", role.str(),
              recordClass.attr("__name__").cast<std::string>(), llvm::join(fields, ", "),
              typeName(value));
      parts[index].forEachItem(field, role + "." + name, visit);
    }
    return;
  }
  if (!PySequence_Check(value.ptr()))
    raise(PyExc_TypeError, "{0} must be a list or tuple of {1}, not {2}", role.str(), size,
          typeName(value));
  if (py::len(value) != size)
    raise(PyExc_ValueError, "{0} must have {1} items, not {2}", role.str(), size, py::len(value));
  for (size_t index = 0; index < size; ++index)
    part(index).forEachItem(checked(PySequence_GetItem(value.ptr(), index)),
                            role + "[" + llvm::Twine(index) + "]", visit);
}

py::object Shape::build(llvm::function_ref<py::object(size_t)> next) const {
  if (kind == Kind::Leaf) return next(firstLeaf);
  py::tuple items(size);
  for (size_t index = 0; index < size; ++index)
    PyTuple_SET_ITEM(items.ptr(), index, part(index).build(next).release().ptr());
  if (kind == Kind::Tuple) return std::move(items);
  if (kind != Kind::Record) return py::list(items);
  return checked(PyObject_Vectorcall(recordClass.ptr(), &PyTuple_GET_ITEM(items.ptr(), 0), 0,
                                     fieldNames.ptr()));
}

} // namespace hec::python
