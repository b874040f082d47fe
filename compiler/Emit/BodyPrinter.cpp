#include "compiler/Emit/BodyPrinter.h"

#include "dialects/Kernel/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using llvm::formatv;

namespace hec {
namespace {

/// A longer expression gets a name of its own.
constexpr size_t kLongestInline = 64;

bool isVector(Type type) {
  auto wide = dyn_cast<mod::WideType>(type);
  return wide ? wide.getLanes() > 1 : isa<VectorType>(type);
}

/// The C type of a vector of words, which also begins the names of its loads and stores.
std::string vectorOf(Type type) {
  auto vector = cast<VectorType>(type);
  if (vector.getElementTypeBitWidth() == 32)
    return "hec_vec32x" + std::to_string(vector.getNumElements());
  return vector.getElementType().isF64() ? "hec_vec_f64" : "hec_vec";
}

/// What begins the name of a primitive on `type`. Those on 32-bit words name their lanes.
std::string prefixOf(Type type) {
  if (!isVector(type)) return "hec_";
  auto wide = dyn_cast<mod::WideType>(type);
  if (!wide) return vectorOf(type) + "_";
  return wide.getWidth() == 32 ? formatv("hec_vec32x{0}_", wide.getLanes()).str() : "hec_vec_";
}

/// A third word makes `wide32` into `wide32x3`.
std::string suffixOf(mod::WideType wide) {
  return std::to_string(wide.getWidth()) + (wide.getWords() == 3 ? "x3" : "");
}

StringRef hintFor(Value value) {
  if (auto named = dyn_cast<NameLoc>(value.getLoc()); named && isa<BlockArgument>(value))
    return named.getName();
  if (Operation *op = value.getDefiningOp())
    if (auto name = op->getAttrOfType<StringAttr>(kResultName)) return name;
  if (isa<mod::WideType>(value.getType())) return "sum";
  if (isa<MemRefType>(value.getType())) return "buffer";
  if (value.getType().isIndex()) return "at";
  if (value.getType().isInteger(1)) return "holds";
  Operation *op = value.getDefiningOp();
  if (auto spread = dyn_cast_if_present<vector::BroadcastOp>(op))
    return spread.getSource().getDefiningOp<kernel::LookupOp>() ? "entry" : "all";
  return isa_and_present<kernel::LookupOp>(op) ? "entry" : "x";
}

StringRef symbolOf(Operation *operation) {
  return llvm::TypeSwitch<Operation *, StringRef>(operation)
      .Case<arith::AddIOp, arith::AddFOp>([](auto) { return "+"; })
      .Case<arith::SubIOp, arith::SubFOp>([](auto) { return "-"; })
      .Case<arith::MulIOp, arith::MulFOp>([](auto) { return "*"; })
      .Case([](arith::DivSIOp) { return "/"; })
      .Case([](arith::RemSIOp) { return "%"; })
      .Case([](arith::AndIOp) { return "&"; })
      .Case([](arith::OrIOp op) { return op.getType().isInteger(1) ? "||" : "|"; })
      .Case([](arith::XOrIOp) { return "^"; })
      .Case([](arith::ShLIOp) { return "<<"; })
      .Case<arith::ShRUIOp, arith::ShRSIOp>([](auto) { return ">>"; })
      .Case([](arith::CmpIOp op) {
        return op.getPredicate() == arith::CmpIPredicate::slt   ? "<"
               : op.getPredicate() == arith::CmpIPredicate::sgt ? ">"
                                                                : "";
      })
      .Default([](Operation *) { return ""; });
}

std::string literal(IntegerAttr constant) {
  if (constant.getType().isInteger(1)) return constant.getValue().isOne() ? "true" : "false";
  if (constant.getType().isIndex()) return std::to_string(constant.getInt());
  uint64_t value = constant.getValue().getZExtValue();
  std::string digits =
      value < 1024 ? std::to_string(value) : "0x" + llvm::utohexstr(value, /*LowerCase=*/true);
  return constant.getType().isInteger(32) ? digits + "u" : "UINT64_C(" + digits + ")";
}

std::string literal(FloatAttr constant) {
  std::string digits;
  llvm::raw_string_ostream(digits) << llvm::format("%a", constant.getValueAsDouble());
  return digits;
}

bool standsInline(Operation *op, const std::string &text) {
  if (isa<arith::ConstantOp, kernel::TaskOp, memref::GetGlobalOp, memref::CastOp>(op)) return true;
  if (!op->hasOneUse() || !isPure(op) || text.size() > kLongestInline) return false;
  // A yield assigns the very variables that its operands may read.
  Operation *user = *op->user_begin();
  return user->getBlock() == op->getBlock() && !isa<scf::YieldOp, scf::ForOp>(user);
}

} // namespace

std::string identifier(StringRef prefix, StringRef symbol) {
  std::string name = prefix.str();
  for (symbol.consume_back("]"); !symbol.empty(); symbol = symbol.drop_front()) {
    const char c = symbol.front();
    // No name may spell another's escape.
    const bool mimics =
        symbol.starts_with("_member") || (symbol.starts_with("_x") && symbol.size() > 2 &&
                                          StringRef("0123456789ABCDEF").contains(symbol[2]));
    if (llvm::isAlnum(c) || (c == '_' && !mimics))
      name += c;
    else
      name += c == '[' ? "_member_" : "_x" + llvm::toHex(StringRef(&c, 1));
  }
  return name;
}

std::string BodyPrinter::spell(Type type) const {
  if (type.isIndex()) return cuda ? "int " : "int64_t ";
  if (type.isInteger(1)) return "bool ";
  if (type.isF64()) return "double ";
  if (type.isInteger()) return formatv("uint{0}_t ", type.getIntOrFloatBitWidth());
  if (auto buffer = dyn_cast<MemRefType>(type)) return spell(buffer.getElementType()) + "*";
  if (auto wide = dyn_cast<mod::WideType>(type))
    return formatv("{0}wide{1} ", prefixOf(wide), suffixOf(wide));
  return getElementTypeOrSelf(type).isInteger(1) ? "hec_mask " : vectorOf(type) + " ";
}

/// Every name ends in a number, so none is a keyword or a name of the runtime's.
std::string BodyPrinter::declare(Value value) {
  std::string hint = identifier("", hintFor(value));
  if (hint.empty() || !llvm::isLower(hint[0]) || StringRef(hint).starts_with("hec_"))
    hint = "v" + hint;
  texts[value] = {formatv("{0}_{1}", hint, nameCounts[hint]++)};
  return spell(value.getType()) + text(value);
}

std::string BodyPrinter::operand(Value value) {
  return texts.at(value).compound ? "(" + text(value) + ")" : text(value);
}

std::string BodyPrinter::call(const Twine &name, ValueRange arguments) {
  return (name + "(" +
          llvm::join(llvm::map_range(arguments, [&](Value v) { return text(v); }), ", ") + ")")
      .str();
}

std::string BodyPrinter::addressOf(Value buffer, Value index) {
  return "&" + operand(buffer) + "[" + text(index) + "]";
}

LogicalResult BodyPrinter::print(Block &block) {
  for (Operation &op : block)
    if (failed(print(&op))) return failure();
  return success();
}

LogicalResult BodyPrinter::print(Operation *op) {
  if (auto role = op->getAttrOfType<StringAttr>(kernel::KernelDialect::kStepRole))
    os << "// " << role.getValue() << "\n";
  if (isa<scf::ForOp>(op)) return printLoop(op);
  if (isa<scf::IfOp>(op)) return printBranch(op);
  if (isa<scf::YieldOp>(op)) return printYield(op), success();
  if (isa<kernel::LaunchOp>(op) && !cuda) return printLaunch(op), success();
  if (isa<func::ReturnOp>(op)) return success();
  if (isa<kernel::LookupRunOp>(op) && cuda) return printCudaLookupRun(op), success();
  if (auto array = dyn_cast<memref::AllocaOp>(op)) {
    declare(array);
    os << spell(array.getType().getElementType()) << text(array) << "["
       << array.getType().getNumElements() << "];\n";
    return success();
  }
  std::string code = cuda ? cudaCodeFor(op) : "";
  if (code.empty()) code = op->getNumResults() == 1 ? expressionFor(op) : statementFor(op);
  if (code.empty()) return op->emitOpError("has no spelling in C");
  if (op->getNumResults() == 0)
    os << code << ";\n";
  else if (!standsInline(op, code) && !(cuda && joinsAddresses(op)))
    os << declare(op->getResult(0)) << " = " << code << ";\n";
  else
    texts[op->getResult(0)] = {
        code,
        !symbolOf(op).empty() ||
            isa<arith::CmpIOp, arith::SelectOp, kernel::BufferOp, kernel::OffsetOp, kernel::ItemOp>(
                op)};
  return success();
}

LogicalResult BodyPrinter::printLoop(Operation *op) {
  auto loop = cast<scf::ForOp>(op);
  for (auto [initial, argument, result] :
       llvm::zip(loop.getInitArgs(), loop.getRegionIterArgs(), loop.getResults())) {
    os << declare(argument) << " = " << text(initial) << ";\n";
    texts[result] = Text(texts[argument]);
  }
  Value index = loop.getInductionVar();
  std::string declaration = declare(index);
  auto unroll = loop->getAttrOfType<IntegerAttr>(kernel::KernelDialect::kUnroll);
  os << (unroll ? formatv("HEC_UNROLL({0})", unroll.getInt()).str() : "HEC_LOOP");
  os << formatv(" for ({0} = {1}; {2} < {3}; {2} += {4}) {{\n", declaration,
                text(loop.getLowerBound()), text(index), operand(loop.getUpperBound()),
                text(loop.getStep()));
  raw_indented_ostream::DelimitedScope scope(os, "", "}\n");
  return print(*loop.getBody());
}

LogicalResult BodyPrinter::printBranch(Operation *op) {
  auto branch = cast<scf::IfOp>(op);
  for (Value result : branch.getResults()) os << declare(result) << ";\n";
  os << "if (" << text(branch.getCondition()) << ") {\n";
  os.indent();
  if (failed(print(*branch.thenBlock()))) return failure();
  if (branch.elseBlock()) {
    os.unindent() << "} else {\n";
    os.indent();
    if (failed(print(*branch.elseBlock()))) return failure();
  }
  os.unindent() << "}\n";
  return success();
}

void BodyPrinter::printYield(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
  ValueRange targets =
      loop ? ValueRange(loop.getRegionIterArgs()) : op->getParentOp()->getResults();
  for (auto [target, value] : llvm::zip(targets, op->getOperands()))
    os << text(target) << " = " << text(value) << ";\n";
}

void BodyPrinter::printLaunch(Operation *op) {
  auto launch = cast<kernel::LaunchOp>(op);
  std::optional<raw_indented_ostream::DelimitedScope> branch;
  if (launch.getConditional()) {
    os << "if (*" << operand(launch.getInputs().back());
    branch.emplace(os, ") {\n", "}\n");
  }
  for (auto [index, input] : llvm::enumerate(launch.getInputs().drop_back(launch.getConditional())))
    os << formatv("passed[{0}].{1} = {2};\n", index,
                  input.getType().isIndex() ? "number" : "pointer", text(input));
  os << formatv("hec_launch(context, {0}, {1}, {2}, {3}, passed);\n",
                identifier("kernel_", launch.getCallee()), kernels.at(launch.getCallee()),
                launch.getTasks(), launch.getCost());
}

std::string BodyPrinter::statementFor(Operation *operation) {
  return llvm::TypeSwitch<Operation *, std::string>(operation)
      .Case([&](memref::StoreOp op) {
        return addressOf(op.getMemRef(), op.getIndices()[0]).substr(1) + " = " +
               text(op.getValue());
      })
      .Case([&](vector::StoreOp op) {
        return formatv("{0}_{1}({2}, {3})", vectorOf(op.getVectorType()),
                       op.getNontemporal() ? "stream" : "store",
                       addressOf(op.getBase(), op.getIndices()[0]), text(op.getValueToStore()))
            .str();
      })
      .Case([&](vector::MaskedStoreOp op) {
        return formatv("hec_vec_store_masked({0}, {1}, {2})",
                       addressOf(op.getBase(), op.getIndices()[0]), text(op.getMask()),
                       text(op.getValueToStore()))
            .str();
      })
      .Case([&](kernel::ScatterOp op) {
        return formatv("{0}_scatter({1}, {2}, {3})", vectorOf(op.getValue().getType()),
                       addressOf(op.getBuffer(), op.getIndex()), text(op.getStride()),
                       text(op.getValue()))
            .str();
      })
      .Case([&](cf::AssertOp op) {
        return formatv("assert({0} && \"{1}\")", operand(op.getArg()), op.getMsg()).str();
      })
      .Case([&](kernel::RaiseOp op) { return call("hec_raise", op.getFlag()); })
      .Case([&](memref::PrefetchOp op) { return call("hec_prefetch", op.getOperands()); })
      .Case([&](func::CallOp op) {
        auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(op, op.getCalleeAttr());
        if (callee->hasAttr(kernel::KernelDialect::kStepRole))
          return call(identifier("kernel_", op.getCallee()), op.getOperands());
        std::string code = (callee.isExternal() ? op.getCallee().split('.').first.str()
                                                : identifier("run_", op.getCallee())) +
                           "(context";
        for (Value argument : op.getOperands()) code += ", " + text(argument);
        return code + ")";
      })
      .Default([](Operation *) { return ""; });
}

std::string BodyPrinter::expressionFor(Operation *operation) {
  if (isa<arith::ArithDialect>(operation->getDialect())) return arithmeticFor(operation);
  if (isa<mod::ModDialect>(operation->getDialect())) return primitiveFor(operation);
  const Type type = operation->getResult(0).getType();
  auto bytesFrom = [&](const std::string &start, uint64_t bytes) {
    return formatv("({0})((char *){1} + {2})", spell(type), start, bytes).str();
  };
  return llvm::TypeSwitch<Operation *, std::string>(operation)
      .Case([&](kernel::TaskOp) { return "task"; })
      .Case([&](kernel::BufferOp op) {
        StringRef space = kernel::stringifySpace(op.getSpace());
        return bytesFrom(
            op.getSpace() == kernel::Space::Local ? "local" : ("hec_" + space + "(context)").str(),
            op.getBytes());
      })
      .Case([&](kernel::OffsetOp op) { return bytesFrom(operand(op.getInput()), op.getBytes()); })
      .Case([&](kernel::ItemOp op) {
        return formatv("({0})((char *){1} + {2} * INT64_C({3}))", spell(type),
                       operand(op.getInput()), operand(op.getIndex()), op.getBytes())
            .str();
      })
      .Case([&](memref::GetGlobalOp op) {
        return "(uint64_t *)" + identifier("data_", op.getName());
      })
      .Case([&](memref::CastOp op) { return text(op.getSource()); })
      .Case<memref::LoadOp, vector::LoadOp, kernel::LookupOp>([&](Operation *op) {
        std::string address = addressOf(op->getOperand(0), op->getOperand(1));
        return isVector(type) ? vectorOf(type) + "_load(" + address + ")" : address.substr(1);
      })
      .Case([&](vector::MaskedLoadOp op) {
        return formatv("hec_vec_load_masked({0}, {1}, {2})",
                       addressOf(op.getBase(), op.getIndices()[0]), text(op.getMask()),
                       text(op.getPassThru()))
            .str();
      })
      .Case([&](kernel::GatherOp op) {
        return formatv("{0}_gather({1}, {2})", vectorOf(type),
                       addressOf(op.getBuffer(), op.getIndex()), text(op.getStride()))
            .str();
      })
      .Case<math::FmaOp, math::RoundEvenOp>([&](Operation *op) {
        return call((isVector(type) ? "hec_vec_" : "hec_") + op->getName().stripDialect(),
                    op->getOperands());
      })
      .Case([&](vector::BitCastOp op) {
        return "(" + vectorOf(type) + ")" + operand(op.getSource());
      })
      .Case([&](vector::CreateMaskOp op) { return call("hec_mask_first", op.getOperands()); })
      .Case([&](vector::BroadcastOp op) { return call(vectorOf(type) + "_splat", op.getSource()); })
      .Case([&](vector::ShuffleOp op) {
        return formatv("hec_vec_shuffle({0}, {1}, {2})", text(op.getV1()), text(op.getV2()),
                       llvm::make_range(op.getMask().begin(), op.getMask().end()))
            .str();
      })
      .Default([](Operation *) { return ""; });
}

std::string BodyPrinter::arithmeticFor(Operation *operation) {
  // The cast tells clang that `|` on flags, which does not branch, is no slip for `||`.
  if (StringRef symbol = symbolOf(operation); !symbol.empty())
    return formatv("{0}{1} {2} {3}", operation->getOperand(0).getType().isInteger(1) ? "(int)" : "",
                   operand(operation->getOperand(0)), symbol, operand(operation->getOperand(1)));
  return llvm::TypeSwitch<Operation *, std::string>(operation)
      .Case([&](arith::ConstantOp op) {
        if (auto real = dyn_cast<FloatAttr>(op.getValue())) return literal(real);
        return isa<IntegerAttr>(op.getValue()) ? literal(cast<IntegerAttr>(op.getValue())) : "";
      })
      .Case([&](arith::NegFOp op) { return "-" + operand(op.getOperand()); })
      .Case([&](arith::BitcastOp op) {
        if (isVector(op.getType())) return "(" + vectorOf(op.getType()) + ")" + operand(op.getIn());
        return call(op.getType().isF64() ? "hec_from_bits" : "hec_to_bits", op.getIn());
      })
      .Case([&](arith::CmpIOp op) {
        if (op.getPredicate() != arith::CmpIPredicate::ult) return std::string();
        return formatv("({0}){1} < ({0}){2}", cuda ? "unsigned" : "uint64_t", operand(op.getLhs()),
                       operand(op.getRhs()))
            .str();
      })
      .Case([&](arith::SelectOp op) {
        return formatv("{0} ? {1} : {2}", operand(op.getCondition()), operand(op.getTrueValue()),
                       operand(op.getFalseValue()))
            .str();
      })
      .Case([&](arith::MinSIOp op) {
        return call(cuda ? "hec_lesser" : "hec_min", op.getOperands());
      })
      .Case([&](arith::MaxSIOp op) { return call("hec_max", op.getOperands()); })
      .Case<arith::IndexCastOp, arith::ExtUIOp, arith::TruncIOp>([&](auto op) {
        if (isVector(op.getType()))
          return call(isa<arith::ExtUIOp>(operation) ? "hec_vec_extend" : "hec_vec_truncate",
                      op.getIn());
        return "(" + StringRef(spell(op.getType())).rtrim().str() + ")" + operand(op.getIn());
      })
      .Default([](Operation *) { return ""; });
}

/// `mod.mul_hi` of 52-bit vectors is `hec_vec_mul_hi52`, and so on.
std::string BodyPrinter::primitiveFor(Operation *op) {
  if (!isa<mod::MulLoOp, mod::MulHiOp, mod::MulHalvesOp, mod::MulRemOp, mod::SubIfAboveOp,
           mod::AnyAboveOp, mod::WidenOp, mod::MacOp, mod::JoinOp, mod::WideAddOp, mod::WideSubOp,
           mod::WideShiftOp, mod::LowOp>(op))
    return "";
  const Type first = op->getOperand(0).getType();
  auto wide = dyn_cast<mod::WideType>(
      isa<mod::WidenOp, mod::JoinOp>(op) ? op->getResult(0).getType() : first);
  auto stated = op->getAttrOfType<IntegerAttr>("width");
  std::string width =
      wide ? suffixOf(wide)
           : std::to_string(stated ? stated.getInt()
                                   : getElementTypeOrSelf(first).getIntOrFloatBitWidth());
  if (getElementTypeOrSelf(op->getOperands().back()).isF64()) width.insert(0, "_floats");
  std::string code =
      call(formatv("{0}{1}{2}", prefixOf(first), op->getName().stripDialect(), width),
           op->getOperands());
  if (auto shift = dyn_cast<mod::WideShiftOp>(op))
    code.insert(code.size() - 1, ", " + std::to_string(shift.getBits()));
  return code;
}

} // namespace hec
