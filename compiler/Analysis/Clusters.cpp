#include "compiler/Analysis/Clusters.h"

#include "compiler/Analysis/Chunks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;

namespace hec {
namespace {

using kernel::Step;

/// Bounds a kernel's code and its local memory.
constexpr size_t kMaxHeavySteps = 10, kMaxSteps = 64;

bool isHeavy(Operation *op) { return isa<kernel::TransformOp, kernel::ContractOp>(op); }

/// The passes in a column share their kernel with the steps on its tiles.
Axis groupOf(Operation *step) {
  const Axis axis = axisOf(step);
  return axis == Axis::Column ? Axis::Coefficient : axis;
}

bool alongRows(Operation *op) { return isa<Step>(op) && groupOf(op) != Axis::Coefficient; }

/// A run of residue steps may grow on in search of a transform to end in front of.
bool isFull(ArrayRef<Operation *> steps, bool atTransform) {
  const auto heavy = static_cast<size_t>(llvm::count_if(steps, isHeavy));
  if (atTransform || !alongRows(steps.front()))
    return heavy >= kMaxHeavySteps || steps.size() >= kMaxSteps;
  return steps.size() >= kMaxSteps + kMaxSteps / 2;
}

/// Transposed tiles and the iCRT's quotient exist only in local memory.
bool needsPrevious(Step step) {
  if (auto contract = dyn_cast<kernel::ContractOp>(*step)) return contract.carries();
  return (isa<kernel::TransposeOp>(*step) && step.getOutputType().getPacked()) ||
         llvm::any_of(step.getInputs(), [](Value input) {
           return input.getDefiningOp<kernel::TransposeOp>() != nullptr;
         });
}

/// The lowest index bit that each step along rows couples. A GPU's tile holds one part of an NTT,
/// and element-wise work goes with the part that it follows, or else with the one that it feeds.
DenseMap<Operation *, unsigned> lowestBitsOf(Block &block) {
  DenseMap<Operation *, unsigned> lows;
  for (Operation &op : block) {
    if (auto transform = dyn_cast<kernel::TransformOp>(op); transform && alongRows(transform))
      lows[&op] = transform.getLow();
    if (auto map = dyn_cast<kernel::MapOp>(op))
      for (Value input : map.getInputs())
        if (auto known = lows.find(input.getDefiningOp()); known != lows.end())
          lows.insert({&op, known->second});
  }
  for (Operation &op : llvm::reverse(block)) {
    auto ofUsers =
        llvm::map_range(op.getUsers(), [&](Operation *user) { return lows.lookup(user); });
    if (isa<kernel::MapOp>(op) && !op.use_empty() && llvm::all_equal(ofUsers))
      lows.insert({&op, *ofUsers.begin()});
  }
  return lows;
}

class Clusterer {
public:
  Clusterer(func::FuncOp function, bool fuse) : fuse(fuse), lows(lowestBitsOf(function.front())) {
    for (Operation &op : function.front())
      if (!isa<arith::ConstantOp, kernel::TableOp, kernel::ChunksOp>(op)) {
        numbers[&op] = ops.size();
        ops.push_back(&op);
      }
  }

  SmallVector<Cluster, 0> run() {
    joinEarly();
    sinkIntoConsumers();
    cutLarge();
    visit(owners.back());
    return std::move(ordered);
  }

private:
  SmallVector<unsigned> producersOf(Operation *op) {
    SmallVector<unsigned> producers;
    for (Value operand : op->getOperands())
      if (auto found = numbers.find(operand.getDefiningOp()); found != numbers.end())
        producers.push_back(found->second);
    return producers;
  }

  bool canShare(Operation *producer, Operation *consumer) const {
    auto from = dyn_cast<Step>(producer), to = dyn_cast<Step>(consumer);
    if (!from || !to || groupOf(from) != groupOf(to) || lows.lookup(from) != lows.lookup(to) ||
        isa<kernel::PermuteOp>(producer) || isa<kernel::PermuteOp>(consumer))
      return false;
    // These parts of an NTT fill a GPU's tile in an order of their own.
    if (from->hasAttr(kernel::KernelDialect::kPasses) ||
        to->hasAttr(kernel::KernelDialect::kPasses))
      return false;
    if (fuse) return true;
    if (alongRows(to)) return from.getRole() == to.getRole() && to.getRole() != "pointwise";
    return to.getRole() != "crt" || from.getRole() == "unpack";
  }

  /// Each operation runs as early as it can; neighbours that then run together form a cluster.
  void joinEarly() {
    llvm::IntEqClasses classes(ops.size());
    SmallVector<int> early;
    for (auto [number, op] : llvm::enumerate(ops)) {
      // What is in memory from the start holds nothing back.
      int level = isa<Step>(op) ? 0 : -1;
      for (unsigned producer : producersOf(op))
        if (early[producer] >= 0)
          level = std::max(level, early[producer] + (canShare(ops[producer], op) ? 0 : 1));
      early.push_back(level);
      for (unsigned producer : producersOf(op))
        if (early[producer] == level && canShare(ops[producer], op)) classes.join(producer, number);
    }
    classes.compress();
    clusters.resize(classes.getNumClasses());
    levels.resize(clusters.size());
    for (auto [number, op] : llvm::enumerate(ops)) {
      owners.push_back(classes[number]);
      clusters[owners.back()].push_back(op);
      levels[owners.back()] = early[number];
    }
  }

  /// A cluster whose first consumer can take it waits for that one, so that its result stays local.
  /// Along rows it also joins several first consumers, such as the two halves of a ciphertext.
  void sinkIntoConsumers() {
    auto latestFirst = llvm::to_vector(llvm::seq<unsigned>(clusters.size()));
    llvm::stable_sort(latestFirst, [&](unsigned a, unsigned b) { return levels[a] > levels[b]; });
    for (unsigned id : latestFirst) {
      SetVector<unsigned> firsts;
      bool shares = false;
      for (Operation *op : clusters[id])
        for (Operation *user : op->getUsers()) {
          unsigned other = owners[numbers[user]];
          if (other == id || (!firsts.empty() && levels[other] > levels[firsts[0]])) continue;
          if (firsts.empty() || levels[other] < levels[firsts[0]]) {
            firsts.clear();
            shares = true;
          }
          firsts.insert(other);
          shares &= canShare(op, user);
        }
      if (!shares || (firsts.size() > 1 && !alongRows(clusters[id].front()))) continue;
      firsts.insert(id);
      for (unsigned other : firsts.getArrayRef().drop_front()) {
        for (Operation *op : clusters[other]) owners[numbers[op]] = firsts[0];
        clusters[firsts[0]].append(std::exchange(clusters[other], {}));
      }
    }
  }

  /// In the program's order, except that the light steps which a heavy one enables follow it at
  /// once. Several sums over the same transforms then advance together, and a cut between two
  /// transforms stores only those sums. `starts` gets the places for a cut.
  Cluster inEagerOrder(const Cluster &steps, DenseSet<Operation *> &starts) {
    const DenseSet<Operation *> inside(steps.begin(), steps.end());
    SetVector<Operation *> placed;
    auto waitsFor = [&](Operation *op) {
      return llvm::filter_to_vector(
          llvm::map_range(op->getOperands(), [](Value value) { return value.getDefiningOp(); }),
          [&](Operation *producer) {
            return inside.contains(producer) && !placed.contains(producer);
          });
    };
    // The last heavy step that each one needs; those that need none are placed on demand.
    DenseMap<Operation *, unsigned> stages;
    unsigned heavy = 0;
    for (Operation *op : steps) {
      unsigned stage = isHeavy(op) ? ++heavy : 0;
      for (Operation *producer : waitsFor(op)) stage = std::max(stage, stages.lookup(producer));
      stages[op] = stage;
    }
    Cluster byStage = steps;
    llvm::stable_sort(byStage,
                      [&](Operation *a, Operation *b) { return stages[a] - 1 < stages[b] - 1; });
    for (Operation *op : byStage) {
      const size_t first = placed.size();
      for (Cluster pending = {op}; !pending.empty();)
        if (auto missing = waitsFor(pending.back()); missing.empty())
          placed.insert(pending.pop_back_val());
        else
          pending.push_back(missing.front());
      if (isHeavy(op) && first < placed.size()) starts.insert(placed[first]);
    }
    return placed.takeVector();
  }

  void cutLarge() {
    for (Cluster &whole : std::exchange(clusters, {})) {
      llvm::sort(whole, [&](Operation *a, Operation *b) { return numbers[a] < numbers[b]; });
      DenseSet<Operation *> starts;
      if (!whole.empty() && alongRows(whole.front()) && isFull(whole, true))
        whole = inEagerOrder(whole, starts);
      for (Operation *op : whole) {
        if (op == whole.front() ||
            (isFull(clusters.back(), starts.contains(op)) && !needsPrevious(cast<Step>(op))))
          clusters.emplace_back();
        owners[numbers[op]] = clusters.size() - 1;
        clusters.back().push_back(op);
      }
    }
  }

  void visit(unsigned id) {
    if (!visited.insert(id).second) return;
    SmallVector<unsigned> producers;
    for (Operation *op : clusters[id]) producers.append(producersOf(op));
    // The program's own order finishes a running sum before it starts the next term.
    llvm::sort(producers);
    for (unsigned producer : producers) visit(owners[producer]);
    ordered.push_back(clusters[id]);
  }

  bool fuse;
  DenseMap<Operation *, unsigned> lows;
  SmallVector<Operation *> ops;
  DenseMap<Operation *, unsigned> numbers;
  SmallVector<unsigned> owners;
  SmallVector<Cluster, 0> clusters, ordered;
  SmallVector<int> levels;
  DenseSet<unsigned> visited;
};

} // namespace

SmallVector<Cluster, 0> clusterSteps(func::FuncOp function, bool fuse) {
  return Clusterer(function, fuse).run();
}

} // namespace hec
