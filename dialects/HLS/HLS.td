// The instructions of an FPGA coprocessor, and the memories of its units. docs/dialects.md gives
// the rationale.
#ifndef HEC_HLS_TD
#define HEC_HLS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def HLS_Dialect : Dialect {
  let name = "hls";
  let cppNamespace = "::hec::hls";
  let summary = "A coprocessor's instructions, streams and banked memories";
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
    /// On the coprocessor's module: the choices of `Design`, the words of a row, and their bits.
    static constexpr ::llvm::StringLiteral kDesign = "hls.design";
    static constexpr ::llvm::StringLiteral kDegree = "hls.degree";
    static constexpr ::llvm::StringLiteral kWidth = "hls.width";
    /// On that module, once it is scheduled: the rows of each residue unit's memory.
    static constexpr ::llvm::StringLiteral kRows = "hls.rows";
    /// On a function of instructions.
    static constexpr ::llvm::StringLiteral kProgram = "hls.program";
    /// On the function that is the chip's interface.
    static constexpr ::llvm::StringLiteral kTop = "hls.top";
    /// On a loop whose iterations are all separate hardware.
    static constexpr ::llvm::StringLiteral kUnrolled = "hls.unrolled";
    /// On a loop that is meant to start an iteration in every cycle: its name.
    static constexpr ::llvm::StringLiteral kPipeline = "hls.pipeline";
    /// On such a loop: the table with its iterations in each mode.
    static constexpr ::llvm::StringLiteral kIterations = "hls.iterations";
    /// On such a loop: the cycles that its memories allow between iterations.
    static constexpr ::llvm::StringLiteral kInterval = "hls.interval";
    /// On such a loop: for each mode, how many iterations its lanes take turns over.
    static constexpr ::llvm::StringLiteral kTurns = "hls.turns";
    /// On such a loop: the memories in which no iteration touches what another writes.
    static constexpr ::llvm::StringLiteral kIndependent = "hls.independent";
    /// On a global that is block RAM whatever its size, with one bank for each first index.
    static constexpr ::llvm::StringLiteral kBlockRam = "hls.block_ram";
    /// On a global of which every reader has a copy in logic.
    static constexpr ::llvm::StringLiteral kCopied = "hls.copied";
  }];
}

def HLS_RowType : TypeDef<HLS_Dialect, "Row"> {
  let mnemonic = "row";
  let summary = "one word for each coefficient: its residue modulo one prime, or one of its limbs";
}

def HLS_Opcode : I32EnumAttr<"Opcode", "what an instruction does", [
    I32EnumAttrCase<"Load", 0, "load">, I32EnumAttrCase<"Store", 1, "store">,
    I32EnumAttrCase<"Scale", 2, "scale">, I32EnumAttrCase<"Add", 3, "add">,
    I32EnumAttrCase<"Mul", 4, "mul">, I32EnumAttrCase<"MulStream", 5, "mul_stream">,
    I32EnumAttrCase<"MacStream", 6, "mac_stream">, I32EnumAttrCase<"Ntt", 7, "ntt">,
    I32EnumAttrCase<"Intt", 8, "intt">, I32EnumAttrCase<"Convert", 9, "convert">,
    I32EnumAttrCase<"Permute", 10, "permute">, I32EnumAttrCase<"Reorder", 11, "reorder">]> {
  let cppNamespace = "::hec::hls";
}

def HLS_InstructionOp : Op<HLS_Dialect, "instruction"> {
  let summary = "one instruction of the coprocessor";
  let description = [{
    With inputs a and b, and s the row `offset` of the input `port`, all modulo `modulus`:

    - `load` gives s, and `store` writes a to the row `offset` of the output.
    - `scale` gives `plus + times * a`, `add` gives `a + times * b`, and `mul` gives `a * b`.
    - `mul_stream` gives `a * s`, and `mac_stream` gives `a + b * s`.
    - `ntt` transforms with `root`, and `intt` gives N times the inverse.
    - `convert` runs `steps`, each an input, a constant and a `StepEnd`, on one sum for each
      coefficient. The sum that remains is reduced, or with no modulus is cut by `mask`.
    - `permute` moves word i to `plus + times * i`, and negates it where that passes N. With no
      modulus it subtracts it from `mask`. `reorder` does it on reversed indices, and negates none.

    Scheduling adds the `unit` that runs it, the `slots` of its results and then of its scratch
    row, and `joins` where it runs together with the instruction before. Building the units adds
    the range of `passes` that it runs.
  }];
  let arguments = (ins HLS_Opcode:$opcode, Variadic<HLS_RowType>:$inputs,
      DefaultValuedOptionalAttr<I64Attr, "0">:$modulus,
      DefaultValuedOptionalAttr<I64Attr, "0">:$root,
      DefaultValuedOptionalAttr<I64Attr, "1">:$times,
      DefaultValuedOptionalAttr<I64Attr, "0">:$plus,
      DefaultValuedOptionalAttr<I64Attr, "0">:$mask,
      DefaultValuedOptionalAttr<I64Attr, "0">:$port,
      DefaultValuedOptionalAttr<I64Attr, "0">:$offset,
      OptionalAttr<DenseI64ArrayAttr>:$steps,
      DefaultValuedOptionalAttr<I64Attr, "0">:$unit,
      OptionalAttr<DenseI64ArrayAttr>:$slots, UnitAttr:$joins,
      OptionalAttr<DenseI64ArrayAttr>:$passes);
  let results = (outs Variadic<HLS_RowType>:$outputs);
  let assemblyFormat = "$opcode `(` $inputs `)` attr-dict (`:` type($outputs)^)?";
  let hasVerifier = 1;
}

class HLS_AccessOp<string mnemonic, string about, dag more> : Op<HLS_Dialect, mnemonic> {
  let summary = about;
  let description = [{
    `memory` is indexed by unit, row and word, and `words` has a register for each lane. There is
    one pattern for each mode: a constant, then a column for each bit of the lane and of the
    iteration. A word's address is the XOR of the constant and the columns of the bits that are set.
    Where columns are zero, lanes read one word, and the first of them writes it. A mode with an
    empty pattern has no use for the access.
  }];
  let arguments = !con((ins FlatSymbolRefAttr:$memory, Index:$unit, Index:$row, Index:$mode,
                            Index:$iteration, AnyStaticShapeMemRef:$words, ArrayAttr:$patterns), more);
  string place = "$memory `[` $unit `,` $row `]` `mode` $mode `at` $iteration `,` $words";
}

def HLS_ReadOp : HLS_AccessOp<"read", "each lane fetches a word of one row", (ins)> {
  let assemblyFormat = place # " attr-dict `:` type($words)";
}

def HLS_WriteOp : HLS_AccessOp<"write",
    "each lane puts a word into one row, which in the modes that are `apart` is not being read",
    (ins I1:$enable, DenseBoolArrayAttr:$apart)> {
  let assemblyFormat = place # " `if` $enable attr-dict `:` type($words)";
}

def HLS_PopOp : Op<HLS_Dialect, "pop"> {
  let summary = "waits for the oldest entry of a stream, and removes it";
  let arguments = (ins AnyStaticShapeMemRef:$stream);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$stream attr-dict `:` type($stream) `->` type($result)";
}

def HLS_PushOp : Op<HLS_Dialect, "push"> {
  let summary = "waits for room in a stream, and adds an entry";
  let arguments = (ins AnySignlessInteger:$value, AnyStaticShapeMemRef:$stream);
  let assemblyFormat = "$value `,` $stream attr-dict `:` type($value) `->` type($stream)";
}

#endif
