// RUN: split-file %s %t
// RUN: sed s/TARGET/avx512/ %t/lanes.mlir | hec-opt --map-lanes | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: sed s/TARGET/c/ %t/lanes.mlir | hec-opt --map-lanes \
// RUN:   | FileCheck %s --check-prefixes=CHECK,C --implicit-check-not=vector
// RUN: hec-opt %t/nonlinear.mlir --map-lanes --verify-diagnostics

// CHECK-LABEL: func.func private @scale
// CHECK-NOT: {{kernel.lane|scf.parallel}}
// CHECK: scf.for
// AVX512: %[[X:.*]] = vector.load %arg0{{.*}} vector<8xi64>
// AVX512: %[[W:.*]] = kernel.lookup %arg1{{.*}} -> i64
// AVX512-NEXT: %[[ALL:.*]] = vector.broadcast %[[W]]
// AVX512-NEXT: %[[Y:.*]] = mod.mul_lo 52 %[[X]], %[[X]], %[[ALL]] : vector<8xi64>
// AVX512-NEXT: vector.store %[[Y]], %arg0
// C: memref.load %arg0
// C: mod.mul_lo 52 {{.*}} : i64
// C-NEXT: memref.store
// CHECK-NOT: kernel.barrier

// CHECK-LABEL: func.func private @strides
// AVX512: kernel.gather %arg0[{{.*}}] stride %arg1
// AVX512: kernel.scatter %{{.*}}, %arg0[{{.*}}] stride %arg1
// AVX512: vector.load
// AVX512-NEXT: vector.shuffle {{.*}} [7, 6, 5, 4, 3, 2, 1, 0]

// Eight lanes would not fill a square.
// CHECK-LABEL: func.func private @small_degree
// CHECK-NOT: vector
// CHECK: memref.store

//--- lanes.mlir
module attributes {hec.target = "TARGET"} {

func.func private @scale(%words: memref<?xi64>, %table: memref<?xi64>)
    attributes {kernel.degree = 64, kernel.tasks = "residue"} {
  %lane = kernel.lane
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %eight = arith.constant 8 : index
  scf.parallel (%item) = (%zero) to (%eight) step (%one) {
    %first = arith.muli %item, %eight : index
    %at = arith.addi %first, %lane : index
    %x = memref.load %words[%at] : memref<?xi64>
    %w = kernel.lookup %table[%item] : memref<?xi64> -> i64
    %y = mod.mul_lo 52 %x, %x, %w : i64
    memref.store %y, %words[%at] : memref<?xi64>
  } {kernel.over = "items"}
  kernel.barrier
  return
}

func.func private @strides(%words: memref<?xi64>, %stride: index)
    attributes {kernel.degree = 64, kernel.tasks = "coefficient"} {
  %lane = kernel.lane
  %apart = arith.muli %lane, %stride : index
  %x = memref.load %words[%apart] : memref<?xi64>
  memref.store %x, %words[%apart] : memref<?xi64>
  %back = arith.constant -1 : index
  %mirrored = arith.muli %lane, %back : index
  %y = memref.load %words[%mirrored] : memref<?xi64>
  return
}

func.func private @small_degree(%words: memref<?xi64>)
    attributes {kernel.degree = 32, kernel.tasks = "residue"} {
  %lane = kernel.lane
  %x = memref.load %words[%lane] : memref<?xi64>
  memref.store %x, %words[%lane] : memref<?xi64>
  return
}

}

//--- nonlinear.mlir
module attributes {hec.target = "avx512"} {

func.func private @square() attributes {kernel.degree = 64, kernel.tasks = "residue"} {
  %lane = kernel.lane
  // expected-error @below {{is not linear in the lane}}
  %at = arith.muli %lane, %lane : index
  return
}

}
