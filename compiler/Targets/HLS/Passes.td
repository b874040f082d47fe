// The passes of the target `hls`, in the order of Pipeline.cpp. All but the first run on the
// coprocessor's own module.

include "mlir/Pass/PassBase.td"

class HlsPass<string name, string about> : Pass<name, "::mlir::ModuleOp"> {
  let summary = about;
  let dependentDialects = ["::hec::hls::HLSDialect", "::hec::kernel::KernelDialect",
                           "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::hec::rns::RNSDialect"];
}

def RNSToHLS : HlsPass<"rns-to-hls",
    "Splits each function into a coprocessor's instructions and the host's transfers">;

def FuseStreams : HlsPass<"fuse-streams",
    "Multiplies by a row that is used once as it arrives, so that it is never stored">;

def ScheduleInstructions : HlsPass<"schedule-instructions",
    "Orders the instructions, and gives each its unit and its rows of the memory file">;

def BuildUnits : HlsPass<"build-units",
    "Builds the tasks, units and tables that run the instructions">;

def BankMemories : HlsPass<"bank-memories",
    "Splits each memory into banks, and proves each pipelined loop free of conflicts">;

def CheckBudget : HlsPass<"check-budget", "Refuses a design that is too large for its part">;
