// RUN: hec-opt %s --join-rows | FileCheck %s

!R = !poly.element<4, [17, 41, 73]>
#p17 = #rns.basis<[17] roots [2]>
#p41 = #rns.basis<[41] roots [3]>
#p73 = #rns.basis<[73] roots [10]>
!N17 = !rns.residues<4, #p17, ntt>
!N41 = !rns.residues<4, #p41, ntt>
!N73 = !rns.residues<4, #p73, ntt>
!C17 = !rns.residues<4, #p17, coefficient>
!C41 = !rns.residues<4, #p41, coefficient>
!C73 = !rns.residues<4, #p73, coefficient>

// 444 is 2 modulo 17 and 34 modulo 41. The third row comes from another element.
// CHECK: #[[BOTH:.*]] = #rns.basis<[17, 41] roots[2, 3]>
// CHECK-LABEL: func.func @digits(
// CHECK-NEXT: %[[ROWS:.*]] = rns.to_rows %arg0 {{.*}} #[[BOTH]], ntt>
// CHECK-NEXT: %[[BACK:.*]] = rns.intt %[[ROWS]] {factor = #poly.big<444>}
// CHECK-NEXT: %[[FIRST:.*]] = rns.select %[[BACK]]
// CHECK-NEXT: %[[SECOND:.*]] = rns.select %[[BACK]]
// CHECK-NEXT: rns.spread %[[FIRST]]
// CHECK-NEXT: rns.spread %[[SECOND]]
// CHECK-NEXT: rns.to_rows %arg1
// CHECK-NEXT: rns.intt
func.func @digits(%a: !R, %b: !R) -> (!C73, !C73, !C17) {
  %0 = rns.to_rows %a : !R -> !N17
  %1 = rns.intt %0 {factor = #poly.big<2>} : !N17 -> !C17
  %2 = rns.spread %1 : !C17 -> !C73
  %3 = rns.to_rows %a : !R -> !N41
  %4 = rns.intt %3 {factor = #poly.big<34>} : !N41 -> !C41
  %5 = rns.spread %4 : !C41 -> !C73
  %6 = rns.to_rows %b : !R -> !N73
  %7 = rns.intt %6 {factor = #poly.big<1>} : !N73 -> !C73
  %8 = rns.spread %7 : !C73 -> !C17
  return %2, %5, %8 : !C73, !C73, !C17
}
