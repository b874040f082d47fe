// Polynomials as limbs or residues. docs/dialects.md gives the rationale.
#ifndef HEC_RNS_TD
#define HEC_RNS_TD

include "dialects/Poly/Poly.td"
include "mlir/IR/EnumAttr.td"

def RNS_Dialect : Dialect {
  let name = "rns";
  let cppNamespace = "::hec::rns";
  let summary = "Limbs, residues and the conversions between them";
  let dependentDialects = ["::hec::poly::PolyDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
    /// On a function that prepares a group of keys: the group's number.
    static constexpr ::llvm::StringLiteral kPrepares = "rns.prepares";
    /// On an export: the groups that it takes, in order.
    static constexpr ::llvm::StringLiteral kKeyGroups = "rns.key_groups";
    /// On a key argument: its group, and which of the preparer's arguments it is.
    static constexpr ::llvm::StringLiteral kKeyOf = "rns.key_of";
    /// On a `poly.floor_div` that is known to leave no remainder.
    static constexpr ::llvm::StringLiteral kExact = "rns.exact";
    /// On a prepared argument: its group, and which of the preparer's results it is.
    static constexpr ::llvm::StringLiteral kPrepared = "rns.prepared";
  }];
}

def RNS_BasisAttr : AttrDef<RNS_Dialect, "Basis"> {
  let mnemonic = "basis";
  let summary = "odd moduli below 2^62, and their roots if they have an NTT";
  let description = "The roots have the order 2N, or N for the rows of a cyclic ring.";
  let parameters = (ins ArrayRefParameter<"uint64_t">:$moduli,
                        OptionalArrayRefParameter<"uint64_t">:$roots);
  let assemblyFormat = "`<` `[` $moduli `]` (`roots` `[` $roots^ `]`)? `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t size() const { return static_cast<int64_t>(getModuli().size()); }
    bool hasNtt() const { return !getRoots().empty(); }
    BigInt getProduct() const;
    /// Where `part` starts, if it is a run of this basis.
    std::optional<int64_t> find(BasisAttr part) const;
    /// The same, whatever the roots.
    std::optional<int64_t> findModuli(BasisAttr part) const;
    BasisAttr slice(int64_t first, int64_t count) const;
    bool contains(uint64_t modulus) const { return ::llvm::is_contained(getModuli(), modulus); }
  }];
}

def RNS_LimbsType : TypeDef<RNS_Dialect, "Limbs"> {
  let mnemonic = "limbs";
  let summary = "coefficients in [0, 2^bits)";
  let parameters = (ins "int64_t":$degree, "int64_t":$bits);
  let assemblyFormat = "`<` $degree `,` $bits `>`";
  let genVerifyDecl = 1;
}

def RNS_FormParameter : TypeParameter<"::hec::rns::Form", "form"> {
  let parser = "parseForm($_parser)";
  let printer = "$_printer << nameOf($_self)";
}

def RNS_ResiduesType : TypeDef<RNS_Dialect, "Residues"> {
  let mnemonic = "residues";
  let summary = "one row of words for each modulus";
  let parameters = (ins "int64_t":$degree, "BasisAttr":$basis, RNS_FormParameter:$form);
  let assemblyFormat = "`<` $degree `,` qualified($basis) `,` $form `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    ResiduesType with(Form form) const { return get(getContext(), getDegree(), getBasis(), form); }
    ResiduesType with(BasisAttr basis) const {
      return get(getContext(), getDegree(), basis, getForm());
    }
  }];
}

def RNS_ChunksType : TypeDef<RNS_Dialect, "Chunks"> {
  let mnemonic = "chunks";
  let summary = "the sum of `count` polynomials in NTT form, of which number c weighs 2^(c * bits)";
  let parameters = (ins "int64_t":$degree, "BasisAttr":$basis, "int64_t":$count, "int64_t":$bits);
  let assemblyFormat = "`<` $degree `,` qualified($basis) `,` $count `of` $bits `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// One chunk.
    ResiduesType residues(Form form) const {
      return ResiduesType::get(getContext(), getDegree(), getBasis(), form);
    }
  }];
}

class RNS_Op<string mnemonic, string about, list<Trait> traits = []>
    : Op<RNS_Dialect, mnemonic, !listconcat([Pure], traits)> {
  let summary = about;
}

class RNS_ConvertOp<string mnemonic, Type from, Type to, string about, dag attributes = (ins)>
    : RNS_Op<mnemonic, about> {
  let arguments = !con((ins from:$input), attributes);
  let results = (outs to:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($input)) `->` qualified(type($result))";
  let hasVerifier = 1;
}

def RNS_UnpackOp : RNS_ConvertOp<"unpack", Poly_ElementType, RNS_LimbsType,
    "the boundary words of a ring with one modulus, as limbs">;
def RNS_PackOp : RNS_ConvertOp<"pack", RNS_LimbsType, Poly_ElementType,
    "limbs below the ring's one modulus, as boundary words">;
def RNS_ToRowsOp : RNS_ConvertOp<"to_rows", Poly_ElementType, RNS_ResiduesType,
    "a run of the boundary rows, which already have the result's form">;
def RNS_FromRowsOp : RNS_ConvertOp<"from_rows", RNS_ResiduesType, Poly_ElementType,
    "residues as boundary rows, in the form that they have">;
def RNS_SelectOp : RNS_ConvertOp<"select", RNS_ResiduesType, RNS_ResiduesType,
    "a run of the rows">;
def RNS_LiftOp : RNS_ConvertOp<"lift", RNS_ResiduesType, RNS_LimbsType,
    "the reduced residue of a single modulus, as limbs">;
def RNS_CrtOp : RNS_ConvertOp<"crt", RNS_LimbsType, RNS_ResiduesType,
    "each number modulo each modulus, as words of the result's form">;
def RNS_WeighOp : RNS_ConvertOp<"weigh", RNS_ResiduesType, RNS_ResiduesType,
    "coefficients times `factor`, as weighted ones", (ins Poly_BigAttr:$factor)>;

def RNS_Representative : I32EnumAttr<"Representative", "which integer residues stand for", [
    I32EnumAttrCase<"Small", 0, "small">, I32EnumAttrCase<"Centered", 1, "centered">,
    I32EnumAttrCase<"Unsigned", 2, "unsigned">, I32EnumAttrCase<"Fast", 3, "fast">]> {
  let cppNamespace = "::hec::rns";
}

// A `small` integer is known to be below P / 4 in size, and a `fast` one is the CRT sum itself.
class RNS_CrtSumOp<string mnemonic, Type to, string about, dag attributes>
    : RNS_ConvertOp<mnemonic, RNS_ResiduesType, to, about,
                    !con((ins RNS_Representative:$representative), attributes)> {
  let assemblyFormat = [{
    $representative $input attr-dict `:` qualified(type($input)) `->` qualified(type($result))
  }];
}

def RNS_IcrtOp : RNS_CrtSumOp<"icrt", RNS_LimbsType,
    "the low bits of the integer with these weighted residues",
    (ins DefaultValuedOptionalAttr<I64Attr, "0">:$unused_bits)> {
  let description = [{
    The lowest `unused_bits` bits of the result are unspecified. Skipping them needs a branch on
    data, so a function with secrets sets none.
  }];
}
def RNS_ExtendOp : RNS_CrtSumOp<"extend", RNS_ResiduesType,
    "base conversion: `factor` times the integer with these weighted residues, in another basis",
    (ins Poly_BigAttr:$factor, UnitAttr:$skips_own)> {
  let description = "With `skips_own`, the run of rows that the input has too is unspecified.";
}
def RNS_SpreadOp : RNS_ConvertOp<"spread", RNS_ResiduesType, RNS_ResiduesType,
    "the reduced residue of a single modulus, modulo others">;
def RNS_FillOp : RNS_Op<"fill", "a run-time integer modulo 2^64 in every coefficient"> {
  let arguments = (ins I64:$input);
  let results = (outs RNS_LimbsType:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($result))";
}

def RNS_ConcatOp : RNS_Op<"concat", "the words of several runs of rows, side by side"> {
  let arguments = (ins Variadic<RNS_ResiduesType>:$parts);
  let results = (outs RNS_ResiduesType:$result);
  let assemblyFormat = "$parts attr-dict `:` functional-type($parts, $result)";
  let hasVerifier = 1;
}

def RNS_MergeOp : RNS_Op<"merge", "the rows [first, last) of `inside`, and the rest of `outside`",
                         [SameOperandsAndResultType]> {
  let arguments = (ins RNS_ResiduesType:$inside, RNS_ResiduesType:$outside, I64Attr:$first,
                       I64Attr:$last);
  let results = (outs RNS_ResiduesType:$result);
  let assemblyFormat = [{
    $inside `in` `(` $first `,` $last `)` `else` $outside attr-dict `:` qualified(type($result))
  }];
}

class RNS_PermuteOp<string mnemonic, string about>
    : RNS_Op<mnemonic, about, [AllTypesMatch<["input", "result"]>]> {
  let description = "Limbs are complemented, where a residue would be negated.";
  let arguments = (ins AnyTypeOf<[RNS_LimbsType, RNS_ResiduesType]>:$input, I64:$amount);
  let results = (outs AnyTypeOf<[RNS_LimbsType, RNS_ResiduesType]>:$result);
  let assemblyFormat = "$input `,` $amount attr-dict `:` type($result)";
}

def RNS_AutomorphismOp : RNS_PermuteOp<"automorphism", "a(X^g), in either form">;
def RNS_ShiftOp : RNS_PermuteOp<"shift", "coefficients times X^k"> {
  let hasVerifier = 1;
}

def RNS_NttOp : RNS_ConvertOp<"ntt", RNS_ResiduesType, RNS_ResiduesType, "the forward transform">;
def RNS_InttOp : RNS_ConvertOp<"intt", RNS_ResiduesType, RNS_ResiduesType,
    "the inverse transform times `factor`, as plain or weighted coefficients",
    (ins Poly_BigAttr:$factor)>;

def RNS_CombineOp : RNS_Op<"combine", "a sum of shifted multiples, modulo 2^bits"> {
  let description = [{
    `addend + sum(factors[i] * floor(inputs[i] / 2^shifts[i]))` for each coefficient. A negative
    shift multiplies.
  }];
  let arguments = (ins Variadic<RNS_LimbsType>:$inputs, DenseI64ArrayAttr:$shifts,
                       DenseI64ArrayAttr:$factors, Poly_BigAttr:$addend);
  let results = (outs RNS_LimbsType:$result);
  let assemblyFormat = [{
    `(` $inputs `)` `shifts` $shifts `factors` $factors `plus` $addend attr-dict
    `:` functional-type($inputs, $result)
  }];
  let hasVerifier = 1;
}

def RNS_LowBitsOp : RNS_ConvertOp<"low_bits", Poly_IntType, RNS_LimbsType,
    "an integer polynomial modulo 2^bits; `poly-to-rns` finds the limbs">;
def RNS_IntegerOp : RNS_ConvertOp<"integer", RNS_LimbsType, Poly_IntType,
    "limbs as an integer polynomial, for `poly-to-rns` to demand">;

def RNS_CutOp : RNS_ConvertOp<"cut", RNS_LimbsType, RNS_ChunksType,
    "the CRT and the NTT of each chunk of the limbs, less the same chunk of `bias`",
    (ins Poly_BigAttr:$bias)>;

def RNS_ConvolveOp : RNS_Op<"convolve", "a sum of products of chunks, modulo 2^bits",
                            [SameVariadicOperandSize]> {
  let description = [{
    The sum of `factors[i] * lhs[i] * rhs[i]`, each moved up by `places[i]` chunks, and `addend` in
    each coefficient. Each chunk of that sum is known to be below P / 4 in size. `unused_bits` is as
    for `rns.icrt`.
  }];
  let arguments = (ins Variadic<RNS_ChunksType>:$lhs, Variadic<RNS_ChunksType>:$rhs,
                       DenseI64ArrayAttr:$factors, DenseI64ArrayAttr:$places, Poly_BigAttr:$addend,
                       DefaultValuedOptionalAttr<I64Attr, "0">:$unused_bits);
  let results = (outs RNS_LimbsType:$result);
  let assemblyFormat = [{
    `(` $lhs `)` `by` `(` $rhs `)` `factors` $factors `places` $places `plus` $addend attr-dict
    `:` `(` type($lhs) `)` `,` `(` type($rhs) `)` `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def RNS_OneOp : RNS_Op<"one", "the constant polynomial 1"> {
  let results = (outs RNS_LimbsType:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

class RNS_BinaryOp<string mnemonic, string about>
    : RNS_Op<mnemonic, about, [SameOperandsAndResultType]> {
  let arguments = (ins RNS_ResiduesType:$lhs, RNS_ResiduesType:$rhs);
  let results = (outs RNS_ResiduesType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` qualified(type($result))";
}

def RNS_AddOp : RNS_BinaryOp<"add", "the sum">;
def RNS_SubOp : RNS_BinaryOp<"sub", "the difference">;
def RNS_MulOp : RNS_BinaryOp<"mul", "word times word, over 2^width of the multiplier">;

class RNS_ConstantOp<string mnemonic, string about>
    : RNS_Op<mnemonic, about, [SameOperandsAndResultType]> {
  let arguments = (ins RNS_ResiduesType:$input, Poly_BigAttr:$value);
  let results = (outs RNS_ResiduesType:$result);
  let assemblyFormat = "$input `by` $value attr-dict `:` qualified(type($result))";
}

def RNS_ScaleOp : RNS_ConstantOp<"scale", "every word times an integer"> {
  let description = "With `modular`, the integer stands for a fraction, and serves no other basis.";
  let arguments = (ins RNS_ResiduesType:$input, Poly_BigAttr:$value, UnitAttr:$modular);
}
def RNS_OffsetOp : RNS_ConstantOp<"offset", "every word plus an integer">;

#endif
