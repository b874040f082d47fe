#include "frontends/python/native/Function.h"

#include "frontends/python/native/Operands.h"
#include "frontends/python/native/Session.h"
#include "frontends/python/native/Shape.h"

#include <cxxabi.h>

namespace hec::python {
namespace {

using Inputs = llvm::SmallVector<Input, 8>;

struct Argument {
  std::string name;
  py::object key;
  Shape shape;
  bool isBound = false;
};

class Callable {
public:
  /// `load` gives the `Loaded` program, of which this is export number `index`.
  Callable(py::object load, size_t index, std::string name, const py::dict &types,
           py::handle resultType)
      : load(std::move(load)), index(index), name(std::move(name)), result(shapeOf(resultType)) {
    size_t leaves = 0;
    for (auto [key, type] : types)
      arguments.push_back({py::str(key), py::reinterpret_borrow<py::object>(key), {type, leaves}});
    bound.resize(leaves);
  }

  py::object call(PyObject *positional, PyObject *named);
  /// Each argument but the keys is a sequence with a value for each call. Gives a list of results.
  py::object batch(const py::args &positional, const py::kwargs &named);
  /// Only for a new object. `shared` holds the keys that other functions of the program have
  /// prepared from these values.
  void bind(const py::dict &values, const py::dict &shared);
  /// Copies of the values that are bound.
  py::dict boundValues() const;

private:
  static Shape shapeOf(py::handle type) {
    size_t leaves = 0;
    return {type, leaves};
  }

  const Entry &entry();
  llvm::SmallVector<py::handle, 8> match(PyObject *positional, PyObject *named, py::handle &out);
  template <typename... Ts> [[noreturn]] void refuse(const char *format, Ts &&...values) const;
  void read(const Argument &argument, py::handle value, Inputs &inputs,
            const llvm::Twine &place = "");
  /// Where the function's own arguments hold each key of a group.
  llvm::SmallVector<std::optional<size_t>> leavesOfGroup(unsigned group);
  PreparedKey prepare(unsigned group, Inputs &inputs);
  Inputs boundInputs() const;
  bool isKey(const Argument &argument);
  size_t batchSize(llvm::ArrayRef<py::handle> values, py::handle out);
  /// The leaves of `function` hold the words of all `count` calls.
  void run(const Entry &function, Inputs &inputs, llvm::MutableArrayRef<Output> outputs,
           size_t count = 1);
  Region keep(size_t leaf, const Input &input, const py::dict &shared);

  py::object load;
  std::shared_ptr<Loaded> loaded;
  size_t index;
  std::string name;
  std::vector<Argument> arguments;
  Shape result;
  /// By leaf; empty where it is not bound.
  std::vector<Region> bound;
  /// By the program's key group.
  std::map<unsigned, PreparedKey> prepared;
  /// For the results of a batch of the size last run.
  std::vector<std::shared_ptr<Spares>> batchSpares;
};

const Entry &Callable::entry() {
  if (!loaded) loaded = load().cast<std::shared_ptr<Loaded>>();
  return loaded->entries[index];
}

template <typename... Ts> void Callable::refuse(const char *format, Ts &&...values) const {
  std::vector<llvm::StringRef> names;
  for (const Argument &argument : arguments)
    if (!argument.isBound) names.push_back(argument.name);
  raise(PyExc_TypeError, "{0}({1}) {2}", name, llvm::join(names, ", "),
        llvm::formatv(format, std::forward<Ts>(values)...).str());
}

/// One value for each argument, which is null if that is bound.
llvm::SmallVector<py::handle, 8> Callable::match(PyObject *positional, PyObject *named,
                                                 py::handle &out) {
  llvm::SmallVector<py::handle, 8> values(arguments.size());
  Py_ssize_t next = 0, given = PyTuple_GET_SIZE(positional);
  for (auto [argument, value] : llvm::zip(arguments, values))
    if (!argument.isBound && next < given) value = PyTuple_GET_ITEM(positional, next++);
  if (next < given) refuse("takes {0}, not {1}", builder::counted(next, "argument"), given);

  PyObject *key = nullptr, *value = nullptr;
  for (Py_ssize_t position = 0; named && PyDict_Next(named, &position, &key, &value);) {
    if (PyUnicode_CompareWithASCIIString(key, "out") == 0) {
      if (value != Py_None) out = value;
      continue;
    }
    auto found = llvm::find_if(
        arguments, [&](const Argument &each) { return each.key.equal(py::handle(key)); });
    if (found == arguments.end()) refuse("has no argument '{0}'", py::str(key).cast<std::string>());
    if (found->isBound || std::exchange(values[found - arguments.begin()], value))
      refuse("already has a value for '{0}'", found->name);
  }
  for (auto [argument, each] : llvm::zip(arguments, values))
    if (!argument.isBound && !each) refuse("needs a value for '{0}'", argument.name);
  return values;
}

void Callable::read(const Argument &argument, py::handle value, Inputs &inputs,
                    const llvm::Twine &place) {
  const std::vector<Leaf> &leaves = entry().arguments;
  argument.shape.forEachItem(value, llvm::Twine(name) + ": " + argument.name + place,
                             [&](size_t leaf, py::handle item, const llvm::Twine &role) {
                               inputs[leaf].add(leaves[leaf], item, role);
                             });
}

llvm::SmallVector<std::optional<size_t>> Callable::leavesOfGroup(unsigned group) {
  const std::vector<Leaf> &leaves = entry().arguments;
  return llvm::map_to_vector(loaded->keyGroups[group], [&](const Leaf &key) {
    auto found = llvm::find_if(leaves, [&](const Leaf &leaf) {
      return leaf.keyGroup == group && leaf.name == key.name && leaf.format == key.format &&
             leaf.count == key.count;
    });
    return found == leaves.end() ? std::nullopt : std::optional<size_t>(found - leaves.begin());
  });
}

/// For a key that only other functions take. Ones are valid words, and valid automorphisms.
Region standIn(const Leaf &key) {
  Region words = std::make_shared<Block>(key.bytes());
  if (!key.format.ring) std::fill_n(reinterpret_cast<int64_t *>(words.data), key.count, 1);
  return words;
}

PreparedKey Callable::prepare(unsigned group, Inputs &inputs) {
  llvm::SmallVector<Region> keys;
  for (auto [key, leaf] : llvm::zip(loaded->keyGroups[group], leavesOfGroup(group)))
    keys.push_back(leaf ? inputs[*leaf].join(key, loaded->place)
                        : standIn(key).at(loaded->place, key.bytes()));
  auto pointers =
      llvm::map_to_vector(keys, [](const Region &key) -> const void * { return key.data; });
  PreparedKey key;
  loaded->withContext(
      [&](Context &context) { return context.prepare(group, pointers).moveInto(key); });
  return key;
}

Inputs Callable::boundInputs() const {
  Inputs inputs(bound.size());
  for (auto [words, input] : llvm::zip(bound, inputs))
    if (words.block) input.add(words);
  return inputs;
}

void Callable::run(const Entry &function, Inputs &inputs, llvm::MutableArrayRef<Output> outputs,
                   size_t count) {
  llvm::SmallVector<const void *, 16> pointers;
  for (auto [leaf, spares, output] : llvm::zip(function.results, function.spares, outputs))
    pointers.push_back(output.open(leaf, spares, loaded->place, function.hasSecrets));
  // Results stay on the GPU if an operand came from there.
  Place home = Place::Host;
  for (auto [leaf, input] : llvm::zip(function.arguments, inputs)) {
    if (leaf.keyGroup) continue;
    if (loaded->place == Place::Gpu && input.isOnGpu()) home = Place::Gpu;
    pointers.push_back(input.join(leaf, loaded->place).data);
  }
  llvm::SmallVector<PreparedKey, 2> keys;
  for (unsigned group : function.keyGroups) {
    auto found = prepared.find(group);
    keys.push_back(found == prepared.end() ? prepare(group, inputs) : found->second);
    pointers.push_back(keys.back().get());
  }
  loaded->withContext([&](Context &context) { return context.call(index, pointers, count); });
  for (auto [leaf, output] : llvm::zip(function.results, outputs)) output.close(leaf, home);
}

py::object Callable::call(PyObject *positional, PyObject *named) {
  py::handle out;
  llvm::SmallVector<py::handle, 8> values = match(positional, named, out);
  const Entry &function = entry();
  Inputs inputs = boundInputs();
  for (auto [argument, value] : llvm::zip(arguments, values))
    if (value) read(argument, value, inputs);

  llvm::SmallVector<Output, 4> outputs(function.results.size());
  auto take = [&](size_t leaf) { return outputs[leaf].take(function.results[leaf]); };
  if (!out) {
    run(function, inputs, outputs);
    return result.build(take);
  }

  // As in NumPy, `out` has one entry for each result, and None asks for new memory.
  llvm::ArrayRef<Shape> parts = result.isTuple() ? llvm::ArrayRef(result.parts) : result;
  bool isSequence = PyTuple_Check(out.ptr()) || PyList_Check(out.ptr());
  bool isSpread =
      result.isTuple() ? isSequence : PyTuple_CheckExact(out.ptr()) && py::len(out) == 1;
  py::tuple targets = isSpread ? py::tuple(py::reinterpret_borrow<py::object>(out))
                               : py::tuple(py::make_tuple(out));
  if (targets.size() != parts.size())
    refuse("has {0} results, so out must be a tuple of {0}", parts.size());
  for (auto [i, part] : llvm::enumerate(parts))
    if (py::handle target = PyTuple_GET_ITEM(targets.ptr(), i); !target.is_none())
      part.forEachItem(target, llvm::Twine(name) + ": out[" + llvm::Twine(i) + "]",
                       [&](size_t leaf, py::handle item, const llvm::Twine &role) {
                         outputs[leaf].add(function.results[leaf], item, role);
                       });
  Output::checkDistinct(outputs);
  run(function, inputs, outputs);
  py::tuple returned(parts.size());
  for (auto [i, part] : llvm::enumerate(parts))
    returned[i] = targets[i].is_none() ? part.build(take) : targets[i];
  return result.isTuple() ? py::object(std::move(returned)) : returned[0];
}

bool Callable::isKey(const Argument &argument) {
  auto keys =
      llvm::map_range(llvm::seq(argument.shape.firstLeaf, argument.shape.endLeaf),
                      [&](size_t leaf) { return entry().arguments[leaf].keyGroup.has_value(); });
  if (!llvm::all_equal(keys))
    refuse("cannot run a batch, since only a part of '{0}' is a key", argument.name);
  return *keys.begin();
}

size_t Callable::batchSize(llvm::ArrayRef<py::handle> values, py::handle out) {
  std::optional<size_t> count;
  auto check = [&](py::handle value, llvm::StringRef role) {
    if (!PySequence_Check(value.ptr()))
      refuse("in a batch takes a sequence of values for '{0}', not {1}", role, typeName(value));
    if (count && *count != py::len(value))
      raise(PyExc_ValueError, "{0}: the batch has {1}, but {2} has {3}", name,
            builder::counted(*count, "item"), role, py::len(value));
    count = py::len(value);
  };
  for (auto [argument, value] : llvm::zip(arguments, values))
    if (value && !isKey(argument)) check(value, argument.name);
  if (!count) refuse("cannot run a batch, since it takes nothing but keys");
  if (out) check(out, "out");
  return *count;
}

py::object Callable::batch(const py::args &positional, const py::kwargs &named) {
  py::handle out;
  llvm::SmallVector<py::handle, 8> values = match(positional.ptr(), named.ptr(), out);
  const size_t count = batchSize(values, out);
  Entry function = entry();
  for (Leaf &leaf : llvm::concat<Leaf>(function.arguments, function.results))
    if (!leaf.keyGroup) leaf.count *= count;
  if (batchSpares.empty() || batchSpares.front()->bytes != function.results.front().bytes()) {
    batchSpares.clear();
    for (const Leaf &leaf : function.results)
      batchSpares.push_back(std::make_shared<Spares>(leaf.bytes(), loaded->place));
  }
  function.spares = batchSpares;

  Inputs inputs = boundInputs();
  llvm::SmallVector<Output, 4> outputs(function.results.size());
  for (auto [argument, value] : llvm::zip(arguments, values))
    if (value && isKey(argument))
      read(argument, value, inputs);
    else if (value)
      for (size_t i : llvm::seq(count))
        read(argument, py::object(value[py::int_(i)]), inputs, "[" + llvm::Twine(i) + "]");
  for (size_t i : llvm::seq(out ? count : 0))
    result.forEachItem(py::object(out[py::int_(i)]),
                       llvm::Twine(name) + ": out[" + llvm::Twine(i) + "]",
                       [&](size_t leaf, py::handle item, const llvm::Twine &role) {
                         outputs[leaf].add(function.results[leaf], item, role);
                       });
  Output::checkDistinct(outputs);
  if (count) run(function, inputs, outputs, count);
  if (out) return py::reinterpret_borrow<py::object>(out);
  py::list results(count);
  for (size_t i : llvm::seq(count))
    results[i] =
        result.build([&](size_t leaf) { return outputs[leaf].take(function.results[leaf]); });
  return std::move(results);
}

/// A copy of a bound leaf. Functions that take the same key share one.
Region Callable::keep(size_t leaf, const Input &input, const py::dict &shared) {
  const Leaf &own = entry().arguments[leaf];
  if (!own.keyGroup) return input.snapshot(own);
  auto leaves = leavesOfGroup(*own.keyGroup);
  py::tuple place = py::make_tuple(*own.keyGroup, llvm::find(leaves, leaf) - leaves.begin());
  if (!shared.contains(place))
    shared[place] = py::capsule(new Region(input.snapshot(own)),
                                [](void *words) { delete static_cast<Region *>(words); });
  return *py::capsule(shared[place]).get_pointer<Region>();
}

void Callable::bind(const py::dict &values, const py::dict &shared) {
  const Entry &function = entry();
  Inputs inputs(bound.size());
  for (Argument &argument : arguments) {
    if (!values.contains(argument.key)) continue;
    read(argument, values[argument.key], inputs);
    for (size_t leaf : llvm::seq(argument.shape.firstLeaf, argument.shape.endLeaf))
      bound[leaf] = keep(leaf, inputs[leaf], shared);
    argument.isBound = true;
  }
  for (unsigned group : function.keyGroups) {
    auto leaves = leavesOfGroup(group);
    if (llvm::any_of(leaves, [&](auto leaf) { return leaf && !bound[*leaf].block; })) continue;
    py::int_ number(group);
    if (shared.contains(number)) {
      prepared[group] = *py::capsule(shared[number]).get_pointer<PreparedKey>();
      continue;
    }
    prepared[group] = prepare(group, inputs);
    if (!llvm::is_contained(leaves, std::nullopt))
      shared[number] = py::capsule(new PreparedKey(prepared[group]),
                                   [](void *key) { delete static_cast<PreparedKey *>(key); });
  }
}

py::dict Callable::boundValues() const {
  py::dict values;
  std::vector<size_t> taken(bound.size());
  for (const Argument &argument : arguments)
    if (argument.isBound)
      values[argument.key] = argument.shape.build([&](size_t leaf) {
        return itemOf(loaded->entries[index].arguments[leaf], bound[leaf], taken[leaf]++);
      });
  return values;
}

/// The type's own slot, since pybind11's dispatch would take longer than a small kernel.
PyObject *callSlot(PyObject *self, PyObject *positional, PyObject *named) {
  try {
    if (Session::tracing()) {
      py::dict keywords = named ? py::reinterpret_borrow<py::dict>(named) : py::dict();
      py::object inlined = py::handle(self).attr("_inline")(py::handle(positional), keywords);
      if (!inlined.is(py::handle(Py_NotImplemented))) return inlined.release().ptr();
    }
    return py::handle(self).cast<Callable &>().call(positional, named).release().ptr();
  } catch (const abi::__forced_unwind &) {
    // Python ends its daemon threads this way.
    throw;
  } catch (...) {
    py::detail::try_translate_exceptions();
    return nullptr;
  }
}

} // namespace

void defineFunction(py::module_ &module) {
  py::class_<Callable>(module, "Function", py::custom_type_setup([](PyHeapTypeObject *type) {
                         type->ht_type.tp_call = callSlot;
                       }))
      .def(py::init<py::object, size_t, std::string, py::dict, py::handle>())
      .def("batch", &Callable::batch,
           "Runs many calls at once. Each argument but the keys is a sequence, with a value for "
           "each call.")
      .def("_bind", &Callable::bind)
      .def("_bound_values", &Callable::boundValues);
}

} // namespace hec::python
