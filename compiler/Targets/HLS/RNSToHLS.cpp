// Each polynomial becomes rows, and each operation becomes instructions on single rows, so that the
// scheduler can finish one prime before it starts the next. A loop repeats its body's instructions.

#include "compiler/Analysis/Loops.h"
#include "compiler/Targets/HLS/HostBuilder.h"
#include "compiler/Targets/HLS/Passes.h"
#include "compiler/Targets/HLS/RowBuilder.h"
#include "compiler/Targets/HLS/Survey.h"
#include "compiler/Targets/Layouts.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace hec::hls {
#define GEN_PASS_DEF_RNSTOHLS
#include "compiler/Targets/HLS/Passes.h.inc"

namespace {

/// Every loop is written out, and the result is a table on the chip.
constexpr int64_t kMostOperations = 20000;

template <typename Make> Rows rowsFor(rns::ResiduesType type, Make make) {
  Rows rows;
  for (auto [index, modulus] : llvm::enumerate(type.getBasis().getModuli()))
    rows.push_back(make(index, modulus));
  return rows;
}

class Converter {
public:
  Converter(func::FuncOp program, const Coprocessor &chip, HostBuilder &host, TablePlanner &tables,
            SymbolTable &bodies)
      : builder(program, chip), chip(chip), host(host), tables(tables), bodies(bodies) {}

  LogicalResult convert(func::FuncOp source) {
    for (BlockArgument argument : source.getArguments())
      values[argument] = load(host.argument(argument), argument.getType());
    int64_t offset = 0;
    for (const Rows &result : run(source.front()))
      for (const Row &row : result) builder.store(row, offset++);
    func::ReturnOp::create(builder);
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*builder.getBlock())))
      if (op.getNumResults() && op.use_empty()) op.erase();
    if (unsupported) return unsupported->emitOpError("has no instructions on a coprocessor");
    if (operations <= kMostOperations) return success();
    return source.emitError() << "with its loops written out, this function has over "
                              << kMostOperations << " operations, which is the most on hls";
  }

private:
  bool hasStopped() const { return unsupported || operations > kMostOperations; }

  Rows load(Place place, Type type) {
    Rows rows;
    for (uint64_t modulus : moduliOf(type, chip.width))
      rows.push_back(builder.load(place.port, place.first++, modulus));
    return rows;
  }

  int64_t countOf(Type type) const { return std::ssize(moduliOf(type, chip.width)); }

  SmallVector<Rows, 0> run(Block &block) {
    for (Operation &op : block.without_terminator()) {
      ++operations;
      builder.setLoc(op.getLoc());
      if (auto loop = dyn_cast<poly::LoopOp>(op)) {
        unroll(loop);
      } else if (!isa<arith::ConstantOp>(op)) {
        Rows rows = lower(&op);
        values[op.getResult(0)] = std::move(rows);
      }
      if (hasStopped()) return {};
    }
    return llvm::map_to_vector<0>(block.getTerminator()->getOperands(),
                                  [&](Value value) { return values.lookup(value); });
  }

  void unroll(poly::LoopOp loop) {
    Block &body = bodies.lookup<func::FuncOp>(loop.getCallee()).front();
    SmallVector<Rows, 0> results(loop.getNumResults());
    for (auto [result, initial] : llvm::zip(results, loop.getInitial()))
      result = values.lookup(initial);
    for (uint64_t step : llvm::seq(loop.getCount())) {
      for (auto [number, argument] : llvm::enumerate(body.getArguments())) {
        Rows rows = loop.carries(number) ? results[number] : values.lookup(loop.getOperand(number));
        const size_t part = rows.size() / loop.getCount();
        values[argument] =
            loop.steps(number) ? Rows(ArrayRef(rows).slice(step * part, part)) : rows;
      }
      SmallVector<Rows, 0> given = run(body);
      if (hasStopped()) return;
      for (auto [number, rows] : llvm::enumerate(given)) {
        if (loop.carries(number)) results[number].clear();
        results[number].append(rows);
      }
    }
    for (auto [result, rows] : llvm::zip(loop.getResults(), results)) values[result] = rows;
  }

  /// The same number in as many limbs as `type` has, and cut to its bits if it might have more.
  Rows resize(const Rows &limbs, int64_t known, int64_t bits) {
    if (known <= bits && std::ssize(limbs) == builder.limbsFor(bits)) return limbs;
    return builder.limbsOf(numberOf(limbs), bits);
  }

  WeightedSum numberOf(const Rows &rows) {
    WeightedSum sum;
    builder.addLimbs(
        sum, llvm::map_to_vector(rows, [&](const Row &row) { return Row{builder.exact(row)}; }), 1);
    return sum;
  }

  Rows residuesOf(const WeightedSum &sum, rns::ResiduesType type) {
    return rowsFor(type, [&](size_t, uint64_t prime) { return builder.residueOf(sum, prime); });
  }

  /// Times `factor`, and weighted if `type` is.
  static Rows scale(const Rows &rows, const BigInt &factor, rns::ResiduesType type, bool weighs) {
    const BigInt product = type.getBasis().getProduct();
    return rowsFor(type, [&](size_t index, uint64_t prime) {
      return RowBuilder::scale(rows[index],
                               weighs ? factor * inverseMod(BigInt(product / prime), BigInt(prime))
                                      : factor);
    });
  }

  Rows transform(Opcode direction, const Rows &rows, rns::ResiduesType type) {
    return rowsFor(type, [&](size_t index, uint64_t) {
      return builder.transform(direction, rows[index], type.getBasis().getRoots()[index]);
    });
  }

  Rows combine(rns::CombineOp op) {
    const int64_t bits = op.getType().getBits();
    WeightedSum sum = {.weights = {}, .addend = op.getAddend()};
    for (auto [input, shift, factor] : llvm::zip(op.getInputs(), op.getShifts(), op.getFactors()))
      builder.addLimbs(sum, builder.shiftRight(values[input], std::max<int64_t>(shift, 0), bits),
                       BigInt(factor) << std::max<int64_t>(-shift, 0));
    return builder.limbsOf(sum, bits);
  }

  Rows permute(Operation *op, Rows rows) {
    const uint64_t period = 2 * chip.degree;
    uint64_t times = static_cast<uint64_t>(*getConstantIntValue(op->getOperand(1))) % period,
             plus = 0;
    const Type type = op->getResult(0).getType();
    auto residues = dyn_cast<rns::ResiduesType>(type);
    const bool reorders = residues && residues.getForm() == rns::Form::Ntt;
    if (isa<rns::ShiftOp>(op)) plus = std::exchange(times, 1);
    if (reorders) {
      // The value at the root's power 2i + 1 moves to its power (2i + 1) / g.
      times = inverseMod(BigInt(times), BigInt(period)).get_ui();
      plus = times / 2;
    }
    for (auto [index, row] : llvm::enumerate(rows))
      row = builder.permute(reorders ? Opcode::Reorder : Opcode::Permute, row, times, plus,
                            residues ? 0
                                     : builder.maskOf(cast<rns::LimbsType>(type).getBits(), index));
    return rows;
  }

  Rows lower(Operation *operation) {
    const auto inputs = llvm::map_to_vector<0>(operation->getOperands(),
                                               [&](Value value) { return values.lookup(value); });
    auto each = [&](auto op, auto make) {
      return rowsFor(op.getType(), [&](size_t index, uint64_t) { return make(index); });
    };
    auto pick = [&](auto op) {
      return rowsFor(op.getType(), [&](size_t, uint64_t prime) {
        return *llvm::find_if(inputs[0], [&](const Row &row) { return row.modulus == prime; });
      });
    };
    auto asLimbs = [&](auto op, int64_t known) {
      auto limbs = llvm::map_to_vector<0>(inputs[0],
                                          [&](const Row &row) { return Row{builder.exact(row)}; });
      return resize(limbs, known, op.getType().getBits());
    };
    return llvm::TypeSwitch<Operation *, Rows>(operation)
        .Case<rns::ToRowsOp, rns::SelectOp>(pick)
        .Case<rns::FromRowsOp, rns::ConcatOp, poly::PackOp>([&](auto) {
          Rows rows;
          for (const Rows &part : inputs) rows.append(part);
          return rows;
        })
        .Case([&](poly::ExtractOp op) {
          const int64_t first = op.getIndex() * countOf(poly::itemTypeOf(op.getType()));
          return Rows(ArrayRef(inputs[0]).slice(first, countOf(op.getType())));
        })
        .Case([&](poly::DataOp op) {
          return load(host.constant(tables, op.getType(), op.getWords()), op.getType());
        })
        .Case([&](rns::OneOp op) {
          auto ring = ringToHold(op.getContext(), chip.degree, {0, 1});
          return resize(load(host.constant(tables, ring, 1), ring), 1, op.getType().getBits());
        })
        .Case([&](rns::UnpackOp op) {
          return asLimbs(op, rns::coefficientBits(op.getInput().getType()));
        })
        .Case([&](rns::LiftOp op) { return asLimbs(op, bitLength(inputs[0][0].modulus - 1)); })
        .Case([&](rns::PackOp op) {
          if (rns::isLimbRing(op.getType()))
            return resize(inputs[0], 0, rns::coefficientBits(op.getType()));
          return Rows{builder.residueOf(numberOf(inputs[0]), op.getType().getModulus().get_ui())};
        })
        .Case<rns::CrtOp, rns::SpreadOp>(
            [&](auto op) { return residuesOf(numberOf(inputs[0]), op.getType()); })
        .Case([&](rns::ExtendOp op) {
          WeightedSum sum = builder.crtSum(inputs[0], op.getRepresentative());
          for (auto &term : sum.weights) term.second *= op.getFactor();
          return residuesOf(sum, op.getType());
        })
        .Case([&](rns::IcrtOp op) {
          return builder.limbsOf(builder.crtSum(inputs[0], op.getRepresentative()),
                                 op.getType().getBits());
        })
        .Case([&](rns::CombineOp op) { return combine(op); })
        .Case([&](rns::MergeOp op) {
          return each(op,
                      [&](size_t i) { return inputs[i < op.getFirst() || i >= op.getLast()][i]; });
        })
        .Case<rns::AutomorphismOp, rns::ShiftOp>([&](auto op) { return permute(op, inputs[0]); })
        .Case([&](rns::NttOp op) { return transform(Opcode::Ntt, inputs[0], op.getType()); })
        .Case([&](rns::InttOp op) {
          return scale(transform(Opcode::Intt, inputs[0], op.getType()), op.getFactor(),
                       op.getType(), op.getType().getForm() == rns::Form::Weighted);
        })
        .Case([&](rns::WeighOp op) { return scale(inputs[0], op.getFactor(), op.getType(), true); })
        .Case([&](rns::ScaleOp op) { return scale(inputs[0], op.getValue(), op.getType(), false); })
        .Case([&](rns::OffsetOp op) {
          return each(op,
                      [&](size_t i) { return RowBuilder::offset(inputs[0][i], op.getValue()); });
        })
        .Case<rns::AddOp, rns::SubOp>([&](auto op) {
          const int sign = isa<rns::AddOp>(operation) ? 1 : -1;
          return each(op, [&](size_t i) {
            return builder.add(inputs[0][i], RowBuilder::scale(inputs[1][i], sign));
          });
        })
        .Case([&](rns::MulOp op) {
          return each(op, [&](size_t i) { return builder.multiply(inputs[0][i], inputs[1][i]); });
        })
        .Default([&](Operation *op) {
          unsupported = op;
          return Rows();
        });
  }

  RowBuilder builder;
  const Coprocessor &chip;
  HostBuilder &host;
  TablePlanner &tables;
  SymbolTable &bodies;
  DenseMap<Value, Rows> values;
  int64_t operations = 0;
  Operation *unsupported = nullptr;
};

struct RNSToHLS : impl::RNSToHLSBase<RNSToHLS> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    const FailureOr<RowShape> shape = survey(module);
    if (failed(shape)) return signalPassFailure();
    OwningOpRef<ModuleOp> sources = ModuleOp::create(module.getLoc());
    sources->getBody()->getOperations().splice(sources->end(), module.getBody()->getOperations());

    auto builder = OpBuilder::atBlockEnd(module.getBody());
    auto device = ModuleOp::create(builder, module.getLoc());
    device->setDiscardableAttrs(module->getDiscardableAttrDictionary());
    device->setAttr(HLSDialect::kDegree, builder.getI64IntegerAttr(shape->degree));
    device->setAttr(HLSDialect::kWidth, builder.getI64IntegerAttr(shape->width));
    if (failed(split(*sources, module, device))) signalPassFailure();
  }

  static LogicalResult split(ModuleOp sources, ModuleOp module, ModuleOp device) {
    const Coprocessor chip = Coprocessor::of(device);
    SmallVector<func::FuncOp> functions = hostFunctions(sources);
    llvm::erase_if(functions, isLoopBody);
    KeyLayouts keys;
    for (func::FuncOp function : functions)
      if (std::optional<int64_t> group = preparedGroupOf(function)) {
        SmallVector<int64_t> &layout = keys[*group] = {0};
        for (Type type : function.getResultTypes())
          layout.push_back(layout.back() + std::ssize(moduliOf(type, chip.width)));
      }

    SymbolTable symbols(module), bodies(sources);
    // The exports take their names first.
    SmallVector<HostBuilder, 0> hosts;

    auto builder = OpBuilder::atBlockEnd(device.getBody());
    for (func::FuncOp function : functions) hosts.emplace_back(function, chip, keys, symbols);
    TablePlanner tables(symbols);
    int64_t workspace = 0;
    for (auto [index, function, host] : llvm::enumerate(functions, hosts)) {
      auto program = func::FuncOp::create(builder, function.getLoc(), function.getName(),
                                          builder.getFunctionType({}, {}));
      program->setAttr(HLSDialect::kProgram, builder.getUnitAttr());
      program.addEntryBlock();
      if (failed(Converter(program, chip, host, tables, bodies).convert(function)))
        return failure();
      workspace = std::max(workspace, host.finish(index));
    }
    const int64_t constants = keys.contains(kConstantGroup) ? keys[kConstantGroup].back() : 0;
    module->setAttr(kernel::KernelDialect::kTableBytes,
                    builder.getI64IntegerAttr(alignToLine(constants * chip.rowBytes())));
    module->setAttr(kernel::KernelDialect::kWorkspaceBytes,
                    builder.getI64IntegerAttr(alignToLine(workspace)));
    return success();
  }
};

} // namespace
} // namespace hec::hls
