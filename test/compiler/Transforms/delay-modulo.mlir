// DEFINE: %{steps} = --rns-to-kernel --outline-kernels --select-radix
// DEFINE: %{delay} = --fuse-elementwise --delay-modulo --check-bounds
// RUN: sed s/TARGET/avx512/ %s | hec-opt %{steps} %{delay} | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: sed s/TARGET/c/ %s | hec-opt %{steps} %{delay} | FileCheck %s --check-prefixes=CHECK,C

// The loops, with the two passes on and off.
// RUN: sed s/TARGET/c/ %s | hec-opt %{steps} %{delay} --kernel-to-loops | FileCheck %s --check-prefix=ON
// RUN: sed s/TARGET/c/ %s | hec-opt %{steps} --kernel-to-loops | FileCheck %s --check-prefix=OFF

#small = #rns.basis<[257] roots [9]>
!Rows = !rns.residues<64, #small, coefficient>
!Ntt = !rns.residues<64, #small, ntt>
// Just under 2^50, which leaves a 52-bit multiplier a headroom of 4.
!Tight = !rns.residues<64, #rns.basis<[1125899906842597]>, coefficient>

module attributes {hec.target = "TARGET"} {

func.func @sum_of_products(%a: !Ntt, %b: !Ntt) -> !Ntt {
  %ab = rns.mul %a, %b : !Ntt
  %bb = rns.mul %b, %b : !Ntt
  %sum = rns.add %ab, %bb : !Ntt
  return %sum : !Ntt
}

func.func @times_eight(%a: !Tight) -> !Tight {
  %twice = rns.add %a, %a : !Tight
  %four = rns.add %twice, %twice : !Tight
  %eight = rns.add %four, %four : !Tight
  return %eight : !Tight
}

func.func @transform(%limbs: !rns.limbs<64, 300>) -> !Ntt {
  %rows = rns.crt %limbs : !rns.limbs<64, 300> -> !Rows
  %ntt = rns.ntt %rows : !Rows -> !Ntt
  return %ntt : !Ntt
}

}

// Both products share one Montgomery reduction.
// CHECK-LABEL: func.func private @pointwise(
// CHECK: %[[AB:.*]] = mod.mac
// CHECK-NOT: mod.{{reduce|montgomery}}
// CHECK: %[[SUM:.*]] = mod.mac %[[AB]],
// CHECK-NEXT: mod.montgomery %[[SUM]]
// CHECK-NEXT: mod.reduce %{{.*}} from 2 to 1
// CHECK-NEXT: kernel.yield

// A reduction comes back only where the next sum would overflow.
// CHECK-LABEL: func.func private @pointwise_
// CHECK-NOT: mod.reduce
// CHECK: mod.add
// CHECK-NOT: mod.reduce
// CHECK: mod.add
// C-NOT: mod.reduce
// AVX512: mod.reduce %{{.*}} from 4 to 2
// CHECK: mod.add
// AVX512-NEXT: mod.reduce %{{.*}} from 4 to 1
// C-NEXT: mod.reduce %{{.*}} from 8 to 1

// The CRT sums all its terms at once. Its bound travels in its type, and each stage adds 2 to it.
// CHECK-LABEL: func.func private @crt(
// CHECK-NOT: {{chunk|mod.reduce}}
// AVX512: return {{.*}} below = 9>
// C: return {{.*}} below = 3>
// CHECK-LABEL: func.func private @ntt(
// AVX512-SAME: below = 9>
// C-SAME: below = 3>
// CHECK-NOT: mod.reduce
// CHECK: kernel.map {{.*}}kernel.reduced
// AVX512: mod.reduce %{{.*}} from 21 to 1
// C: mod.reduce %{{.*}} from 15 to 1

// One loop and one store, against three of each with a reduction before every store.
// ON-LABEL: func.func private @pointwise(
// ON-NOT: {{memref.store|mod.reduce}}
// ON: mod.reduce
// ON-NOT: {{memref.store|mod.reduce}}
// ON: memref.store
// ON-NOT: {{scf.parallel|memref.store}}
// ON: return
// OFF-LABEL: func.func private @pointwise(
// OFF: mod.montgomery
// OFF-NEXT: mod.reduce
// OFF: memref.store
// OFF: scf.parallel
// OFF: mod.montgomery
// OFF-NEXT: mod.reduce
// OFF: memref.store
// OFF: scf.parallel
// OFF: mod.add
// OFF-NEXT: mod.reduce
// OFF: memref.store
// OFF-LABEL: func.func private @pointwise_
