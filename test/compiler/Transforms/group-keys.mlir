// RUN: hec-opt %s --group-keys | FileCheck %s

!R = !poly.element<16, [97]>

// j * k depends on both keys, so they are prepared together.
// CHECK-LABEL: func.func @joint(
// CHECK-SAME: poly.name = "j", rns.key_of = array<i64: 0, 0>
// CHECK-SAME: poly.name = "k", poly.secret, rns.key_of = array<i64: 0, 1>
// CHECK-SAME: rns.key_groups = array<i64: 0>
func.func @joint(%j: !R {poly.key, poly.name = "j"},
                 %k: !R {poly.key, poly.name = "k", poly.secret}) -> !R {
  %product = poly.mul %j, %k : !R
  return %product : !R
}

// A key with the same name and type is the same key, and a secret everywhere.
// CHECK-LABEL: func.func @apart(
// CHECK-SAME: poly.name = "l", poly.ntt, rns.key_of = array<i64: 1, 0>
// CHECK-SAME: poly.name = "k", poly.secret, rns.key_of = array<i64: 0, 1>
// CHECK-SAME: rns.key_groups = array<i64: 1, 0>
func.func @apart(%a: !R, %l: !R {poly.key, poly.name = "l", poly.ntt},
                 %k: !R {poly.key, poly.name = "k"}) -> !R {
  %product = poly.mul %a, %l : !R
  %sum = poly.add %product, %k : !R
  return %sum : !R
}

// CHECK-LABEL: func.func @no_keys(
// CHECK-NOT: rns.key
func.func @no_keys(%a: !R) -> !R {
  return %a : !R
}

// CHECK-LABEL: func.func @prepare_j_k(
// CHECK-SAME: {poly.name = "j"}, {{.*}} {poly.name = "k", poly.secret}) {{.*}}rns.prepares = 0
// CHECK-NEXT: return
// CHECK-LABEL: func.func @prepare_l(
// CHECK-SAME: {poly.name = "l", poly.ntt}) {{.*}}rns.prepares = 1
