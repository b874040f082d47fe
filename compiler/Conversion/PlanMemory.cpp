// Rewrites each host function over buffers: its results', its operands', then its prepared keys'.
// Whatever computes a result writes it in place; every other array gets a stretch of the workspace
// for as long as it lives. A loop's body is planned in its place, inside an `scf.for`.

#include "compiler/Analysis/Loops.h"
#include "compiler/Conversion/Accesses.h"
#include "compiler/Conversion/Sizes.h"
#include "compiler/Conversion/TablePlanner.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_PLANMEMORY
#include "compiler/Passes.h.inc"

namespace {

using kernel::KernelDialect;
using rns::RNSDialect;

/// First fit.
class Workspace {
public:
  int64_t take(int64_t bytes) {
    int64_t start = 0;
    for (auto [first, end] : taken) {
      if (start + bytes <= first) break;
      start = end;
    }
    peak = std::max(peak, taken[start] = alignToLine(start + bytes));
    return start;
  }
  void release(int64_t start) { taken.erase(start); }

  int64_t peak = 0;

private:
  std::map<int64_t, int64_t> taken;
};

/// The start of each result of a preparer within the prepared key, and then its end. Those of the
/// constants count from the start of the tables.
using KeyLayouts = std::map<int64_t, SmallVector<int64_t>>;

/// A value's bytes are those of `owner` from `offset` on.
struct Part {
  Value owner;
  int64_t offset = 0;
};

class FunctionPlanner {
public:
  FunctionPlanner(func::FuncOp function, SymbolTable &symbols, TablePlanner &tables,
                  const KeyLayouts &keys)
      : function(function), body(function.front()), symbols(symbols), tables(tables), keys(keys),
        builder(function.getLoc(), function.getContext()) {}

  /// Returns the bytes of workspace.
  int64_t run() {
    builder.createBlock(&function.getBody(), function.getBody().end());
    placeArguments();
    plan(body, results);
    func::ReturnOp::create(builder);
    markInPlace();
    if (hasSecrets(function)) {
      function->setAttr(KernelDialect::kSecret, builder.getUnitAttr());
      // No more than this needs wiping.
      function->setAttr(KernelDialect::kWorkspaceBytes, builder.getI64IntegerAttr(workspace.peak));
    }
    function.setType(builder.getFunctionType(builder.getBlock()->getArgumentTypes(), {}));
    function.removeResAttrsAttr();
    function.setAllArgAttrs(llvm::map_to_vector(
        attributes, [&](NamedAttrList &list) { return list.getDictionary(builder.getContext()); }));
    body.dropAllReferences();
    body.erase();
    return workspace.peak;
  }

private:
  /// Rewrites a block whose arguments have their places, so that its results end up in `targets`.
  void plan(Block &block, ArrayRef<Part> targets) {
    findOwners(block, targets);
    for (Operation &op : block) {
      builder.setLoc(op.getLoc());
      if (&block == &body) accesses.advance();
      if (isa<func::ReturnOp>(op))
        for (auto [value, part] : llvm::zip(op.getOperands(), targets))
          copyUnlessThere(value, part);
      else
        rewrite(&op);
      for (Value dead : lastUses.lookup(&op))
        if (auto start = starts.find(dead); start != starts.end()) workspace.release(start->second);
    }
  }

  void planLoop(poly::LoopOp loop) {
    Block &block = calleeOf(loop).front();
    const int64_t count = loop.getCountAttr().getInt();
    SmallVector<Value> inputs, outputs;
    for (OpOperand &operand : loop->getOpOperands()) inputs.push_back(read(operand));
    for (auto [number, result] : llvm::enumerate(loop.getResults())) {
      outputs.push_back(loop.carries(number) ? bufferAt({result}, words()) : write(result));
      if (loop.carries(number))
        copy(outputs.back(), inputs[number], sizeOf(loop.getOperand(number)));
    }

    auto index = [&](int64_t value) { return arith::ConstantIndexOp::create(builder, value); };
    Value first = index(0), last = index(count), one = index(1);
    auto steps = scf::ForOp::create(builder, first, last, one);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(steps.getBody());
    Value step = steps.getInductionVar();
    Value half = arith::AndIOp::create(builder, step, one),
          other = arith::XOrIOp::create(builder, half, one);
    auto item = [&](Value buffer, Value at, int64_t bytes) {
      return Part{kernel::ItemOp::create(builder, words(), buffer, at, bytes)};
    };
    for (auto [number, argument] : llvm::enumerate(block.getArguments())) {
      const int64_t bytes = sizes[argument] =
          sizeOf(loop.getOperand(number)) / (loop.steps(number) ? count : 1);
      parts[argument] = loop.carries(number) ? item(outputs[number], half, stepBytes(loop, number))
                        : loop.steps(number) ? item(inputs[number], step, bytes)
                                             : Part{inputs[number]};
    }
    SmallVector<Part> targets;
    for (auto [number, output] : llvm::enumerate(outputs))
      targets.push_back(item(output, loop.carries(number) ? other : step, stepBytes(loop, number)));
    plan(block, targets);
  }

  /// Also for an argument, whose type may not tell.
  int64_t sizeOf(Value value) const {
    return sizes.contains(value) ? sizes.at(value) : bytesOf(value);
  }

  Value addParameter(StringRef role, int64_t bytes, Attribute name) {
    NamedAttrList &list = attributes.emplace_back();
    list.set(KernelDialect::kRole, builder.getStringAttr(role));
    list.set(KernelDialect::kBytes, builder.getI64IntegerAttr(bytes));
    auto label = name ? cast<StringAttr>(name) : builder.getStringAttr(role);
    return builder.getBlock()->addArgument(words(), NameLoc::get(label));
  }

  Value addParameter(StringRef role, Type type, Attribute name) {
    Value buffer = addParameter(role, poly::boundaryBytes(type), name);
    if (poly::boundaryWordBits(type) == 32)
      attributes.back().set(KernelDialect::kNarrow, builder.getUnitAttr());
    return buffer;
  }

  MemRefType words() { return kernel::bufferOf(builder.getI64Type()); }

  Value allTables() { return kernel::BufferOp::create(builder, words(), kernel::Space::Tables, 0); }

  void placeArguments() {
    if (std::optional<int64_t> group = preparedGroupOf(function)) {
      ArrayRef<int64_t> layout = keys.at(*group);
      Value key = group == kConstantGroup
                      ? allTables()
                      : addParameter("result", layout.back(), builder.getStringAttr("prepared"));
      for (int64_t start : layout.drop_back()) results.push_back({key, start});
    } else {
      for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
        results.push_back({addParameter("result", type,
                                        function.getResultAttr(index, poly::PolyDialect::kName))});
    }
    auto slotOf = [&](BlockArgument argument) {
      return function.getArgAttrOfType<DenseI64ArrayAttr>(argument.getArgNumber(),
                                                          RNSDialect::kPrepared);
    };
    for (BlockArgument argument : body.getArguments())
      if (!slotOf(argument))
        parts[argument] = {
            addParameter("operand", argument.getType(),
                         function.getArgAttr(argument.getArgNumber(), poly::PolyDialect::kName))};
    auto groups = function->getAttrOfType<DenseI64ArrayAttr>(RNSDialect::kKeyGroups);
    DenseMap<int64_t, Value> prepared;
    for (int64_t group : groups ? groups.asArrayRef() : ArrayRef<int64_t>()) {
      prepared[group] = addParameter("key", keys.at(group).back(), nullptr);
      attributes.back().set(KernelDialect::kKeyGroup, builder.getI64IntegerAttr(group));
    }
    for (BlockArgument argument : body.getArguments())
      if (auto slot = slotOf(argument)) {
        ArrayRef<int64_t> bounds = ArrayRef(keys.at(slot[0])).slice(slot[1], 2);
        parts[argument] = {slot[0] == kConstantGroup ? allTables() : prepared.at(slot[0]),
                           bounds[0]};
        if (!hasBoundaryLayout(argument)) sizes[argument] = bounds[1] - bounds[0];
      }
  }

  /// Has `value` computed straight into `part`, unless it already has a home.
  void steer(Value value, Part part) {
    Operation *op = value.getDefiningOp();
    if (isCarried(value) ||
        !isa_and_present<kernel::PublishOp, kernel::LaunchOp, poly::FallbackOp, poly::PackOp,
                         poly::LoopOp, kernel::ConcatOp>(op) ||
        !parts.try_emplace(value, part).second ||
        !isa<kernel::PublishOp, poly::PackOp, kernel::ConcatOp>(op))
      return;
    for (Value item : op->getOperands()) {
      steer(item, part);
      part.offset += bytesOf(item);
    }
  }

  void findOwners(Block &block, ArrayRef<Part> targets) {
    for (auto [value, part] : llvm::zip(block.getTerminator()->getOperands(), targets))
      steer(value, part);
    for (Operation &op : llvm::reverse(block))
      for (Value result : op.getResults()) steer(result, {result});
    DenseMap<Value, Operation *> lastUse;
    for (Operation &op : block) {
      if (auto loop = dyn_cast<poly::LoopOp>(op))
        for (OpResult result : loop.getResults().take_front(loop.getInitial().size()))
          parts[result] = {result,
                           loop.getCount() % 2 ? stepBytes(loop, result.getResultNumber()) : 0};
      // Its table stands just before it.
      if (isa<poly::DataOp>(op)) parts[op.getResult(0)] = {op.getPrevNode()->getResult(0)};
      if (isa<kernel::TableOp, kernel::FlagOp, arith::ConstantOp>(op))
        parts[op.getResult(0)] = {op.getResult(0)};
      if (auto view = dyn_cast<kernel::ViewOp>(op))
        alias(view, view.getInput(),
              static_cast<int64_t>(view.getFirst()) * rowBytes(view, view.getType()));
      if (auto amount = dyn_cast<kernel::AmountOp>(op)) alias(amount, amount.getInput(), 0);
      if (auto run = dyn_cast<poly::ExtractOp>(op)) {
        const int64_t bytes = sizeOf(run.getArray()) / run.getArray().getType().getSize();
        alias(run, run.getArray(), run.getIndexAttr().getInt() * bytes);
        sizes[run] = bytes * poly::itemCountOf(run.getType());
      }
      for (Value value :
           llvm::concat<Value>(ValueRange(op.getOperands()), ValueRange(op.getResults())))
        lastUse[parts.at(value).owner] = &op;
    }
    for (auto [owner, op] : lastUse) lastUses[op].push_back(owner);
  }

  void alias(Value value, Value whole, int64_t offset) {
    Part part = parts.at(whole);
    parts[value] = {part.owner, part.offset + offset};
  }

  Value bufferAt(Part part, MemRefType type) {
    if (auto table = part.owner.getDefiningOp<kernel::TableOp>())
      return kernel::BufferOp::create(builder, type, kernel::Space::Tables,
                                      tables.offsetOf(table) + part.offset);
    if (isa<MemRefType>(part.owner.getType()) && !part.owner.getDefiningOp<kernel::FlagOp>()) {
      if (part.offset == 0 && type == words()) return part.owner;
      return kernel::OffsetOp::create(builder, type, part.owner, part.offset);
    }
    if (std::optional<int64_t> number = getConstantIntValue(part.owner))
      return tables.constantWords(builder, "number", *number);
    if (!starts.contains(part.owner)) starts[part.owner] = workspace.take(roomFor(part.owner));
    return kernel::BufferOp::create(builder, type, kernel::Space::Workspace,
                                    starts[part.owner] + part.offset);
  }

  /// What a launch or a call passes for `value`.
  Value pass(Value value) {
    if (value.getType().isIndex()) return builder.clone(*value.getDefiningOp())->getResult(0);
    Part part = parts.at(value);
    if (auto array = dyn_cast<kernel::ArrayType>(value.getType()))
      return bufferAt(part, kernel::bufferOf(array.getWord()));
    return bufferAt(part,
                    isa<MemRefType>(value.getType()) ? cast<MemRefType>(value.getType()) : words());
  }

  /// Only the tasks of a kernel along rows tell where a view ends.
  Value read(OpOperand &use) {
    const Part part = parts.at(use.get());
    Accesses::Read access = {.first = part.offset, .bytes = INT64_MAX};
    auto launch = dyn_cast<kernel::LaunchOp>(use.getOwner());
    if (auto array = dyn_cast<kernel::ArrayType>(use.get().getType()); array && launch) {
      auto kernel = symbols.lookup<func::FuncOp>(launch.getCallee());
      access.byRow = kernel->getAttr(KernelDialect::kTasks) == builder.getStringAttr("residue");
      if (access.byRow) access.bytes = launch.getTasksAttr().getInt() * rowBytes(launch, array);
      if (auto mask =
              kernel.getArgAttrOfType<IntegerAttr>(use.getOperandNumber(), KernelDialect::kInPlace))
        access.before = mask.getInt();
    }
    accesses.read(part.owner, access);
    return pass(use.get());
  }

  Value write(OpResult value) {
    const Part part = parts.at(value);
    accesses.write(part.owner, {part.offset, sizeOf(value), value.getResultNumber()});
    return pass(value);
  }

  void copyUnlessThere(Value value, Part part) {
    const Part own = parts.at(value);
    if (own.owner == part.owner && own.offset == part.offset) return;
    const int64_t bytes = sizeOf(value);
    accesses.read(own.owner, {own.offset, bytes});
    accesses.write(part.owner, {.first = part.offset,
                                .bytes = bytes,
                                .twin = own.offset == part.offset ? own.owner : nullptr});
    Value to = bufferAt(part, words());
    copy(to, pass(value), bytes);
  }

  void copy(Value to, Value from, int64_t bytes) {
    callRuntime(builder, symbols, "hec_copy",
                {to, from, arith::ConstantIndexOp::create(builder, bytes)});
  }

  void rewrite(Operation *op) {
    SmallVector<Value> inputs, outputs;
    if (isa<kernel::LaunchOp, poly::FallbackOp>(op)) {
      for (OpOperand &operand : op->getOpOperands()) inputs.push_back(read(operand));
      for (OpResult result : op->getResults()) outputs.push_back(write(result));
    }
    if (auto launch = dyn_cast<kernel::LaunchOp>(op)) {
      inputs.append(outputs);
      kernel::LaunchOp::create(builder, TypeRange(), launch.getCallee(), inputs, launch.getTasks(),
                               launch.getCost())
          .setConditional(launch.getConditional());
    } else if (auto flag = dyn_cast<kernel::FlagOp>(op)) {
      Value word = bufferAt({flag}, words());
      copy(word, bufferAt({flag.getZero()}, words()), bytesOf(flag));
    } else if (auto call = dyn_cast<poly::FallbackOp>(op)) {
      outputs.append(inputs);
      func::CallOp::create(builder, call.getCallee(), TypeRange(), outputs);
    } else if (auto amount = dyn_cast<kernel::AmountOp>(op); amount && amount.getOdd()) {
      callRuntime(builder, symbols, "hec_require_odd", read(amount.getInputMutable()));
    } else if (isa<poly::PackOp, kernel::ConcatOp>(op)) {
      Part part = parts.at(op->getResult(0));
      for (Value item : op->getOperands()) {
        copyUnlessThere(item, part);
        part.offset += bytesOf(item);
      }
    } else if (auto loop = dyn_cast<poly::LoopOp>(op)) {
      planLoop(loop);
    }
  }

  /// Gives each operand a bit for each of the first 64 results that may lie over it.
  void markInPlace() {
    for (BlockArgument operand : body.getArguments()) {
      if (function.getArgAttr(operand.getArgNumber(), RNSDialect::kPrepared)) continue;
      auto buffer = cast<BlockArgument>(parts.at(operand).owner);
      uint64_t mask = 0;
      for (auto [bit, type, result] : llvm::zip(llvm::seq(64), function.getResultTypes(), results))
        if (accesses.mayOverwrite(buffer, result.owner, type == operand.getType() ? type : nullptr))
          mask |= uint64_t{1} << bit;
      if (mask)
        attributes[buffer.getArgNumber()].set(
            KernelDialect::kInPlace, builder.getI64IntegerAttr(static_cast<int64_t>(mask)));
    }
  }

  func::FuncOp function;
  Block &body;
  SymbolTable &symbols;
  TablePlanner &tables;
  const KeyLayouts &keys;
  ImplicitLocOpBuilder builder;
  SmallVector<NamedAttrList, 0> attributes;
  SmallVector<Part> results;
  DenseMap<Value, Part> parts;
  DenseMap<Operation *, SmallVector<Value, 2>> lastUses;
  Accesses accesses;
  DenseMap<Value, int64_t> starts, sizes;
  Workspace workspace;
};

void addTable(poly::DataOp data) {
  OpBuilder builder(data);
  SmallVector<int64_t> words(data.getWords());
  if (words.empty()) words.push_back(0);
  kernel::TableOp::create(builder, data.getLoc(), kernel::bufferOf(builder.getI64Type()), "words",
                          words, ArrayRef<int64_t>(), words.size(),
                          llvm::divideCeil(poly::boundaryBytes(data.getType()), sizeof(int64_t)));
}

struct PlanMemory : impl::PlanMemoryBase<PlanMemory> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    SmallVector<func::FuncOp> functions = hostFunctions(module);
    llvm::erase_if(functions, isLoopBody);
    module.walk(addTable);
    TablePlanner tables(symbols);
    KeyLayouts keys;
    for (func::FuncOp function : functions)
      if (std::optional<int64_t> group = preparedGroupOf(function)) {
        const bool inTables = group == kConstantGroup;
        SmallVector<int64_t> &layout = keys[*group] = {
            inTables ? module->getAttrOfType<IntegerAttr>(KernelDialect::kTableBytes).getInt() : 0};
        for (Value stored : function.front().getTerminator()->getOperands())
          layout.push_back(layout.back() + alignToLine(bytesOf(stored)));
        if (inTables)
          module->setAttr(KernelDialect::kTableBytes,
                          Builder(module).getI64IntegerAttr(layout.back()));
      }
    int64_t peak = 0;
    for (func::FuncOp function : functions)
      peak = std::max(peak, FunctionPlanner(function, symbols, tables, keys).run());
    eraseUnusedBodies(module);
    getOperation()->setAttr(KernelDialect::kWorkspaceBytes,
                            Builder(&getContext()).getI64IntegerAttr(peak));
  }
};

} // namespace
} // namespace hec
