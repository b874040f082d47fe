// RUN: hec-opt %s --hoist-keys --split-input-file | FileCheck %s

#short = #rns.basis<[97] roots [19]>
#long = #rns.basis<[97, 193] roots [19, 8]>
!K = !poly.element<16, [2**100]>
!Limbs = !rns.limbs<16, 100>
!Short = !rns.residues<16, #short, ntt>
!Long = !rns.residues<16, #long, ntt>

// CHECK-LABEL: func.func @high_level(
// CHECK-SAME: %arg1: !rns.residues<16, #basis_2p, ntt> {rns.prepared = array<i64: 0, 0>})
// CHECK-NEXT: rns.mul %arg0, %arg1
func.func @high_level(%a: !Long, %k: !K {rns.key_of = array<i64: 0, 0>}) -> !Long
    attributes {rns.key_groups = array<i64: 0>} {
  %limbs = rns.unpack %k : !K -> !Limbs
  %rows = rns.crt %limbs : !Limbs -> !rns.residues<16, #long, coefficient>
  %key = rns.ntt %rows : !rns.residues<16, #long, coefficient> -> !Long
  %product = rns.mul %a, %key : !Long
  return %product : !Long
}

// A lower level reads the first rows of the same prepared value.
// CHECK-LABEL: func.func @low_level(
// CHECK-SAME: %arg1: !rns.residues<16, #basis_2p, ntt> {rns.prepared = array<i64: 0, 0>})
// CHECK-NEXT: %[[KEY:.*]] = rns.select %arg1 {{.*}} -> !rns.residues<16, #basis_1p, ntt>
// CHECK-NEXT: rns.mul %arg0, %[[KEY]]
func.func @low_level(%a: !Short, %k: !K {rns.key_of = array<i64: 0, 0>}) -> !Short
    attributes {rns.key_groups = array<i64: 0>} {
  %limbs = rns.unpack %k : !K -> !Limbs
  %rows = rns.crt %limbs : !Limbs -> !rns.residues<16, #short, coefficient>
  %key = rns.ntt %rows : !rns.residues<16, #short, coefficient> -> !Short
  %product = rns.mul %a, %key : !Short
  return %product : !Short
}

// CHECK-LABEL: func.func @prepare_k({{.*}}) -> !rns.residues<16, #basis_2p, ntt> attributes
// CHECK-NEXT: rns.unpack %arg0
// CHECK-NEXT: rns.crt
// CHECK-NEXT: rns.ntt
// CHECK-NEXT: return
func.func @prepare_k(%k: !K) attributes {rns.prepares = 0} {
  return
}

// -----

// A public key that is prepared beside a secret one stays public, but its preparation cannot branch.
!K = !poly.element<16, [97]>
!Rows = !rns.residues<16, #rns.basis<[97] roots [19]>, ntt>
!Weighted = !rns.residues<16, #rns.basis<[97] roots [19]>, weighted>

// CHECK-LABEL: func.func @public(%arg0: !rns.limbs<16, 5> {rns.prepared = array<i64: 0, 0>})
func.func @public(%k: !K {rns.key_of = array<i64: 0, 0>}) -> !rns.limbs<16, 5>
    attributes {rns.key_groups = array<i64: 0>} {
  %rows = rns.to_rows %k : !K -> !Rows
  %weighted = rns.intt %rows {factor = #poly.big<1>} : !Rows -> !Weighted
  %limbs = rns.icrt small %weighted {unused_bits = 3} : !Weighted -> !rns.limbs<16, 5>
  return %limbs : !rns.limbs<16, 5>
}

// CHECK-LABEL: func.func @private({{.*}} {poly.secret, rns.prepared = array<i64: 0, 1>})
func.func @private(%s: !K {poly.secret, rns.key_of = array<i64: 0, 1>}) -> !K
    attributes {rns.key_groups = array<i64: 0>} {
  return %s : !K
}

// CHECK-LABEL: func.func @prepare_k_s
// CHECK: rns.icrt small %{{[0-9]+}} :
func.func @prepare_k_s(%k: !K, %s: !K {poly.secret}) attributes {rns.prepares = 0} {
  return
}
