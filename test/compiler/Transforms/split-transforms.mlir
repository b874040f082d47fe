// DEFINE: %{parts} = FileCheck %s --implicit-check-not=kernel.transform --implicit-check-not=kernel.map
// RUN: hec-opt %s --split-transforms | %{parts} --check-prefixes=CHECK,TWO
// RUN: hec-opt %s --split-transforms=kernels=passes | %{parts} --check-prefixes=CHECK,PASSES

!Rows = !kernel.array<4096, i32, mod = <32, 4>>
!Interleaved = !kernel.array<4096, i32, mod = <32, 4>, interleaved = true>
!Small = !kernel.array<1024, i32, mod = <32, 4>>
!Table = memref<?xi32>

module attributes {hec.target = "cuda"} {

// The stages across blocks come first, and then the nine within a block.
// CHECK-LABEL: func.func @forward
// CHECK: kernel.transform "ntt"{{.*}} {low = 9 : i32, plan = array<i32: 3>}
// TWO: kernel.transform "ntt"{{.*}} {plan = array<i32: 3, 3, 3>}
// PASSES: kernel.transform "ntt"{{.*}} {low = 6 : i32, plan = array<i32: 3>}
// PASSES: kernel.transform "ntt"{{.*}} {low = 3 : i32, plan = array<i32: 3>}
// PASSES: kernel.transform "ntt"{{.*}} {plan = array<i32: 3>}
func.func @forward(%a: !Rows, %rows: index, %table: !Table) -> !Interleaved {
  %ntt = kernel.transform "ntt"(%a) rows %rows mod %table : !Table twiddles %table : !Table
      : (!Rows) -> !Interleaved
  return %ntt : !Interleaved
}

// A short row fits one block. In its natural order it is read through an element-wise step.
// CHECK-LABEL: func.func @inverse
// CHECK: kernel.map "intt"(%arg0)
// TWO: kernel.transform "intt"
// PASSES-COUNT-3: kernel.transform "intt"
func.func @inverse(%a: !Small, %rows: index, %table: !Table) -> !Small {
  %intt = kernel.transform "intt"(%a) rows %rows mod %table : !Table twiddles %table : !Table
      scale %table : !Table : (!Small) -> !Small
  return %intt : !Small
}

}
