// RUN: sed s/TARGET/avx512/ %s | hec-opt --rns-to-kernel --outline-kernels | FileCheck %s
// RUN: sed s/TARGET/c/ %s | hec-opt --rns-to-kernel --outline-kernels | FileCheck %s
// RUN: sed s/TARGET/c/ %s | hec-opt --rns-to-kernel --outline-kernels=fuse=false | FileCheck %s --check-prefix=APART

#long = #rns.basis<[257, 641, 769] roots [9, 21, 12]>
#short = #rns.basis<[641] roots [21]>
!Long = !rns.residues<64, #long, ntt>
!Short = !rns.residues<64, #short, ntt>

module attributes {hec.target = "TARGET"} {

// The cut falls where the coupled axis changes: two tiles of coefficients, then three residues.
// CHECK-LABEL: func.func @high_level
// CHECK: %[[ROWS:.*]] = kernel.launch @crt[2]
// CHECK: kernel.launch @ntt[3] (%[[ROWS]],
// CHECK-NOT: kernel.launch
// APART-LABEL: func.func @high_level
// APART: kernel.launch @crt[2]
// APART: kernel.launch @ntt[3]
// APART: kernel.launch @pointwise[3]
func.func @high_level(%limbs: !rns.limbs<64, 300>) -> !Long {
  %rows = rns.crt %limbs : !rns.limbs<64, 300> -> !rns.residues<64, #long, coefficient>
  %a = rns.ntt %rows : !rns.residues<64, #long, coefficient> -> !Long
  %square = rns.mul %a, %a : !Long
  return %square : !Long
}

// Other counts and primes launch the same kernels.
// CHECK-LABEL: func.func @low_level
// CHECK: kernel.launch @crt[2]
// CHECK: kernel.launch @ntt[1]
func.func @low_level(%limbs: !rns.limbs<64, 70>) -> !Short {
  %rows = rns.crt %limbs : !rns.limbs<64, 70> -> !rns.residues<64, #short, coefficient>
  %a = rns.ntt %rows : !rns.residues<64, #short, coefficient> -> !Short
  %square = rns.mul %a, %a : !Short
  return %square : !Short
}

}

// CHECK-LABEL: func.func private @crt({{.*}} kernel.tasks = "coefficient"
// CHECK-NEXT: kernel.contract "crt"(%arg0) by %arg{{.*}} terms %arg{{.*}} rows %arg
// CHECK-LABEL: func.func private @ntt({{.*}} kernel.tasks = "residue"
// CHECK-NEXT: kernel.transform "ntt"(%arg0) rows %arg
// CHECK-NEXT: kernel.map "pointwise"
// CHECK-NOT: func.func
