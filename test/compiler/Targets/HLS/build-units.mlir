// A window needs no multiplier but the product's. Shoup and Barrett have two more.
// RUN: sed 's/REDUCTION/window/' %s | hec-opt --build-units \
// RUN:   | FileCheck %s --implicit-check-not='muli {{.*}}: i{{[0-9]}}'
// RUN: sed 's/hls.fills_windows,//; s/REDUCTION/shoup/' %s | hec-opt --build-units \
// RUN:   | FileCheck %s --check-prefix=SHOUP

// CHECK: memref.global "private" @residue_windows : memref<4x64xi10> = uninitialized {hls.copied}
// SHOUP: @companions : memref<1x2x8xi10>
// CHECK: @file : memref<1x3x8xi10>

// Both transforms run the same passes.
// CHECK: hls.instruction ntt({{.*}} passes = array<i64: 3, 6>
// CHECK: hls.instruction ntt({{.*}} passes = array<i64: 3, 6>

// One loop serves all instructions. Its modes are load, store, mul, and Pease's three stages.
// CHECK-LABEL: func.func @residue_units
// CHECK: {hls.pipeline = "windows"}
// CHECK: hls.pop
// CHECK: hls.read @file{{.*}}, array<i32: 0, 4, 1, 2>, array<i32: 0, 4, 1, 2>, array<i32: 0, 4, 1, 2>]} : memref<4xi10>
// CHECK: hls.read @twiddles
// CHECK: arith.muli {{.*}} {hec.name = "product"} : i20
// SHOUP: arith.muli {{.*}} {hec.name = "product"} : i20
// SHOUP: arith.muli {{.*}} : i22
// SHOUP: arith.muli {{.*}} : i12
// CHECK: hls.write @file{{.*}}, array<i32: 0, 1, 2, 4>, array<i32: 0, 1, 2, 4>, array<i32: 0, 1, 2, 4>]} : memref<4xi10>
// CHECK: hls.push
// CHECK: {hls.iterations = @iterations, hls.pipeline = "residue_units"}

// CHECK-LABEL: func.func @lift_unit
// CHECK: hls.read @file
// CHECK: arith.muli {{.*}} : i20
// CHECK: {hls.pipeline = "lift_unit"}

// CHECK-LABEL: func.func @top({{.*}}) attributes {hls.top}
// CHECK: call @fetch
// CHECK-NEXT: call @execute
// CHECK-NEXT: call @drain
module attributes {hls.degree = 8, hls.width = 10, hls.rows = 3, hec.reduction = "REDUCTION",
                   hls.design = "butterflies=2 lift_lanes=4"} {
  func.func @f() attributes {hls.program} {
    %a = hls.instruction load() {modulus = 97, slots = array<i64: 0>} : !hls.row
    %b = hls.instruction ntt(%a) {hls.fills_windows, modulus = 97, root = 8, slots = array<i64: 1, 2>} : !hls.row
    %c = hls.instruction mul(%b, %b) {modulus = 97, slots = array<i64: 0>} : !hls.row
    %d = hls.instruction convert(%c) {modulus = 113, steps = array<i64: 0, 5, 0>, slots = array<i64: 1>} : !hls.row
    %e = hls.instruction ntt(%d) {hls.fills_windows, modulus = 113, root = 35, slots = array<i64: 0, 2>} : !hls.row
    hls.instruction store(%e) {modulus = 113, slots = array<i64>}
    return
  }
}
