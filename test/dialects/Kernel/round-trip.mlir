// RUN: hec-opt %s | hec-opt | FileCheck %s
// RUN: hec-opt %s --mlir-print-op-generic | hec-opt | FileCheck %s

!R = !poly.element<64, [2**100]>
!Packed = !kernel.array<64, i64, limb = 64, packed = true>
!Limbs = !kernel.array<64, i64, limb = 50>
!Rows = !kernel.array<64, i64, mod = <52, 41>>
!Words = memref<?xi64>

// CHECK-LABEL: func.func private @types(
// CHECK-SAME: !kernel.array<2, i32, limb = 30>,
// CHECK-SAME: !kernel.array<64, i64, mod = <52, 41>, below = 9, padded = true, interleaved = true, streamed = true>
func.func private @types(
    !kernel.array<2, i32, limb = 30, below = 1, packed = false>,
    !kernel.array<64, i64, streamed = true, interleaved = true, padded = true, below = 9, mod = <52, 41>>)

// CHECK-LABEL: func.func @steps
func.func @steps(%x: !R, %n: index) {
  // CHECK: %[[TABLE:.*]] = kernel.table "powers" [50, 52] rows of 1 -> 2 from [257, 641]
  %table = kernel.table "powers" [50, 52] rows of 1 -> 2 from [257, 641] : !Words
  // CHECK: kernel.view %arg0[1] : !poly.element<64, [2**100]> -> !kernel.array<64, i64, limb = 64, packed = true>
  %words = kernel.view %x[1] : !R -> !Packed
  // CHECK: kernel.scan "unpack"(%{{.*}}) shifts(%arg1) sizes(%arg1) rows %arg1
  %limbs = kernel.scan "unpack"(%words) shifts(%n) sizes(%n) rows %n : (!Packed) -> !Limbs {
  ^bb0(%word: i64):
    // CHECK: kernel.limb_mask %arg1 : i64
    %mask = kernel.limb_mask %n : i64
    kernel.yield %mask : i64
  }
  // CHECK: kernel.contract "crt"(%{{.*}}) by %[[TABLE]] : memref<?xi64> terms %arg1 rows %arg1 first %arg1 {max_terms = 32 : i32, tile = array<i64: 3, 4>}
  %rows = kernel.contract "crt"(%limbs) by %table : !Words terms %n rows %n first %n
      {max_terms = 32 : i32, tile = array<i64: 3, 4>} : (!Limbs) -> !Rows {
  ^bb0(%sum: !mod.wide<52>, %carry: !mod.wide<52>):
    // CHECK: kernel.row_constant %[[TABLE]][1 of 2] {bits = 9 : i32}
    %constant = kernel.row_constant %table[1 of 2] {bits = 9 : i32} : !Words -> i64
    // CHECK: kernel.yield %{{.*}}, %{{.*}} : i64, !mod.wide<52>
    kernel.yield %constant, %carry : i64, !mod.wide<52>
  }
  // CHECK: kernel.transform "intt"({{.*}} twiddles %[[TABLE]] : memref<?xi64> scale %[[TABLE]]
  %back = kernel.transform "intt"(%rows) rows %n mod %table : !Words twiddles %table : !Words
      scale %table : !Words : (!Rows) -> !Rows
  // CHECK: kernel.map "ntt"(%{{.*}}) rows %arg1 {low = 5 : i32, span = 1 : i32}
  %pass = kernel.map "ntt"(%back) rows %n {low = 5 : i32, span = 1 : i32} : (!Rows) -> !Rows {
  ^bb0(%a: i64, %b: i64):
    // CHECK: kernel.modulus %[[TABLE]] : memref<?xi64> -> !mod.modulus<52, 41>
    %p = kernel.modulus %table : !Words -> !mod.modulus<52, 41>
    // CHECK: kernel.twiddle %[[TABLE]] stage 5 word 0 mirrored mod
    %w, %companion = kernel.twiddle %table stage 5 word 0 mirrored mod %p : !Words, <52, 41> -> i64
    kernel.yield %w, %companion : i64, i64
  }
  // CHECK: kernel.transpose "pack"(%{{.*}}) rows %arg1
  %packed = kernel.transpose "pack"(%limbs) rows %n : (!Limbs) -> !Packed
  // CHECK: kernel.publish {{.*}} -> !poly.element<64, [2**100]>
  %result = kernel.publish %packed : !Packed -> !R
  // CHECK: kernel.launch @loops[4] (%arg1) {cost = 9 : i64, rows = array<i64: 2>}
  %launched = kernel.launch @loops[4](%n) {cost = 9, rows = array<i64: 2>} : (index) -> !Rows
  return
}

// CHECK-LABEL: func.func @loops
func.func @loops(%n: index, %out: !Words) {
  // CHECK: %[[TASK:.*]] = kernel.task
  %task = kernel.task
  // CHECK: kernel.lane
  %lane = kernel.lane
  // CHECK: kernel.buffer local[64] : memref<?xi64>
  %local = kernel.buffer local[64] : !Words
  // CHECK: kernel.offset %{{.*}}[8] : memref<?xi64> -> memref<?xi32>
  %half = kernel.offset %local[8] : !Words -> memref<?xi32>
  // CHECK: kernel.lookup %{{.*}}[%[[TASK]]] : memref<?xi32> -> i32
  %entry = kernel.lookup %half[%task] : memref<?xi32> -> i32
  // CHECK: kernel.load_run %arg1[%[[TASK]]] count %arg0 : memref<?xi64> -> i64, i64
  %a, %b = kernel.load_run %out[%task] count %n : !Words -> i64, i64
  // CHECK: kernel.store_run(%{{.*}}, %{{.*}}), %arg1[%[[TASK]]] : memref<?xi64>, i64, i64
  kernel.store_run(%a, %b), %out[%task] : !Words, i64, i64
  // CHECK: kernel.barrier
  kernel.barrier
  // CHECK: kernel.gather %arg1[%[[TASK]]] stride %arg0 : memref<?xi64> -> vector<8xi64>
  %v = kernel.gather %out[%task] stride %n : !Words -> vector<8xi64>
  // CHECK: kernel.scatter %{{.*}}, %arg1[%[[TASK]]] stride %arg0
  kernel.scatter %v, %out[%task] stride %n : !Words, vector<8xi64>
  return
}
