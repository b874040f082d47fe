// DEFINE: %{plan} = hec-opt --plan-transforms=radix=2 | FileCheck %s
// RUN: sed 's/CHOICES//' %s | %{plan} --check-prefix=DEFAULT
// RUN: sed 's/CHOICES/, hec.reduction = "better_barrett", hec.scaling = "twiddle"/' %s | %{plan} --check-prefix=BARRETT

!Rows = !kernel.array<4, i64, mod = <64, 64>>
!Table = memref<?xi64>

module attributes {hec.target = "c" CHOICES} {

// DEFAULT-LABEL: @inverse
// DEFAULT: kernel.table "twiddles"
// DEFAULT-NEXT: kernel.table "words" {{.*}} from [13, 0, 1, 0]

// The root 2 becomes its inverse, 9. The halves leave nothing of the factor 1/4 = 13.
// BARRETT-LABEL: @inverse
// BARRETT: kernel.table "factors" [2, 0] rows of 5 -> 16 from [17, 9, 1, -1152921504606846976, 3]
// BARRETT-SAME: {recipe = array<i64: 2, 2, 1, 1, 1, 1, 0, 2, 4, 1, 0, 2, 1>}
// BARRETT-NEXT: kernel.table "words" {{.*}} from [1,
// BARRETT-NEXT: kernel.transform {{.*}} {kernel.product_bounds = array<i32: 2, 2>, kernel.unscaled}
func.func @inverse(%a: !Rows, %rows: index, %moduli: !Table) -> !Rows {
  %twiddles = kernel.table "twiddles" [2, 64, 0, 1] rows of 2 -> 8 from [17, 2] : !Table
  %scale = kernel.table "words" [] rows of 4 -> 4 from [13, 0, 1, 0] : !Table
  %intt = kernel.transform "intt"(%a) rows %rows mod %moduli : !Table twiddles %twiddles : !Table
      scale %scale : !Table : (!Rows) -> !Rows
  return %intt : !Rows
}

// A root of order N is that of a cyclic ring, whose first stage has no twiddle.
// DEFAULT-LABEL: @cyclic
// DEFAULT: kernel.table "factors" [2, 64] {{.*}} from [17, 4, 1, 0, 0] {recipe = array<i64: 1,
// DEFAULT-NEXT: kernel.transform {{.*}} {kernel.cyclic}
func.func @cyclic(%a: !Rows, %rows: index, %moduli: !Table) -> !Rows {
  %twiddles = kernel.table "twiddles" [2, 64, 0, 1] rows of 2 -> 8 from [17, 4] : !Table
  %ntt = kernel.transform "ntt"(%a) rows %rows mod %moduli : !Table twiddles %twiddles : !Table
      : (!Rows) -> !Rows
  return %ntt : !Rows
}

}
