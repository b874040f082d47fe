// RUN: hec-opt %s | hec-opt | FileCheck %s
// RUN: hec-opt %s --mlir-print-op-generic | hec-opt | FileCheck %s

// CHECK-DAG: #[[BOTH:.*]] = #rns.basis<[97, 193] roots[19, 8]>
// CHECK-DAG: #[[LAST:.*]] = #rns.basis<[193] roots[8]>
// CHECK-DAG: #[[PLAIN:.*]] = #rns.basis<[15]>
#both = #rns.basis<[97, 193] roots [19, 8]>
#last = #rns.basis<[193] roots [8]>
!R = !poly.element<16, [2**100]>
!P = !poly.element<16, [15]>
!Limbs = !rns.limbs<16, 100>
!Rows = !rns.residues<16, #both, coefficient>
!Ntt = !rns.residues<16, #both, ntt>
!Weighted = !rns.residues<16, #both, weighted>
!Plain = !rns.residues<16, #rns.basis<[15]>, coefficient>

// CHECK-LABEL: func.func @operations
func.func @operations(%x: !R, %y: !P) {
  // CHECK-NEXT: rns.unpack %arg0 : !poly.element<16, [2**100]> -> !rns.limbs<16, 100>
  %limbs = rns.unpack %x : !R -> !Limbs
  // CHECK-NEXT: rns.crt {{.*}} -> !rns.residues<16, #[[BOTH]], coefficient>
  %rows = rns.crt %limbs : !Limbs -> !Rows
  // CHECK-NEXT: rns.ntt {{.*}} -> !rns.residues<16, #[[BOTH]], ntt>
  %ntt = rns.ntt %rows : !Rows -> !Ntt
  // CHECK-NEXT: rns.select {{.*}} -> !rns.residues<16, #[[LAST]], ntt>
  %last = rns.select %ntt : !Ntt -> !rns.residues<16, #last, ntt>
  // CHECK-NEXT: rns.mul
  // CHECK-NEXT: rns.add
  // CHECK-NEXT: rns.sub
  %product = rns.mul %ntt, %ntt : !Ntt
  %sum = rns.add %product, %ntt : !Ntt
  %difference = rns.sub %sum, %ntt : !Ntt
  // CHECK-NEXT: rns.scale %{{.*}} by <-3>
  %scaled = rns.scale %difference by <-3> : !Ntt
  // CHECK-NEXT: rns.intt %{{.*}} {factor = #poly.big<2**64>} {{.*}} weighted>
  %weighted = rns.intt %scaled {factor = #poly.big<2**64>} : !Ntt -> !Weighted
  // CHECK-NEXT: rns.icrt small %{{.*}} {unused_bits = 7 : i64}
  %back = rns.icrt small %weighted {unused_bits = 7} : !Weighted -> !Limbs
  // CHECK-NEXT: rns.one : !rns.limbs<16, 1>
  %one = rns.one : !rns.limbs<16, 1>
  // CHECK-NEXT: rns.combine({{.*}}) shifts [7, -2] factors [1, -5] plus <2**90>
  %combined = rns.combine(%back, %one) shifts [7, -2] factors [1, -5] plus <2**90>
      : (!Limbs, !rns.limbs<16, 1>) -> !Limbs
  // CHECK-NEXT: rns.pack {{.*}} -> !poly.element<16, [2**100]>
  %packed = rns.pack %combined : !Limbs -> !R
  // CHECK-NEXT: rns.to_rows %arg1 {{.*}} -> !rns.residues<16, #[[PLAIN]], coefficient>
  %plain = rns.to_rows %y : !P -> !Plain
  // CHECK-NEXT: rns.offset %{{.*}} by <7>
  %offset = rns.offset %plain by <7> : !Plain
  // CHECK-NEXT: rns.lift {{.*}} -> !rns.limbs<16, 4>
  %lifted = rns.lift %offset : !Plain -> !rns.limbs<16, 4>
  // CHECK-NEXT: rns.from_rows {{.*}} -> !poly.element<16, [15]>
  %words = rns.from_rows %offset : !Plain -> !P
  return
}
