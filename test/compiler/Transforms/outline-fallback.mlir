// RUN: hec-opt %s --outline-fallback --verify-diagnostics | FileCheck %s
// RUN: hec-opt %s --outline-fallback=everything | FileCheck %s --check-prefix=ALL

!R = !poly.element<16, [97]>
!Even = !poly.element<16, [6]>
!Z = !poly.int<16>

// CHECK-LABEL: func.func @lowerable
// CHECK-NEXT: poly.mul
// CHECK-NEXT: return
// ALL-LABEL: func.func @lowerable
// ALL-NEXT: poly.fallback @lowerable_gmp(%arg0)
// ALL-NEXT: return
func.func @lowerable(%a: !R) -> !R {
  %square = poly.mul %a, %a : !R
  return %square : !R
}

// Equal operations share one function.
// CHECK-LABEL: func.func @even_modulus
// CHECK-NEXT: %[[TWICE:.*]] = poly.fallback @add_gmp(%arg0, %arg0)
// CHECK-NEXT: poly.fallback @add_gmp(%[[TWICE]], %arg0)
func.func @even_modulus(%a: !Even) -> !Even {
  // expected-remark @below {{runs on GMP}}
  %twice = poly.add %a, %a : !Even
  // expected-remark @below {{runs on GMP}}
  %thrice = poly.add %twice, %a : !Even
  return %thrice : !Even
}

// Only the division moves. [0, 96] travels modulo 256, and [0, 32] comes back modulo 128.
// CHECK-LABEL: func.func @third
// CHECK-NEXT: %[[Z:.*]] = poly.unsigned %arg0
// CHECK-NEXT: %[[SENT:.*]] = poly.reduce %[[Z]] {{.*}} -> !poly.element<16, [256]>
// CHECK-NEXT: %[[BACK:.*]] = poly.fallback @floor_div_gmp(%[[SENT]]) {{.*}} -> !poly.element<16, [128]>
// CHECK-NEXT: %[[THIRD:.*]] = poly.centered %[[BACK]]
// CHECK-NEXT: poly.reduce %[[THIRD]]
func.func @third(%a: !R) -> !R {
  %z = poly.unsigned %a : !R -> !Z
  // expected-remark @below {{a division by anything but a power of two}}
  %third = poly.floor_div %z by 3 : !Z
  %result = poly.reduce %third : !Z -> !R
  return %result : !R
}

// CHECK-LABEL: func.func private @floor_div_gmp({{.*}}poly.bigint
// CHECK-NEXT: poly.centered
// CHECK-NEXT: poly.floor_div %{{.*}} by 3
// CHECK-NEXT: poly.reduce

// ALL-LABEL: func.func private @lowerable_gmp({{.*}}poly.bigint
// ALL-NEXT: poly.mul
