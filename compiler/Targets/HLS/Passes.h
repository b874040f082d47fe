#pragma once

#include "dialects/HLS/HLS.h"
#include "dialects/Kernel/Kernel.h"
#include "dialects/RNS/RNS.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace hec::hls {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/Targets/HLS/Passes.h.inc"

} // namespace hec::hls
