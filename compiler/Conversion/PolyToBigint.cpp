// Rewrites each `poly.bigint` function into calls of runtime/bigint, on buffers in boundary layout.

#include "compiler/Conversion/TablePlanner.h"
#include "compiler/Passes.h"
#include "dialects/Poly/Poly.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/TypeSwitch.h"

#include <variant>

namespace hec {
#define GEN_PASS_DEF_POLYTOBIGINT
#include "compiler/Passes.h.inc"
} // namespace hec

using namespace mlir;
using namespace hec;
using namespace hec::poly;

namespace {

MemRefType bufferType(MLIRContext *context) {
  return MemRefType::get({ShapedType::kDynamic}, IntegerType::get(context, 64));
}

/// The constant arrays and the runtime's declarations, each made once for the module.
class Symbols {
public:
  explicit Symbols(ModuleOp module) : module(module), table(module) {}

  memref::GlobalOp global(StringRef name, ArrayRef<uint64_t> words) {
    OpBuilder builder(module.getContext());
    auto size = static_cast<int64_t>(words.size());
    auto contents =
        DenseElementsAttr::get(RankedTensorType::get({size}, builder.getI64Type()), words);
    memref::GlobalOp &global = globals[contents];
    if (!global) {
      global = memref::GlobalOp::create(builder, module.getLoc(), ("big_" + name).str(),
                                        builder.getStringAttr("private"),
                                        MemRefType::get({size}, builder.getI64Type()), contents,
                                        /*constant=*/true, /*alignment=*/nullptr);
      table.insert(global, firstOriginal);
    }
    return global;
  }

  func::FuncOp runtimeFunction(StringRef operation, TypeRange arguments) {
    std::string name = runtimeSymbol(table, ("hec_big_" + operation).str());
    if (auto declared = table.lookup<func::FuncOp>(name)) return declared;
    auto declaration = func::FuncOp::create(module.getLoc(), name,
                                            FunctionType::get(module.getContext(), arguments, {}));
    declaration.setPrivate();
    table.insert(declaration, firstOriginal);
    return declaration;
  }

private:
  ModuleOp module;
  SymbolTable table;
  Block::iterator firstOriginal = module.getBody()->begin();
  DenseMap<Attribute, memref::GlobalOp> globals;
};

/// A polynomial that the runtime holds. Each is written once.
struct Slot {
  int64_t number;
};

/// A ring element or an i64 in a caller's buffer.
struct Place {
  Value buffer;
  Type type;
  int64_t position;
  bool ntt;

  int64_t offset() const {
    return position * (boundaryBytes(type) * CHAR_BIT / boundaryWordBits(type));
  }
};

/// A polynomial, an i64, or either one that has not been loaded yet.
using Item = std::variant<Slot, Value, Place>;

/// The words of a constant array, with the name that its global gets.
struct Words {
  StringRef name;
  SmallVector<uint64_t> words;
};

/// The runtime takes a big integer as limbs and a signed count, and a basis as words and a count.
struct Basis {
  ElementType ring;
};
using Operand = std::variant<Slot, Value, int64_t, BigInt, Basis, Words>;

/// Builds the buffer form of one function, in a block of its own.
class Lowering {
public:
  Lowering(func::FuncOp function, Symbols &symbols)
      : function(function), symbols(symbols), builder(function.getLoc(), function.getContext()) {
    builder.setInsertionPointToStart(body.get());
  }

  LogicalResult run() {
    if (failed(bindArguments())) return failure();
    for (Operation &op : function.front().without_terminator()) {
      builder.setLoc(op.getLoc());
      if (failed(lower(&op))) return failure();
    }
    Operation *terminator = function.front().getTerminator();
    builder.setLoc(terminator->getLoc());
    storeResults(terminator->getOperands());
    func::ReturnOp::create(builder);
    freeSlots();

    function.eraseBody();
    function.removeArgAttrsAttr();
    function.removeResAttrsAttr();
    function.setFunctionType(builder.getFunctionType(body->getArgumentTypes(), {}));
    function.getBody().push_back(body.release());
    return success();
  }

private:
  LogicalResult bindArguments() {
    if (!function.getBody().hasOneBlock())
      return function.emitError("a `poly.bigint` function needs a body of one block");
    for (Type type :
         llvm::concat<const Type>(function.getResultTypes(), function.getArgumentTypes())) {
      if (!isa<ElementType, ArrayType>(type) && !type.isSignlessInteger(64))
        return function.emitError() << type << " has no boundary layout";
      body->addArgument(bufferType(builder.getContext()), function.getLoc());
    }
    for (BlockArgument argument : function.getArguments()) {
      unsigned index = argument.getArgNumber();
      Value buffer = body->getArgument(function.getNumResults() + index);
      bool ntt = function.getArgAttr(index, PolyDialect::kNtt) != nullptr;
      for (int64_t i = 0; i < itemCountOf(argument.getType()); ++i)
        bind(argument, Place{buffer, itemTypeOf(argument.getType()), i, ntt});
    }
    return success();
  }

  LogicalResult lower(Operation *op) {
    if (auto pack = dyn_cast<PackOp>(op)) {
      for (Value item : pack.getItems()) alias(pack, item, 0);
    } else if (auto extract = dyn_cast<ExtractOp>(op)) {
      for (int64_t i = 0; i < itemCountOf(extract.getType()); ++i)
        alias(extract, extract.getArray(), extract.getIndex() + i);
    } else if (isa<UnsignedOp>(op) || (isa<FastLiftOp>(op) && hasOneModulus(op->getOperand(0)))) {
      alias(op->getResult(0), op->getOperand(0), 0);
    } else if (isa<arith::ConstantOp>(op) && op->getResult(0).getType().isSignlessInteger(64)) {
      bind(op->getResult(0), builder.clone(*op)->getResult(0));
    } else if (std::optional<Slot> exact = computeExactly(op)) {
      auto ring = dyn_cast<ElementType>(op->getResult(0).getType());
      bind(op->getResult(0), ring ? compute("reduce", {*exact, ring.getModulus()}) : *exact);
    } else {
      return op->emitOpError("cannot run on big integers");
    }
    return success();
  }

  static ElementType ringOf(Value value) { return cast<ElementType>(value.getType()); }
  static bool hasOneModulus(Value value) { return ringOf(value).getModuli().size() == 1; }

  /// The result of `op` over the integers, before any reduction into its ring.
  std::optional<Slot> computeExactly(Operation *op) {
    // The runtime's functions are named after the operations.
    StringRef name = op->getName().stripDialect();
    if (isa<MulOp>(op) && isCyclic(op->getResult(0).getType())) name = "mul_cyclic";
    return TypeSwitch<Operation *, std::optional<Slot>>(op)
        .Case<AddOp, SubOp, MulOp>(
            [&](auto op) { return compute(name, {slotOf(op.getLhs()), slotOf(op.getRhs())}); })
        .Case([&](ScaleOp op) { return compute(name, {slotOf(op.getInput()), op.getFactor()}); })
        .Case<FloorDivOp, RoundDivOp>(
            [&](auto op) { return compute(name, {slotOf(op.getInput()), op.getDivisor()}); })
        .Case<AutomorphismOp, ShiftOp>(
            [&](auto op) { return compute(name, {slotOf(op.getInput()), wordOf(op.getAmount())}); })
        .Case([&](ConstantOp op) { return compute(name, {degreeOf(op.getType()), op.getValue()}); })
        .Case([&](ScalarOp op) {
          return compute(name, {degreeOf(op.getType()), wordOf(op.getInput())});
        })
        .Case([&](CenteredOp op) {
          return compute(name, {slotOf(op.getInput()), ringOf(op.getInput()).getModulus()});
        })
        .Case([&](FastLiftOp op) {
          return compute(name, {slotOf(op.getInput()), Basis{ringOf(op.getInput())}});
        })
        .Case([&](ReduceOp op) { return slotOf(op.getInput()); })
        .Default(std::nullopt);
  }

  /// Loads what is left before the first store, since a result may overlap an argument.
  void storeResults(ValueRange results) {
    SmallVector<std::pair<Item, Place>> stores;
    for (auto [index, result] : llvm::enumerate(results)) {
      bool ntt = function.getResultAttr(index, PolyDialect::kNtt) != nullptr;
      for (int64_t i = 0; i < itemCountOf(result.getType()); ++i)
        stores.emplace_back(loaded(result, i),
                            Place{body->getArgument(index), itemTypeOf(result.getType()), i, ntt});
    }
    for (const auto &[item, place] : stores) {
      if (const auto *slot = std::get_if<Slot>(&item))
        transfer("store_", {*slot, place.buffer, place.offset()}, place);
      else
        call("store_word", {std::get<Value>(item), place.buffer, place.offset()});
    }
  }

  Item load(const Place &place) {
    if (!isa<ElementType>(place.type))
      return memref::LoadOp::create(builder, place.buffer, indexConstant(place.offset()));
    Slot slot = newSlot();
    transfer("load_", {slot, place.buffer, place.offset(), degreeOf(place.type)}, place);
    return slot;
  }

  /// Calls the load or store for the layout of `place`, whose description follows `operands`.
  void transfer(StringRef direction, SmallVector<Operand> operands, const Place &place) {
    auto ring = cast<ElementType>(place.type);
    if (!ring.hasRows()) {
      operands.push_back(ring.getWordsPerCoefficient());
      return call(direction + "limbs", operands);
    }
    operands.push_back(Basis{ring});
    if (place.ntt) operands.push_back(Words{"roots", ring.getNttRoots()});
    call(direction + (place.ntt ? "ntt" : "rows") + (ring.getWordBits() == 32 ? "32" : ""),
         operands);
  }

  void freeSlots() {
    for (int64_t number = 0; number < static_cast<int64_t>(lastUses.size()); ++number) {
      builder.setInsertionPointAfter(lastUses[number]);
      builder.setLoc(lastUses[number]->getLoc());
      call("free", {number});
    }
  }

  void bind(Value value, const Item &item) {
    itemsOf[value].push_back(items.size());
    items.push_back(item);
  }

  void alias(Value value, Value source, size_t position) {
    size_t item = itemsOf[source][position];
    itemsOf[value].push_back(item);
  }

  /// Arguments are loaded at their first use, which keeps few polynomials alive.
  Item loaded(Value value, size_t position) {
    Item &item = items[itemsOf[value][position]];
    if (const auto *place = std::get_if<Place>(&item)) item = load(*place);
    return item;
  }

  Slot slotOf(Value value) { return std::get<Slot>(loaded(value, 0)); }
  Value wordOf(Value value) { return std::get<Value>(loaded(value, 0)); }

  Slot newSlot() {
    lastUses.push_back(nullptr);
    return {static_cast<int64_t>(lastUses.size()) - 1};
  }

  Slot compute(StringRef operation, SmallVector<Operand> operands) {
    Slot result = newSlot();
    operands.insert(operands.begin(), result);
    call(operation, operands);
    return result;
  }

  void call(const Twine &operation, ArrayRef<Operand> operands) {
    SmallVector<Value> values;
    for (const Operand &operand : operands)
      std::visit([&](const auto &known) { append(values, known); }, operand);
    auto call = func::CallOp::create(
        builder, symbols.runtimeFunction(operation.str(), ValueRange(values).getTypes()), values);
    for (const Operand &operand : operands)
      if (const auto *slot = std::get_if<Slot>(&operand)) lastUses[slot->number] = call;
  }

  void append(SmallVectorImpl<Value> &values, Value value) { values.push_back(value); }
  void append(SmallVectorImpl<Value> &values, Slot slot) { append(values, slot.number); }
  void append(SmallVectorImpl<Value> &values, int64_t n) { values.push_back(indexConstant(n)); }

  void append(SmallVectorImpl<Value> &values, const Words &array) {
    memref::GlobalOp global = symbols.global(array.name, array.words);
    Value &buffer = buffers[global];
    if (!buffer) {
      Value fixed = memref::GetGlobalOp::create(builder, global.getType(), global.getSymName());
      buffer = memref::CastOp::create(builder, bufferType(builder.getContext()), fixed);
    }
    values.push_back(buffer);
  }

  void append(SmallVectorImpl<Value> &values, const BigInt &value) {
    auto size = static_cast<int64_t>(mpz_size(value.get_mpz_t()));
    Words limbs{"integer", SmallVector<uint64_t>(std::max<int64_t>(size, 1))};
    std::copy_n(mpz_limbs_read(value.get_mpz_t()), size, limbs.words.begin());
    append(values, limbs);
    append(values, sgn(value) * size);
  }

  void append(SmallVectorImpl<Value> &values, Basis basis) {
    Words moduli{"moduli", {}};
    // The low word of 2^64 is 0, which is how the runtime spells it.
    for (BigAttr modulus : basis.ring.getModuli())
      moduli.words.push_back(modulus.getValue().get_ui());
    append(values, moduli);
    append(values, static_cast<int64_t>(moduli.words.size()));
  }

  Value indexConstant(int64_t number) {
    Value &constant = indices[number];
    if (!constant) {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointToStart(body.get());
      constant = arith::ConstantIndexOp::create(builder, number);
    }
    return constant;
  }

  func::FuncOp function;
  Symbols &symbols;
  std::unique_ptr<Block> body = std::make_unique<Block>();
  ImplicitLocOpBuilder builder;

  std::vector<Item> items;
  /// Places in `items`: one for each item of an array, or else just one.
  DenseMap<Value, SmallVector<size_t, 1>> itemsOf;
  /// By slot number.
  std::vector<Operation *> lastUses;
  DenseMap<int64_t, Value> indices;
  DenseMap<Operation *, Value> buffers;
};

struct PolyToBigintPass : hec::impl::PolyToBigintBase<PolyToBigintPass> {
  void runOnOperation() override {
    Symbols symbols(getOperation());
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (function->hasAttr(PolyDialect::kBigint) && failed(Lowering(function, symbols).run()))
        return signalPassFailure();
  }
};

} // namespace
