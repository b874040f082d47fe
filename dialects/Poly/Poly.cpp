// The poly dialect and its operations.

#include "dialects/Poly/Poly.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace hec;
using namespace hec::poly;

static void printBig(OpAsmPrinter &printer, Operation *, BigAttr attribute) {
  printBigInt(printer, attribute.getValue());
}

static ParseResult parseBig(OpAsmParser &parser, BigAttr &attribute) {
  BigInt value;
  if (parseBigInt(parser, value)) return failure();
  attribute = BigAttr::get(parser.getContext(), value);
  return success();
}

static void printPart(OpAsmPrinter &printer, Operation *, Type whole, Type part) {
  if (part != itemTypeOf(whole)) printer << " -> " << part;
}

static ParseResult parsePart(OpAsmParser &parser, Type whole, Type &part) {
  part = itemTypeOf(whole);
  return succeeded(parser.parseOptionalArrow()) ? parser.parseType(part) : ParseResult(success());
}

#include "dialects/Poly/PolyDialect.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/Poly/PolyOps.cpp.inc"

void PolyDialect::initialize() {
  registerTypesAndAttributes();
  addOperations<
#define GET_OP_LIST
#include "dialects/Poly/PolyOps.cpp.inc"
      >();
}

static LogicalResult verifySameDegree(Operation *op) {
  Type from = op->getOperand(0).getType();
  Type to = op->getResult(0).getType();
  if (degreeOf(from) == degreeOf(to)) return success();
  return op->emitOpError("changes the degree from ") << from << " to " << to;
}

static LogicalResult verifyDivisor(Operation *op, const BigInt &divisor) {
  if (divisor > 0) return success();
  return op->emitOpError("needs a positive divisor, not ") << toString(divisor);
}

LogicalResult CenteredOp::verify() { return verifySameDegree(*this); }
LogicalResult UnsignedOp::verify() { return verifySameDegree(*this); }
LogicalResult FastLiftOp::verify() { return verifySameDegree(*this); }
LogicalResult FloorDivOp::verify() { return verifyDivisor(*this, getDivisor()); }
LogicalResult RoundDivOp::verify() { return verifyDivisor(*this, getDivisor()); }

LogicalResult ReduceOp::verify() {
  auto from = dyn_cast<ElementType>(getInput().getType());
  if (from && from.getModulus() % getType().getModulus() != 0)
    return emitOpError("needs the modulus of ") << getType() << " to divide that of " << from;
  return verifySameDegree(*this);
}

LogicalResult ExtractOp::verify() {
  ArrayType array = getArray().getType();
  if (itemTypeOf(getType()) != array.getElementType())
    return emitOpError("cannot take ") << getType() << " from " << array;
  if (int64_t index = getIndexAttr().getInt();
      index >= 0 && index <= array.getSize() - itemCountOf(getType()))
    return success();
  return emitOpError("index ") << getIndexAttr().getInt() << " is outside " << array;
}

LogicalResult PackOp::verify() {
  ArrayType array = getType();
  if (std::ssize(getItems()) != array.getSize())
    return emitOpError("has ") << getItems().size() << " items for " << array;
  for (Type item : getItems().getTypes())
    if (item != array.getElementType())
      return emitOpError("has an item of type ") << item << " for " << array;
  return success();
}

LogicalResult DataOp::verify() {
  if (getWords().size() * sizeof(int64_t) <= static_cast<size_t>(boundaryBytes(getType())))
    return success();
  return emitOpError("has more words than ") << getType();
}

LogicalResult LoopOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto body = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(*this, getCalleeAttr());
  if (!body) return emitOpError("names no function ") << getCalleeAttr();
  const int64_t count = getCountAttr().getInt();
  if (count < 1) return emitOpError("must run at least once");
  bool fits = body.getNumArguments() == getNumOperands() &&
              body.getNumResults() == getNumResults() && getInitial().size() <= getNumResults();
  for (unsigned i = 0; fits && i < getNumOperands(); ++i) {
    Type argument = body.getArgumentTypes()[i];
    fits = getOperand(i).getType() == (steps(i) ? repeated(argument, count) : argument);
  }
  for (unsigned i = 0; fits && i < getNumResults(); ++i) {
    Type result = body.getResultTypes()[i];
    fits = carries(i) ? getType(i) == result && getOperand(i).getType() == result
                      : getType(i) == repeated(result, count);
  }
  return fits ? success() : emitOpError("does not fit ") << body.getFunctionType();
}
