// RUN: hec-opt %s --place-automorphisms | FileCheck %s

!R = !poly.element<16, [97, 193]>
!Digit = !poly.element<16, [97]>
!Even = !poly.element<16, [256]>
!Z = !poly.int<16>

// CHECK-LABEL: func.func @into_the_source
// CHECK-NEXT: %[[MOVED:.*]] = poly.automorphism %arg0, %arg1
// CHECK-NEXT: %[[PART:.*]] = poly.reduce %[[MOVED]]
// CHECK-NEXT: %[[Z:.*]] = poly.centered %[[PART]]
// CHECK-NEXT: %[[DIGIT:.*]] = poly.reduce %[[Z]]
// CHECK-NEXT: return %[[DIGIT]]
func.func @into_the_source(%a: !R, %g: i64) -> !R {
  %part = poly.reduce %a : !R -> !Digit
  %z = poly.centered %part : !Digit -> !Z
  %digit = poly.reduce %z : !Z -> !R
  %moved = poly.automorphism %digit, %g : !R
  return %moved : !R
}

// -128 has no negative among the centered coefficients modulo 256.
// CHECK-LABEL: func.func @not_past_an_even_modulus
// CHECK-NEXT: poly.centered %arg0
// CHECK-NEXT: poly.reduce
// CHECK-NEXT: poly.automorphism
func.func @not_past_an_even_modulus(%a: !Even, %g: i64) -> !R {
  %z = poly.centered %a : !Even -> !Z
  %digit = poly.reduce %z : !Z -> !R
  %moved = poly.automorphism %digit, %g : !R
  return %moved : !R
}

// 5 * 13 = 1 modulo 32.
// CHECK-LABEL: func.func @out_of_the_sum
// CHECK: arith.constant 13
// CHECK-NEXT: %[[K:.*]] = poly.automorphism %arg2
// CHECK-NEXT: %[[XK:.*]] = poly.mul %arg0, %[[K]]
// CHECK: %[[L:.*]] = poly.automorphism %arg3
// CHECK-NEXT: %[[YL:.*]] = poly.mul %arg1, %[[L]]
// CHECK-NEXT: %[[SUM:.*]] = poly.add %[[XK]], %[[YL]]
// CHECK-NEXT: %[[MOVED:.*]] = poly.automorphism %[[SUM]], %c5
// CHECK-NEXT: return %[[MOVED]]
func.func @out_of_the_sum(%x: !R, %y: !R, %k: !R {rns.key_of = array<i64: 0, 0>},
                          %l: !R {rns.key_of = array<i64: 0, 1>}) -> !R {
  %g = arith.constant 5 : i64
  %sx = poly.automorphism %x, %g : !R
  %sy = poly.automorphism %y, %g : !R
  %xk = poly.mul %sx, %k : !R
  %yl = poly.mul %l, %sy : !R
  %sum = poly.add %xk, %yl : !R
  return %sum : !R
}
