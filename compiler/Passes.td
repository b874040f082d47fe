// Every pass, in the order of Pipeline.cpp.

include "mlir/Pass/PassBase.td"

class HecPass<string name, string about, list<string> creates = []>
    : Pass<name, "::mlir::ModuleOp"> {
  let summary = about;
  let dependentDialects = creates;
}

defvar Arith = "::mlir::arith::ArithDialect";
defvar ControlFlow = "::mlir::cf::ControlFlowDialect";
defvar Kernel = "::hec::kernel::KernelDialect";
defvar MemRef = "::mlir::memref::MemRefDialect";

def GroupKeys : HecPass<"group-keys", "Declares a preparer for each group of keys">;

def FuseLoops : HecPass<"fuse-loops",
    "Moves a sum of a loop's items, or a loop over them, into the loop that makes them">;

def OutlineFallback : HecPass<"outline-fallback",
    "Moves what has no word-level lowering into `poly.bigint` functions", ["::hec::rns::RNSDialect"]> {
  let options = [Option<"everything", "everything", "bool", "false", "Move whole functions">,
                 Option<"refuse", "refuse", "bool", "false", "Report errors instead: a device has no GMP">];
}

def VerifySecrets : HecPass<"verify-secrets",
    "Refuses a secret that reaches GMP, a branch or an address">;

def PlaceAutomorphisms : HecPass<"place-automorphisms",
    "Moves each automorphism to where it permutes the fewest rows", [Arith]>;

def LiftRings : HecPass<"lift-rings",
    "Rewrites arithmetic in rings with no NTT as arithmetic on integer polynomials">;

def LiftSums : HecPass<"lift-sums",
    "Has a loop sum its products in the auxiliary primes, where its ring has no NTT",
    ["::hec::rns::RNSDialect"]>;

def ChooseLoopForms : HecPass<"choose-loop-forms",
    "Decides which values enter and leave a loop's body in NTT form", ["::hec::rns::RNSDialect"]> {
  let options = [Option<"oracle", "oracle", "bool", "false", "Keep to the forms of the boundary">];
}

def ExpandDivisions : HecPass<"expand-divisions",
    "Subtracts the remainder from each dividend whose divisor is a product of moduli",
    ["::hec::rns::RNSDialect"]>;

def ChooseChunks : HecPass<"choose-chunks",
    "Cuts the factors of products modulo a power of two into chunks, where that is cheaper",
    ["::hec::mod::ModDialect", "::hec::rns::RNSDialect"]> {
  let options = [Option<"limbs", "limbs", "unsigned", "0",
                        "The limbs of a chunk, whatever it costs; 0 leaves them to the model">];
}

def PolyToRNS : HecPass<"poly-to-rns", "Chooses limbs or residues, backwards from what is demanded",
    ["::hec::mod::ModDialect", "::hec::rns::RNSDialect"]> {
  let options = [Option<"traditional", "traditional", "bool", "false",
                        "Change basis by way of limbs, and not by the HPS method">];
}

def CarryResidues : HecPass<"carry-residues",
    "Lets a loop carry residues, in any layout and with their constant factor put off">;

def JoinRows : HecPass<"join-rows",
    "Runs the same steps on neighbouring rows, such as those of each digit, as one",
    ["::hec::mod::ModDialect"]>;

def SplitLoops : HecPass<"split-loops",
    "Moves work out of loops: invariants before them, and work on keys into loops of its own">;

def HoistKeys : HecPass<"hoist-keys", "Moves what depends on keys alone into their preparers">;

def RNSToKernel : HecPass<"rns-to-kernel",
    "Gives each operation its axes and a scalar body that reduces after every step",
    [Arith, Kernel]>;

def ReorderLoops : HecPass<"reorder-loops", "Turns CRT and iCRT into tiled matrix products"> {
  let options = [Option<"crt", "crt", "bool", "true", "Tile the CRT">,
                 Option<"icrt", "icrt", "bool", "true", "Tile the iCRT">,
                 Option<"privateSum", "private-sum", "bool", "false",
                        "Keep an untiled iCRT's sum in each lane's own memory">];
}

def TransposeLayouts : HecPass<"transpose-layouts", "Picks the layout of every intermediate">;

def PlanTransforms : HecPass<"plan-transforms",
    "Gives each NTT the tables and the bounds of the chosen algorithm and reduction"> {
  let options = [ListOption<"radix", "radix", "unsigned", "The radices, as for select-radix">];
}

def SplitTransforms : HecPass<"split-transforms",
    "Cuts NTTs into the parts that run in separate kernels", [Arith]> {
  let options = [ListOption<"radix", "radix", "unsigned", "The radices, as for select-radix">,
                 Option<"kernels", "kernels", "std::string", [{"2d"}], "2d, hybrid or passes">];
}

def OutlineKernels : HecPass<"outline-kernels",
    "Groups steps into kernels, and merges kernels that differ only in counts and tables"> {
  let options = [Option<"fuse", "fuse", "bool", "true", "Let one kernel play several roles">];
}

def SelectRadix : HecPass<"select-radix", "Splits each NTT into passes", [Arith]> {
  let options = [ListOption<"radix", "radix", "unsigned",
                            "The radices from the lowest pass up, repeated; none for the target's">];
}

def FuseElementwise : HecPass<"fuse-elementwise",
    "Moves element-wise steps into their neighbours' loads and stores">;

def DelayModulo : HecPass<"delay-modulo", "Keeps only the reductions that the bounds need"> {
  let options = [Option<"reduceEvery", "reduce-every", "unsigned", "0",
                        "The most terms that a CRT sums before it reduces; 0 for no limit">];
}

def CheckBounds : HecPass<"check-bounds", "Refuses steps in which a word could overflow">;

def MapFloats : HecPass<"map-floats",
    "Moves 52-bit modular arithmetic to doubles, on a machine with no such multiplier",
    [Arith, ControlFlow, "::mlir::math::MathDialect"]> {
  let options = [Option<"asserts", "asserts", "bool", "false",
                        "Check the bound on each double at run time">];
}

def AssertBounds : HecPass<"assert-bounds", "Checks the bound on each word at run time",
    [Arith, ControlFlow]>;

def RedoSkipped : HecPass<"redo-skipped",
    "Repeats the launches that skip low chunks, with all chunks, if a flag asks for it", [Arith]>;

def PolyToBigint : HecPass<"poly-to-bigint",
    "Turns each `poly.bigint` function into calls of the runtime's GMP code", [Arith, MemRef]>;

def KernelToLoops : HecPass<"kernel-to-loops", "Expands each kernel into the loops of one lane",
    [Arith, MemRef, "::mlir::scf::SCFDialect"]>;

def PlanMemory : HecPass<"plan-memory", "Places every array, table and prepared key",
    [Arith, Kernel, MemRef, "::mlir::scf::SCFDialect"]>;

def ExpandModular : HecPass<"expand-modular", "Rewrites modular operations as word primitives",
    [Arith]>;

def MapLanes : HecPass<"map-lanes", "Runs a tile's items in order, and its lanes as vectors",
    [Arith, "::mlir::vector::VectorDialect"]>;

def SplitVectors : HecPass<"split-vectors", "Cuts vectors that are wider than a register", [Arith]>;

def MapThreads : HecPass<"map-threads", "Gives tiles to a GPU's blocks, and items to its warps",
    [Arith, Kernel]> {
  let options = [Option<"strided", "strided", "bool", "false",
                        "Run kernels with private sums in few blocks, which stride over the tiles">];
}

def ShareSteps : HecPass<"share-steps", "Makes one function of each loop that kernels repeat">;

def WidenLookups : HecPass<"widen-lookups", "Fetches aligned neighbours in a table together",
    [Arith, Kernel]>;
