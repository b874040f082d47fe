// The first half of delayed-modulo fusion: a word that stays in a register needs no store, no load
// and, once `delay-modulo` has run, seldom a reduction.

#include "compiler/Analysis/Kernels.h"
#include "compiler/Passes.h"
#include "compiler/Transforms/BodyBuilder.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_FUSEELEMENTWISE
#include "compiler/Passes.h.inc"

namespace {

using kernel::MapOp;

/// A pass of an NTT repeats an element-wise body for each of its words.
constexpr size_t kMaxRepeatedOperations = 40;

size_t sizeOf(MapOp map) { return map.getBody()->getOperations().size(); }

/// A pass of an NTT may have no stages, and only move words or multiply them.
bool isPass(MapOp map) { return map.getSpan() || map->hasAttr(kernel::KernelDialect::kLoops); }

bool canFuse(MapOp producer, MapOp consumer) {
  if (!llvm::all_equal(producer->getUsers()) || (isPass(producer) && isPass(consumer)))
    return false;
  if (!isPass(producer) && !isPass(consumer)) return true;
  // The rows that a choice leaves out skip the pass.
  if (isPass(producer) && !consumer.getBody()->getOps<kernel::ChooseOp>().empty()) return false;
  MapOp pass = isPass(producer) ? producer : consumer;
  MapOp elementwise = pass == producer ? consumer : producer;
  // Threads that each hold neighbouring words reach memory in that order through shared memory.
  if (Machine machine = machineOf(pass); machine.hasThreads() &&
                                         pass.getLow() < machine.lastStages &&
                                         !elementwise.getType().getInterleaved())
    return false;
  return sizeOf(elementwise) <= kMaxRepeatedOperations;
}

/// The words that `map` yields, given the words of each array.
SmallVector<Value> inlineBody(BodyBuilder &body, MapOp map, unsigned span,
                              const DenseMap<Value, SmallVector<Value>> &words) {
  SmallVector<Value> results;
  const unsigned held = 1U << map.getSpan();
  for (unsigned first = 0; first < 1U << span; first += held) {
    IRMapping mapping;
    for (auto [index, argument] : llvm::enumerate(map.getBody()->getArguments()))
      mapping.map(argument, words.at(map.getInputs()[index / held])[first + index % held]);
    for (Operation &op : map.getBody()->without_terminator()) body.clone(op, mapping);
    for (Value value : map.getBody()->getTerminator()->getOperands())
      results.push_back(mapping.lookup(value));
  }
  return results;
}

MapOp fuse(MapOp producer, MapOp consumer) {
  SetVector<Value> inputs;
  for (Value input : consumer.getInputs())
    inputs.insert_range(input == producer ? ValueRange(producer.getInputs()) : ValueRange(input));
  MapOp shape = isPass(producer) ? producer : consumer;
  const unsigned held = 1U << shape.getSpan();
  OpBuilder builder(consumer);
  auto fused = MapOp::create(builder, consumer.getLoc(), consumer.getType(), inputs.getArrayRef(),
                             consumer.getRows(), shape.getRole(), shape.getLow(), shape.getSpan());
  fused->setDiscardableAttrs(consumer->getDiscardableAttrDictionary());
  for (NamedAttribute own : shape->getDiscardableAttrs())
    if (own.getName() != kernel::KernelDialect::kReduced)
      fused->setAttr(own.getName(), own.getValue());
  BodyBuilder body(fused,
                   SmallVector<Type>(inputs.size() * held, fused.getType().getMod().getWordType()));
  DenseMap<Value, SmallVector<Value>> words;
  for (auto [index, input] : llvm::enumerate(inputs))
    llvm::append_range(words[input], fused.getBody()->getArguments().slice(index * held, held));
  SmallVector<Value> produced = inlineBody(body, producer, shape.getSpan(), words);
  words[producer] = std::move(produced);
  body.yield(inlineBody(body, consumer, shape.getSpan(), words));
  consumer.replaceAllUsesWith(fused.getResult());
  consumer.erase();
  producer.erase();
  return fused;
}

void fuseProducers(MapOp consumer, bool passes) {
  for (size_t index = 0; index < consumer.getInputs().size(); ++index)
    if (auto producer = consumer.getInputs()[index].getDefiningOp<MapOp>();
        producer && isPass(producer) == passes && canFuse(producer, consumer))
      return fuseProducers(fuse(producer, consumer), passes);
}

struct FuseElementwise : impl::FuseElementwiseBase<FuseElementwise> {
  void runOnOperation() override {
    // Into consumers' loads first: that leaves a transform's result to all who need it.
    for (bool intoStores : {false, true})
      getOperation().walk([&](MapOp map) { fuseProducers(map, intoStores); });
  }
};

} // namespace
} // namespace hec
