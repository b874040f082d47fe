#ifndef HEC_KERNEL_STEP_TD
#define HEC_KERNEL_STEP_TD

include "mlir/IR/OpBase.td"

def Kernel_Step : OpInterface<"Step"> {
  let cppNamespace = "::hec::kernel";
  let description = "An operation that computes one array from others.";
  let methods = [
    InterfaceMethod<"The arrays that it reads.", "::mlir::OperandRange", "getInputs">,
    InterfaceMethod<"The rows that it computes.", "::mlir::Value", "getRows">,
    InterfaceMethod<"What it is a part of, such as crt.", "::llvm::StringRef", "getRole">,
  ];
  let extraClassDeclaration = [{
    ::mlir::Value getOutput() { return getOperation()->getResult(0); }
    ArrayType getOutputType() { return ::llvm::cast<ArrayType>(getOutput().getType()); }
  }];
}

#endif
