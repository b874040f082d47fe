// RUN: hec-opt %s --carry-residues | FileCheck %s

#basis = #rns.basis<[97] roots [19]>
!R = !poly.element<16, [97]>
!Two = !poly.array<!R, 2>
!Ntt = !rns.residues<16, #basis, ntt>
!Plain = !rns.residues<16, #basis, coefficient>

// The factor 5 leaves the body: 39 is its inverse modulo 97.
// CHECK-LABEL: func.func @dot(
// CHECK-NEXT: %[[START:.*]] = rns.scale %arg0 by <39>
// CHECK-NEXT: %[[SUM:.*]] = poly.loop @body[2] carry(%[[START]]) over(%arg1) with(%arg2)
// CHECK-NEXT: rns.intt %[[SUM]] {factor = #poly.big<15>}
func.func @dot(%start: !Ntt, %xs: !Two, %y: !Ntt) -> !Plain {
  %initial = rns.from_rows %start : !Ntt -> !R
  %captured = rns.from_rows %y : !Ntt -> !R
  %sum = poly.loop @body[2] carry(%initial) over(%xs) with(%captured) : (!R, !Two, !R) -> !R
  %rows = rns.to_rows %sum : !R -> !Ntt
  %result = rns.intt %rows {factor = #poly.big<3>} : !Ntt -> !Plain
  return %result : !Plain
}

// CHECK-LABEL: @body(%arg0: !rns.residues
// CHECK-NEXT: %[[X:.*]] = rns.to_rows %arg1
// CHECK-NEXT: %[[PRODUCT:.*]] = rns.mul %[[X]], %arg2
// CHECK-NEXT: %[[NEXT:.*]] = rns.add %arg0, %[[PRODUCT]]
// CHECK-NEXT: return %[[NEXT]]
func.func private @body(%acc: !R, %x: !R, %y: !R) -> !R attributes {poly.body} {
  %0 = rns.to_rows %acc : !R -> !Ntt
  %1 = rns.to_rows %x : !R -> !Ntt
  %2 = rns.to_rows %y : !R -> !Ntt
  %3 = rns.mul %1, %2 : !Ntt
  %4 = rns.scale %3 by <5> : !Ntt
  %5 = rns.add %0, %4 : !Ntt
  %6 = rns.from_rows %5 : !Ntt -> !R
  return %6 : !R
}
