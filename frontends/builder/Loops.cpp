// A leaf is a value with no parts. The same leaf of every item makes a column, which the loop reads
// from the array that it came from wherever its items are evenly spaced there.

#include "frontends/builder/Loops.h"

#include "compiler/Analysis/Loops.h"
#include "frontends/builder/Operators.h"

using llvm::ArrayRef;
using llvm::isa;

namespace hec::builder {
namespace {

/// A longer list is carried as an array. A shorter one's items may each take their best form.
constexpr size_t kMostCarriedApart = 8;

struct Leaf {
  Value value;
  /// The same for leaves that differ only in their places in lists.
  std::string path;
};

void flatten(Builder &builder, const Value &value, std::vector<Leaf> &leaves,
             const std::string &path = "") {
  builder.spend((value.bytes() + std::ssize(path)) / kBytesInStep);
  builder.checkItems(leaves.size());
  const std::vector<Value> *parts = partsOf(value);
  if (!parts) return leaves.push_back({value, path});
  const bool isList = value.as<Sequence>() && !value.as<Sequence>()->isTuple;
  for (auto [index, part] : llvm::enumerate(*parts))
    flatten(builder, part, leaves, isList ? path : path + "." + std::to_string(index));
}

std::vector<Leaf> leavesOf(Builder &builder, const Value &value) {
  std::vector<Leaf> leaves;
  flatten(builder, value, leaves);
  return leaves;
}

/// A value with the shape of `model`, whose leaves `next` gives in order.
Value rebuild(Builder &builder, const Value &model, llvm::function_ref<Value()> next) {
  const std::vector<Value> *parts = partsOf(model);
  if (!parts) return next();
  std::vector<Value> rebuilt;
  for (const Value &part : *parts) rebuilt.push_back(rebuild(builder, part, next));
  return withParts(builder, model, std::move(rebuilt));
}

/// `format` describes the first two parts that differ.
void checkSameShape(Builder &builder, const Value &a, const Value &b, const char *format) {
  builder.spend(1);
  const std::vector<Value> *left = partsOf(a), *right = partsOf(b);
  if (!left && !right) return;
  auto kindOf = [](const Value &value) {
    return value.as<Record>() ? value.as<Record>()->kind : nullptr;
  };
  if (!left || !right || left->size() != right->size() || kindOf(a) != kindOf(b))
    builder.fail(format, describe(a), describe(b));
  for (auto [x, y] : llvm::zip(*left, *right)) checkSameShape(builder, x, y, format);
}

constexpr const char *kUnlikeItems =
    "the items of a loop must be alike, not {0} and {1}; use a comprehension or 'for' to unroll it";
constexpr const char *kUnlikeAccumulators =
    "the accumulator starts as {0}, but the function of fold returns {1}";

/// Leaves that lie in one IR value, which is an array if there are several.
using Group = llvm::SmallVector<size_t, 1>;

/// The leaves are run-time values.
std::vector<Group> groupLeaves(ArrayRef<Leaf> leaves, size_t mostApart) {
  std::map<std::pair<llvm::StringRef, const void *>, Group> alike;
  for (auto [index, leaf] : llvm::enumerate(leaves))
    alike[{leaf.path, leaf.value.as<mlir::Value>()->getType().getAsOpaquePointer()}].push_back(
        index);
  std::vector<Group> groups;
  for (const Group &group : llvm::make_second_range(alike))
    if (group.size() > mostApart)
      groups.push_back(group);
    else
      for (size_t leaf : group) groups.push_back({leaf});
  llvm::sort(groups);
  return groups;
}

/// An encrypted vector changes its level from step to step, so loops among them are unrolled.
bool staysLoop(const Builder &builder, ArrayRef<Value> steps) {
  return builder.isInExport() && !builder.encryptedExport() && !steps.empty();
}

} // namespace

/// Builds one `poly.loop`: first its operands, then its body, then its results.
class Loop {
public:
  Loop(Builder &builder, ArrayRef<Value> steps)
      : builder(builder), steps(steps), depth(builder.frames.size()) {}
  Loop(const Loop &) = delete;
  Loop &operator=(const Loop &) = delete;
  ~Loop() { leaveBody(); }

  Value map(const Value &function) {
    findColumns();
    enterBody();
    const Value item = call(builder, function, {stepArguments()});
    const std::vector<Leaf> leaves = leavesOf(builder, item);
    for (const Leaf &leaf : leaves)
      if (!leaf.value.as<mlir::Value>())
        builder.fail(
            "the function of map gives {0}, which is no run-time value; use a comprehension",
            describe(leaf.value));
    if (leaves.empty()) return builder.list(std::vector<Value>(steps.size(), item));
    const std::vector<Group> groups = groupLeaves(leaves, 1);
    llvm::SmallVector<mlir::Value> returned;
    std::vector<std::optional<Interval>> ranges;
    for (const Group &group : groups) {
      llvm::SmallVector<mlir::Value> values = valuesOf(leaves, group);
      ranges.push_back(hold(values));
      returned.push_back(join(values));
    }
    mlir::ValueRange arrays = finish(returned);

    std::vector<Value> items;
    for (int64_t step : llvm::seq(std::ssize(steps))) {
      std::vector<mlir::Value> values(leaves.size());
      for (auto [group, array, range] : llvm::zip(groups, arrays, ranges))
        for (auto [place, leaf] : llvm::enumerate(group)) {
          values[leaf] = builder.create<poly::ExtractOp>(array, step * group.size() + place);
          if (range)
            values[leaf] = heldInteger(builder.ir, builder.location(), values[leaf], *range);
        }
      items.push_back(withLeaves(item, values));
    }
    return builder.list(std::move(items));
  }

  Value fold(const Value &function, const Value &start) {
    const std::vector<Leaf> first = leavesOf(builder, start);
    for (const Leaf &leaf : first) checkAccumulator(leaf.value);
    if (first.empty()) builder.fail("the accumulator of fold is empty");
    const std::vector<Group> groups = groupLeaves(first, kMostCarriedApart);
    for (const Group &group : groups) initial.push_back(join(valuesOf(first, group)));
    findColumns();

    enterBody();
    std::vector<Value> arguments = stepArguments();
    arguments.insert(arguments.begin(),
                     spread(start, groups, body.getArguments().take_front(groups.size())));
    const Value next = call(builder, function, {std::move(arguments)});
    checkSameShape(builder, start, next, kUnlikeAccumulators);
    std::vector<Leaf> leaves = leavesOf(builder, next);
    for (auto [leaf, old] : llvm::zip(leaves, first))
      leaf.value = asType(old.value.as<mlir::Value>()->getType(), leaf.value, old.value,
                          kUnlikeAccumulators);
    auto returned = llvm::map_to_vector(
        groups, [&](const Group &group) { return join(valuesOf(leaves, group)); });
    return spread(start, groups, finish(returned));
  }

private:
  /// Where the body finds one leaf of its items.
  struct Column {
    size_t array;
    int64_t place = 0;
    /// For integer polynomials: the lift to repeat on the element there, or else their range.
    mlir::Operation *lift = nullptr;
    std::optional<Interval> range = std::nullopt;
  };

  static llvm::SmallVector<mlir::Value> valuesOf(ArrayRef<Leaf> leaves, const Group &group) {
    return llvm::map_to_vector(group,
                               [&](size_t leaf) { return *leaves[leaf].value.as<mlir::Value>(); });
  }

  void checkAccumulator(const Value &value) const {
    const auto *runTime = value.as<mlir::Value>();
    if (!runTime || isa<poly::IntType>(runTime->getType()))
      builder.fail("the accumulator of fold holds ring elements, not {0}; write {1}",
                   describe(value), runTime ? "R(z)" : "R(0) for zero");
  }

  /// A run-time value of that type as it is, and a compile-time integer as a constant.
  mlir::Value asType(mlir::Type type, const Value &value, const Value &model, const char *format) {
    const auto *runTime = value.as<mlir::Value>();
    if (runTime && runTime->getType() == type) return *runTime;
    if (!value.asInteger()) builder.fail(format, describe(model), describe(value));
    if (!type.isInteger()) return builder.promote(type, value);
    return builder.create<poly::DataOp>(type,
                                        ArrayRef(builder.smallInteger(value, "a run-time int")));
  }

  /// Puts integer polynomials into ring elements, and returns their range.
  std::optional<Interval> hold(llvm::MutableArrayRef<mlir::Value> values) {
    auto integers = llvm::dyn_cast<poly::IntType>(values.front().getType());
    if (!integers) return std::nullopt;
    Interval range = builder.bounds.of(values.front());
    for (mlir::Value value : values) {
      const Interval own = builder.bounds.of(value);
      range = {std::min(range.low, own.low), std::max(range.high, own.high)};
    }
    const poly::ElementType ring = ringToHold(builder.context(), integers.getDegree(), range);
    for (mlir::Value &value : values) value = builder.create<poly::ReduceOp>(ring, value);
    return range;
  }

  mlir::Value join(ArrayRef<mlir::Value> values) {
    return values.size() == 1 ? builder.local(values.front()) : builder.gather(values);
  }

  mlir::Value partOf(mlir::Value whole, int64_t place) {
    return isa<poly::ArrayType>(whole.getType()) ? builder.create<poly::ExtractOp>(whole, place)
                                                 : whole;
  }

  Value withLeaves(const Value &model, ArrayRef<mlir::Value> values) {
    return rebuild(builder, model, [&] { return values.consume_front(); });
  }

  Value spread(const Value &model, ArrayRef<Group> groups, mlir::ValueRange wholes) {
    std::vector<mlir::Value> values(leavesOf(builder, model).size());
    for (auto [group, whole] : llvm::zip(groups, wholes))
      for (auto [place, leaf] : llvm::enumerate(group))
        values[leaf] = partOf(whole, static_cast<int64_t>(place));
    return withLeaves(model, values);
  }

  void findColumns() {
    std::vector<std::vector<Value>> all(leavesOf(builder, steps.front()).size());
    for (const Value &step : steps) {
      checkSameShape(builder, steps.front(), step, kUnlikeItems);
      for (auto [column, leaf] : llvm::zip(all, leavesOf(builder, step)))
        column.push_back(leaf.value);
    }
    for (const std::vector<Value> &column : all) columns.push_back(columnOf(column));
  }

  Column addArray(mlir::Value array) {
    arrays.push_back(array);
    return {arrays.size() - 1};
  }

  Column columnOf(ArrayRef<Value> leaves) {
    const Value *model = llvm::find_if(leaves, [](const Value &leaf) { return !leaf.asInteger(); });
    if (model == leaves.end()) {
      auto words = llvm::map_to_vector(leaves, [&](const Value &leaf) {
        return builder.smallInteger(leaf, "an item that becomes a run-time int");
      });
      return addArray(builder.create<poly::DataOp>(
          poly::repeated(builder.ir.getI64Type(), std::ssize(words)), words));
    }
    if (!model->as<mlir::Value>())
      builder.fail("a loop runs over polynomials and integers, not {0}; use a comprehension or "
                   "'for' to unroll it",
                   describe(*model));
    auto values = llvm::map_to_vector(leaves, [&](const Value &leaf) {
      return asType(model->as<mlir::Value>()->getType(), leaf, *model, kUnlikeItems);
    });
    mlir::Operation *lift = takeOffLifts(values);
    std::optional<Interval> range = hold(values);
    std::optional<Column> spaced = findSpaced(values);
    Column column = spaced ? *spaced : addArray(builder.gather(values));
    column.lift = lift;
    column.range = std::move(range);
    return column;
  }

  /// If all values are the same lift of an element, leaves the elements and returns a lift.
  static mlir::Operation *takeOffLifts(llvm::MutableArrayRef<mlir::Value> values) {
    mlir::Operation *lift = values.front().getDefiningOp();
    auto isAlike = [&](mlir::Value value) {
      mlir::Operation *op = value.getDefiningOp();
      return op && op->getName() == lift->getName() &&
             op->getAttrDictionary() == lift->getAttrDictionary() &&
             op->getOperand(0).getType() == lift->getOperand(0).getType();
    };
    if (!llvm::isa_and_present<poly::CenteredOp, poly::UnsignedOp, poly::FastLiftOp>(lift) ||
        !llvm::all_of(values, isAlike))
      return nullptr;
    for (mlir::Value &value : values) value = value.getDefiningOp()->getOperand(0);
    return lift;
  }

  std::optional<Column> findSpaced(ArrayRef<mlir::Value> values) {
    auto head = values.front().getDefiningOp<poly::ExtractOp>();
    auto indexOf = [&](mlir::Value value) -> int64_t {
      auto item = value.getDefiningOp<poly::ExtractOp>();
      return item && item.getArray() == head.getArray() ? item.getIndexAttr().getInt() : -1;
    };
    if (!head || values.size() == 1) return std::nullopt;
    const int64_t first = indexOf(values[0]), stride = indexOf(values[1]) - first;
    const int64_t length = stride * std::ssize(values), size = head.getArray().getType().getSize();
    if (stride < 1 || length > size) return std::nullopt;
    for (auto [step, value] : llvm::enumerate(values))
      if (indexOf(value) != first + stride * static_cast<int64_t>(step)) return std::nullopt;
    const int64_t start = std::min(first - first % stride, size - length);
    auto [run, isNew] = runs.try_emplace({head.getArray(), start, stride}, arrays.size());
    if (isNew) addArray(builder.runOf(head.getArray(), start, length));
    return Column{run->second, first - start};
  }

  void enterBody() {
    // Naming the body looks at every function.
    builder.spend(std::ssize(builder.module.getBody()->getOperations()));
    const mlir::Location loc = builder.nextOperationLocation();
    auto owner = llvm::cast<mlir::func::FuncOp>(builder.frames.front().block->getParentOp());
    body = createLoopBody(loc, (owner.getName() + ".body").str());
    mlir::SymbolTable(builder.module).insert(body);
    for (mlir::Value value : initial) body.front().addArgument(value.getType(), loc);
    for (mlir::Value array : arrays) {
      const int64_t stride = poly::itemCountOf(array.getType()) / std::ssize(steps);
      mlir::Type item = poly::itemTypeOf(array.getType());
      body.front().addArgument(stride == 1 ? item : poly::repeated(item, stride), loc);
    }
    builder.frames.emplace_back(&body.front());
    builder.ir.setInsertionPointToEnd(&body.front());
  }

  void leaveBody() {
    builder.frames.erase(builder.frames.begin() + static_cast<ptrdiff_t>(depth),
                         builder.frames.end());
    builder.ir.setInsertionPointToEnd(builder.frames.back().block);
  }

  std::vector<Value> stepArguments() {
    llvm::SmallVector<mlir::Value> values;
    for (const Column &column : columns) {
      mlir::Value value = partOf(body.getArgument(initial.size() + column.array), column.place);
      if (column.range) value = heldInteger(builder.ir, builder.location(), value, *column.range);
      if (column.lift) {
        mlir::Operation *lift = builder.ir.clone(*column.lift);
        lift->setOperand(0, value);
        value = lift->getResult(0);
      }
      values.push_back(value);
    }
    return *partsOf(withLeaves(steps.front(), values));
  }

  mlir::ValueRange finish(mlir::ValueRange returned) {
    const mlir::Location loc = builder.location();
    mlir::func::ReturnOp::create(builder.ir, loc, returned);
    body.setType(builder.ir.getFunctionType(body.front().getArgumentTypes(), returned.getTypes()));
    const llvm::SmallVector<mlir::Value> captured = std::move(builder.frames.back().captured);
    leaveBody();
    llvm::SmallVector<mlir::Type> types(returned.getTypes());
    for (mlir::Type &type : llvm::drop_begin(types, initial.size()))
      type = poly::repeated(type, std::ssize(steps));
    return poly::LoopOp::create(builder.ir, loc, types, body.getName(), steps.size(), initial,
                                arrays, captured)
        .getResults();
  }

  Builder &builder;
  /// A tuple of arguments for each.
  ArrayRef<Value> steps;
  size_t depth;
  mlir::func::FuncOp body;
  llvm::SmallVector<mlir::Value> initial, arrays;
  std::vector<Column> columns;
  /// The place in `arrays` of a run of an array, by its start and its stride.
  llvm::DenseMap<std::tuple<mlir::Value, int64_t, int64_t>, size_t> runs;
};

Value map(Builder &builder, ArrayRef<Value> arguments) {
  if (arguments.size() < 2) builder.fail("map takes a function and at least one array");
  const std::vector<Value> steps = builder.zip("map", arguments.drop_front());
  if (staysLoop(builder, steps)) return Loop(builder, steps).map(arguments[0]);
  std::vector<Value> items;
  items.reserve(steps.size());
  for (const Value &step : steps) items.push_back(call(builder, arguments[0], {*partsOf(step)}));
  return builder.list(std::move(items));
}

Value fold(Builder &builder, ArrayRef<Value> arguments) {
  if (arguments.size() < 3)
    builder.fail("fold takes a function, the first accumulator and at least one array");
  const std::vector<Value> steps = builder.zip("fold", arguments.drop_front(2));
  if (staysLoop(builder, steps)) return Loop(builder, steps).fold(arguments[0], arguments[1]);
  Value accumulator = arguments[1];
  for (const Value &step : steps) {
    std::vector<Value> passed = *partsOf(step);
    passed.insert(passed.begin(), accumulator);
    accumulator = call(builder, arguments[0], {std::move(passed)});
  }
  return accumulator;
}

} // namespace hec::builder
