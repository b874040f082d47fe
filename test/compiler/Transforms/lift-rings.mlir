// RUN: hec-opt %s --lift-rings --cse | FileCheck %s

!R = !poly.element<16, [2**100]>
!Odd = !poly.element<16, [15]>
!Ntt = !poly.element<16, [97]>
!Bit = !poly.element<16, [2]>
!Z = !poly.int<16>

// CHECK-LABEL: func.func @sum_of_products
// CHECK-NEXT: %[[A:.*]] = poly.unsigned %arg0
// CHECK-NEXT: %[[B:.*]] = poly.unsigned %arg1
// CHECK-NEXT: %[[AB:.*]] = poly.mul %[[A]], %[[B]] : !poly.int<16>
// CHECK-NEXT: %[[BB:.*]] = poly.mul %[[B]], %[[B]] : !poly.int<16>
// CHECK-NEXT: %[[SUM:.*]] = poly.add %[[AB]], %[[BB]] : !poly.int<16>
// CHECK-NEXT: poly.reduce %[[SUM]]
func.func @sum_of_products(%a: !R, %b: !R) -> !R {
  %ab = poly.mul %a, %b : !R
  %bb = poly.mul %b, %b : !R
  %sum = poly.add %ab, %bb : !R
  return %sum : !R
}

// A factor is reduced first, or the integers would keep growing.
// CHECK-LABEL: func.func @cube
// CHECK: %[[SQUARE:.*]] = poly.mul
// CHECK-NEXT: %[[REDUCED:.*]] = poly.reduce %[[SQUARE]]
// CHECK-NEXT: %[[FACTOR:.*]] = poly.unsigned %[[REDUCED]]
// CHECK-NEXT: poly.mul %[[FACTOR]],
func.func @cube(%a: !R) -> !R {
  %square = poly.mul %a, %a : !R
  %cube = poly.mul %square, %a : !R
  return %cube : !R
}

// A small factor stays small, so that the product needs fewer primes.
// CHECK-LABEL: func.func @small_factor
// CHECK-NEXT: %[[S:.*]] = poly.centered %arg1
// CHECK-NEXT: %[[A:.*]] = poly.unsigned %arg0
// CHECK-NEXT: poly.mul %[[A]], %[[S]]
func.func @small_factor(%a: !R, %s: !Bit) -> !R {
  %z = poly.centered %s : !Bit -> !Z
  %wide = poly.reduce %z : !Z -> !R
  %product = poly.mul %a, %wide : !R
  return %product : !R
}

// Odd moduli add as residues, and NTT primes multiply as residues too.
// CHECK-LABEL: func.func @residues
// CHECK-NEXT: poly.add %arg0, %arg0 : !poly.element<16, [15]>
// CHECK: poly.mul {{.*}} : !poly.int<16>
// CHECK: poly.mul %arg1, %arg1 : !poly.element<16, [97]>
func.func @residues(%a: !Odd, %b: !Ntt) -> (!Odd, !Ntt) {
  %twice = poly.add %a, %a : !Odd
  %product = poly.mul %twice, %a : !Odd
  %square = poly.mul %b, %b : !Ntt
  return %product, %square : !Odd, !Ntt
}
