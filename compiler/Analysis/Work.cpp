#include "compiler/Analysis/Work.h"

#include "compiler/Analysis/Chunks.h"
#include "compiler/Analysis/Executions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using llvm::formatv;

namespace hec {
namespace {

using kernel::KernelDialect;

int64_t bytesOf(kernel::ArrayType array, int64_t rows) {
  return (array.getBroadcast() ? std::min<int64_t>(rows, 1) : rows) *
         (array.getUniform() ? 1 : array.getDegree()) * array.getWordBytes();
}

int64_t bytesOf(kernel::TableOp table) {
  const uint64_t words = table.getData().size() / table.getRowData() * table.getRowWords();
  return static_cast<int64_t>(words * table.getType().getElementTypeBitWidth() / 8);
}

std::string describeLayout(kernel::ArrayType array) {
  SmallVector<std::string> parts = {
      array.getLimb() ? formatv("{0}-bit limbs", array.getLimb()).str()
                      : formatv("{0}-bit residues", array.getWord().getWidth()).str()};
  if (array.getPacked()) parts.emplace_back("packed");
  if (array.getPadded()) parts.emplace_back("padded");
  if (array.getInterleaved()) parts.emplace_back("interleaved");
  if (array.getStreamed()) parts.emplace_back("streamed");
  return llvm::join(parts, ", ");
}

/// The reduction that an operation is, or holds; empty for any other.
std::string describeReduction(Operation &op) {
  if (isa<mod::MulFixedOp>(op)) return "shoup";
  if (isa<mod::MontgomeryOp>(op)) return "montgomery";
  if (isa<mod::MulBuiltinOp>(op)) return "builtin";
  if (auto barrett = dyn_cast<mod::MulBarrettOp>(op))
    return formatv("barrett (alpha = m + {0}, beta = {1})", barrett.getAlpha(), barrett.getBeta());
  return "";
}

/// `times` runs of an operation in a step's body.
void countOperation(Operation &op, int64_t times, Operations &counts, Texts &reductions) {
  if (std::string reduction = describeReduction(op); !reduction.empty()) {
    counts.modularMultiply += times;
    auto modulus = cast<mod::ModulusType>(op.getOperands().back().getType());
    reductions.insert(formatv("{0} on {1} bits", reduction, modulus.getWidth()));
  }
  if (isa<mod::MacOp, mod::MulHiOp, mod::MulLoOp>(op)) counts.multiply += times;
  if (isa<mod::MacOp, mod::WideAddOp, mod::WideSubOp>(op)) counts.addWithCarry += times;
  if (isa<mod::AddOp, mod::SubOp, mod::HalveOp, arith::AddIOp, arith::SubIOp>(op))
    counts.addSubtract += times;
  if (isa<mod::ReduceOp>(op)) counts.reduce += times;
}

/// The passes of the transform that ends in `last`, in the order in which they run.
std::string describePasses(kernel::MapOp last) {
  SmallVector<std::string> radices;
  for (kernel::MapOp pass = last; pass && pass.getRole() == last.getRole();
       pass = pass.getInputs().size() == 1 ? pass.getInputs()[0].getDefiningOp<kernel::MapOp>()
                                           : nullptr)
    if (pass.getSpan()) radices.push_back(llvm::utostr(1U << pass.getSpan()));
  return "passes of " + llvm::join(llvm::reverse(radices), "x") + " words";
}

bool endsTransform(kernel::MapOp map) {
  return llvm::none_of(map->getUsers(), [&](Operation *user) {
    auto next = dyn_cast<kernel::MapOp>(user);
    return next && next.getRole() == map.getRole();
  });
}

class Census {
public:
  std::vector<KernelWork> take(func::FuncOp function) {
    executions.walk(function, [&](Operation *op, int64_t times) {
      if (auto launch = dyn_cast<kernel::LaunchOp>(op)) countLaunch(launch, times);
      if (auto step = dyn_cast<kernel::Step>(op)) countStep(step, times);
    });
    return std::move(kernels);
  }

private:
  void countLaunch(kernel::LaunchOp launch, int64_t times) {
    auto found = llvm::find_if(
        kernels, [&](const KernelWork &each) { return each.name == launch.getCallee(); });
    current =
        found != kernels.end() ? &*found : &kernels.emplace_back(launch.getCallee().str(), "");
    current->launches += times;
    DenseSet<Value> tables;
    for (Value input : launch.getInputs())
      if (auto table = executions.actual(input).getDefiningOp<kernel::TableOp>();
          table && tables.insert(table).second) {
        current->tableBytes += times * bytesOf(table);
        // An iCRT reduces by none of its primes, which only this table names.
        if (table.getKind() == "cofactors")
          current->primes.insert(table.getData().begin(), table.getData().end());
      }
    rowsRead.clear();
  }

  /// A count of rows, as chunks from `first` up to `end`. Any other is one chunk.
  struct Chunks {
    int64_t size, each, first, end;

    int64_t rows() const { return size - first * each; }
  };

  Chunks chunksIn(Value count) const {
    const int64_t size = executions.count(sizeOf(count));
    auto op = count.getDefiningOp<kernel::ChunksOp>();
    if (!op) return {size, size, 0, 1};
    const int64_t each = executions.count(op.getEach());
    return {size, each, executions.count(op.getFirst()), llvm::divideCeilSigned(size, each)};
  }

  /// For each chunk of an input, the products that it is a factor of.
  SmallVector<int64_t> productsOf(kernel::ConvolveOp op, size_t input) const {
    const Chunks result = chunksIn(op.getRows());
    const int64_t place = executions.count(op.getPlaces()[input / 2]),
                  others = executions.count(op.getSizes()[input ^ 1]);
    return llvm::map_to_vector(llvm::seq(executions.count(op.getSizes()[input])), [&](int64_t own) {
      return std::max<int64_t>(0, std::min(place + own + others, result.end) -
                                      std::max(place + own, result.first));
    });
  }

  int64_t rowsOfInput(kernel::Step step, size_t input) const {
    if (auto contract = dyn_cast<kernel::ContractOp>(*step))
      return chunksIn(contract.getTerms()).rows();
    if (auto convolution = dyn_cast<kernel::ConvolveOp>(*step))
      return chunksIn(step.getRows()).each *
             llvm::count_if(productsOf(convolution, input), [](int64_t uses) { return uses > 0; });
    if (auto scan = dyn_cast<kernel::ScanOp>(*step); scan && !scan.getSizes().empty())
      return executions.count(scan.getSizes()[input]);
    return chunksIn(step.getRows()).rows();
  }

  void countStep(kernel::Step step, int64_t times) {
    const kernel::ArrayType array = step.getOutputType();
    current->axis = step->getParentOp()->getAttrOfType<StringAttr>(KernelDialect::kTasks).str();
    current->degree = array.getDegree();
    for (auto [index, input] : llvm::enumerate(step.getInputs())) {
      if (!isa<BlockArgument>(input)) continue;
      const int64_t more = std::max<int64_t>(0, rowsOfInput(step, index) - rowsRead[input]);
      rowsRead[input] += more;
      current->bytesRead += times * bytesOf(cast<kernel::ArrayType>(input.getType()), more);
    }

    auto found = llvm::find_if(current->roles,
                               [&](const RoleWork &each) { return each.role == step.getRole(); });
    RoleWork &work =
        found != current->roles.end() ? *found : current->roles.emplace_back(step.getRole().str());
    int64_t runs = times * array.getDegree() * chunksIn(step.getRows()).rows();
    if (llvm::any_of(step->getUsers(), llvm::IsaPred<func::ReturnOp>))
      current->bytesWritten +=
          times * bytesOf(array, chunksIn(step.getRows()).rows() + extraRows(step));
    auto map = dyn_cast<kernel::MapOp>(*step);
    if (map) runs >>= map.getSpan();
    if (!map || endsTransform(map)) work.layouts.insert(describeLayout(array));
    if (map && map.getSpan() && endsTransform(map)) work.plans.insert(describePasses(map));
    Operations counts;
    if (auto convolution = dyn_cast<kernel::ConvolveOp>(*step))
      runs = countConvolution(convolution, times, counts, work.plans);
    if (auto contract = dyn_cast<kernel::ContractOp>(*step))
      runs = countContraction(contract, times, counts, work.plans);
    for (Region &body : step->getRegions())
      for (Operation &op : body.getOps()) {
        countOperation(op, runs, counts, work.reductions);
        if (auto modulus = dyn_cast<kernel::ModulusOp>(op)) notePrimes(modulus, step);
      }
    work.operations += counts;
    if (const Machine machine = machineOf(step); machine.hasVectors())
      work.nativeInstructions +=
          (counts.total() + counts.multiply + counts.addWithCarry + counts.reduce) /
          (machine.registerBits /
           (runsByResidue(step) && array.getMod() ? array.getMod().getWordType().getWidth() : 64));
  }

  static void countProducts(int64_t products, Operations &counts) {
    counts.multiply += products;
    counts.addWithCarry += products;
  }

  /// Returns how often its body runs: with a `run`, the least that it can.
  int64_t countConvolution(kernel::ConvolveOp op, int64_t times, Operations &counts,
                           Texts &plans) const {
    const Chunks result = chunksIn(op.getRows());
    const int64_t words = times * op.getType().getDegree() * result.each,
                  chunks = result.end - result.first;
    int64_t products = 0;
    for (size_t pair : llvm::seq(op.getPlaces().size()))
      products += llvm::sum_of(productsOf(op, 2 * pair));
    countProducts(words * products, counts);
    plans.insert(formatv("{0} of {1} chunks, from {2} products", chunks, result.end, products));
    return words * std::max(chunks, products / op.getRun().value_or(op.getMaxTerms()));
  }

  /// Returns how often its body runs.
  int64_t countContraction(kernel::ContractOp contract, int64_t times, Operations &counts,
                           Texts &plans) const {
    const Chunks input = chunksIn(contract.getTerms()), result = chunksIn(contract.getRows());
    const int64_t terms = input.each;
    int64_t rows = result.rows();
    if (contract.getFirst()) rows -= executions.count(contract.getFirst());
    if (ValueRange gap = contract.getGap(); !gap.empty())
      rows -= executions.count(gap[1]) - executions.count(gap[0]);
    const int64_t sums = times * contract.getType().getDegree() * rows;
    int64_t products = rows * terms;
    std::string plan = formatv("{0} rows of {1} terms, ", rows, terms);
    if (chunksOf(contract)) {
      const int64_t reach =
          contract.getReach() ? executions.count(contract.getReach()) : result.each;
      products = 0;
      for (int64_t chunk : llvm::seq(input.first, input.end))
        products += std::min(terms, input.size - chunk * terms) *
                    std::min(reach, result.size - chunk * result.each);
      plan = formatv("{0} chunks, each {1} rows of {2} terms, ", input.end - input.first, reach,
                     terms);
    }
    countProducts(times * contract.getType().getDegree() * products, counts);
    plan +=
        contract.getTile()
            ? formatv("{0:$[x]} sums in registers", llvm::iterator_range(*contract.getTile())).str()
            : "textbook order";
    if (contract.getPaired()) plan += ", terms paired";
    const int64_t chunk = contract.getChunk().value_or(terms);
    if (chunk < terms) plan += formatv(", reduced every {0}", chunk);
    plans.insert(plan);
    return sums * llvm::divideCeilSigned(terms, chunk);
  }

  void notePrimes(kernel::ModulusOp modulus, kernel::Step step) {
    auto table = executions.actual(modulus.getTable()).getDefiningOp<kernel::TableOp>();
    if (!table) return;
    const size_t end = std::min<size_t>(table.getData().size(),
                                        chunksIn(step.getRows()).each * table.getRowData());
    for (size_t index = 0; index < end; index += table.getRowData())
      current->primes.insert(table.getData()[index]);
  }

  Executions executions;
  std::vector<KernelWork> kernels;
  /// The kernel of the latest launch, and the rows of each operand that it has read so far.
  KernelWork *current = nullptr;
  DenseMap<Value, int64_t> rowsRead;
};

} // namespace

Operations &Operations::operator+=(const Operations &other) {
  for (const OperationKind &kind : kOperationKinds) this->*kind.member += other.*kind.member;
  return *this;
}

std::vector<KernelWork> workOf(func::FuncOp function) { return Census().take(function); }

} // namespace hec
