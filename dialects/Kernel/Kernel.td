// Steps over named axes, each with a scalar body and a schedule. docs/dialects.md gives the
// rationale.
#ifndef HEC_KERNEL_TD
#define HEC_KERNEL_TD

include "dialects/Kernel/Interfaces/Step.td"
include "dialects/Mod/Mod.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/SymbolInterfaces.td"

def Kernel_Dialect : Dialect {
  let name = "kernel";
  let cppNamespace = "::hec::kernel";
  let summary = "Steps over rows of coefficients, the kernels made of them, and their memory";
  let dependentDialects = ["::hec::mod::ModDialect"];
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
    /// On a kernel: the axis whose tasks are independent; see `Axis`.
    static constexpr ::llvm::StringLiteral kTasks = "kernel.tasks";
    /// On a kernel: the degree that it is specialised on.
    static constexpr ::llvm::StringLiteral kDegree = "kernel.degree";
    /// On a kernel: the bytes of its local memory.
    static constexpr ::llvm::StringLiteral kLocalBytes = "kernel.local_bytes";
    /// On a kernel that is mapped to a GPU: the threads of a block.
    static constexpr ::llvm::StringLiteral kThreads = "kernel.threads";
    /// On an `scf.for` whose loads should run ahead of their uses.
    static constexpr ::llvm::StringLiteral kUnroll = "kernel.unroll";
    /// On an `scf.parallel`: whether it runs over "tiles", or over the "items" of one tile.
    static constexpr ::llvm::StringLiteral kOver = "kernel.over";
    /// On a kernel whose loops use no lanes.
    static constexpr ::llvm::StringLiteral kScalar = "kernel.scalar";
    /// On a cast to an index: its word is known not to depend on a secret.
    static constexpr ::llvm::StringLiteral kPublic = "kernel.public";
    /// On a step whose result must stay fully reduced, or with a number below so many moduli.
    static constexpr ::llvm::StringLiteral kReduced = "kernel.reduced";
    /// On a transform: its ring is cyclic; its table `scale` is not needed; the first and the
    /// number of the passes that it stands for; the bounds of its `mod.mul_barrett`.
    static constexpr ::llvm::StringLiteral kCyclic = "kernel.cyclic";
    static constexpr ::llvm::StringLiteral kUnscaled = "kernel.unscaled";
    static constexpr ::llvm::StringLiteral kPasses = "kernel.passes";
    static constexpr ::llvm::StringLiteral kProductBounds = "kernel.product_bounds";
    /// On a map: the index bits of each of its loops, from the innermost out; those of a loop that
    /// it shares with its neighbours; that its result may not lie over its input.
    static constexpr ::llvm::StringLiteral kLoops = "kernel.loops";
    static constexpr ::llvm::StringLiteral kSharedLoop = "kernel.shared_loop";
    static constexpr ::llvm::StringLiteral kApart = "kernel.apart";
    /// On a function that handles secrets.
    static constexpr ::llvm::StringLiteral kSecret = "kernel.secret";
    /// On an argument of a host function: "result", "operand" or "key"; its size; whether an
    /// operand may also be a result; the group of a key.
    static constexpr ::llvm::StringLiteral kRole = "kernel.role";
    static constexpr ::llvm::StringLiteral kBytes = "kernel.bytes";
    static constexpr ::llvm::StringLiteral kInPlace = "kernel.in_place";
    static constexpr ::llvm::StringLiteral kKeyGroup = "kernel.key_group";
    /// On a result or an operand whose words have 32 bits.
    static constexpr ::llvm::StringLiteral kNarrow = "kernel.narrow";
    /// On the module: the sizes of the two spaces.
    static constexpr ::llvm::StringLiteral kTableBytes = "kernel.table_bytes";
    static constexpr ::llvm::StringLiteral kWorkspaceBytes = "kernel.workspace_bytes";
    /// On the first loop of a step: the step's role, of which the printer makes a comment.
    static constexpr ::llvm::StringLiteral kStepRole = "role";
    /// On a contraction: its input and its matrix hold doubles. On a table: its "words" become
    /// doubles, or the "factors" that they are companions of.
    static constexpr ::llvm::StringLiteral kFloats = "kernel.floats";
    /// On a kernel at the `loops` stage: the width of the multiplier that its lanes follow.
    static constexpr ::llvm::StringLiteral kWidth = "kernel.width";
    /// On the function that fills the tables.
    static constexpr ::llvm::StringLiteral kBuildsTables = "kernel.builds_tables";
  }];
}

//===--- Types ---===//

def Kernel_ArrayType : TypeDef<Kernel_Dialect, "Array"> {
  let mnemonic = "array";
  let summary = "rows of words, one for each coefficient";
  let description = [{
    The rows are limbs of `limb` bits, or residues below `below` times a modulus of type `mod`.
    Their number is a run-time value. The other parameters are the layout:
    - `packed`: [coefficient][row], as wide moduli cross the boundary.
    - `padded`: gaps keep blocks and rows out of each other's cache sets.
    - `interleaved`: the bits of the NTT's last pass change places with the lanes' bits.
    - `streamed`: written past the cache.
    - `order`: between the passes of an NTT, the index bits from the nearest neighbour's up.

    A view may repeat its words. With `broadcast` every row is the first, and with `uniform` every
    coefficient is the first, whose rows are neighbours.
  }];
  let parameters = (ins "int64_t":$degree, "::mlir::IntegerType":$word,
                        DefaultValuedParameter<"unsigned", "0">:$limb,
                        OptionalParameter<"::hec::mod::ModulusType">:$mod,
                        DefaultValuedParameter<"unsigned", "1">:$below,
                        DefaultValuedParameter<"bool", "false">:$packed,
                        DefaultValuedParameter<"bool", "false">:$padded,
                        DefaultValuedParameter<"bool", "false">:$interleaved,
                        DefaultValuedParameter<"bool", "false">:$streamed,
                        OptionalParameter<"::mlir::DenseI32ArrayAttr">:$order,
                        DefaultValuedParameter<"bool", "false">:$broadcast,
                        DefaultValuedParameter<"bool", "false">:$uniform);
  let assemblyFormat = [{
    `<` $degree `,` $word `,`
    struct($limb, $mod, $below, $packed, $padded, $interleaved, $streamed, $order, $broadcast,
           $uniform) `>`
  }];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static ArrayType ofLimbs(int64_t degree, ::mlir::IntegerType word, unsigned bits);
    static ArrayType ofResidues(int64_t degree, ::mlir::IntegerType word, mod::ModulusType modulus);
    Layout getLayout() const;
    ArrayType with(Layout layout) const;
    ArrayType withBelow(unsigned below) const;
    ArrayType repeating(bool broadcast, bool uniform) const;
    /// Every word is less than this.
    BigInt getLimit() const;
    unsigned getIndexBits() const { return ::llvm::Log2_64(getDegree()); }
    int64_t getWordBytes() const { return getWord().getWidth() / 8; }
    /// The bits that a window takes from each row.
    unsigned getRowBits() const { return getLimb() ? getLimb() : getWord().getWidth(); }
  }];
}

def Kernel_Buffer : MemRefRankOf<[I32, I64], [1]>;

class Kernel_Op<string mnemonic, string about, list<Trait> traits = []>
    : Op<Kernel_Dialect, mnemonic, traits> {
  let summary = about;
}

//===--- Steps ---===//

class Kernel_StepOp<string mnemonic, string about, list<Trait> traits = []>
    : Kernel_Op<mnemonic, about, !listconcat([Pure, Kernel_Step], traits)> {
  let results = (outs Kernel_ArrayType:$result);
  let hasVerifier = 1;
}

def Kernel_MapOp : Kernel_StepOp<"map", "applies the body across each residue row", [SingleBlock]> {
  let description = [{
    The body sees the 2^span words of each input whose indices differ only in the bits from `low`
    up, and yields as many. With a span of 0 it is element-wise; otherwise it is a pass of an NTT.
  }];
  let arguments = (ins Variadic<Kernel_ArrayType>:$inputs, Index:$rows, StrAttr:$role,
                       DefaultValuedOptionalAttr<I32Attr, "0">:$low,
                       DefaultValuedOptionalAttr<I32Attr, "0">:$span);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $role `(` $inputs `)` `rows` $rows attr-dict `:` functional-type($inputs, $result) $region
  }];
}

def Kernel_TransformOp : Kernel_StepOp<"transform", "an NTT of each row, with no plan yet",
                                       [AttrSizedOperandSegments]> {
  let description = [{
    An inverse one has a table `scale` of f, w * f and their companions, where f multiplies the
    result and w is the last stage's twiddle.

    With `plan` it is only a part of an NTT: passes of that many stages each, across the index bits
    from `low` up.
  }];
  let arguments = (ins Variadic<Kernel_ArrayType>:$inputs, Index:$rows, Kernel_Buffer:$moduli,
                       Kernel_Buffer:$twiddles, Optional<Kernel_Buffer>:$scale, StrAttr:$role,
                       DefaultValuedOptionalAttr<I32Attr, "0">:$low,
                       OptionalAttr<DenseI32ArrayAttr>:$plan);
  let assemblyFormat = [{
    $role `(` $inputs `)` `rows` $rows `mod` $moduli `:` type($moduli)
    `twiddles` $twiddles `:` type($twiddles)
    (`scale` $scale^ `:` type($scale))? attr-dict `:` functional-type($inputs, $result)
  }];
}

def Kernel_ScanOp : Kernel_StepOp<"scan", "walks up the rows of each coefficient",
                                  [SingleBlock, AttrSizedOperandSegments]> {
  let description = [{
    The body takes a word of each input and, if it has one more argument, a carry that starts at
    zero. It yields the row's word, and then the next carry.

    With `shifts`, input i is read as a number of `sizes[i]` rows, shifted right by `shifts[i]`
    bits and cut into the result's limbs. With `tail`, one more row holds the last carry divided
    by 2^tail and rounded, or with `floor` rounded down.

    With `reciprocals` the tail is exactly `sum(input[i] / q[i])`, rounded so. The carry estimates
    that sum, less than two units too low for each row. Where that could matter, or everywhere with
    `always_exact`, the sum is taken again from the table: row k holds limb k of each 2 / q[i],
    rounded up, and there are `precision` limbs of `fraction_limb` bits.

    Where the rows are `kernel.chunks`, each chunk has a carry and a tail of its own. That tail is
    subtracted from `tail_from`.
  }];
  let arguments = (ins Variadic<Kernel_ArrayType>:$inputs, Variadic<Index>:$shifts,
                       Variadic<Index>:$sizes, Index:$rows, StrAttr:$role,
                       OptionalAttr<I32Attr>:$tail, Optional<Kernel_Buffer>:$reciprocals,
                       Optional<Index>:$precision, OptionalAttr<I32Attr>:$fraction_limb,
                       UnitAttr:$floor, UnitAttr:$always_exact,
                       DefaultValuedOptionalAttr<I32Attr, "0">:$tail_from);
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::ValueRange":$inputs,
                                 "::mlir::ValueRange":$shifts, "::mlir::ValueRange":$sizes,
                                 "::mlir::Value":$rows, "::llvm::StringRef":$role,
                                 "::mlir::IntegerAttr":$tail), [{
    build($_builder, $_state, type, inputs, shifts, sizes, rows, role, tail, nullptr, nullptr,
          nullptr);
  }]>];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $role `(` $inputs `)` (`shifts` `(` $shifts^ `)` `sizes` `(` $sizes `)`)? `rows` $rows
    (`reciprocals` $reciprocals^ `:` type($reciprocals) `precision` $precision)? attr-dict
    `:` functional-type($inputs, $result) $region
  }];
}

def Kernel_ContractOp : Kernel_StepOp<"contract", "multiplies each coefficient's rows by a matrix",
                                      [SingleBlock, AttrSizedOperandSegments]> {
  let description = [{
    For each result row, the body takes the wide sum of `matrix[row][k] * input[k]` over `terms`
    values of k, and yields the row's word. There are at most `max_terms`.
    - If it also takes and yields a wide carry, the carry runs up the rows.
    - With `chunk`, it runs after every `chunk` terms, and also takes its last word.
    - With `first`, the rows below `first + 2` are unspecified: those below `first` are skipped,
      unless their carry could reach further.
    - With `gap`, the rows from its first number up to its second are unspecified.
    - Where `rows` and `terms` are `kernel.chunks`, each chunk of the input makes one of the result.
    - With `reach`, it makes that many rows, which overlap those of the next chunks and are added to
      them and to the row's word of `addends`. If chunks are skipped and the row `guard` is all
      ones, their carry could pass it, and `flag` is raised.

    The schedule: `tile = [r, c]` keeps the sums of r rows and c vectors of coefficients in
    registers. Without it the loops have the textbook order, in which a carrying product adds one
    whole multiple of a big number at a time; `private_sum` keeps that number in an array of the
    lane's own. With `paired`, the matrix is a table with `paired_terms`, and two terms share one
    multiplication wherever the bounds allow it.
  }];
  let arguments = (ins Variadic<Kernel_ArrayType>:$inputs, Kernel_Buffer:$matrix, Index:$terms,
                       Index:$rows, Optional<Index>:$first, StrAttr:$role, I32Attr:$max_terms,
                       OptionalAttr<I32Attr>:$chunk, OptionalAttr<DenseI64ArrayAttr>:$tile,
                       Variadic<Index>:$gap, Optional<Index>:$reach,
                       Optional<Kernel_Buffer>:$addends, Optional<Index>:$guard,
                       Optional<Kernel_Buffer>:$flag, UnitAttr:$private_sum, UnitAttr:$paired);
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::ValueRange":$inputs,
                                 "::mlir::Value":$matrix, "::mlir::Value":$terms,
                                 "::mlir::Value":$rows, "::mlir::Value":$first,
                                 "::llvm::StringRef":$role, "uint32_t":$maxTerms,
                                 "::mlir::IntegerAttr":$chunk, "::mlir::DenseI64ArrayAttr":$tile,
                                 "::mlir::ValueRange":$gap), [{
    build($_builder, $_state, type, inputs, matrix, terms, rows, first, role, maxTerms, chunk, tile,
          gap, nullptr, nullptr, nullptr, nullptr);
  }]>];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $role `(` $inputs `)` `by` $matrix `:` type($matrix) `terms` $terms `rows` $rows
    (`first` $first^)? (`gap` `(` $gap^ `)`)? (`reach` $reach^ `plus` $addends `:` type($addends))?
    (`guard` $guard^ `raises` $flag `:` type($flag))? attr-dict
    `:` functional-type($inputs, $result) $region
  }];
  let extraClassDeclaration = [{
    bool carries() { return getBody()->getTerminator()->getNumOperands() == 2; }
    ::hec::mod::WideType getSumType() {
      return ::llvm::cast<::hec::mod::WideType>(getBody()->getArgument(0).getType());
    }
  }];
}

def Kernel_ConvolveOp : Kernel_StepOp<"convolve", "multiplies polynomials whose terms are chunks",
                                      [SingleBlock, AttrSizedOperandSegments]> {
  let description = [{
    The inputs are pairs (x, y), and input i has `sizes[i]` chunks. For chunk c of each row, the
    body takes the wide sum of every `x[j] * y[k]` for which `j + k + places[pair]` is c, and yields
    the word. There are at most `max_terms`. With `run`, it runs after at most that many, and also
    takes its last word.
  }];
  let arguments = (ins Variadic<Kernel_ArrayType>:$inputs, Variadic<Index>:$sizes,
                       Variadic<Index>:$places, Index:$rows, StrAttr:$role, I32Attr:$max_terms,
                       OptionalAttr<I32Attr>:$run);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $role `(` $inputs `)` `sizes` `(` $sizes `)` `places` `(` $places `)` `rows` $rows attr-dict
    `:` functional-type($inputs, $result) $region
  }];
}

def Kernel_ChunksOp : Kernel_Op<"chunks", "a count of rows that come in chunks", [Pure]> {
  let description = [{
    It is `size`. A step with such `rows` treats each run of `each` rows as it would a whole array,
    with the same tables. The last chunk may be short, and those below `first` are skipped.
  }];
  let arguments = (ins Index:$size, Index:$each, Index:$first);
  let results = (outs Index:$result);
  let assemblyFormat = "$size `by` $each `from` $first attr-dict";
}

def Kernel_TransposeOp : Kernel_StepOp<"transpose", "the same words, into or out of `packed`"> {
  let arguments = (ins Variadic<Kernel_ArrayType>:$inputs, Index:$rows, StrAttr:$role);
  let assemblyFormat = [{
    $role `(` $inputs `)` `rows` $rows attr-dict `:` functional-type($inputs, $result)
  }];
}

def Kernel_Permutation : I32EnumAttr<"Permutation", "how the words of a row move", [
    I32EnumAttrCase<"Shift", 0, "shift">, I32EnumAttrCase<"Coefficients", 1, "coefficients">,
    I32EnumAttrCase<"Evaluations", 2, "evaluations">]> {
  let cppNamespace = "::hec::kernel";
}

def Kernel_PermuteOp : Kernel_StepOp<"permute", "a shift or an automorphism of each row",
                                     [AttrSizedOperandSegments]> {
  let description = [{
    The first word of `amount` is k or g. A coefficient that passes X^N changes its sign: a residue
    is negated modulo its row of `table`, and a number of `bits` bits is complemented. Evaluations
    only move, and their `table` reverses the bits of an index.
  }];
  let arguments = (ins Variadic<Kernel_ArrayType>:$inputs, Kernel_Buffer:$amount, Index:$rows,
                       Optional<Kernel_Buffer>:$table, Optional<Index>:$bits,
                       Kernel_Permutation:$kind, StrAttr:$role);
  let assemblyFormat = [{
    $role $kind `(` $inputs `)` `by` $amount `:` type($amount) `rows` $rows
    (`table` $table^ `:` type($table))? (`bits` $bits^)? attr-dict
    `:` functional-type($inputs, $result)
  }];
}

//===--- In a step's body ---===//

class Kernel_BodyOp<string mnemonic, string about, list<Trait> traits = []>
    : Kernel_Op<mnemonic, about,
                !listconcat([Pure, ParentOneOf<["MapOp", "ScanOp", "ContractOp", "ConvolveOp"]>],
                            traits)>;

def Kernel_YieldOp : Kernel_BodyOp<"yield", "ends a body", [Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Kernel_ModulusOp : Kernel_BodyOp<"modulus", "this row's modulus"> {
  let arguments = (ins Kernel_Buffer:$table);
  let results = (outs Mod_ModulusType:$result);
  let assemblyFormat = "$table attr-dict `:` type($table) `->` qualified(type($result))";
}

def Kernel_RowConstantOp : Kernel_BodyOp<"row_constant", "table[row * columns + column]"> {
  let description = [{
    It is below 2^bits, or with no `bits` it is a residue or a companion. With `per_chunk`, each
    chunk has rows of its own in the table.
  }];
  let arguments = (ins Kernel_Buffer:$table, I32Attr:$column, I32Attr:$columns,
                       OptionalAttr<I32Attr>:$bits, UnitAttr:$per_chunk);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = [{
    $table `[` $column `of` $columns `]` attr-dict `:` type($table) `->` type($result)
  }];
}

def Kernel_ChooseOp : Kernel_BodyOp<"choose", "`inside` in the rows [first, last), else `outside`",
                                    [AllTypesMatch<["inside", "outside", "result"]>]> {
  let arguments = (ins Mod_Word:$inside, Mod_Word:$outside, Index:$first, Index:$last);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = [{
    $inside `in` `(` $first `,` $last `)` `else` $outside attr-dict `:` type($result)
  }];
}

def Kernel_LimbMaskOp : Kernel_BodyOp<"limb_mask", "this limb's share of a number's low `bits`"> {
  let arguments = (ins Index:$bits);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = "$bits attr-dict `:` type($result)";
}

def Kernel_TwiddleOp : Kernel_BodyOp<"twiddle", "the factor of a butterfly, and its companion",
                                     [AllTypesMatch<["factor", "companion"]>]> {
  let description = [{
    For the butterfly across index bit `stage` that holds the body's word number `word`. `mirrored`
    gives minus its inverse, which is another entry of the same table.
  }];
  let arguments = (ins Kernel_Buffer:$table, Mod_ModulusType:$modulus, I32Attr:$stage,
                       I32Attr:$word, UnitAttr:$mirrored);
  let results = (outs Mod_Word:$factor, Mod_Word:$companion);
  let assemblyFormat = [{
    $table `stage` $stage `word` $word (`mirrored` $mirrored^)? `mod` $modulus
    attr-dict `:` type($table) `,` type($modulus) `->` type($factor)
  }];
}

def Kernel_FactorOp : Kernel_BodyOp<"factor", "a residue or a companion that depends on the index"> {
  let description = [{
    The entry `row * pitch + first` of the table, plus the stride of each bit that is set in the
    index of the body's word number `word`.
  }];
  let arguments = (ins Kernel_Buffer:$table, I64Attr:$first, I64Attr:$pitch,
                       DenseI64ArrayAttr:$strides, I32Attr:$word);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = [{
    $table `[` $first `of` $pitch `]` `strides` $strides `word` $word
    attr-dict `:` type($table) `->` type($result)
  }];
}

//===--- On the host ---===//

def Kernel_TableOp : Kernel_Op<"table", "constants that are built when the program loads", [Pure]> {
  let description = [{
    The runtime's `hec_table_<kind>` turns each `row_data` entries of `data` into `row_words`
    words, so a table whose data is a run of another's rows shares its memory.

    With `paired_terms`, the words are a matrix of that many columns, and each of its rows is
    followed by the low and the high word of `row[0] * row[1] + row[2] * row[3] + ...`, cut at bit
    `paired_width`.

    A `recipe` is a list that all rows share. It is passed after the parameters.
  }];
  let arguments = (ins StrAttr:$kind, DenseI64ArrayAttr:$data, DenseI64ArrayAttr:$parameters,
                       I64Attr:$row_data, I64Attr:$row_words, OptionalAttr<I64Attr>:$paired_terms,
                       OptionalAttr<I64Attr>:$paired_width,
                       OptionalAttr<DenseI64ArrayAttr>:$recipe);
  let results = (outs Kernel_Buffer:$result);
  let assemblyFormat = [{
    $kind $parameters `rows` `of` $row_data `->` $row_words `from` $data attr-dict `:` type($result)
  }];
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::llvm::StringRef":$kind,
                                 "::llvm::ArrayRef<int64_t>":$data,
                                 "::llvm::ArrayRef<int64_t>":$parameters, "uint64_t":$rowData,
                                 "uint64_t":$rowWords), [{
    build($_builder, $_state, type, kind, data, parameters, rowData, rowWords, nullptr, nullptr,
          nullptr);
  }]>];
  let hasVerifier = 1;
}

def Kernel_ViewOp : Kernel_Op<"view", "the rows of a value in memory, from `first` on", [Pure]> {
  let arguments = (ins AnyType:$input, I64Attr:$first);
  let results = (outs Kernel_ArrayType:$result);
  let assemblyFormat = [{
    $input `[` $first `]` attr-dict `:` type($input) `->` qualified(type($result))
  }];
}

def Kernel_PublishOp : Kernel_Op<"publish", "a step's reduced result as a value in memory", [Pure]> {
  let arguments = (ins Kernel_ArrayType:$input);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($input)) `->` type($result)";
}

def Kernel_ConcatOp : Kernel_Op<"concat", "published rows, side by side", [Pure]> {
  let arguments = (ins Variadic<AnyType>:$parts);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$parts attr-dict `:` functional-type($parts, $result)";
}

def Kernel_AmountOp : Kernel_Op<"amount", "the word of a run-time integer", [Pure]> {
  let description = "With `odd`, an even one fails the call.";
  let arguments = (ins I64:$input, UnitAttr:$odd);
  let results = (outs Kernel_Buffer:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def Kernel_FlagOp : Kernel_Op<"flag", "a word that starts as a copy of `zero`", [Pure]> {
  let description = "A step raises it if the chunks that the count `first` skips are needed.";
  let arguments = (ins Kernel_Buffer:$zero, Index:$first);
  let results = (outs Kernel_Buffer:$result);
  let assemblyFormat = "$zero `for` $first attr-dict `:` type($zero) `->` type($result)";
}

def Kernel_LaunchOp : Kernel_Op<"launch", "runs a kernel's tasks",
                                [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let description = [{
    `rows` gives the size of each result. Once memory is planned there are no results, and their
    buffers follow the other operands. `cost` counts the multiplications, roughly.

    A `conditional` launch has one more operand, a flag, and does nothing unless that is raised.
  }];
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs, I64Attr:$tasks,
                       I64Attr:$cost, DefaultValuedOptionalAttr<DenseI64ArrayAttr, "{}">:$rows,
                       UnitAttr:$conditional);
  let results = (outs Variadic<Kernel_ArrayType>:$outputs);
  let assemblyFormat = [{
    $callee `[` $tasks `]` `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)
  }];
}

//===--- In loops ---===//

def Kernel_Space : I32EnumAttr<"Space", "a region of a context's memory", [
    I32EnumAttrCase<"Tables", 0, "tables">, I32EnumAttrCase<"Workspace", 1, "workspace">,
    I32EnumAttrCase<"Local", 2, "local">]> {
  let cppNamespace = "::hec::kernel";
}

def Kernel_BufferOp : Kernel_Op<"buffer", "the words from a byte of a space on", [Pure]> {
  let arguments = (ins Kernel_Space:$space, I64Attr:$bytes);
  let results = (outs Kernel_Buffer:$result);
  let assemblyFormat = "$space `[` $bytes `]` attr-dict `:` type($result)";
}

def Kernel_OffsetOp : Kernel_Op<"offset", "the words from a byte of a buffer on", [Pure]> {
  let arguments = (ins Kernel_Buffer:$input, I64Attr:$bytes);
  let results = (outs Kernel_Buffer:$result);
  let assemblyFormat = "$input `[` $bytes `]` attr-dict `:` type($input) `->` type($result)";
}

def Kernel_ItemOp : Kernel_Op<"item", "the words from byte `index * bytes` of a buffer on", [Pure]> {
  let arguments = (ins Kernel_Buffer:$input, Index:$index, I64Attr:$bytes);
  let results = (outs Kernel_Buffer:$result);
  let assemblyFormat = [{
    $input `[` $index `*` $bytes `]` attr-dict `:` type($input) `->` type($result)
  }];
}

class Kernel_IdOp<string mnemonic, string about> : Kernel_Op<mnemonic, about, [Pure]> {
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Kernel_TaskOp : Kernel_IdOp<"task", "which of the launch's tasks this is">;
def Kernel_LaneOp : Kernel_IdOp<"lane", "which of the lanes that run in lockstep this is">;

def Kernel_BlockOp : Kernel_IdOp<"block", "which block of a GPU's grid this is">;
def Kernel_ThreadOp : Kernel_IdOp<"thread", "which thread of its block this is">;

def Kernel_VoteOp : Kernel_Op<"vote", "a barrier that tells whether the input holds for any item"> {
  let arguments = (ins I1:$input);
  let results = (outs I1:$result);
  let assemblyFormat = "$input attr-dict";
}

def Kernel_BarrierOp : Kernel_Op<"barrier", "waits until every item of the tile gets here"> {
  let assemblyFormat = "attr-dict";
}

def Kernel_RaiseOp : Kernel_Op<"raise", "sets a flag, as other tasks may at the same time"> {
  let arguments = (ins Kernel_Buffer:$flag);
  let assemblyFormat = "$flag attr-dict `:` type($flag)";
}

def Kernel_LookupOp : Kernel_Op<"lookup", "a load from a table, which never changes", [Pure]> {
  let arguments = (ins Kernel_Buffer:$table, Index:$index);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = "$table `[` $index `]` attr-dict `:` type($table) `->` type($result)";
}

def Kernel_LookupRunOp : Kernel_Op<"lookup_run",
    "consecutive entries of a table, from a multiple of their number", [Pure]> {
  let arguments = (ins Kernel_Buffer:$table, Index:$index);
  let results = (outs Variadic<Mod_Word>:$words);
  let assemblyFormat = "$table `[` $index `]` attr-dict `:` type($table) `->` type($words)";
}

def Kernel_LoadRunOp : Kernel_Op<"load_run", "consecutive words; any from `count` on are unread",
                                 [MemoryEffects<[MemRead]>]> {
  let arguments = (ins Kernel_Buffer:$buffer, Index:$index, Optional<Index>:$count);
  let results = (outs Variadic<Mod_Word>:$words);
  let assemblyFormat = [{
    $buffer `[` $index `]` (`count` $count^)? attr-dict `:` type($buffer) `->` type($words)
  }];
}

def Kernel_StoreRunOp : Kernel_Op<"store_run", "stores consecutive words, or the first `count`",
                                  [MemoryEffects<[MemWrite]>, AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<Mod_Word>:$words, Kernel_Buffer:$buffer, Index:$index,
                       Optional<Index>:$count);
  let assemblyFormat = [{
    `(` $words `)` `,` $buffer `[` $index `]` (`count` $count^)? attr-dict
    `:` type($buffer) `,` type($words)
  }];
}

def Kernel_GatherOp : Kernel_Op<"gather", "buffer[index + lane * stride] in each lane",
                                [MemoryEffects<[MemRead]>]> {
  let arguments = (ins Kernel_Buffer:$buffer, Index:$index, Index:$stride);
  let results = (outs Mod_Word:$result);
  let assemblyFormat = [{
    $buffer `[` $index `]` `stride` $stride attr-dict `:` type($buffer) `->` type($result)
  }];
}

def Kernel_ScatterOp : Kernel_Op<"scatter", "stores each lane at buffer[index + lane * stride]",
                                 [MemoryEffects<[MemWrite]>]> {
  let arguments = (ins Mod_Word:$value, Kernel_Buffer:$buffer, Index:$index, Index:$stride);
  let assemblyFormat = [{
    $value `,` $buffer `[` $index `]` `stride` $stride attr-dict `:` type($buffer) `,` type($value)
  }];
}

#endif
