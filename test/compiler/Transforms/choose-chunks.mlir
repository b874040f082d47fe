// RUN: hec-opt %s --choose-chunks | FileCheck %s
// RUN: hec-opt %s --choose-chunks=limbs=2 | FileCheck %s --check-prefix=TWO
// RUN: hec-opt %s --choose-chunks | hec-opt --poly-to-rns | FileCheck %s --check-prefix=RNS

!R = !poly.element<65536, [2**1230]>
!Low = !poly.element<65536, [2**90]>
!K = !poly.element<65536, [2**2460]>
!Z = !poly.int<65536>

module attributes {hec.target = "avx512"} {
// The key is scaled by 2^120, so that the quotient starts at chunk 9, where x * y joins it.
// CHECK-LABEL: func.func @top(
// CHECK: %[[X:.*]] = rns.cut {{.*}} -> !rns.chunks<65536, #basis_7p, 9 of 150>
// CHECK: %[[Y:.*]] = rns.cut {{.*}} -> !rns.chunks<65536, #basis_7p, 9 of 150>
// CHECK: rns.combine({{.*}}) shifts [-120] {{.*}} -> !rns.limbs<65536, 2580>
// CHECK-NEXT: %[[K:.*]] = rns.cut {{.*}} -> !rns.chunks<65536, #basis_7p, 18 of 150>
// CHECK-NEXT: rns.convolve(%[[X]], %[[X]]) by(%[[K]], %[[Y]]) factors [1, -1] places [0, 9] plus <2**1349> {unused_bits = 1350 : i64}
// CHECK-NEXT: rns.integer
// CHECK-NEXT: poly.floor_div {{.*}} by 2**1350
// CHECK-NOT: poly.mul

// RNS-LABEL: func.func @top(
// RNS-NEXT: %[[X:.*]] = rns.unpack %arg0
// RNS-NEXT: rns.cut %[[X]]
// RNS: %[[SUM:.*]] = rns.convolve
// RNS-NEXT: %[[QUOTIENT:.*]] = rns.combine(%[[SUM]]) shifts [1350]
// RNS-NEXT: rns.pack %[[QUOTIENT]]

// TWO-LABEL: func.func @top(
// TWO: !rns.chunks<65536, #basis_5p, 13 of 100>
func.func @top(%a: !R, %b: !R, %k: !K {rns.key_of = array<i64: 0, 0>}) -> !R {
  %x = poly.unsigned %a : !R -> !Z
  %y = poly.unsigned %b : !R -> !Z
  %z = poly.unsigned %k : !K -> !Z
  %xz = poly.mul %z, %x : !Z
  %quotient = poly.round_div %xz by 2**1230 : !Z
  %xy = poly.mul %x, %y : !Z
  %sum = poly.sub %quotient, %xy : !Z
  %r = poly.reduce %sum : !Z -> !R
  return %r : !R
}

// A low level cuts the same key in the same way. With a secret, no chunk may be skipped.
// CHECK-LABEL: func.func @bottom(
// CHECK: rns.cut {{.*}} -> !rns.chunks<65536, #basis_7p, 1 of 150>
// CHECK: rns.cut {{.*}} -> !rns.chunks<65536, #basis_7p, 18 of 150>
// CHECK-NEXT: rns.convolve({{.*}} places [0] plus <0> :
func.func @bottom(%a: !Low {poly.secret}, %k: !K {rns.key_of = array<i64: 0, 0>}) -> !Low {
  %x = poly.unsigned %a : !Low -> !Z
  %z = poly.unsigned %k : !K -> !Z
  %xz = poly.mul %x, %z : !Z
  %quotient = poly.floor_div %xz by 2**1230 : !Z
  %r = poly.reduce %quotient : !Z -> !Low
  return %r : !Low
}

// Short coefficients are cheaper whole. Cut all the same, a signed factor is raised by its bias.
// CHECK-LABEL: func.func @short(
// CHECK-NOT: rns.cut
// CHECK: poly.mul
// TWO-LABEL: func.func @short(
// TWO: rns.combine({{.*}}) shifts [0] factors [1] plus <2**89>
// TWO-NEXT: rns.cut {{.*}} {bias = #poly.big<2**89>}
func.func @short(%a: !Low) -> !Low {
  %x = poly.centered %a : !Low -> !Z
  %xx = poly.mul %x, %x : !Z
  %r = poly.reduce %xx : !Z -> !Low
  return %r : !Low
}

// Here all of the product is needed.
// TWO-LABEL: func.func @odd(
// TWO-NOT: rns.cut
// TWO: poly.mul
func.func @odd(%a: !R) -> !poly.element<65536, [97]> {
  %x = poly.unsigned %a : !R -> !Z
  %xx = poly.mul %x, %x : !Z
  %r = poly.reduce %xx : !Z -> !poly.element<65536, [97]>
  return %r : !poly.element<65536, [97]>
}
}
