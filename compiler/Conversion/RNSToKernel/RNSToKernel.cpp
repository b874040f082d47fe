// Values that cross a function's boundary keep their types: steps `view` them and `publish` to
// them.

#include "compiler/Analysis/Functions.h"
#include "compiler/Conversion/RNSToKernel/StepBuilder.h"
#include "compiler/Passes.h"

using namespace mlir;

namespace hec {
#define GEN_PASS_DEF_RNSTOKERNEL
#include "compiler/Passes.h.inc"

namespace rns_to_kernel {

Value keepReduced(Value array) {
  if (auto step = array.getDefiningOp<kernel::Step>(); step && step.getOutputType().getMod())
    step->setAttr(kernel::KernelDialect::kReduced, UnitAttr::get(array.getContext()));
  return array;
}

StepBuilder::StepBuilder(Operation *op, int64_t degree)
    : ImplicitLocOpBuilder(op->getLoc(), op), machine(Machine::of(op, degree)), degree(degree),
      secret(hasSecrets(op->getParentOfType<func::FuncOp>())) {}

mod::ModulusType StepBuilder::arithmeticFor(rns::BasisAttr basis) {
  return machine.arithmeticFor(getContext(), basis.getModuli());
}

kernel::ArrayType StepBuilder::arrayFor(Type type) {
  if (auto chunks = dyn_cast<rns::ChunksType>(type)) type = chunks.residues(rns::Form::Ntt);
  auto residues = dyn_cast<rns::ResiduesType>(type);
  if (!residues) return kernel::ArrayType::ofLimbs(degree, limbWord(), machine.limbBits);
  mod::ModulusType modulus = arithmeticFor(residues.getBasis());
  return kernel::ArrayType::ofResidues(degree, modulus.getWordType(), modulus);
}

kernel::ArrayType StepBuilder::storedAs(Type type, Type container) {
  kernel::ArrayType array = arrayFor(type);
  IntegerType word = array.getWord();
  if (auto ring = dyn_cast<poly::ElementType>(container)) word = getIntegerType(ring.getWordBits());
  if (auto whole = dyn_cast<kernel::ArrayType>(container)) word = whole.getWord();
  return array.getMod() ? kernel::ArrayType::ofResidues(degree, word, array.getMod()) : array;
}

int64_t StepBuilder::rowsFor(Type type) const {
  if (auto residues = dyn_cast<rns::ResiduesType>(type)) return residues.getBasis().size();
  if (auto chunks = dyn_cast<rns::ChunksType>(type))
    return chunks.getCount() * chunks.getBasis().size();
  return llvm::divideCeilSigned(cast<rns::LimbsType>(type).getBits(), int64_t{machine.limbBits});
}

Value StepBuilder::count(int64_t value) { return arith::ConstantIndexOp::create(*this, value); }

Value StepBuilder::table(StringRef kind, Type word, ArrayRef<uint64_t> data,
                         ArrayRef<int64_t> parameters, int64_t rowData, int64_t rowWords) {
  return kernel::TableOp::create(*this, kernel::bufferOf(word), kind,
                                 llvm::to_vector_of<int64_t>(data), parameters, rowData, rowWords);
}

Value StepBuilder::literal(Type word, ArrayRef<uint64_t> words, int64_t columns) {
  return table("words", word, words, {}, columns, columns);
}

} // namespace rns_to_kernel

namespace {

using rns_to_kernel::keepReduced;
using rns_to_kernel::StepBuilder;

bool isRepresented(Type type) {
  return isa<rns::LimbsType, rns::ResiduesType, rns::ChunksType>(type);
}

int64_t degreeOfAny(Type type) {
  return llvm::TypeSwitch<Type, int64_t>(type)
      .Case<rns::LimbsType, rns::ResiduesType, rns::ChunksType, poly::ElementType>(
          [](auto typed) { return typed.getDegree(); })
      .DefaultUnreachable("not a polynomial");
}

class Converter {
public:
  void convert(func::FuncOp function) {
    for (Operation &op : function.front())
      if (isa<rns::RNSDialect>(op.getDialect()) && !isa<rns::MergeOp, rns::ConcatOp>(op)) {
        StepBuilder builder(&op, degreeOfAny(op.getResult(0).getType()));
        Value result = lower(builder, &op);
        if (isRepresented(op.getResult(0).getType()))
          arrays[op.getResult(0)] = result;
        else
          op.getResult(0).replaceAllUsesWith(result);
      }
    for (Operation &op : function.front())
      if (isa<poly::LoopOp, func::ReturnOp>(op)) publishOperands(&op);
    eraseUnused(function);
  }

private:
  /// A loop reads what is already in memory where it lies.
  void publishOperands(Operation *user) {
    for (OpOperand &use : user->getOpOperands())
      if (Type type = use.get().getType();
          isRepresented(type) && (isa<func::ReturnOp>(user) || !liesInMemory(use.get()))) {
        StepBuilder builder(user, degreeOfAny(type));
        use.set(publish(builder, use.get(), type));
      }
  }

  Value arrayOf(StepBuilder &builder, Value value) {
    if (auto merge = value.getDefiningOp<rns::MergeOp>()) return choose(builder, merge);
    if (Value array = arrays.lookup(value)) return array;
    kernel::ArrayType type = builder.arrayFor(value.getType());
    if (!value.getDefiningOp<rns::ConcatOp>())
      return kernel::ViewOp::create(builder, type, value, 0);
    Value array =
        kernel::ViewOp::create(builder, type, publish(builder, value, value.getType()), 0);
    return arrays[value] = array;
  }

  /// Each use chooses anew: that is cheaper than an array in between.
  Value choose(StepBuilder &builder, rns::MergeOp op) {
    if (!ranges.contains(op))
      ranges[op] = {builder.count(static_cast<int64_t>(op.getFirst())),
                    builder.count(static_cast<int64_t>(op.getLast()))};
    Value inside = arrayOf(builder, op.getInside()), outside = arrayOf(builder, op.getOutside());
    return builder.map(op.getType(), {inside, outside}, [&](BodyBuilder &body) -> Value {
      return kernel::ChooseOp::create(body, body.argument(0), body.argument(1), ranges[op].first,
                                      ranges[op].second);
    });
  }

  Value publish(StepBuilder &builder, Value value, Type as) {
    return publish(builder, value, as, builder.storedAs(value.getType(), as).getWord());
  }

  /// A step writes straight into the published value, so each needs a step of its own.
  Value publish(StepBuilder &builder, Value value, Type as, IntegerType word) {
    if (auto concat = value.getDefiningOp<rns::ConcatOp>()) {
      SmallVector<Value> parts;
      for (Value part : concat.getParts())
        parts.push_back(publish(builder, part, part.getType(), word));
      return kernel::ConcatOp::create(builder, as, parts);
    }
    Value array = arrayOf(builder, value);
    kernel::ArrayType stored = builder.arrayFor(value.getType());
    if (stored.getMod())
      stored = kernel::ArrayType::ofResidues(stored.getDegree(), word, stored.getMod());
    if (!array.getDefiningOp<kernel::Step>() || array.getType() != stored ||
        !published.insert(array).second) {
      if (auto limbs = dyn_cast<rns::LimbsType>(value.getType()))
        array = builder.recut(array, builder.rowsFor(limbs), builder.arrayFor(limbs),
                              limbs.getBits(), "limbs");
      else if (auto chunks = dyn_cast<rns::ChunksType>(value.getType()))
        array = builder.copy(chunks, array);
      else
        array = builder.map(cast<rns::ResiduesType>(value.getType()), array,
                            [](BodyBuilder &body) { return body.argument(0); });
    }
    array.setType(stored);
    return kernel::PublishOp::create(builder, as, keepReduced(array));
  }

  static Value spread(StepBuilder &builder, rns::SpreadOp op, Value row) {
    const BigInt modulus = op.getInput().getType().getBasis().getProduct();
    if (Value rows = builder.spread(op.getType(), row, modulus)) return rows;
    auto type = rns::LimbsType::get(op.getContext(), op.getType().getDegree(), bitLength(modulus));
    return builder.crt(
        op.getType(),
        builder.recut(keepReduced(row), 1, builder.arrayFor(type), type.getBits(), "limbs"),
        type.getBits());
  }

  Value lower(StepBuilder &builder, Operation *operation) {
    SmallVector<Value> inputs;
    for (Value operand : operation->getOperands())
      if (isRepresented(operand.getType()) && !isa<rns::FromRowsOp>(operation))
        inputs.push_back(arrayOf(builder, operand));
    auto view = [&](Value source, rns::BasisAttr whole, rns::ResiduesType part) {
      return kernel::ViewOp::create(builder, builder.storedAs(part, source.getType()), source,
                                    whole.findModuli(part.getBasis()).value_or(0));
    };
    return llvm::TypeSwitch<Operation *, Value>(operation)
        .Case([&](rns::UnpackOp op) { return builder.unpack(op); })
        .Case([&](rns::PackOp op) { return builder.pack(op, inputs[0]); })
        .Case([&](rns::OneOp op) { return builder.one(op); })
        .Case([&](rns::CombineOp op) { return builder.combine(op, inputs); })
        .Case([&](rns::FillOp op) { return builder.fill(op); })
        .Case([&](rns::CrtOp op) {
          return builder.crt(op.getType(), inputs[0], op.getInput().getType().getBits());
        })
        .Case([&](rns::IcrtOp op) { return builder.icrt(op, inputs[0], panels); })
        .Case([&](rns::ExtendOp op) { return builder.extend(op, inputs[0], panels); })
        .Case([&](rns::SpreadOp op) { return spread(builder, op, inputs[0]); })
        .Case([&](rns::WeighOp op) { return builder.weigh(op, inputs[0]); })
        .Case<rns::AutomorphismOp, rns::ShiftOp>(
            [&](Operation *op) { return builder.permute(op, inputs[0]); })
        .Case([&](rns::NttOp op) { return builder.ntt(op, inputs[0]); })
        .Case([&](rns::InttOp op) { return builder.intt(op.getType(), op.getFactor(), inputs[0]); })
        .Case([&](rns::CutOp op) { return builder.cut(op, inputs[0]); })
        .Case([&](rns::ConvolveOp op) { return builder.convolve(op, inputs); })
        .Case([&](rns::MulOp op) { return builder.multiply(op, inputs); })
        .Case([&](rns::ScaleOp op) {
          return builder.scale(op.getType(), inputs[0], [&](uint64_t) { return op.getValue(); });
        })
        .Case([&](rns::OffsetOp op) { return builder.offset(op, inputs[0]); })
        .Case<rns::AddOp, rns::SubOp>([&](auto op) {
          return builder.map(op.getType(), inputs, [&](BodyBuilder &body) {
            Value lhs = body.argument(0), rhs = body.argument(1);
            return isa<rns::AddOp>(operation) ? body.add(lhs, rhs) : body.sub(lhs, rhs);
          });
        })
        .Case([&](rns::LiftOp op) {
          return builder.recut(keepReduced(inputs[0]), 1, builder.arrayFor(op.getType()),
                               op.getType().getBits(), "limbs");
        })
        .Case([&](rns::ToRowsOp op) {
          return view(op.getInput(), rns::basisOf(op.getInput().getType()), op.getType());
        })
        .Case([&](rns::SelectOp op) {
          return view(keepReduced(inputs[0]), op.getInput().getType().getBasis(), op.getType());
        })
        .Case([&](rns::FromRowsOp op) { return publish(builder, op.getInput(), op.getType()); })
        .DefaultUnreachable("not an rns operation");
  }

  DenseMap<Value, Value> arrays;
  DenseSet<Value> published;
  DenseMap<Operation *, std::pair<Value, Value>> ranges;
  rns_to_kernel::Panels panels;
};

struct RNSToKernel : impl::RNSToKernelBase<RNSToKernel> {
  void runOnOperation() override {
    for (func::FuncOp function : hostFunctions(getOperation())) Converter().convert(function);
  }
};

} // namespace
} // namespace hec
