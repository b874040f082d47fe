// Both vendors' operators give exact results, so each result is cut to its width by a cast.

#include "compiler/Emit/HlsSpelling.h"

#include "compiler/Targets/HLS/Model.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using llvm::formatv;

namespace hec::hls {
namespace {

const llvm::StringMap<int64_t> &noKernels() {
  static const llvm::StringMap<int64_t> kNone;
  return kNone;
}

memref::GlobalOp globalNamed(Operation *user, StringRef name) {
  return user->getParentOfType<ModuleOp>().lookupSymbol<memref::GlobalOp>(name);
}

memref::GlobalOp globalBehind(Value memory) {
  auto opened = memory.getDefiningOp<memref::GetGlobalOp>();
  return opened ? globalNamed(opened, opened.getName()) : nullptr;
}

bool isWord(Type type) { return type.isInteger() && !type.isInteger(1); }

/// C++ has no literal of over 64 bits.
std::string literalOf(const APInt &number, StringRef type) {
  if (number.isIntN(64)) return formatv("{0}({1}u)", type, number.getZExtValue());
  return formatv("{0}({1} << 64 | {2})", type, literalOf(number.lshr(64), type),
                 literalOf(number.getLoBits(64), type));
}

} // namespace

std::string wordType(Vendor vendor, unsigned bits) {
  return formatv(vendor == Vendor::Vitis ? "ap_uint<{0}>" : "ac_int<{0}, false>", bits);
}

std::string portWordType(Type port) {
  return formatv("uint{0}_t", cast<MemRefType>(port).getElementTypeBitWidth());
}

std::string nameOf(memref::GlobalOp global) {
  return identifier(global.getConstant() ? "rom_" : "ram_", global.getName());
}

HlsPrinter::HlsPrinter(raw_indented_ostream &os, Vendor vendor)
    : BodyPrinter(os, noKernels(), /*cuda=*/false), vendor(vendor) {}

std::string HlsPrinter::typeOf(Type type) const {
  if (isStream(type))
    return formatv(vendor == Vendor::Vitis ? "hls::stream<{0}>" : "ac_channel<{0}>",
                   typeOf(getElementTypeOrSelf(type)));
  if (isa<MemRefType>(type) && !getElementTypeOrSelf(type).isIndex()) return portWordType(type);
  return isWord(type)     ? wordType(vendor, type.getIntOrFloatBitWidth())
         : type.isIndex() ? "int"
                          : "bool";
}

std::string HlsPrinter::spell(Type type) const {
  return typeOf(type) + (isStream(type) ? " &" : " ");
}

std::string HlsPrinter::headOf(func::FuncOp function) {
  SmallVector<std::string> parameters;
  for (Value argument : function.getArguments()) {
    parameters.push_back(declare(argument));
    if (auto port = dyn_cast<MemRefType>(argument.getType()); port && !isStream(port))
      parameters.back() += formatv("[{0}]", port.getNumElements());
  }
  return formatv("void {0}({1})",
                 function->hasAttr(HLSDialect::kTop) ? StringRef(kTopName) : function.getName(),
                 llvm::join(parameters, ", "));
}

void HlsPrinter::printVitisDirectives(func::FuncOp function) {
  if (function->hasAttr(HLSDialect::kTop)) {
    for (Value argument : function.getArguments()) {
      if (auto port = dyn_cast<MemRefType>(argument.getType()))
        os << formatv("#pragma HLS interface mode=m_axi port={0} bundle=memory offset=slave "
                      "depth={1} max_read_burst_length=256 max_write_burst_length=256 "
                      "num_read_outstanding=2 num_write_outstanding=2\n",
                      text(argument), port.getNumElements());
      os << "#pragma HLS interface mode=s_axilite bundle=control port=" << text(argument) << "\n";
    }
    os << "#pragma HLS interface mode=s_axilite bundle=control port=return\n#pragma HLS dataflow\n";
    return;
  }
  os << "#pragma HLS inline off\n";
  SetVector<Operation *> used;
  function.walk([&](memref::GetGlobalOp opened) { used.insert(globalBehind(opened)); });
  for (Operation *op : used) {
    auto global = cast<memref::GlobalOp>(op);
    if (global.getType().getRank() > 1)
      os << formatv("#pragma HLS array_partition variable={0} type=complete dim=1\n",
                    nameOf(global));
    os << formatv("#pragma HLS bind_storage variable={0} type={1} impl={2}\n", nameOf(global),
                  global.getConstant() ? "rom_1p" : "ram_s2p",
                  isBlockRam(global) ? "bram" : "lutram");
  }
}

LogicalResult HlsPrinter::printFunction(func::FuncOp function) {
  const bool isTop = function->hasAttr(HLSDialect::kTop);
  bool isTask = false;
  function->getParentOp()->walk([&](func::CallOp call) {
    isTask |=
        call.getCallee() == function.getName() && call->getParentOp()->hasAttr(HLSDialect::kTop);
  });
  if (vendor == Vendor::Catapult && (isTop || isTask))
    os << "#pragma hls_design " << (isTop ? "top" : "block") << "\n";
  os << (isTop ? "" : "static ") << headOf(function);
  raw_indented_ostream::DelimitedScope scope(os, " {\n", "}\n");
  if (vendor == Vendor::Vitis) printVitisDirectives(function);
  return print(function.front());
}

LogicalResult HlsPrinter::print(Operation *op) {
  auto array = dyn_cast<memref::AllocaOp>(op);
  if (!array) return BodyPrinter::print(op);
  const MemRefType type = array.getType();
  const bool isVitis = vendor == Vendor::Vitis;
  declare(array);
  if (isStream(type)) {
    os << (isVitis ? "" : "static ") << typeOf(type) << " " << text(array) << ";\n";
    if (isVitis)
      os << formatv("#pragma HLS stream variable={0} depth={1}\n"
                    "#pragma HLS bind_storage variable={0} type=fifo impl=bram\n",
                    text(array), type.getNumElements());
    return success();
  }
  os << formatv("{0} {1}[{2}];\n", typeOf(type.getElementType()), text(array),
                type.getNumElements());
  if (isVitis) os << "#pragma HLS array_partition variable=" << text(array) << " type=complete\n";
  return success();
}

LogicalResult HlsPrinter::printLoop(Operation *op) {
  auto loop = cast<scf::ForOp>(op);
  auto pipeline = loop->getAttrOfType<StringAttr>(HLSDialect::kPipeline);
  const bool unrolled = loop->hasAttr(HLSDialect::kUnrolled);
  if (vendor == Vendor::Catapult && (pipeline || unrolled))
    os << (pipeline ? "#pragma hls_pipeline_init_interval 1\n" : "#pragma hls_unroll yes\n");
  const std::string declaration = declare(loop.getInductionVar());
  os << formatv("for ({0} = {1}; {2} < {3}; ++{2})", declaration, text(loop.getLowerBound()),
                text(loop.getInductionVar()), operand(loop.getUpperBound()));
  raw_indented_ostream::DelimitedScope scope(os, " {\n", "}\n");
  if (vendor == Vendor::Vitis) {
    os << "#pragma HLS "
       << (pipeline   ? "pipeline II=1"
           : unrolled ? "unroll"
                      : "pipeline off")
       << "\n";
    if (auto memory = loop->getAttrOfType<FlatSymbolRefAttr>(HLSDialect::kIndependent))
      os << formatv("#pragma HLS dependence variable={0} type=inter dependent=false\n",
                    nameOf(globalNamed(op, memory.getValue())));
  }
  if (loop->hasAttr(HLSDialect::kInterval)) os << "HEC_ITERATION(" << pipeline << ")\n";
  return print(*loop.getBody());
}

std::string HlsPrinter::element(Value memory, ValueRange indices, StringRef counter) {
  std::string code = text(memory);
  if (memref::GlobalOp global = globalBehind(memory);
      global && global->hasAttr(HLSDialect::kBlockRam)) {
    code = formatv("{0}({1}, {2})", counter, code, text(indices.front()));
    indices = indices.drop_front();
  }
  for (Value index : indices) code += "[" + text(index) + "]";
  return code;
}

std::string HlsPrinter::statementFor(Operation *operation) {
  return llvm::TypeSwitch<Operation *, std::string>(operation)
      .Case([&](memref::StoreOp op) {
        const bool isPort = isa<BlockArgument>(op.getMemRef());
        return element(op.getMemRef(), op.getIndices(), "HEC_WRITE") + " = " +
               (isPort ? operand(op.getValue()) + ".to_uint64()" : text(op.getValue()));
      })
      .Case([&](PushOp op) { return call(text(op.getStream()) + ".write", op.getValue()); })
      .Case([&](func::CallOp op) { return call(op.getCallee(), op.getOperands()); })
      .Default([](Operation *) { return ""; });
}

std::string HlsPrinter::narrow(Value word) {
  auto wider = word.getDefiningOp<arith::ExtUIOp>();
  return operand(wider ? wider.getIn() : word);
}

std::string HlsPrinter::expressionFor(Operation *operation) {
  const Type type = operation->getResult(0).getType();
  auto cut = [&](const Twine &code) { return (typeOf(type) + "(" + code + ")").str(); };
  auto asIndex = [&](Value word) -> std::string {
    if (APInt number; matchPattern(word, m_ConstantInt(&number)))
      return std::to_string(number.getZExtValue());
    if (auto made = word.getDefiningOp<arith::IndexCastUIOp>()) return operand(made.getIn());
    if (auto wider = word.getDefiningOp<arith::ExtUIOp>()) word = wider.getIn();
    return isWord(word.getType()) ? operand(word) + ".to_int()" : "int(" + text(word) + ")";
  };
  return llvm::TypeSwitch<Operation *, std::string>(operation)
      .Case([&](memref::GetGlobalOp op) { return nameOf(globalBehind(op)); })
      .Case([&](memref::LoadOp op) { return element(op.getMemRef(), op.getIndices(), "HEC_READ"); })
      .Case([&](PopOp op) { return text(op.getStream()) + ".read()"; })
      .Case([&](arith::ConstantOp op) {
        return isWord(type) ? literalOf(cast<IntegerAttr>(op.getValue()).getValue(), typeOf(type))
                            : arithmeticFor(op);
      })
      .Case<arith::ExtUIOp, arith::TruncIOp, arith::IndexCastUIOp>([&](auto op) {
        if (type.isIndex()) return asIndex(op.getIn());
        return isWord(type) ? cut(text(op.getIn())) : "((" + operand(op.getIn()) + " & 1) != 0)";
      })
      .Case([&](arith::CmpIOp op) {
        return narrow(op.getLhs()) +
               (op.getPredicate() == arith::CmpIPredicate::eq ? " == " : " < ") +
               narrow(op.getRhs());
      })
      .Case([&](arith::SelectOp op) {
        return formatv("{0} ? {1} : {2}", operand(op.getCondition()), operand(op.getTrueValue()),
                       operand(op.getFalseValue()))
            .str();
      })
      .Case<arith::ShLIOp, arith::ShRUIOp>([&](Operation *op) {
        if (!isWord(type)) return arithmeticFor(op);
        return cut(operand(op->getOperand(0)) + (isa<arith::ShLIOp>(op) ? " << " : " >> ") +
                   asIndex(op->getOperand(1)));
      })
      .Case([&](arith::MulIOp op) {
        return isWord(type) ? cut(narrow(op.getLhs()) + " * " + narrow(op.getRhs()))
                            : arithmeticFor(op);
      })
      .Default([&](Operation *op) {
        const std::string code = arithmeticFor(op);
        return isWord(type) && !code.empty() ? cut(code) : code;
      });
}

} // namespace hec::hls
