#include "compiler/Pipeline.h"

#include "compiler/Passes.h"
#include "compiler/Targets/HLS/Passes.h"
#include "compiler/Targets/Machine.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace hec {
namespace {

/// Exact polynomials to limbs and residues.
void addRnsPasses(PassManager &passes, Variant variant, const Schedule &schedule) {
  const bool traditional = schedule.conversion == "crt";
  passes.addPass(createGroupKeys());
  passes.addPass(createCSEPass());
  passes.addPass(createFuseLoops());
  if (variant == Variant::Gmp) passes.addPass(createChooseLoopForms({.oracle = true}));
  passes.addPass(
      createOutlineFallback({.everything = variant == Variant::Gmp,
                             .refuse = variant == Variant::Cuda || variant == Variant::Hls}));
  // The oracle runs secrets too: it makes no promise about time.
  if (variant != Variant::Gmp) passes.addPass(createVerifySecrets());
  passes.addPass(createPlaceAutomorphisms());
  passes.addPass(createLiftRings());
  passes.addPass(createLiftSums());
  if (!traditional) passes.addPass(createExpandDivisions());
  passes.addPass(createCSEPass());
  if (variant != Variant::Gmp) passes.addPass(createChooseLoopForms());
  if (variant != Variant::Hls && schedule.mayCutChunks())
    passes.addPass(createChooseChunks({.limbs = schedule.chunks.value_or(0)}));
  passes.addPass(createPolyToRNS({.traditional = traditional}));
  passes.addPass(createCarryResidues());
  passes.addPass(createSplitLoops());
  passes.addPass(createHoistKeys());
  if (variant != Variant::Hls) passes.addPass(createJoinRows());
}

/// Steps, their schedules, and the kernels that they form.
void addKernelPasses(PassManager &passes, Variant variant, const Schedule &schedule) {
  passes.addPass(createRNSToKernel());
  passes.addPass(
      createReorderLoops({.crt = schedule.reorder,
                          .icrt = schedule.reorder && schedule.icrt == "tiled",
                          .privateSum = schedule.icrt == "local" || schedule.icrt == "strided"}));
  if (schedule.transpose) passes.addPass(createTransposeLayouts());
  passes.addPass(createPlanTransforms({.radix = schedule.radix}));
  if (variant == Variant::Cuda || schedule.fuse)
    passes.addPass(
        createSplitTransforms({.radix = schedule.radix, .kernels = schedule.nttKernels}));
  passes.addPass(createOutlineKernels({.fuse = schedule.fuse}));
  passes.addPass(createSelectRadix({.radix = schedule.radix}));
  if (schedule.delayModulo) {
    passes.addPass(createFuseElementwise());
    passes.addPass(createDelayModulo({.reduceEvery = schedule.reduceEvery}));
  }
  passes.addPass(createCheckBounds());
}

/// Loops over memory, mapped to the target.
void addLoopPasses(PassManager &passes, Variant variant, const Schedule &schedule) {
  passes.addPass(createPolyToBigint());
  passes.addPass(createMapFloats({.asserts = schedule.assertBounds}));
  if (schedule.assertBounds) passes.addPass(createAssertBounds());
  passes.addPass(createRedoSkipped());
  passes.addPass(createKernelToLoops());
  passes.addPass(createPlanMemory());
  passes.addPass(createExpandModular());
  passes.addPass(createCSEPass());
  passes.addPass(variant == Variant::Cuda
                     ? createMapThreads({.strided = schedule.icrt == "strided"})
                     : createMapLanes());
  passes.addPass(createSplitVectors());
  passes.addPass(createLoopInvariantCodeMotionPass());
  passes.addPass(createCSEPass());
  if (variant == Variant::Cuda) {
    passes.addPass(createWidenLookups());
    passes.addPass(createCSEPass());
  }
  passes.addPass(createVerifySecrets());
}

/// In place of kernels, the instructions of a coprocessor; and in place of their loops, its units.
void addHlsPasses(PassManager &passes, Stage stage) {
  if (stage < Stage::Kernel) return;
  passes.addPass(hls::createRNSToHLS());
  OpPassManager &coprocessor = passes.nest<ModuleOp>();
  coprocessor.addPass(hls::createFuseStreams());
  coprocessor.addPass(hls::createScheduleInstructions());
  if (stage < Stage::Loops) return;
  coprocessor.addPass(hls::createBuildUnits());
  coprocessor.addPass(hls::createBankMemories());
  coprocessor.addPass(createCSEPass());
  coprocessor.addPass(hls::createCheckBudget());
}

} // namespace

StringRef nameOf(Variant variant) {
  constexpr std::array<StringLiteral, 7> kNames = {"avx512", "avx512dq", "avx2", "c",
                                                   "gmp",    "cuda",     "hls"};
  return kNames[static_cast<size_t>(variant)];
}

void registerDialects(DialectRegistry &registry) {
  registry
      .insert<poly::PolyDialect, rns::RNSDialect, kernel::KernelDialect, mod::ModDialect,
              hls::HLSDialect, arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect,
              math::MathDialect, memref::MemRefDialect, scf::SCFDialect, vector::VectorDialect>();
}

LogicalResult lower(ModuleOp module, Variant variant, const Schedule &schedule, Stage stage) {
  module->setAttr(Machine::kTarget, StringAttr::get(module.getContext(), nameOf(variant)));
  if (schedule.accumulate == "carry")
    module->setAttr(Machine::kCarry, UnitAttr::get(module.getContext()));
  if (schedule.multiplier == "pieced")
    module->setAttr(Machine::kPieced, UnitAttr::get(module.getContext()));
  NttChoices{schedule.ntt, schedule.reduction, schedule.butterfly, schedule.scaling}.writeTo(
      module);
  PassManager passes(module.getContext());
  if (stage >= Stage::Rns) addRnsPasses(passes, variant, schedule);
  if (variant == Variant::Hls) {
    module->setAttr(
        hls::HLSDialect::kDesign,
        StringAttr::get(module.getContext(), llvm::join(schedule.design.choices(), " ")));
    addHlsPasses(passes, stage);
    return passes.run(module);
  }
  if (schedule.reduction == "window")
    return module.emitError("reduction=window is for --target=hls alone");
  if (stage >= Stage::Kernel) addKernelPasses(passes, variant, schedule);
  if (failed(passes.run(module))) return failure();
  if (stage < Stage::Loops) return success();

  // Verifying these many operations after each pass would take a third of the time.
  PassManager loops(module.getContext());
  loops.enableVerifier(false);
  addLoopPasses(loops, variant, schedule);
  if (stage >= Stage::Source && variant != Variant::Cuda) loops.addPass(createShareSteps());
  return failure(failed(loops.run(module)) || failed(verify(module)));
}

bool needsBigint(ModuleOp lowered) {
  return llvm::any_of(lowered.getOps<func::FuncOp>(), [](func::FuncOp function) {
    return function->hasAttr(poly::PolyDialect::kBigint);
  });
}

} // namespace hec
