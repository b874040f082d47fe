// RUN: hec-opt %s --outline-fallback --verify-diagnostics | FileCheck %s
// RUN: hec-opt %s --outline-fallback=everything | FileCheck %s --check-prefix=ALL

!R = !poly.element<16, [97]>
!Even = !poly.element<16, [6, 7]>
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

// Only the product moves, on values in rings that are wide enough for their bounds.
// CHECK-LABEL: func.func @wide_product
// CHECK-NEXT: %[[Z:.*]] = poly.unsigned %arg0
// CHECK-NEXT: %[[SENT:.*]] = poly.reduce %[[Z]] {{.*}} -> !poly.element<16, [2**6001]>
// CHECK: %[[BACK:.*]] = poly.fallback @mul_gmp(%[[SENT]], {{.*}} -> !poly.element<16, [2**12005]>
// CHECK-NEXT: %[[SQUARE:.*]] = poly.centered %[[BACK]]
// CHECK-NEXT: poly.reduce %[[SQUARE]]
func.func @wide_product(%a: !poly.element<16, [2**6000]>) -> !R {
  %z = poly.unsigned %a : !poly.element<16, [2**6000]> -> !Z
  // expected-remark @below {{a product this wide}}
  %square = poly.mul %z, %z : !Z
  %result = poly.reduce %square : !Z -> !R
  return %result : !R
}

// CHECK-LABEL: func.func private @mul_gmp({{.*}}poly.bigint
// CHECK-NEXT: poly.centered
// CHECK-NEXT: poly.centered
// CHECK-NEXT: poly.mul
// CHECK-NEXT: poly.reduce

// ALL-LABEL: func.func private @lowerable_gmp({{.*}}poly.bigint
// ALL-NEXT: poly.mul
