// RUN: split-file %s %t
// RUN: sed s/TARGET/avx512/ %t/steps.mlir | hec-opt --kernel-to-loops | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: sed s/TARGET/c/ %t/steps.mlir | hec-opt --kernel-to-loops | FileCheck %s --check-prefixes=CHECK,C
// RUN: hec-opt %t/unplanned.mlir --kernel-to-loops --verify-diagnostics

// Both steps run on one block of 4,096 words before the next, through a local array of that size.
// The input is dead by the time the result is written.
// CHECK-LABEL: func.func private @two_maps(
// CHECK-SAME: %[[IN:[a-z0-9]+]]: memref<?xi64> {kernel.in_place = 1 : i64}, %{{.*}}: index, %[[OUT:[a-z0-9]+]]: memref<?xi64>)
// CHECK-SAME: kernel.local_bytes = 33{{[0-9][0-9][0-9]}} :
// CHECK: %[[LOCAL:.*]] = kernel.buffer local[0]
// CHECK: scf.parallel {{.*}} to (%c2{{[_0-9]*}})
// AVX512: scf.parallel {{.*}} to (%c512{{[_0-9]*}})
// C: scf.parallel {{.*}} to (%c4096{{[_0-9]*}})
// CHECK: %[[WORD:.*]] = memref.load %[[IN]]
// CHECK: memref.store %[[WORD]], %[[LOCAL]]
// CHECK: kernel.over = "items"
// CHECK-NEXT: kernel.barrier
// CHECK: memref.load %[[LOCAL]]
// CHECK: memref.store %{{.*}}, %[[OUT]]
// CHECK: kernel.over = "tiles"

// The second attempt starts from row 0, and runs only if a limb was nearly all ones.
// CHECK-LABEL: func.func private @skips_rows(
// CHECK: scf.for %{{.*}} to %c2{{.*}} iter_args(%[[AGAIN:.*]] = %true)
// CHECK-NEXT: scf.if %[[AGAIN]]
// CHECK: mod.mac
// CHECK: mod.any_above

//--- steps.mlir
!Rows = !kernel.array<8192, i64, mod = <64, 64>>
!Limbs = !kernel.array<8192, i64, limb = 60>

module attributes {hec.target = "TARGET"} {

func.func private @two_maps(%a: !Rows, %rows: index) -> !Rows
    attributes {kernel.degree = 8192, kernel.tasks = "residue"} {
  %first = kernel.map "pointwise"(%a) rows %rows : (!Rows) -> !Rows {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  %second = kernel.map "pointwise"(%first) rows %rows : (!Rows) -> !Rows {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  return %second : !Rows
}

func.func private @skips_rows(%a: !Rows, %matrix: memref<?xi64>, %terms: index, %rows: index,
                              %first: index) -> !Limbs
    attributes {kernel.degree = 8192, kernel.tasks = "coefficient"} {
  %limbs = kernel.contract "icrt"(%a) by %matrix : memref<?xi64> terms %terms rows %rows first %first
      {max_terms = 256 : i32} : (!Rows) -> !Limbs {
  ^bb0(%sum: !mod.wide<64>, %carry: !mod.wide<64>):
    %low = mod.low %sum : <64> -> i64
    %next = mod.wide_shift %sum by 60 : <64>
    kernel.yield %low, %next : i64, !mod.wide<64>
  }
  return %limbs : !Limbs
}

}

//--- unplanned.mlir
!Rows = !kernel.array<64, i64, mod = <64, 64>>

// expected-error @below {{run select-radix first}}
func.func private @ntt(%a: !Rows, %rows: index, %table: memref<?xi64>) -> !Rows
    attributes {kernel.degree = 64, kernel.tasks = "residue"} {
  %ntt = kernel.transform "ntt"(%a) rows %rows mod %table : memref<?xi64>
      twiddles %table : memref<?xi64> : (!Rows) -> !Rows
  return %ntt : !Rows
}
