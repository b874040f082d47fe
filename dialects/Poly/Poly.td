// Exact polynomials with no representation. docs/dialects.md gives the rationale.
#ifndef HEC_POLY_TD
#define HEC_POLY_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Poly_Dialect : Dialect {
  let name = "poly";
  let cppNamespace = "::hec::poly";
  let summary = "Ring elements and integer polynomials";
  let description = [{
    An export is a public `func.func`. Its arguments and results carry `poly.name` (a string) and
    the unit attributes `poly.ntt`, `poly.key` and `poly.secret`.
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kName = "poly.name";
    static constexpr ::llvm::StringLiteral kNtt = "poly.ntt";
    static constexpr ::llvm::StringLiteral kKey = "poly.key";
    static constexpr ::llvm::StringLiteral kSecret = "poly.secret";
    /// On a private function whose body runs on the runtime's big integers.
    static constexpr ::llvm::StringLiteral kBigint = "poly.bigint";
    /// On a private function that is the body of one `poly.loop`.
    static constexpr ::llvm::StringLiteral kBody = "poly.body";
    /// On a member of a family of exports: the family's name, its index's name, and its index.
    static constexpr ::llvm::StringLiteral kMember = "poly.member";
    /// On a `poly.centered`: the least and the greatest value that it is known to give.
    static constexpr ::llvm::StringLiteral kRange = "poly.range";

  private:
    void registerTypesAndAttributes();
  }];
}

def Poly_BigAttr : AttrDef<Poly_Dialect, "Big"> {
  let mnemonic = "big";
  let summary = "an integer of any size";
  let parameters = (ins AttrParameter<"::hec::BigInt", "", "const ::hec::BigInt &">:$value);
  let hasCustomAssemblyFormat = 1;
  let returnType = "::hec::BigInt";
  let convertFromStorage = "$_self.getValue()";
  let constBuilderCall = "::hec::poly::BigAttr::get($_builder.getContext(), $0)";
}

def Poly_ElementType : TypeDef<Poly_Dialect, "Element"> {
  let mnemonic = "element";
  let summary = "an element of Z_q[X] / (X^N + 1)";
  let description = [{
    `!poly.element<16, [97, 193], roots = [28, 8]>`. q is the product of the moduli. Roots are
    listed only where they differ from the smallest ones, so that equal rings are one type.

    `cyclic`, after the roots, makes the ring Z_q[X] / (X^N - 1), whose roots have the order N.

    `word = 32`, written last, gives the ring rows of `uint32_t` at the boundary. It needs moduli of
    at most 2^32, and changes no value.
  }];
  let parameters = (ins "int64_t":$degree, ArrayRefParameter<"BigAttr">:$moduli,
                        ArrayRefParameter<"uint64_t">:$roots, "unsigned":$wordBits,
                        "bool":$cyclic);
  let builders = [TypeBuilder<(ins "int64_t":$degree, "::llvm::ArrayRef<BigAttr>":$moduli,
                                   "::llvm::ArrayRef<uint64_t>":$roots,
                                   CArg<"bool", "false">:$cyclic), [{
    return $_get($_ctxt, degree, moduli, roots, 64U, cyclic);
  }]>];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Like `getChecked`, but drops roots that are all the smallest.
    static ElementType getCanonical(::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError,
                                    ::mlir::MLIRContext *context, int64_t degree,
                                    ::llvm::ArrayRef<BigAttr> moduli,
                                    ::llvm::ArrayRef<uint64_t> roots, unsigned wordBits = 64,
                                    bool cyclic = false);
    BigInt getModulus() const;
    /// The order of the NTT's roots: 2N, or N in a cyclic ring.
    int64_t getRootOrder() const;
    /// Whether every modulus is a prime = 1 mod that order, below 2^64.
    bool hasNtt() const;
    /// Whether the boundary layout is [moduli][N], and not [N][limbs].
    bool hasRows() const;
    /// Whether every residue fits a word of so many bits.
    bool fitsWords(unsigned bits) const;
    /// The moduli or limbs of one coefficient at the boundary.
    int64_t getWordsPerCoefficient() const;
    /// The primitive root of each modulus, named or smallest. Needs `hasNtt()`.
    ::llvm::SmallVector<uint64_t> getNttRoots() const;
  }];
}

def Poly_IntType : TypeDef<Poly_Dialect, "Int"> {
  let mnemonic = "int";
  let summary = "an integer polynomial modulo X^N + 1";
  let parameters = (ins "int64_t":$degree);
  let assemblyFormat = "`<` $degree `>`";
  let genVerifyDecl = 1;
}

def Poly_ArrayType : TypeDef<Poly_Dialect, "Array"> {
  let mnemonic = "array";
  let summary = "ring elements or i64, in order; nested arrays are flattened";
  let description = "Between loops, the items may also be of the `rns` dialect's types.";
  let parameters = (ins "::mlir::Type":$elementType, "int64_t":$size);
  let assemblyFormat = "`<` $elementType `,` $size `>`";
  let genVerifyDecl = 1;
}

def Poly_Any : AnyTypeOf<[Poly_ElementType, Poly_IntType], "a polynomial">;
def Poly_Item : AnyTypeOf<[Poly_ElementType, I64]>;

class Poly_Op<string mnemonic, list<Trait> traits = []>
    : Op<Poly_Dialect, mnemonic, !listconcat([Pure], traits)>;

class Poly_BinaryOp<string mnemonic, string about>
    : Poly_Op<mnemonic, [SameOperandsAndResultType]> {
  let summary = about;
  let arguments = (ins Poly_Any:$lhs, Poly_Any:$rhs);
  let results = (outs Poly_Any:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def Poly_AddOp : Poly_BinaryOp<"add", "the sum">;
def Poly_SubOp : Poly_BinaryOp<"sub", "the difference">;
def Poly_MulOp : Poly_BinaryOp<"mul", "the product, which is negacyclic unless its ring is cyclic">;

def Poly_ScaleOp : Poly_Op<"scale", [SameOperandsAndResultType]> {
  let summary = "the product with a compile-time integer; -1 negates";
  let arguments = (ins Poly_Any:$input, Poly_BigAttr:$factor);
  let results = (outs Poly_Any:$result);
  let assemblyFormat = "$input `by` custom<Big>($factor) attr-dict `:` type($result)";
}

def Poly_ConstantOp : Poly_Op<"constant"> {
  let summary = "a compile-time integer as the constant polynomial";
  let arguments = (ins Poly_BigAttr:$value);
  let results = (outs Poly_IntType:$result);
  let assemblyFormat = "custom<Big>($value) attr-dict `:` qualified(type($result))";
}

def Poly_ScalarOp : Poly_Op<"scalar"> {
  let summary = "a signed run-time integer as the constant polynomial";
  let arguments = (ins I64:$input);
  let results = (outs Poly_IntType:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($result))";
}

class Poly_LiftOp<string mnemonic, string about> : Poly_Op<mnemonic> {
  let summary = about;
  let arguments = (ins Poly_ElementType:$input);
  let results = (outs Poly_IntType:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$input), [{
    int64_t degree = ::llvm::cast<ElementType>(input.getType()).getDegree();
    build($_builder, $_state, IntType::get($_builder.getContext(), degree), input);
  }]>];
  let assemblyFormat = "$input attr-dict `:` qualified(type($input)) `->` qualified(type($result))";
  let hasVerifier = 1;
}

def Poly_CenteredOp : Poly_LiftOp<"centered", "the coefficients in [-q/2, q/2)">;
def Poly_UnsignedOp : Poly_LiftOp<"unsigned", "the coefficients in [0, q)">;
def Poly_FastLiftOp : Poly_LiftOp<"fast_lift", "the CRT sum over the basis, with no correction">;

def Poly_ReduceOp : Poly_Op<"reduce"> {
  let summary = "an integer polynomial, or an element modulo a multiple of q, reduced into a ring";
  let arguments = (ins Poly_Any:$input);
  let results = (outs Poly_ElementType:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` qualified(type($result))";
  let hasVerifier = 1;
}

class Poly_DivOp<string mnemonic, string about> : Poly_Op<mnemonic, [SameOperandsAndResultType]> {
  let summary = about;
  let arguments = (ins Poly_IntType:$input, Poly_BigAttr:$divisor);
  let results = (outs Poly_IntType:$result);
  let assemblyFormat = [{
    $input `by` custom<Big>($divisor) attr-dict `:` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Poly_FloorDivOp : Poly_DivOp<"floor_div", "the quotient, rounded down">;
def Poly_RoundDivOp : Poly_DivOp<"round_div", "the nearest quotient; ties round up">;

class Poly_PermuteOp<string mnemonic, string about>
    : Poly_Op<mnemonic, [AllTypesMatch<["input", "result"]>]> {
  let summary = about;
  let arguments = (ins Poly_Any:$input, I64:$amount);
  let results = (outs Poly_Any:$result);
  let assemblyFormat = "$input `,` $amount attr-dict `:` type($result)";
}

def Poly_AutomorphismOp : Poly_PermuteOp<"automorphism", "a(X^g), for an odd g modulo 2N">;
def Poly_ShiftOp : Poly_PermuteOp<"shift", "a * X^k, for k modulo 2N">;

def Poly_ExtractOp : Poly_Op<"extract"> {
  let summary = "one item of an array or, with `->` and an array's type, a run of items";
  let arguments = (ins Poly_ArrayType:$array, I64Attr:$index);
  let results = (outs AnyType:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$array, "uint64_t":$index), [{
    build($_builder, $_state, ::llvm::cast<ArrayType>(array.getType()).getElementType(), array, index);
  }]>];
  let assemblyFormat = [{
    $array `[` $index `]` attr-dict `:` qualified(type($array))
    `` custom<Part>(ref(type($array)), type($result))
  }];
  let hasVerifier = 1;
}

def Poly_PackOp : Poly_Op<"pack"> {
  let summary = "an array of the operands";
  let arguments = (ins Variadic<Poly_Item>:$items);
  let results = (outs Poly_ArrayType:$result);
  let assemblyFormat = "$items attr-dict `:` functional-type($items, $result)";
  let hasVerifier = 1;
}

def Poly_DataOp : Poly_Op<"data"> {
  let summary = "a constant: the first words of its boundary layout, after which all are zero";
  let arguments = (ins DenseI64ArrayAttr:$words);
  let results = (outs AnyTypeOf<[Poly_ElementType, Poly_ArrayType, I64]>:$result);
  let assemblyFormat = "$words attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Poly_LoopOp : Poly_Op<"loop", [AttrSizedOperandSegments,
                                   DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "runs a `poly.body` function `count` times, on values in memory";
  let description = [{
    The body has an argument for each operand: the value that it carries, which starts as `initial`;
    the next item or run of items of each of `arrays`; and each of `captured`. It returns the next
    carried values, and then an item or a run for each other result, which is an array of them all.
  }];
  let arguments = (ins FlatSymbolRefAttr:$callee, I64Attr:$count, Variadic<AnyType>:$initial,
                       Variadic<Poly_ArrayType>:$arrays, Variadic<AnyType>:$captured);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    $callee `[` $count `]` (`carry` `(` $initial^ `)`)? (`over` `(` $arrays^ `)`)?
    (`with` `(` $captured^ `)`)? attr-dict `:` functional-type(operands, $outputs)
  }];
  let extraClassDeclaration = [{
    /// Whether the operand, the result or the body's argument of that number is carried.
    bool carries(unsigned number) { return number < getInitial().size(); }
    /// Whether the operand of that number is one of `arrays`.
    bool steps(unsigned number) {
      return !carries(number) && number < getInitial().size() + getArrays().size();
    }
  }];
}

def Poly_FallbackOp : Poly_Op<"fallback"> {
  let summary = "a call of a `poly.bigint` function, on values in their boundary layouts";
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)";
}

#endif
