// RUN: hec-opt %s --lift-sums | FileCheck %s

!T = !poly.element<16, [2**32]>
!Many = !poly.array<!T, 100>
!Z = !poly.int<16>

module attributes {hec.target = "c"} {
// The first accumulator becomes a sum in two auxiliary primes. The second is a factor too, so it stays.
// CHECK-LABEL: func.func @f(
// CHECK-NEXT: %[[ZERO:.*]] = poly.data [] : !poly.element<16, [{{[0-9]+}}, {{[0-9]+}}], roots
// CHECK-NEXT: %[[LOOP:.*]]:2 = poly.loop @body[100] carry(%arg0, %[[ZERO]]) over(%arg1)
// CHECK-NEXT: %[[EXACT:.*]] = poly.centered %[[LOOP]]#1 {poly.range
// CHECK-NEXT: %[[START:.*]] = poly.unsigned %arg0
// CHECK-NEXT: %[[SUM:.*]] = poly.add %[[EXACT]], %[[START]]
// CHECK-NEXT: %[[RESULT:.*]] = poly.reduce %[[SUM]]
// CHECK-NEXT: return %[[RESULT]], %[[LOOP]]#0
func.func @f(%a: !T, %xs: !Many) -> (!T, !T) {
  %sum, %other = poly.loop @body[100] carry(%a, %a) over(%xs) : (!T, !T, !Many) -> (!T, !T)
  return %sum, %other : !T, !T
}

// CHECK: @body(
// CHECK: %[[SQUARE:.*]] = poly.mul %[[X:.*]], %[[X]]
// CHECK: %[[TERM:.*]] = poly.reduce %[[SQUARE]]
// CHECK-NEXT: poly.add %[[TERM]], %arg1
func.func private @body(%sum: !T, %other: !T, %x: !T) -> (!T, !T) attributes {poly.body} {
  %0 = poly.unsigned %x : !T -> !Z
  %1 = poly.mul %0, %0 : !Z
  %2 = poly.unsigned %sum : !T -> !Z
  %3 = poly.add %2, %1 : !Z
  %4 = poly.reduce %3 : !Z -> !T
  %5 = poly.unsigned %other : !T -> !Z
  %6 = poly.mul %5, %0 : !Z
  %7 = poly.add %5, %6 : !Z
  %8 = poly.reduce %7 : !Z -> !T
  return %4, %8 : !T, !T
}
}
