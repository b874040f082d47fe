// First an order that keeps few rows alive and reaches the keys early. Then, as far as the memory
// file has room, instructions move up: one that takes a row that has arrived, so that the link
// stays busy; other work, while a row is late; and the same work on the other residue units.

#include "compiler/Targets/HLS/Microcode.h"
#include "compiler/Targets/HLS/Passes.h"
#include "compiler/Targets/HLS/Timeline.h"

#include <set>

using namespace mlir;

namespace hec::hls {
#define GEN_PASS_DEF_SCHEDULEINSTRUCTIONS
#include "compiler/Targets/HLS/Passes.h.inc"

namespace {

/// How far ahead an instruction may be taken from.
constexpr int kLookahead = 1024;

struct Node {
  InstructionOp op;
  Work work;
  int unit;
  bool needsScratch;
  /// Rows, each once.
  std::vector<int> inputs = {}, outputs = {};
  int team = 0;
};

bool canJoin(Opcode opcode) { return unitFor(opcode) == Unit::Residue && !usesStream(opcode); }

struct RowUse {
  int unit, maker;
  std::vector<int> users = {};
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<RowUse> rows;
  int units;
  /// Nodes that do the same on different units, and that are best run together.
  std::vector<std::vector<int>> teams = {};

  bool usesUnit(ArrayRef<int> some, int unit) const {
    return llvm::any_of(some, [&](int node) { return nodes[node].unit == unit; });
  }
};

/// The rows that are alive, and the instructions that could run, as a program goes on.
class Progress {
public:
  explicit Progress(const Graph &graph) : live(graph.units), graph(graph) {
    for (const RowUse &row : graph.rows) unread.push_back(std::ssize(row.users));
    for (const Node &node : graph.nodes) missing.push_back(std::ssize(node.inputs));
    done.resize(graph.nodes.size());
  }

  bool isReady(int node) const { return !done[node] && missing[node] == 0; }

  /// The rows of its unit while it runs.
  int needOf(const Node &node) const {
    return live[node.unit] + std::ssize(node.outputs) + node.needsScratch;
  }

  /// How it changes the rows of its unit.
  int growthOf(const Node &node) const {
    int growth = std::ssize(node.outputs);
    for (int row : node.inputs) growth -= unread[row] == 1 && graph.rows[row].unit == node.unit;
    return growth;
  }

  /// Counts its rows, and leaves what is ready as it is.
  void count(const Node &node) {
    for (int row : node.inputs) live[graph.rows[row].unit] -= --unread[row] == 0;
    for (int row : node.outputs) live[node.unit] += !graph.rows[row].users.empty();
  }

  void run(int index) {
    const Node &node = graph.nodes[index];
    peak = std::max(peak, needOf(node));
    count(node);
    done[index] = true;
    for (int row : node.outputs)
      for (int user : graph.rows[row].users) --missing[user];
  }

  std::vector<int> live;
  std::vector<bool> done;
  int peak = 0;

private:
  const Graph &graph;
  std::vector<int> unread, missing;
};

/// Depth first, a team at a time. Whatever then needs no more rows than it frees runs at once.
class LeanOrder {
public:
  explicit LeanOrder(const Graph &graph) : graph(graph), progress(graph) {
    for (auto [index, node] : llvm::enumerate(graph.nodes))
      if (readsStream(node.work.opcode) && !node.inputs.empty()) visit(index);
    for (auto [index, node] : llvm::enumerate(graph.nodes))
      if (node.outputs.empty()) visit(index);
  }

  int peak() const { return progress.peak; }

  std::vector<int> order;

private:
  ArrayRef<int> teamOf(int index) const { return graph.teams[graph.nodes[index].team]; }

  void visit(int index) {
    for (int member : teamOf(index))
      for (int row : graph.nodes[member].inputs)
        if (!progress.done[graph.rows[row].maker]) visit(graph.rows[row].maker);
    if (!progress.done[index]) run(teamOf(index));
  }

  void run(ArrayRef<int> team) {
    llvm::append_range(order, team);
    for (int member : team) progress.run(member);
    auto isFree = [&](int node) {
      return progress.isReady(node) && progress.growthOf(graph.nodes[node]) <= 0;
    };
    for (int member : team)
      for (int row :
           llvm::concat<const int>(graph.nodes[member].inputs, graph.nodes[member].outputs))
        for (int user : graph.rows[row].users)
          if (llvm::all_of(teamOf(user), isFree)) run(teamOf(user));
  }

  const Graph &graph;
  Progress progress;
};

/// The prime whose tables each unit holds, where it reduces by windows.
class Windows {
public:
  explicit Windows(const Coprocessor &chip) : inUse(chip.reduction == "window") {}

  /// Whether its unit must fill them first.
  bool switchTo(const Node &node) {
    InstructionOp op = node.op;
    const Opcode opcode = op.getOpcode();
    const Unit unit = unitFor(opcode);
    if (!inUse || !op.getModulus() || unit == Unit::Permutation || opcode == Opcode::Load ||
        opcode == Opcode::Store)
      return false;
    uint64_t &held = primes[{unit, unit == Unit::Residue ? node.unit : 0}];
    return std::exchange(held, op.getModulus()) != op.getModulus();
  }

private:
  bool inUse;
  std::map<std::pair<Unit, int>, uint64_t> primes;
};

class Overlap {
public:
  Overlap(const Graph &graph, const Coprocessor &chip, ArrayRef<int> order, int rows)
      : graph(graph), rest(order.rbegin(), order.rend()), rows(rows), progress(graph),
        timeline(chip), windows(chip) {
    while (!rest.empty()) addBundle();
  }

  int64_t cycles() const { return timeline.end(); }
  int peak() const { return progress.peak; }

  std::vector<std::vector<int>> bundles;
  /// The nodes that fill their unit's tables.
  std::vector<int> filling;

private:
  using Filter = function_ref<bool(const Node &)>;

  void addBundle() {
    auto streams = [](const Node &node) { return readsStream(node.work.opcode); };
    const Node &next = graph.nodes[rest.back()];
    std::optional<int> first;
    if (!timeline.isLate(0))
      first = take(streams);
    else if (streams(next) && timeline.isLate(next.work.busy))
      first = take([&](const Node &node) { return !streams(node); });
    if (!first) first = take([](const Node &) { return true; });

    std::vector<int> &bundle = bundles.emplace_back(1, *first);
    const Work work = graph.nodes[*first].work;
    if (canJoin(work.opcode)) widen(bundle);
    const size_t filled = filling.size();
    llvm::copy_if(bundle, std::back_inserter(filling),
                  [&](int node) { return windows.switchTo(graph.nodes[node]); });
    if (filling.size() > filled) timeline.run(kWindowWork);
    timeline.run(work);
  }

  /// Adds the same work on the other residue units.
  void widen(std::vector<int> &bundle) {
    const Opcode opcode = graph.nodes[bundle.front()].work.opcode;
    auto joins = [&](const Node &node) {
      return node.work.opcode == opcode && !graph.usesUnit(bundle, node.unit);
    };
    while (std::ssize(bundle) < graph.units) {
      const std::optional<int> another = take(joins);
      if (!another) break;
      bundle.push_back(*another);
    }
  }

  /// Runs the earliest wanted instruction that is ready, and that leaves room for those it passes.
  std::optional<int> take(Filter wanted) {
    const int size = std::ssize(rest);
    std::vector<int> needs(graph.units);
    int passed = size;
    std::optional<int> found;
    for (int place = size - 1; place >= std::max(0, size - kLookahead) && !found; --place) {
      const Node &node = graph.nodes[rest[place]];
      if (!progress.isReady(rest[place]) || !wanted(node)) continue;
      if (progress.needOf(node) > rows) continue;
      const int growth = progress.growthOf(node);
      if (growth > 0) raise(needs, passed, place);
      if (growth <= 0 || needs[node.unit] + growth <= rows) found = place;
    }
    if (!found) return std::nullopt;
    const int index = rest[*found];
    rest.erase(rest.begin() + *found);
    progress.run(index);
    return index;
  }

  /// Raises `needs` to the most rows that each unit needs before `place`.
  void raise(std::vector<int> &needs, int &passed, int place) {
    if (passed == std::ssize(rest)) ahead.emplace(progress);
    for (; passed - 1 > place; --passed) {
      const Node &node = graph.nodes[rest[passed - 1]];
      needs[node.unit] = std::max(needs[node.unit], ahead->needOf(node));
      ahead->count(node);
    }
  }

  const Graph &graph;
  /// The last is the next.
  std::vector<int> rest;
  int rows;
  Progress progress;
  std::optional<Progress> ahead;
  Timeline timeline;
  Windows windows;
};

Work estimate(InstructionOp op, const Coprocessor &chip, const Microcode &microcode) {
  const Opcode opcode = op.getOpcode();
  if (unitFor(opcode) != Unit::Residue) return {opcode, 1, iterationsOutsidePasses(op, chip)};
  Work work = {opcode, std::ssize(microcode.passesOf(opcode)), 0};
  for (const MicroPass &pass : microcode.passesOf(opcode)) work.busy += pass.iterations;
  return work;
}

/// The rows of one operation follow each other. At one depth, none can depend on another.
void formTeams(Graph &graph) {
  std::vector<int> depths(graph.nodes.size());
  std::map<std::pair<Opcode, int>, int> open;
  for (auto [index, node] : llvm::enumerate(graph.nodes)) {
    for (int row : node.inputs)
      depths[index] = std::max(depths[index], depths[graph.rows[row].maker] + 1);
    auto [team, isNew] = open.try_emplace({node.work.opcode, depths[index]});
    if (isNew || !canJoin(node.work.opcode) ||
        graph.usesUnit(graph.teams[team->second], node.unit)) {
      team->second = std::ssize(graph.teams);
      graph.teams.emplace_back();
    }
    graph.teams[node.team = team->second].push_back(index);
  }
}

Graph graphOf(func::FuncOp program, const Coprocessor &chip, const Microcode &microcode,
              ArrayRef<uint64_t> primes) {
  Graph graph = {.nodes = {}, .rows = {}, .units = static_cast<int>(chip.units)};
  DenseMap<Value, int> numbers;
  int64_t limbs = 0;
  for (InstructionOp op : program.getOps<InstructionOp>()) {
    const int index = std::ssize(graph.nodes);
    Node node = {op, estimate(op, chip, microcode), 0, microcode.needsScratch(op.getOpcode())};
    for (Value input : op.getInputs())
      if (const int row = numbers.at(input); !llvm::is_contained(node.inputs, row)) {
        node.inputs.push_back(row);
        graph.rows[row].users.push_back(index);
      }
    // A prime's rows stay with its unit. Limbs go to each unit in turn.
    if (op.getOpcode() == Opcode::Store)
      node.unit = graph.rows[node.inputs.front()].unit;
    else if (op.getModulus())
      node.unit = chip.unitOfPrime(llvm::find(primes, op.getModulus()) - primes.begin());
    else
      node.unit = limbs++ % chip.units;
    for (Value output : op.getOutputs()) {
      node.outputs.push_back(numbers[output] = std::ssize(graph.rows));
      graph.rows.push_back({node.unit, index});
    }
    graph.nodes.push_back(std::move(node));
  }
  formTeams(graph);
  return graph;
}

/// An instruction's results never share a slot with its inputs, which `bank-memories` relies on.
void rewrite(const Graph &graph, ArrayRef<std::vector<int>> bundles, int rows) {
  std::vector<std::set<int64_t>> free(graph.units);
  for (std::set<int64_t> &slots : free)
    for (int slot : llvm::seq(rows)) slots.insert(slot);
  std::vector<int64_t> slotOf(graph.rows.size());
  auto unread = llvm::map_to_vector(graph.rows, [](const RowUse &row) { return row.users.size(); });
  for (const std::vector<int> &bundle : bundles)
    for (int index : bundle) {
      const Node &node = graph.nodes[index];
      std::set<int64_t> &own = free[node.unit];
      const SmallVector<int64_t> slots(
          own.begin(), std::next(own.begin(), std::ssize(node.outputs) + node.needsScratch));
      for (auto [row, slot] : llvm::zip(node.outputs, slots))
        if (unread[row]) own.erase(slotOf[row] = slot);
      for (int row : node.inputs)
        if (--unread[row] == 0) free[graph.rows[row].unit].insert(slotOf[row]);
      InstructionOp op = node.op;
      op.setUnit(node.unit);
      op.setSlots(slots);
      op.setJoins(index != bundle.front());
      op->moveBefore(op->getBlock()->getTerminator());
    }
}

struct ScheduleInstructions : impl::ScheduleInstructionsBase<ScheduleInstructions> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    const Coprocessor chip = Coprocessor::of(module);
    const Microcode microcode(module);
    const SmallVector<uint64_t> primes = primesOf(module);
    int most = 1;
    for (func::FuncOp program : programsOf(module)) {
      const Graph graph = graphOf(program, chip, microcode, primes);
      const LeanOrder lean(graph);
      const int given = chip.design.rows;
      if (given && given < lean.peak()) {
        program.emitError() << "this function needs " << lean.peak()
                            << " rows in each residue unit, and the schedule gives rows=" << given;
        return signalPassFailure();
      }
      const Overlap chosen = given ? Overlap(graph, chip, lean.order, given)
                                   : chooseRows(graph, chip, lean, std::max(most, lean.peak()));
      rewrite(graph, chosen.bundles, chosen.peak());
      for (int node : chosen.filling)
        graph.nodes[node].op->setAttr(kFillsWindows, UnitAttr::get(&getContext()));
      most = std::max(most, chosen.peak());
    }
    module->setAttr(HLSDialect::kRows, Builder(module).getI64IntegerAttr(most));
  }

  /// More rows must pay: the fewest that come within 2% of the time with half as many again.
  static Overlap chooseRows(const Graph &graph, const Coprocessor &chip, const LeanOrder &lean,
                            int least) {
    Overlap roomy(graph, chip, lean.order, least + (least + 1) / 2);
    for (int rows = least; rows < roomy.peak(); rows += (least + 7) / 8)
      if (Overlap tight(graph, chip, lean.order, rows); 50 * tight.cycles() <= 51 * roomy.cycles())
        return tight;
    return roomy;
  }
};

} // namespace
} // namespace hec::hls
