// Between Python's objects and the builder's values.
#include "frontends/builder/Export.h"
#include "frontends/python/native/Integers.h"
#include "frontends/python/native/Poly.h"
#include "frontends/python/native/Session.h"

#include "llvm/Support/SaveAndRestore.h"

using hec::builder::Value;

namespace hec::python {
namespace {

constexpr std::array<llvm::StringLiteral, 3> kQualifiers = {"ntt", "key", "secret"};

py::object typesModule(const char *name) { return imported("_types", name); }

/// A Python function that .he code calls.
struct Callback : builder::Callable {
  Value invoke(builder::Builder &, std::vector<Value> arguments) const override {
    py::list values;
    for (const Value &argument : arguments) values.append(session->toPython(argument));
    return session->fromPython(function(*values));
  }

  Session *session = nullptr;
  py::object function;
};

} // namespace

std::shared_ptr<const builder::RecordKind> Session::kindOf(py::handle recordClass) {
  for (const auto &[known, kind] : records)
    if (known.is(recordClass)) return kind;
  py::object fields = imported("_records", "fields_of")(recordClass);
  if (fields.is_none()) return nullptr;
  auto kind = std::make_shared<builder::RecordKind>();
  kind->name = py::str(recordClass.attr("__name__"));
  for (py::handle field : fields) kind->parameters.push_back({py::str(field), std::nullopt});
  if (kind->parameters.empty()) builder.fail("the record {0} needs a field", kind->name);
  return records.emplace_back(py::reinterpret_borrow<py::object>(recordClass), kind).second;
}

py::object Session::classOf(const builder::RecordKind &kind) {
  for (const auto &[recordClass, known] : records)
    if (known.get() == &kind) return recordClass;
  py::list fields;
  for (const builder::Callable::Parameter &field : kind.parameters) fields.append(field.name);
  py::object made = imported("_records", "record_class")(kind.name, py::tuple(fields));
  // A class may stand for several kinds. It always comes back as the first, so results match.
  records.emplace_back(
      made, std::static_pointer_cast<const builder::RecordKind>(kind.shared_from_this()));
  return made;
}

Value Session::fromPython(py::handle object) {
  if (py::isinstance<Traced>(object)) {
    const auto &traced = object.cast<const Traced &>();
    if (traced.scope != scope)
      builder.fail("this value belongs to another kernel or thread; pass it as an argument");
    return traced.value;
  }
  if (object.is_none()) return {};
  if (PyBool_Check(object.ptr()) || isNumpyBool(object)) return object.cast<bool>();
  if (isInteger(object)) {
    BigInt number = toBigInt(object);
    builder.checkBits(bitLength(number));
    return number;
  }
  if (py::isinstance<py::str>(object)) return object.cast<std::string>();
  if (py::isinstance<RingHandle>(object))
    return mlir::Type(object.cast<RingHandle>().ring->in(&workspace.context));
  if (object.is(py::type::of(py::int_())))
    return mlir::Type(mlir::Builder(&workspace.context).getI64Type());
  if (Poly::from(object))
    builder.fail("a hec.Poly holds data, which a kernel cannot capture; pass it as an argument, "
                 "and declare that hec.key(R) if it outlives calls");

  // A list may hold itself.
  llvm::SaveAndRestore level(depth, depth + 1);
  if (depth > builder::kMostValueLevels)
    builder.fail("values nest more than {0} deep; use a flat list", builder::kMostValueLevels);
  return objectFromPython(object);
}

Value Session::objectFromPython(py::handle object) {
  auto all = [&](py::handle items) {
    std::vector<Value> values;
    int64_t bytes = 0;
    builder.checkItems(py::len_hint(items));
    for (py::handle item : items) {
      builder.checkItems(values.size() + 1);
      values.push_back(fromPython(item));
      builder.checkRoom(bytes += values.back().bytes());
    }
    return values;
  };
  if (PyList_CheckExact(object.ptr())) return builder.list(all(object));
  if (py::isinstance(object, typesModule("Array")))
    return arrayOf(builder, fromPython(object.attr("item")), fromPython(object.attr("size")));
  if (py::isinstance(object, typesModule("Qualified"))) {
    const auto *name = llvm::find(kQualifiers, object.attr("qualifier").cast<std::string>());
    return qualify(builder, static_cast<builder::Qualifier>(name - kQualifiers.begin()),
                   fromPython(object.attr("type")));
  }
  if (py::isinstance(object, typesModule("RecordType")))
    return kindOf(object.attr("cls"))->invoke(builder, all(object.attr("fields").attr("values")()));
  if (auto kind = kindOf(py::type::of(object))) {
    std::vector<Value> fields;
    for (const builder::Callable::Parameter &field : kind->parameters)
      fields.push_back(fromPython(object.attr(field.name.c_str())));
    return kind->invoke(builder, std::move(fields));
  }
  if (PyType_Check(object.ptr()))
    if (auto kind = kindOf(object)) return std::const_pointer_cast<builder::RecordKind>(kind);
  if (py::isinstance(object, imported("_library", "Library")))
    return loader.load(encoded(object.attr("_path")));
  if (PyTuple_Check(object.ptr())) return builder.tuple(all(object));
  if (PySequence_Check(object.ptr()) || PyIter_Check(object.ptr()))
    return builder.list(all(object));
  if (PyCallable_Check(object.ptr())) {
    auto callback = std::make_shared<Callback>();
    callback->name = py::str(py::getattr(object, "__name__", py::repr(object)));
    callback->isVariadic = true;
    callback->session = this;
    callback->function = py::reinterpret_borrow<py::object>(object);
    return callback;
  }
  if (py::hasattr(object, "as_integer_ratio")) {
    if (PyFloat_Check(object.ptr()) && !std::isfinite(object.cast<double>()))
      builder.fail("a constant is NaN or infinite");
    py::tuple ratio = object.attr("as_integer_ratio")();
    return builder::Real(builder::Rational(toBigInt(ratio[0]), toBigInt(ratio[1])));
  }
  builder.fail("a kernel cannot use a value of the type {0} here", typeName(object));
}

py::object Session::toPython(const Value &value, bool asType) {
  builder.spendOn(value);
  auto all = [&](llvm::ArrayRef<Value> values) {
    py::list items;
    for (const Value &item : values) items.append(toPython(item, asType));
    return items;
  };
  if (value.as<mlir::Value>() || isEncrypted(value))
    return py::cast(Traced{value, scope, describe(value)});
  if (const auto *truth = value.as<bool>()) return py::bool_(*truth);
  if (const auto *integer = value.as<BigInt>()) return makeInteger(*integer);
  if (const auto *real = value.as<builder::Real>())
    return py::module_::import("fractions")
        .attr("Fraction")(makeInteger(real->exact().get_num()),
                          makeInteger(real->exact().get_den()));
  if (const auto *text = value.as<std::string>()) return decoded(*text);
  if (poly::ElementType ring = value.asRing()) return py::cast(RingHandle{&Ring::of(ring)});
  if (value.as<mlir::Type>()) return py::type::of(py::int_());
  if (const auto *sequence = value.as<builder::Sequence>())
    return sequence->isTuple ? py::object(py::tuple(all(sequence->items))) : all(sequence->items);
  if (const auto *record = value.as<builder::Record>()) {
    py::dict fields;
    for (auto [field, item] : llvm::zip(record->kind->parameters, record->fields))
      fields[py::str(field.name)] = toPython(item, asType);
    py::object recordClass = classOf(*record->kind);
    return asType ? typesModule("RecordType")(recordClass, fields) : recordClass(**fields);
  }
  if (const auto *array = value.as<builder::ArrayOf>())
    return typesModule("Array")(toPython(array->item, asType), array->size);
  if (const auto *qualified = value.as<builder::Qualified>())
    return typesModule("Qualified")(kQualifiers[llvm::to_underlying(qualified->qualifier)].data(),
                                    toPython(qualified->type, asType));
  if (const auto *kind = value.as<builder::RecordKind>()) return classOf(*kind);
  if (const auto *callback = value.as<Callback>()) return callback->function;
  if (value.as<builder::Callable>()) return py::cast(HeFunction{shared_from_this(), value, scope});
  if (const auto *family = value.as<builder::Family>()) {
    py::dict members;
    for (const auto &[index, member] : family->members) members[py::int_(index)] = toPython(member);
    return std::move(members);
  }
  if (const auto *file = value.as<builder::Module>())
    return imported("_library", "Library")(decoded(file->path));
  return py::none();
}

builder::Arguments Session::argumentsOf(const py::args &positional, const py::kwargs &named) {
  builder::Arguments arguments;
  for (py::handle each : positional) arguments.positional.push_back(fromPython(each));
  for (auto [name, each] : named) arguments.named.emplace_back(py::str(name), fromPython(each));
  return arguments;
}

} // namespace hec::python
