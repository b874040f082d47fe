// Arithmetic on machine words. docs/dialects.md gives the rationale.
#ifndef HEC_MOD_TD
#define HEC_MOD_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Mod_Dialect : Dialect {
  let name = "mod";
  let cppNamespace = "::hec::mod";
  let summary = "Modular operations, and the word primitives that they expand into";
  let description = [{
    A residue is any word congruent to the value. Only its low `width` bits count, so with a
    52-bit multiplier the bits above may hold anything.
  }];
  let useDefaultTypePrinterParser = 1;
}

def Mod_ModulusType : TypeDef<Mod_Dialect, "Modulus"> {
  let mnemonic = "modulus";
  let summary = "a run-time odd modulus p, with headroom * p <= 2^width";
  let parameters = (ins "unsigned":$width, "unsigned":$headroom);
  let assemblyFormat = "`<` $width `,` $headroom `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    BigInt getCeiling() const { return powerOfTwo(getWidth()) / getHeadroom(); }
    ::mlir::IntegerType getWordType() const;
  }];
}

def Mod_WideType : TypeDef<Mod_Dialect, "Wide"> {
  let mnemonic = "wide";
  let summary = "a sum of products of `width`-bit words, in each lane";
  let description = "With three words in place of two, each product is added with carry.";
  let parameters = (ins "unsigned":$width, DefaultValuedParameter<"unsigned", "1">:$lanes,
                        DefaultValuedParameter<"unsigned", "2">:$words);
  let assemblyFormat = "`<` $width (`,` $lanes^)? (`words` $words^)? `>`";
  let genVerifyDecl = 1;
}

def Mod_Word : AnyTypeOf<[I32, I64, FixedVectorOfNonZeroRankOf<[I32, I64]>], "a word">;

def Mod_Factor : AnyTypeOf<[Mod_Word, F64, FixedVectorOfNonZeroRankOf<[F64]>],
                           "a word, or a whole number as a double">;

class Mod_Op<string mnemonic, string about, list<Trait> traits = []>
    : Op<Mod_Dialect, mnemonic, !listconcat([Pure], traits)> {
  let summary = about;
}

//===--- Modular operations ---===//

def Mod_ModulusOp : Mod_Op<"modulus", "p, floor(2^width / p) and 1/p modulo 2^width, together",
                           [SameTypeOperands]> {
  let arguments = (ins Mod_Word:$value, Mod_Word:$reciprocal, Mod_Word:$inverse);
  let results = (outs Mod_ModulusType:$result);
  let assemblyFormat = [{
    $value `,` $reciprocal `,` $inverse attr-dict `:` type($value) `->` type($result)
  }];
}

class Mod_ResidueOp<string mnemonic, string about, dag words, list<string> names, string format,
                    dag attributes = (ins)>
    : Mod_Op<mnemonic, about, [AllTypesMatch<!listconcat(names, ["result"])>]> {
  let arguments = !con(words, (ins Mod_ModulusType:$modulus), attributes);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = format # " `mod` $modulus attr-dict `:` type($result) `,` type($modulus)";
}

def Mod_AddOp : Mod_ResidueOp<"add", "lhs + rhs, not reduced",
    (ins Mod_Word:$lhs, Mod_Word:$rhs), ["lhs", "rhs"], "$lhs `,` $rhs">;

def Mod_SubOp : Mod_ResidueOp<"sub", "lhs + lift * p - rhs, for rhs below lift * p",
    (ins Mod_Word:$lhs, Mod_Word:$rhs), ["lhs", "rhs"], "$lhs `,` $rhs `lift` $lift",
    (ins I32Attr:$lift)>;

def Mod_MulFixedOp : Mod_ResidueOp<"mul_fixed",
    "input * factor, below 2p; the companion is floor(factor * 2^width / p)",
    (ins Mod_Word:$input, Mod_Word:$factor, Mod_Word:$companion), ["input", "factor", "companion"],
    "$input `,` $factor `,` $companion">;

def Mod_FromCompanionOp : Mod_ResidueOp<"from_companion", "the nonzero factor of a companion",
    (ins Mod_Word:$companion), ["companion"], "$companion">;

def Mod_MulBarrettOp : Mod_ResidueOp<"mul_barrett",
    "input * factor, below to * p, for an input below from * p",
    (ins Mod_Word:$input, Mod_Word:$factor, Mod_Word:$reciprocal, Mod_Word:$shift),
    ["input", "factor", "reciprocal", "shift"],
    "$input `,` $factor `by` $reciprocal `,` $shift `from` $from `to` $to",
    (ins I32Attr:$from, I32Attr:$to, SI32Attr:$alpha, SI32Attr:$beta)> {
  let description = [{
    For a modulus of m bits, `shift` is m + beta, and `reciprocal` is floor(2^(2m + alpha) / p)
    moved to the top of the word. No correction is made.
  }];
}

def Mod_MulBuiltinOp : Mod_ResidueOp<"mul_builtin",
    "input * factor, below p, by a division whose time depends on the data",
    (ins Mod_Word:$input, Mod_Word:$factor), ["input", "factor"], "$input `,` $factor">;

def Mod_HalveOp : Mod_ResidueOp<"halve", "input / 2, at most (input + p) / 2",
    (ins Mod_Word:$input), ["input"], "$input">;

def Mod_ReduceOp : Mod_ResidueOp<"reduce", "takes a residue below from * p to one below to * p",
    (ins Mod_Word:$input), ["input"], "$input `from` $from `to` $to",
    (ins I32Attr:$from, I32Attr:$to, UnitAttr:$pinned)> {
  let description = "One that is `pinned` is a part of the chosen butterfly, and is not delayed.";
  let hasVerifier = 1;
}

def Mod_MontgomeryOp : Mod_Op<"montgomery", 
    "input / 2^width for each word past its first, modulo p; at most p above that ratio"> {
  let arguments = (ins Mod_WideType:$input, Mod_ModulusType:$modulus);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = [{
    $input `mod` $modulus attr-dict `:` type($input) `,` type($modulus) `->` type($result)
  }];
  let hasVerifier = 1;
}

//===--- Word primitives: each target's header spells these ---===//

class Mod_HalfProductOp<string mnemonic, string about>
    : Mod_Op<mnemonic, about, [SameOperandsAndResultType]> {
  let arguments = (ins Mod_Word:$sum, Mod_Word:$lhs, Mod_Word:$rhs, I32Attr:$width);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = "$width $sum `,` $lhs `,` $rhs attr-dict `:` type($result)";
}

def Mod_MulLoOp : Mod_HalfProductOp<"mul_lo", "sum + lhs * rhs mod 2^width">;
def Mod_MulHiOp : Mod_HalfProductOp<"mul_hi", "sum + floor(lhs * rhs / 2^width)">;

def Mod_MulHalvesOp : Mod_Op<"mul_halves", "the product of the low halves of two words",
                             [SameOperandsAndResultType]> {
  let arguments = (ins Mod_Word:$lhs, Mod_Word:$rhs);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def Mod_MulRemOp : Mod_Op<"mul_rem", "lhs * rhs % divisor", [SameOperandsAndResultType]> {
  let arguments = (ins Mod_Word:$lhs, Mod_Word:$rhs, Mod_Word:$divisor);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = "$lhs `,` $rhs `,` $divisor attr-dict `:` type($result)";
}

def Mod_SubIfAboveOp : Mod_Op<"sub_if_above", "input - bound unless that is negative; no branch",
                              [SameOperandsAndResultType]> {
  let arguments = (ins Mod_Word:$input, Mod_Word:$bound);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = "$input `,` $bound attr-dict `:` type($result)";
}

def Mod_AnyAboveOp : Mod_Op<"any_above", "whether input >= bound in any lane", [SameTypeOperands]> {
  let arguments = (ins Mod_Word:$input, Mod_Word:$bound);
  let results = (outs I1:$result);
  let assemblyFormat = "$input `,` $bound attr-dict `:` type($input)";
}

def Mod_WidenOp : Mod_Op<"widen", "a word as a wide sum"> {
  let arguments = (ins Mod_Word:$input);
  let results = (outs Mod_WideType:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def Mod_JoinOp : Mod_Op<"join", "low + high * 2^width", [SameTypeOperands]> {
  let arguments = (ins Mod_Word:$low, Mod_Word:$high);
  let results = (outs Mod_WideType:$result);
  let assemblyFormat = "$low `,` $high attr-dict `:` type($low) `->` type($result)";
}

def Mod_MacOp : Mod_Op<"mac", "sum + lhs * rhs",
                       [AllTypesMatch<["sum", "result"]>, AllTypesMatch<["lhs", "rhs"]>]> {
  let arguments = (ins Mod_WideType:$sum, Mod_Factor:$lhs, Mod_Factor:$rhs);
  let results = (outs Mod_WideType:$result);
  let assemblyFormat = "$sum `,` $lhs `,` $rhs attr-dict `:` type($sum) `,` type($lhs)";
}

def Mod_WideAddOp : Mod_Op<"wide_add", "lhs + rhs", [SameOperandsAndResultType]> {
  let arguments = (ins Mod_WideType:$lhs, Mod_WideType:$rhs);
  let results = (outs Mod_WideType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def Mod_WideSubOp : Mod_Op<"wide_sub", "lhs - rhs; later terms must make up for a negative result",
                           [SameOperandsAndResultType]> {
  let arguments = (ins Mod_WideType:$lhs, Mod_WideType:$rhs);
  let results = (outs Mod_WideType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def Mod_WideShiftOp : Mod_Op<"wide_shift", "floor(input / 2^bits), for bits up to the width",
                             [SameOperandsAndResultType]> {
  let arguments = (ins Mod_WideType:$input, I32Attr:$bits);
  let results = (outs Mod_WideType:$result);
  let assemblyFormat = "$input `by` $bits attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Mod_LowOp : Mod_Op<"low", "a word congruent to the input modulo 2^width"> {
  let arguments = (ins Mod_WideType:$input);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

#endif
