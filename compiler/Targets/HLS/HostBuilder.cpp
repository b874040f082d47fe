#include "compiler/Targets/HLS/HostBuilder.h"

#include "compiler/Analysis/Functions.h"

using namespace mlir;

namespace hec::hls {

using kernel::KernelDialect;
using rns::RNSDialect;

SmallVector<uint64_t> moduliOf(Type type, unsigned width) {
  const Type item = poly::itemTypeOf(type);
  auto limbs = [&](int64_t bits) {
    return SmallVector<uint64_t>(std::max<int64_t>(1, (bits + width - 1) / width), 0);
  };
  SmallVector<uint64_t> each, all;
  if (auto residues = dyn_cast<rns::ResiduesType>(item))
    each.assign(residues.getBasis().getModuli());
  else if (auto number = dyn_cast<rns::LimbsType>(item))
    each = limbs(number.getBits());
  else if (auto ring = cast<poly::ElementType>(item); rns::isLimbRing(ring))
    each = limbs(rns::coefficientBits(ring));
  else
    for (poly::BigAttr modulus : ring.getModuli()) each.push_back(modulus.getValue().get_ui());
  for (int64_t count = poly::itemCountOf(type); count > 0; --count) all.append(each);
  return all;
}

HostBuilder::HostBuilder(func::FuncOp source, const Coprocessor &chip, const KeyLayouts &keys,
                         SymbolTable &symbols)
    : source(source), chip(chip), keys(keys), symbols(symbols),
      builder(source.getLoc(), source.getContext()) {
  host = func::FuncOp::create(builder, source.getName(), builder.getFunctionType({}, {}));
  host->setDiscardableAttrs(source->getDiscardableAttrDictionary());
  symbols.insert(host);
  builder.setInsertionPointToEnd(host.addEntryBlock());
  if (auto taken = source->getAttrOfType<DenseI64ArrayAttr>(RNSDialect::kKeyGroups))
    groups.assign(taken.asArrayRef());

  if (std::optional<int64_t> group = preparedGroupOf(source)) {
    results = {group == kConstantGroup
                   ? buffer(/*inTables=*/true, 0)
                   : parameter("result", keys.at(*group).back() * chip.rowBytes(),
                               builder.getStringAttr("prepared"))};
    return;
  }
  for (auto [index, type] : llvm::enumerate(source.getResultTypes()))
    results.push_back(
        parameter("result", type, source.getResultAttr(index, poly::PolyDialect::kName)));
}

Value HostBuilder::parameter(StringRef role, int64_t bytes, Attribute name) {
  const unsigned index = host.getNumArguments();
  const DictionaryAttr attributes = builder.getDictionaryAttr(
      {builder.getNamedAttr(KernelDialect::kRole, builder.getStringAttr(role)),
       builder.getNamedAttr(KernelDialect::kBytes, builder.getI64IntegerAttr(bytes))});
  std::ignore = host.insertArgument(
      index, kernel::bufferOf(builder.getI64Type()), attributes,
      NameLoc::get(name ? cast<StringAttr>(name) : builder.getStringAttr(role)));
  return host.getArgument(index);
}

Value HostBuilder::parameter(StringRef role, Type type, Attribute name) {
  Value value = parameter(role, poly::boundaryBytes(type), name);
  const unsigned index = host.getNumArguments() - 1;
  if (poly::boundaryWordBits(type) == 32)
    host.setArgAttr(index, KernelDialect::kNarrow, builder.getUnitAttr());
  // Every operand is gathered before any result is written.
  if (role == "operand")
    host.setArgAttr(index, KernelDialect::kInPlace, builder.getI64IntegerAttr(-1));
  return value;
}

Value HostBuilder::buffer(bool inTables, int64_t offset) {
  return kernel::BufferOp::create(builder, kernel::bufferOf(builder.getI64Type()),
                                  inTables ? kernel::Space::Tables : kernel::Space::Workspace,
                                  offset);
}

void HostBuilder::call(StringRef name, ValueRange buffers, ArrayRef<int64_t> numbers) {
  SmallVector<Value> arguments(buffers);
  for (int64_t number : numbers)
    arguments.push_back(arith::ConstantIndexOp::create(builder, number));
  callRuntime(builder, symbols, name, arguments);
}

void HostBuilder::transfer(StringRef name, Value boundary, Type type) {
  auto ring = cast<poly::ElementType>(poly::itemTypeOf(type));
  const int64_t rows = std::ssize(moduliOf(type, chip.width));
  const int64_t limbs = rns::isLimbRing(ring) ? rows / poly::itemCountOf(type) : 1;
  const int64_t numberBytes = poly::boundaryBytes(type) / (rows / limbs * chip.degree);
  call(name, {buffer(/*inTables=*/false, stagedRows * chip.rowBytes()), boundary},
       {rows / limbs, chip.degree, numberBytes, limbs, chip.width});
  stagedRows += rows;
}

Place HostBuilder::argument(BlockArgument argument) {
  const unsigned number = argument.getArgNumber();
  if (auto slot = source.getArgAttrOfType<DenseI64ArrayAttr>(number, RNSDialect::kPrepared)) {
    if (!llvm::is_contained(groups, slot[0])) groups.push_back(slot[0]);
    return {llvm::find(groups, slot[0]) - groups.begin() + 1, keys.at(slot[0])[slot[1]]};
  }
  const Place place = {0, stagedRows};
  transfer(
      "hec_hls_gather",
      parameter("operand", argument.getType(), source.getArgAttr(number, poly::PolyDialect::kName)),
      argument.getType());
  return place;
}

Place HostBuilder::constant(TablePlanner &tables, Type type, ArrayRef<int64_t> words) {
  SmallVector<int64_t> padded(words);
  padded.resize(llvm::divideCeil(poly::boundaryBytes(type), sizeof(int64_t)));
  const Place place = {0, stagedRows};
  transfer("hec_hls_gather", tables.constantWords(builder, "constant", padded), type);
  return place;
}

int64_t HostBuilder::finish(int64_t program) {
  const std::optional<int64_t> prepares = preparedGroupOf(source);
  const int64_t operandBytes = stagedRows * chip.rowBytes();
  int64_t resultBytes = 0;
  for (Type type : source.getResultTypes())
    resultBytes += std::ssize(moduliOf(type, chip.width)) * chip.rowBytes();

  // The table of ports follows the rows. Each has a pointer and a size.
  constexpr int64_t kPortBytes = 16;
  const int64_t tableStart = operandBytes + (prepares ? 0 : resultBytes);
  Value table = buffer(/*inTables=*/false, tableStart);
  int64_t ports = 0;
  auto addPort = [&](Value rows, int64_t bytes) {
    call("hec_hls_set_port", {table, rows}, {ports++, bytes});
  };
  addPort(prepares ? results.front() : buffer(/*inTables=*/false, operandBytes), resultBytes);
  addPort(buffer(/*inTables=*/false, 0), operandBytes);
  for (int64_t group : groups) {
    const int64_t bytes = keys.at(group).back() * chip.rowBytes();
    if (group == kConstantGroup) {
      addPort(buffer(/*inTables=*/true, 0), bytes);
      continue;
    }
    addPort(parameter("key", bytes, nullptr), bytes);
    host.setArgAttr(host.getNumArguments() - 1, KernelDialect::kKeyGroup,
                    builder.getI64IntegerAttr(group));
  }
  call("hec_hls_run", table, {ports, program, chip.design.coprocessors});
  if (!prepares)
    for (auto [result, type] : llvm::zip(results, source.getResultTypes()))
      transfer("hec_hls_scatter", result, type);
  func::ReturnOp::create(builder);
  return tableStart + ports * kPortBytes;
}

} // namespace hec::hls
