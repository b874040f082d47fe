// RUN: sed s/TARGET/avx512/ %s | hec-opt --poly-to-rns | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: sed s/TARGET/c/ %s | hec-opt --poly-to-rns | FileCheck %s --check-prefixes=CHECK,C

!R = !poly.element<64, [2**100]>
!P = !poly.element<64, [257, 641]>
!Last = !poly.element<64, [641]>
!Z = !poly.int<64>

module attributes {hec.target = "TARGET"} {

// Two products need one way back. Their 208 bits take five primes of 46 bits, or four of 58, and the
// inverse transform takes out the multiplier's Montgomery factor.
// CHECK-LABEL: func.func @sum_of_products
// CHECK-NEXT: rns.unpack %arg0 {{.*}} -> !rns.limbs<64, 100>
// AVX512-NEXT: rns.crt {{.*}} -> !rns.residues<64, #basis_5p, coefficient>
// C-NEXT: rns.crt {{.*}} -> !rns.residues<64, #basis_4p, coefficient>
// CHECK-NEXT: %[[A:.*]] = rns.ntt
// CHECK: %[[B:.*]] = rns.ntt
// CHECK-NEXT: %[[AB:.*]] = rns.mul %[[A]], %[[B]]
// CHECK-NEXT: %[[BB:.*]] = rns.mul %[[B]], %[[B]]
// CHECK-NEXT: %[[SUM:.*]] = rns.sub %[[AB]], %[[BB]]
// AVX512-NEXT: rns.intt %[[SUM]] {factor = #poly.big<2**52>} {{.*}} weighted>
// C-NEXT: rns.intt %[[SUM]] {factor = #poly.big<2**64>} {{.*}} weighted>
// CHECK-NEXT: rns.icrt {{.*}} -> !rns.limbs<64, 100>
// CHECK-NEXT: rns.pack
func.func @sum_of_products(%x: !R, %y: !R) -> !R {
  %a = poly.unsigned %x : !R -> !Z
  %b = poly.unsigned %y : !R -> !Z
  %ab = poly.mul %a, %b : !Z
  %bb = poly.mul %b, %b : !Z
  %sum = poly.sub %ab, %bb : !Z
  %result = poly.reduce %sum : !Z -> !R
  return %result : !R
}

// A division by a power of two is a window of limbs. Of the bits below it, only one decides the
// rounding.
// CHECK-LABEL: func.func @window
// CHECK: %[[LIMBS:.*]] = rns.icrt small %{{.*}} {unused_bits = 79 : i64} {{.*}} -> !rns.limbs<64, 180>
// CHECK-NEXT: %[[DOUBLED:.*]] = rns.combine(%[[LIMBS]]) shifts [79] factors [1] plus <1>
// CHECK-NEXT: rns.combine(%[[DOUBLED]]) shifts [1] factors [1] plus <0>
func.func @window(%x: !R) -> !R {
  %a = poly.unsigned %x : !R -> !Z
  %square = poly.mul %a, %a : !Z
  %high = poly.round_div %square by 2**80 : !Z
  %result = poly.reduce %high : !Z -> !R
  return %result : !R
}

// Skipping bits takes a branch on data.
// CHECK-LABEL: func.func @secret_window
// CHECK-NOT: unused_bits
// CHECK: rns.combine({{.*}} plus <2**79>
func.func @secret_window(%x: !R {poly.secret}) -> !R {
  %a = poly.unsigned %x : !R -> !Z
  %square = poly.mul %a, %a : !Z
  %high = poly.round_div %square by 2**80 : !Z
  %result = poly.reduce %high : !Z -> !R
  return %result : !R
}

// Only the demanded row is computed, and only what is not in NTT form is transformed.
// CHECK-LABEL: func.func @one_row
// CHECK-NEXT: rns.to_rows %arg0 {{.*}} -> !rns.residues<64, #basis_1p, coefficient>
// CHECK-NEXT: rns.ntt
// CHECK-NEXT: rns.to_rows %arg1 {{.*}} -> !rns.residues<64, #basis_1p, ntt>
// CHECK-NEXT: rns.mul
// CHECK-NOT: rns.intt
// CHECK: rns.from_rows {{.*}} ntt> -> !poly.element<64, [641]>
func.func @one_row(%a: !P, %b: !P {poly.ntt}) -> (!Last {poly.ntt}) {
  %product = poly.mul %a, %b : !P
  %result = poly.reduce %product : !P -> !Last
  return %result : !Last
}

// Limbs have no sign: centered(a) is (a + 320) mod 641 - 320.
// CHECK-LABEL: func.func @centered
// CHECK: rns.offset %{{.*}} by <320>
// CHECK-NEXT: rns.lift {{.*}} -> !rns.limbs<64, 10>
// CHECK-NEXT: rns.combine({{.*}} plus <1267650600228229401496703205056>
func.func @centered(%a: !Last) -> !R {
  %z = poly.centered %a : !Last -> !Z
  %result = poly.reduce %z : !Z -> !R
  return %result : !R
}

}
