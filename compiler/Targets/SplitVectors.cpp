// Cuts each vector that is wider than a register into registers. A machine may have more lanes than
// a register holds words: narrow words then fill their registers, and the parts of a wide vector
// give the processor independent work to hide its latencies behind.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_SPLITVECTORS
#include "compiler/Passes.h.inc"

namespace {

class Splitter : ImplicitLocOpBuilder {
public:
  Splitter(func::FuncOp kernel, int64_t lanes, int64_t partLanes)
      : ImplicitLocOpBuilder(kernel.getLoc(), kernel.getContext()), lanes(lanes),
        partLanes(partLanes) {}

  void run(Block &block) {
    rewrite(block);
    for (Operation *op : llvm::reverse(replaced)) op->erase();
    for (auto [owner, count] : oldArguments) owner->eraseArguments(0, count);
  }

private:
  using Values = SmallVector<Value, 2>;

  void rewrite(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      setInsertionPoint(&op);
      setLoc(op.getLoc());
      auto isWide = [&](Type type) { return partOf(type) != type; };
      if (llvm::none_of(op.getOperandTypes(), isWide) &&
          llvm::none_of(op.getResultTypes(), isWide)) {
        for (Region &region : op.getRegions())
          for (Block &inner : region) rewrite(inner);
        continue;
      }
      replaced.push_back(&op);
      if (isa<scf::SCFDialect>(op.getDialect())) {
        splitControlFlow(&op);
        continue;
      }
      const Values results = split(&op);
      if (op.getNumResults()) define(op.getResult(0), results);
    }
  }

  Values split(Operation *operation) {
    return llvm::TypeSwitch<Operation *, Values>(operation)
        .Case([&](vector::ShuffleOp op) { return splitShuffle(op); })
        .Case([&](arith::ExtUIOp op) {
          return eachPart([&](int64_t first) {
            Value half =
                vector::ShuffleOp::create(*this, op.getIn(), op.getIn(),
                                          llvm::to_vector(llvm::seq(first, first + partLanes)));
            return arith::ExtUIOp::create(*this, partOf(op.getType()), half);
          });
        })
        .Case([&](arith::TruncIOp op) -> Values {
          Values halves;
          for (Value part : parts.at(op.getIn()))
            halves.push_back(vector::BitCastOp::create(*this, op.getType(), part));
          auto even = llvm::map_to_vector(llvm::seq(lanes), [](int64_t lane) { return 2 * lane; });
          return {vector::ShuffleOp::create(*this, halves[0], halves[1], even)};
        })
        .Case([&](mod::AnyAboveOp op) -> Values {
          Values any = eachPart([&](int64_t first) { return cloneFor(op, first)->getResult(0); });
          return {arith::OrIOp::create(*this, any[0], any[1])};
        })
        .Default([&](Operation *op) {
          return eachPart([&](int64_t first) {
            Operation *part = cloneFor(op, first);
            return part->getNumResults() ? part->getResult(0) : Value();
          });
        });
  }

  /// The operation on the lanes from `first` on.
  Operation *cloneFor(Operation *op, int64_t first) {
    Values operands;
    for (Value operand : op->getOperands())
      operands.push_back(parts.contains(operand) ? parts[operand][first / partLanes] : operand);
    // An address follows its buffer.
    const auto *buffer =
        llvm::find_if(operands, [](Value v) { return isa<MemRefType>(v.getType()); });
    Value skipped = arith::ConstantIndexOp::create(*this, first);
    if (isa<kernel::GatherOp, kernel::ScatterOp>(op))
      skipped = createOrFold<arith::MulIOp>(operands.back(), skipped);
    if (buffer != operands.end()) {
      Value &at = operands[buffer - operands.begin() + 1];
      at = createOrFold<arith::AddIOp>(at, skipped);
    }
    if (isa<vector::CreateMaskOp>(op))
      operands[0] = createOrFold<arith::SubIOp>(operands[0], skipped);
    Operation *part = clone(*op);
    part->setOperands(operands);
    for (Value result : part->getResults()) result.setType(partOf(result.getType()));
    return part;
  }

  /// `map-lanes` shuffles so that each register of a result comes from at most two.
  Values splitShuffle(vector::ShuffleOp op) {
    const Values sources = flatten({op.getV1(), op.getV2()});
    return eachPart([&](int64_t first) -> Value {
      Values used;
      SmallVector<int64_t> mask;
      for (int64_t lane : op.getMask().slice(first, partLanes)) {
        Value source = sources[lane / partLanes];
        if (!llvm::is_contained(used, source)) used.push_back(source);
        mask.push_back((source == used[0] ? 0 : partLanes) + lane % partLanes);
      }
      if (llvm::equal(mask, llvm::seq(partLanes))) return used[0];
      return vector::ShuffleOp::create(*this, used.front(), used.back(), mask);
    });
  }

  /// A loop, a branch or a yield passes on every part.
  void splitControlFlow(Operation *op) {
    OperationState state(op->getLoc(), op->getName(), flatten(op->getOperands()), {},
                         op->getAttrs());
    for (Type type : op->getResultTypes()) state.types.append(countOf(type), partOf(type));
    for (Region &region : op->getRegions()) state.addRegion()->takeBody(region);
    Operation *wider = create(state);
    ValueRange rest = wider->getResults();
    for (Value result : op->getResults()) {
      define(result, rest.take_front(countOf(result.getType())));
      rest = rest.drop_front(countOf(result.getType()));
    }
    for (Region &region : wider->getRegions())
      for (Block &block : region) {
        oldArguments.emplace_back(&block, block.getNumArguments());
        for (Value old : llvm::to_vector(block.getArguments())) {
          Values fresh;
          while (fresh.size() < countOf(old.getType()))
            fresh.push_back(block.addArgument(partOf(old.getType()), old.getLoc()));
          define(old, fresh);
        }
        rewrite(block);
      }
  }

  Values eachPart(function_ref<Value(int64_t first)> build) {
    Values results;
    for (int64_t first = 0; first < lanes; first += partLanes) results.push_back(build(first));
    return results;
  }

  void define(Value whole, ValueRange pieces) {
    if (pieces.size() == 1)
      whole.replaceAllUsesWith(pieces[0]);
    else
      parts[whole] = pieces;
  }

  Values flatten(ValueRange values) {
    Values all;
    for (Value value : values) all.append(parts.lookup_or(value, Values{value}));
    return all;
  }

  /// Masks go with 64-bit words. 32-bit words and their sums fit as they are.
  Type partOf(Type type) {
    if (auto wide = dyn_cast<mod::WideType>(type); wide && wide.getWidth() > 32)
      return getType<mod::WideType>(wide.getWidth(), partLanes, wide.getWords());
    auto vector = dyn_cast<VectorType>(type);
    if (!vector || vector.getElementTypeBitWidth() == 32) return type;
    return VectorType::get(partLanes, vector.getElementType());
  }

  size_t countOf(Type type) { return partOf(type) == type ? 1 : lanes / partLanes; }

  const int64_t lanes, partLanes;
  DenseMap<Value, Values> parts;
  SmallVector<Operation *> replaced;
  SmallVector<std::pair<Block *, unsigned>> oldArguments;
};

struct SplitVectors : impl::SplitVectorsBase<SplitVectors> {
  void runOnOperation() override {
    for (func::FuncOp kernel : kernelsOf(getOperation())) {
      const Machine machine = machineOfKernel(kernel);
      if (machine.hasVectors() && machine.lanes * 64 > machine.registerBits)
        Splitter(kernel, machine.lanes, machine.registerBits / 64).run(kernel.front());
    }
  }
};

} // namespace
} // namespace hec
