// RUN: sed s/TARGET/avx2/ %s | hec-opt --map-lanes --split-vectors --cse | FileCheck %s
// RUN: sed s/TARGET/avx512dq/ %s | hec-opt --map-lanes --split-vectors | FileCheck %s --check-prefix=AVX512

module attributes {hec.target = "TARGET"} {

// CHECK-LABEL: @sums
// CHECK: %[[LOW:.*]] = vector.load %arg0[%c0] {{.*}} vector<4xi64>
// CHECK: %[[HIGH:.*]] = vector.load %arg0[%c4] {{.*}} vector<4xi64>
// CHECK: %[[SUMS:.*]]:2 = scf.for {{.*}} -> (!mod.wide<52, 4>, !mod.wide<52, 4>)
// CHECK-NEXT: mod.mac %{{.*}}, %[[LOW]], %[[LOW]]
// CHECK-NEXT: mod.mac %{{.*}}, %[[HIGH]], %[[HIGH]]
// CHECK: mod.low %[[SUMS]]#0
// CHECK-NEXT: mod.low %[[SUMS]]#1
// CHECK: %[[FIRST:.*]] = mod.any_above
// CHECK-NEXT: %[[SECOND:.*]] = mod.any_above
// CHECK-NEXT: %[[ANY:.*]] = arith.ori %[[FIRST]], %[[SECOND]]
// CHECK-NEXT: scf.if %[[ANY]]
// CHECK-COUNT-2: vector.store
// AVX512-LABEL: @sums
// AVX512: scf.for {{.*}} -> (!mod.wide<52, 8>)
func.func private @sums(%words: memref<?xi64>, %count: index)
    attributes {kernel.degree = 256, kernel.tasks = "coefficient"} {
  %lane = kernel.lane
  %one = arith.constant 1 : index
  %x = memref.load %words[%lane] : memref<?xi64>
  %start = mod.widen %x : i64 -> !mod.wide<52>
  %sum = scf.for %i = %one to %count step %one iter_args(%partial = %start) -> !mod.wide<52> {
    %next = mod.mac %partial, %x, %x : !mod.wide<52>, i64
    scf.yield %next : !mod.wide<52>
  }
  %low = mod.low %sum : !mod.wide<52> -> i64
  %large = mod.any_above %low, %x : i64
  scf.if %large {
    memref.store %low, %words[%lane] : memref<?xi64>
  }
  return
}

// The 32-bit words of two registers share one.
// CHECK-LABEL: @narrow
// CHECK-COUNT-2: vector.bitcast {{.*}} vector<4xi64> to vector<8xi32>
// CHECK-NEXT: vector.shuffle {{.*}} [0, 2, 4, 6, 8, 10, 12, 14]
// CHECK-NEXT: mod.mul_hi 32 {{.*}} vector<8xi32>
// CHECK-COUNT-2: arith.extui {{.*}} vector<4xi32> to vector<4xi64>
// AVX512-LABEL: @narrow
// AVX512-COUNT-2: vector.load {{.*}} vector<8xi64>
// AVX512: mod.mul_hi 32 {{.*}} vector<16xi32>
func.func private @narrow(%words: memref<?xi64>)
    attributes {kernel.degree = 256, kernel.tasks = "residue", kernel.width = 32} {
  %lane = kernel.lane
  %x = memref.load %words[%lane] : memref<?xi64>
  %narrow = arith.trunci %x : i64 to i32
  %y = mod.mul_hi 32 %narrow, %narrow, %narrow : i32
  %wide = arith.extui %y : i32 to i64
  memref.store %wide, %words[%lane] : memref<?xi64>
  return
}

// Products that are pieced together get one register's lanes.
// CHECK-LABEL: @wide
// CHECK: vector.load {{.*}} vector<4xi64>
// CHECK-NEXT: vector.store
// CHECK-NEXT: return
func.func private @wide(%words: memref<?xi64>)
    attributes {kernel.degree = 256, kernel.tasks = "residue", kernel.width = 64} {
  %lane = kernel.lane
  %x = memref.load %words[%lane] : memref<?xi64>
  memref.store %x, %words[%lane] : memref<?xi64>
  return
}

}
