// RUN: hec-opt %s --expand-divisions | FileCheck %s

!R = !poly.element<16, [97, 193, 257]>
!Z = !poly.int<16>

// CHECK-LABEL: func.func @rounded
// CHECK-NEXT: %[[Z:.*]] = poly.unsigned %arg0
// CHECK-NEXT: %[[RESIDUE:.*]] = poly.reduce %[[Z]] {{.*}} -> !poly.element<16, [193, 257]>
// CHECK-NEXT: %[[REMAINDER:.*]] = poly.centered %[[RESIDUE]]
// CHECK-NEXT: %[[MULTIPLE:.*]] = poly.sub %[[Z]], %[[REMAINDER]]
// CHECK-NEXT: poly.floor_div %[[MULTIPLE]] by 49601 {rns.exact}
func.func @rounded(%a: !R) -> !R {
  %z = poly.unsigned %a : !R -> !Z
  %quotient = poly.round_div %z by 49601 : !Z
  %result = poly.reduce %quotient : !Z -> !R
  return %result : !R
}

// CHECK-LABEL: func.func @rounded_down
// CHECK: %[[RESIDUE:.*]] = poly.reduce {{.*}} -> !poly.element<16, [97]>
// CHECK-NEXT: poly.unsigned %[[RESIDUE]]
// CHECK: poly.floor_div %{{.*}} by 97 {rns.exact}
func.func @rounded_down(%a: !R) -> !R {
  %z = poly.centered %a : !R -> !Z
  %quotient = poly.floor_div %z by 97 : !Z
  %result = poly.reduce %quotient : !Z -> !R
  return %result : !R
}

// Neither 2 * 97 nor 97^2 is a product of distinct moduli.
// CHECK-LABEL: func.func @others
// CHECK-NOT: rns.exact
// CHECK: poly.round_div %{{.*}} by 194
// CHECK-NEXT: poly.round_div %{{.*}} by 9409
func.func @others(%a: !R) -> !R {
  %z = poly.centered %a : !R -> !Z
  %first = poly.round_div %z by 194 : !Z
  %second = poly.round_div %first by 9409 : !Z
  %result = poly.reduce %second : !Z -> !R
  return %result : !R
}
