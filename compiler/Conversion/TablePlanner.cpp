#include "compiler/Conversion/TablePlanner.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace hec {
namespace {

using kernel::TableOp;

int64_t rowBytes(TableOp table) {
  uint64_t words = table.getRowWords();
  if (std::optional<uint64_t> terms = table.getPairedTerms())
    words += words / *terms * kernel::kPairedWords;
  return static_cast<int64_t>(words) * table.getType().getElementTypeBitWidth() / 8;
}

/// The row of `whole` at which `part` starts.
std::optional<int64_t> findRows(TableOp whole, TableOp part) {
  if (whole.getKind() != part.getKind() || whole.getParameters() != part.getParameters() ||
      whole.getRowData() != part.getRowData() || whole.getRowWords() != part.getRowWords() ||
      whole.getType() != part.getType() || whole.getPairedTerms() != part.getPairedTerms() ||
      whole.getPairedWidth() != part.getPairedWidth() || whole.getRecipe() != part.getRecipe() ||
      whole->getDiscardableAttrDictionary() != part->getDiscardableAttrDictionary())
    return std::nullopt;
  const size_t size = part.getData().size();
  for (size_t first = 0; first + size <= whole.getData().size(); first += whole.getRowData())
    if (auto start = static_cast<int64_t>(first / whole.getRowData()) * rowBytes(whole);
        start == alignToLine(start) && whole.getData().slice(first, size) == part.getData())
      return first / whole.getRowData();
  return std::nullopt;
}

} // namespace

std::string runtimeSymbol(const SymbolTable &symbols, StringRef function) {
  std::string name = function.str();
  auto isTaken = [&] {
    Operation *owner = symbols.lookup(name);
    return owner && !(isa<func::FuncOp>(owner) && cast<func::FuncOp>(owner).isExternal());
  };
  while (isTaken()) name += ".runtime";
  return name;
}

void callRuntime(ImplicitLocOpBuilder &builder, SymbolTable &symbols, StringRef function,
                 ValueRange arguments) {
  const std::string name = runtimeSymbol(symbols, function);
  if (!symbols.lookup(name)) {
    auto declaration = func::FuncOp::create(builder.getLoc(), name,
                                            builder.getFunctionType(arguments.getTypes(), {}));
    declaration.setPrivate();
    symbols.insert(declaration);
  }
  func::CallOp::create(builder, name, TypeRange(), arguments);
}

TablePlanner::TablePlanner(SymbolTable &symbols) : symbols(symbols) {
  Operation *module = symbols.getOp();
  SmallVector<TableOp> tables;
  module->walk([&](TableOp table) { tables.push_back(table); });
  llvm::stable_sort(tables,
                    [](TableOp a, TableOp b) { return a.getData().size() > b.getData().size(); });

  ImplicitLocOpBuilder builder(module->getLoc(), module->getContext());
  auto function = func::FuncOp::create(builder, "build_tables", builder.getFunctionType({}, {}));
  function->setAttr(kernel::KernelDialect::kBuildsTables, builder.getUnitAttr());
  symbols.insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  int64_t used = 0;
  DenseMap<std::pair<Attribute, Type>, int64_t> equal;
  // The built tables that hold each row, since a program may have thousands.
  DenseMap<ArrayRef<int64_t>, SetVector<Operation *>> holders;
  for (TableOp table : tables) {
    auto rowAt = [&](size_t first) {
      return table.getData().drop_front(first).take_front(table.getRowData());
    };
    auto [place, fresh] = equal.try_emplace({table->getAttrDictionary(), table.getType()}, used);
    for (Operation *whole : fresh ? holders[rowAt(0)].getArrayRef() : ArrayRef<Operation *>())
      if (std::optional<int64_t> row = findRows(cast<TableOp>(whole), table)) {
        place->second = offsets[whole] + *row * rowBytes(table);
        fresh = false;
        break;
      }
    offsets[table] = place->second;
    if (!fresh) continue;
    build(builder, table, used);
    for (size_t first = 0; first < table.getData().size(); first += table.getRowData())
      holders[rowAt(first)].insert(table);
    used += alignToLine(static_cast<int64_t>(table.getData().size() / table.getRowData()) *
                        rowBytes(table));
  }
  func::ReturnOp::create(builder);
  module->setAttr(kernel::KernelDialect::kTableBytes, builder.getI64IntegerAttr(used));
}

Value TablePlanner::constantWords(ImplicitLocOpBuilder &builder, StringRef name,
                                  ArrayRef<int64_t> words) {
  auto type = MemRefType::get({std::ssize(words)}, builder.getI64Type());
  Attribute data = builder.getI64TensorAttr(words);
  StringAttr &symbol = globals[data];
  if (!symbol) {
    OpBuilder detached(builder.getContext());
    symbol = symbols.insert(memref::GlobalOp::create(detached, builder.getLoc(), name,
                                                     builder.getStringAttr("private"), type, data,
                                                     /*constant=*/true, nullptr));
  }
  return memref::CastOp::create(builder, kernel::bufferOf(builder.getI64Type()),
                                memref::GetGlobalOp::create(builder, type, symbol));
}

void TablePlanner::build(ImplicitLocOpBuilder &builder, TableOp table, int64_t offset) {
  SmallVector<Value> arguments = {
      kernel::BufferOp::create(builder, kernel::bufferOf(builder.getI64Type()),
                               kernel::Space::Tables, offset),
      constantWords(builder, (table.getKind() + "_data").str(), table.getData())};
  SmallVector<int64_t> numbers = {std::ssize(table.getData()),
                                  static_cast<int64_t>(table.getRowWords()),
                                  table.getType().getElementTypeBitWidth()};
  llvm::append_range(numbers, table.getParameters());
  for (int64_t number : numbers)
    arguments.push_back(arith::ConstantIndexOp::create(builder, number));
  if (auto recipe = table.getRecipe())
    arguments.push_back(constantWords(builder, "recipe", *recipe));
  callRuntime(builder, symbols, ("hec_table_" + table.getKind()).str(), arguments);

  auto rework = [&](StringRef name, size_t buffers, ArrayRef<uint64_t> counts) {
    auto passed = llvm::to_vector(ArrayRef(arguments).take_front(buffers));
    for (uint64_t number : counts)
      passed.push_back(arith::ConstantIndexOp::create(builder, static_cast<int64_t>(number)));
    callRuntime(builder, symbols, name, passed);
  };
  const std::optional<uint64_t> terms = table.getPairedTerms();
  const uint64_t rows = table.getData().size() / table.getRowData(),
                 words = rows * table.getRowWords();
  if (terms)
    rework("hec_table_pair_terms", 1, {words / *terms, *terms, table.getPairedWidth().value_or(0)});
  auto floats = table->getAttrOfType<StringAttr>(kernel::KernelDialect::kFloats);
  if (floats && floats == "factors")
    rework("hec_table_float_factors", 2, {rows, table.getRowWords(), table.getRowData()});
  else if (floats)
    rework("hec_table_float_words", 1,
           {words / terms.value_or(words), terms.value_or(words), kernel::kPairedWords});
}

} // namespace hec
