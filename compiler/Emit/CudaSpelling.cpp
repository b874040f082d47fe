// Where CUDA differs from C: launches, a batch's strides, and an access for each kind of memory.

#include "compiler/Emit/BodyPrinter.h"
#include "dialects/Kernel/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using llvm::formatv;

namespace hec {
namespace {

using kernel::KernelDialect;

/// Empty for a thread's own array.
StringRef memoryOf(Value buffer) {
  if (buffer.getDefiningOp<memref::AllocaOp>()) return "";
  return buffer.getDefiningOp<kernel::BufferOp>() ? "shared" : "global";
}

/// The bytes from one item of a batch to the next. Keys and tables serve them all.
int64_t batchStrideOf(Value buffer) {
  if (auto part = buffer.getDefiningOp<kernel::OffsetOp>()) return batchStrideOf(part.getInput());
  if (auto item = buffer.getDefiningOp<kernel::ItemOp>()) return batchStrideOf(item.getInput());
  if (auto space = buffer.getDefiningOp<kernel::BufferOp>())
    return space.getSpace() == kernel::Space::Workspace
               ? numberOn(space->getParentOfType<ModuleOp>(), KernelDialect::kWorkspaceBytes)
               : 0;
  auto argument = cast<BlockArgument>(buffer);
  auto function = cast<func::FuncOp>(argument.getOwner()->getParentOp());
  if (function.getArgAttr(argument.getArgNumber(), KernelDialect::kKeyGroup)) return 0;
  return function.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(), KernelDialect::kBytes)
      .getInt();
}

} // namespace

void BodyPrinter::printCudaKernelHead(Operation *op) {
  auto kernel = cast<func::FuncOp>(op);
  SmallVector<std::string> parameters;
  std::string pointers;
  for (BlockArgument argument : kernel.getArguments()) {
    std::string declaration = declare(argument);
    if (argument.getType().isIndex()) {
      parameters.push_back(declaration);
      continue;
    }
    parameters.push_back("hec_span " + text(argument) + "_span");
    bool isTable =
        llvm::all_of(argument.getUsers(), llvm::IsaPred<kernel::LookupOp, kernel::LookupRunOp>);
    if (!argument.use_empty())
      pointers += formatv("  {0} = ({1})hec_{2}({3}_span);\n", declaration,
                          spell(argument.getType()), isTable ? "table" : "item", text(argument));
  }
  // Asking for two blocks lets ptxas take up to 128 registers, where it would spill to stay at 64.
  // Many passes on 64-bit words need more still.
  constexpr size_t kMostBarriers = 6;
  auto width = kernel->getAttrOfType<IntegerAttr>(KernelDialect::kWidth);
  size_t barriers = 0;
  kernel.walk([&](kernel::BarrierOp) { ++barriers; });
  const int blocks = width && width.getInt() == 64 && barriers > kMostBarriers ? 1 : 2;
  os << formatv("static __global__ void __launch_bounds__({0}, {1}) {2}(\n    {3}) {{\n{4}",
                numberOn(kernel, KernelDialect::kThreads), blocks,
                identifier("kernel_", kernel.getName()), llvm::join(parameters, ",\n    "),
                pointers);
}

/// A constant that is added to the pointer, not to the index, becomes part of the instruction.
std::string BodyPrinter::cudaAddressOf(Value buffer, Value index) {
  auto sum = index.getDefiningOp<arith::AddIOp>();
  if (!sum || !getConstantIntValue(sum.getRhs())) return addressOf(buffer, index);
  return addressOf(buffer, sum.getLhs()) + " + " + operand(sum.getRhs());
}

bool BodyPrinter::joinsAddresses(Operation *op) {
  auto sum = dyn_cast<arith::AddIOp>(op);
  return sum && sum.getType().isIndex() && getConstantIntValue(sum.getRhs()) &&
         llvm::all_of(
             op->getUsers(),
             llvm::IsaPred<memref::LoadOp, memref::StoreOp, kernel::LookupOp, kernel::LookupRunOp>);
}

void BodyPrinter::printCudaLookupRun(Operation *op) {
  const std::string name = formatv("entries_{0}", nameCounts["entries"]++);
  os << formatv("auto {0} = hec_lookup_run<{1}>({2});\n", name, op->getNumResults(),
                cudaAddressOf(op->getOperand(0), op->getOperand(1)));
  for (OpResult word : op->getResults())
    texts[word] = {formatv("{0}.at[{1}]", name, word.getResultNumber())};
}

std::string BodyPrinter::cudaSpanOf(Value buffer) {
  if (buffer.getType().isIndex()) return text(buffer);
  return formatv("hec_span{{{0}, {1}}", text(buffer), batchStrideOf(buffer));
}

std::string BodyPrinter::cudaCodeFor(Operation *operation) {
  auto spans = [&] {
    return llvm::join(
        llvm::map_range(operation->getOperands(), [&](Value v) { return cudaSpanOf(v); }),
        ",\n    ");
  };
  return llvm::TypeSwitch<Operation *, std::string>(operation)
      .Case([](kernel::BlockOp) { return "hec_block()"; })
      .Case([](kernel::ThreadOp) { return "hec_thread()"; })
      .Case([](kernel::BarrierOp) { return "hec_barrier()"; })
      .Case([&](kernel::VoteOp op) { return call("hec_barrier_any", op.getInput()); })
      .Case([&](kernel::LookupOp op) {
        return "hec_lookup(" + cudaAddressOf(op.getTable(), op.getIndex()) + ")";
      })
      .Case([&](kernel::BufferOp op) -> std::string {
        if (op.getSpace() != kernel::Space::Local) return "";
        return formatv("({0})(hec_shared() + {1})", spell(op.getType()), op.getBytes());
      })
      .Case([&](memref::LoadOp op) -> std::string {
        StringRef memory = memoryOf(op.getMemRef());
        if (memory.empty()) return "";
        return formatv("hec_load_{0}({1})", memory,
                       cudaAddressOf(op.getMemRef(), op.getIndices()[0]));
      })
      .Case([&](memref::StoreOp op) -> std::string {
        StringRef memory = memoryOf(op.getMemRef());
        if (memory.empty()) return "";
        return formatv("hec_store_{0}({1}, {2})", memory,
                       cudaAddressOf(op.getMemRef(), op.getIndices()[0]), text(op.getValue()));
      })
      .Case([&](func::CallOp op) {
        StringRef name = op.getCallee().split('.').first;
        if (name != "hec_copy" && name != "hec_require_odd") return std::string();
        return formatv("hec_cuda_{0}(context, {1})", name.drop_front(4), spans()).str();
      })
      .Case([&](kernel::LaunchOp op) -> std::string {
        Operation *kernel = SymbolTable::lookupNearestSymbolFrom(op, op.getCalleeAttr());
        return formatv("hec_cuda_launch(context, {0}, {1}, hec_shape{{{2}, {3}, {4}},\n    {5})",
                       identifier("kernel_", op.getCallee()), kernels.at(op.getCallee()),
                       op.getTasks(), numberOn(kernel, KernelDialect::kThreads),
                       numberOn(kernel, KernelDialect::kLocalBytes), spans());
      })
      .Default([](Operation *) { return ""; });
}

} // namespace hec
