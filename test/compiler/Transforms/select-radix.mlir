// DEFINE: %{passes} = FileCheck %s --implicit-check-not=kernel.map --implicit-check-not=kernel.transform
// RUN: sed s/TARGET/avx512/ %s | hec-opt --select-radix | %{passes} --check-prefix=AVX512
// RUN: sed s/TARGET/c/ %s | hec-opt --select-radix | %{passes} --check-prefix=C
// RUN: sed s/TARGET/c/ %s | hec-opt --select-radix=radix=32 | %{passes} --check-prefix=RADIX32

// The loops, with the pass on and off.
// RUN: sed s/TARGET/c/ %s | hec-opt --select-radix --kernel-to-loops | FileCheck %s --check-prefix=ON
// RUN: sed s/TARGET/c/ %s | hec-opt --select-radix=radix=2 --kernel-to-loops | FileCheck %s --check-prefix=OFF

!Rows = !kernel.array<64, i64, mod = <64, 64>>
!Table = memref<?xi64>

module attributes {hec.target = "TARGET"} {

// The forward transform runs from the top index bit down.
// AVX512: kernel.map "ntt"{{.*}} {low = 3 : i32, span = 3 : i32}
// AVX512: kernel.map "ntt"{{.*}} {span = 3 : i32}

// C: kernel.map "ntt"{{.*}} {low = 4 : i32, span = 2 : i32}
// C-NEXT: ^bb0(%[[X:[a-z0-9]+]]: i64, %{{.*}}: i64, %[[Y:[a-z0-9]+]]: i64, %{{.*}}: i64):
// C: %[[W:.*]], %[[COMPANION:.*]] = kernel.twiddle %{{.*}} stage 5 word 0 mod
// C-NEXT: mod.mul_fixed %[[Y]], %[[W]], %[[COMPANION]]
// C-NEXT: %[[T:.*]] = mod.reduce
// C-NEXT: mod.sub %[[X]], %[[T]]
// C: mod.add %[[X]], %[[T]]
// C: kernel.twiddle %{{.*}} stage 4 word 0 mod
// C: kernel.twiddle %{{.*}} stage 4 word 2 mod
// C: kernel.map "ntt"{{.*}} {low = 2 : i32, span = 2 : i32}
// C: kernel.map "ntt"{{.*}} {span = 2 : i32}

// RADIX32: kernel.map "ntt"{{.*}} {low = 5 : i32, span = 1 : i32}
// RADIX32: kernel.map "ntt"{{.*}} {span = 5 : i32}
func.func private @forward(%a: !Rows, %rows: index, %moduli: !Table, %twiddles: !Table) -> !Rows
    attributes {kernel.degree = 64, kernel.tasks = "residue"} {
  %ntt = kernel.transform "ntt"(%a) rows %rows mod %moduli : !Table twiddles %twiddles : !Table
      : (!Rows) -> !Rows
  return %ntt : !Rows
}

// The inverse runs up, reads the same table mirrored, and scales in its last stage.
// AVX512: kernel.map "intt"{{.*}} {span = 3 : i32}
// AVX512: kernel.map "intt"{{.*}} {low = 3 : i32, span = 3 : i32}

// C: kernel.map "intt"{{.*}} {span = 2 : i32}
// C: kernel.twiddle %{{.*}} stage 0 word 0 mirrored
// C: kernel.map "intt"{{.*}} {low = 2 : i32, span = 2 : i32}
// C: kernel.map "intt"{{.*}} {low = 4 : i32, span = 2 : i32}
// C-NOT: stage 5
// C: kernel.row_constant %arg4[0 of 4]
// C: kernel.row_constant %arg4[2 of 4]

// RADIX32: kernel.map "intt"{{.*}} {span = 5 : i32}
// RADIX32: kernel.map "intt"{{.*}} {low = 5 : i32, span = 1 : i32}
func.func private @inverse(%a: !Rows, %rows: index, %moduli: !Table, %twiddles: !Table,
                           %scale: !Table) -> !Rows
    attributes {kernel.degree = 64, kernel.tasks = "residue"} {
  %intt = kernel.transform "intt"(%a) rows %rows mod %moduli : !Table twiddles %twiddles : !Table
      scale %scale : !Table : (!Rows) -> !Rows
  return %intt : !Rows
}

}

// Three trips through memory with four words each, against six with two.
// ON-LABEL: @forward
// ON-COUNT-4: memref.store
// ON-NEXT: scf.reduce
// ON-COUNT-3: role = "ntt"
// ON-NOT: role = "ntt"
// OFF-LABEL: @forward
// OFF-COUNT-2: memref.store
// OFF-NEXT: scf.reduce
// OFF-COUNT-6: role = "ntt"
// OFF-NOT: role = "ntt"
