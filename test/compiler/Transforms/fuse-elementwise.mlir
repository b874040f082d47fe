// RUN: hec-opt %s --fuse-elementwise | FileCheck %s --implicit-check-not=kernel.map

!Rows = !kernel.array<2, i64, mod = <64, 64>>
!Table = memref<?xi64>
!M = !mod.modulus<64, 64>

// Element-wise work goes into the loads and the stores of a pass, once for each of its words.
// CHECK-LABEL: func.func @around_a_pass
// CHECK-NEXT: kernel.map "ntt"(%arg0, %arg1) rows %arg2 {kernel.reduced, span = 1 : i32}
// CHECK-NEXT: ^bb0(%[[A0:.*]]: i64, %[[A1:.*]]: i64, %[[B0:.*]]: i64, %[[B1:.*]]: i64):
// CHECK: %[[X:.*]] = mod.add %[[A0]], %[[B0]]
// CHECK: %[[Y:.*]] = mod.add %[[A1]], %[[B1]]
// CHECK: %[[DIFFERENCE:.*]] = mod.sub %[[X]], %[[Y]]
// CHECK: %[[FIRST:.*]] = mod.reduce %[[X]]
// CHECK: %[[SECOND:.*]] = mod.reduce %[[DIFFERENCE]]
// CHECK-NEXT: kernel.yield %[[FIRST]], %[[SECOND]]
func.func @around_a_pass(%a: !Rows, %b: !Rows, %rows: index, %moduli: !Table) -> !Rows {
  %sum = kernel.map "pointwise"(%a, %b) rows %rows : (!Rows, !Rows) -> !Rows {
  ^bb0(%x: i64, %y: i64):
    %p = kernel.modulus %moduli : !Table -> !M
    %z = mod.add %x, %y mod %p : i64, !M
    kernel.yield %z : i64
  }
  %pass = kernel.map "ntt"(%sum) rows %rows {span = 1 : i32} : (!Rows) -> !Rows {
  ^bb0(%x: i64, %y: i64):
    %p = kernel.modulus %moduli : !Table -> !M
    %z = mod.sub %x, %y lift 2 mod %p : i64, !M
    kernel.yield %x, %z : i64, i64
  }
  %result = kernel.map "pointwise"(%pass) rows %rows {kernel.reduced} : (!Rows) -> !Rows {
  ^bb0(%x: i64):
    %p = kernel.modulus %moduli : !Table -> !M
    %z = mod.reduce %x from 4 to 1 mod %p : i64, !M
    kernel.yield %z : i64
  }
  return %result : !Rows
}

// What has two users is computed once, and two passes stay two.
// CHECK-LABEL: func.func @kept_apart
// CHECK: kernel.map "pointwise"
// CHECK-COUNT-2: kernel.map "ntt"
func.func @kept_apart(%a: !Rows, %rows: index) -> (!Rows, !Rows) {
  %shared = kernel.map "pointwise"(%a) rows %rows : (!Rows) -> !Rows {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  %first = kernel.map "ntt"(%shared) rows %rows {span = 1 : i32} : (!Rows) -> !Rows {
  ^bb0(%x: i64, %y: i64):
    kernel.yield %y, %x : i64, i64
  }
  %second = kernel.map "ntt"(%first) rows %rows {span = 1 : i32} : (!Rows) -> !Rows {
  ^bb0(%x: i64, %y: i64):
    kernel.yield %y, %x : i64, i64
  }
  return %shared, %second : !Rows, !Rows
}
