// RUN: hec-opt %s --assert-bounds | FileCheck %s

!Lazy = !kernel.array<16, i64, mod = <52, 4>, below = 4>
!Reduced = !kernel.array<16, i64, mod = <52, 4>>
!Limbs = !kernel.array<16, i64, limb = 50>
!M = !mod.modulus<52, 4>

// A residue is held against its own modulus, without the bits above the multiplier's.
// CHECK-LABEL: @residues
func.func @residues(%a: !Lazy, %rows: index, %moduli: memref<?xi64>) -> !Lazy {
  %result = kernel.map "pointwise"(%a) rows %rows : (!Lazy) -> !Lazy {
  ^bb0(%x: i64):
    // CHECK: cf.assert {{.*}} "pointwise: an input is below 4 times its modulus"
    %p = kernel.modulus %moduli : memref<?xi64> -> !M
    // CHECK: %[[Y:.*]] = mod.reduce
    // CHECK: %[[MASK:.*]] = arith.constant 4503599627370495
    // CHECK: %[[CLEAN:.*]] = arith.andi %[[Y]], %[[MASK]]
    // CHECK: %[[P:.*]] = kernel.row_constant %{{.*}}[0 of 3]
    // CHECK: %[[TWO:.*]] = arith.constant 2
    // CHECK: %[[BOUND:.*]] = arith.muli %[[P]], %[[TWO]]
    // CHECK: %[[ABOVE:.*]] = mod.any_above %[[CLEAN]], %[[BOUND]]
    // CHECK: %[[HOLDS:.*]] = arith.xori %[[ABOVE]], %true
    // CHECK: cf.assert %[[HOLDS]], "pointwise: mod.reduce is below 2 times its modulus"
    %y = mod.reduce %x from 4 to 2 mod %p : i64, !M
    // CHECK: cf.assert {{.*}} "pointwise: mod.sub is below 4 times its modulus"
    %z = mod.sub %y, %y lift 2 mod %p : i64, !M
    kernel.yield %z : i64
  }
  return %result : !Lazy
}

// A carry has the bound at which it settles.
// CHECK-LABEL: @limbs
func.func @limbs(%a: !Limbs, %rows: index) -> !Limbs {
  %result = kernel.scan "add"(%a, %a) rows %rows : (!Limbs, !Limbs) -> !Limbs {
  // CHECK-COUNT-2: "add: an input is below 1125899906842624"
  // CHECK: "add: an input is below 2"
  ^bb0(%x: i64, %y: i64, %carry: i64):
    %mask = arith.constant 1125899906842623 : i64
    %bits = arith.constant 50 : i64
    // CHECK: "add: arith.addi is below 2251799813685247"
    %pair = arith.addi %x, %y : i64
    // CHECK: "add: arith.addi is below 2251799813685248"
    %sum = arith.addi %pair, %carry : i64
    %low = arith.andi %sum, %mask : i64
    // CHECK: "add: arith.shrui is below 2"
    %next = arith.shrui %sum, %bits : i64
    kernel.yield %low, %next : i64, i64
  }
  return %result : !Limbs
}

// CHECK-LABEL: @sums
func.func @sums(%a: !Reduced, %rows: index, %moduli: memref<?xi64>) -> !Lazy {
  %result = kernel.map "pointwise"(%a) rows %rows : (!Reduced) -> !Lazy {
  ^bb0(%x: i64):
    %p = kernel.modulus %moduli : memref<?xi64> -> !M
    %start = mod.widen %x : i64 -> !mod.wide<52>
    // CHECK: %[[SUM:.*]] = mod.mac
    // CHECK: mod.wide_shift %[[SUM]] by 52
    // CHECK: "pointwise: mod.mac has a high word below 281474976710657"
    %sum = mod.mac %start, %x, %x : !mod.wide<52>, i64
    // CHECK: "pointwise: mod.montgomery is below 2 times its modulus"
    %y = mod.montgomery %sum mod %p : !mod.wide<52>, !M -> i64
    kernel.yield %y : i64
  }
  return %result : !Lazy
}

// Nothing has written the second input in the rows that take the first.
// CHECK-LABEL: @unwritten
// CHECK-COUNT-1: cf.assert
// CHECK-NOT: cf.assert
func.func @unwritten(%a: !Reduced, %b: !Reduced, %rows: index) -> !Reduced {
  %result = kernel.map "choose"(%a, %b) rows %rows : (!Reduced, !Reduced) -> !Reduced {
  ^bb0(%x: i64, %y: i64):
    %z = kernel.choose %x in (%rows, %rows) else %y : i64
    kernel.yield %z : i64
  }
  return %result : !Reduced
}
