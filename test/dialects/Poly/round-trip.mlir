// RUN: hec-opt %s | hec-opt | FileCheck %s
// RUN: hec-opt %s --mlir-print-op-generic | hec-opt | FileCheck %s

// Roots that are the smallest are dropped, so that equal rings are one type.
// CHECK-LABEL: func.func private @types(
// CHECK-SAME: !poly.element<16, [97, 193], roots = [28, 8]>, !poly.element<16, [97]>,
// CHECK-SAME: !poly.element<2, [3, 2**64]>, !poly.element<131072, [36893488147419103231]>,
// CHECK-SAME: !poly.int<16>, !poly.array<i64, 3>)
func.func private @types(
    !poly.element<16, [97, 193], roots = [28, 8]>, !poly.element<16, [97], roots = [19]>,
    !poly.element<2, [3, 18446744073709551616]>, !poly.element<131072, [36893488147419103231]>,
    !poly.int<16>, !poly.array<i64, 3>)

!R = !poly.element<16, [2**100]>
!Z = !poly.int<16>

// CHECK-LABEL: func.func @operations
func.func @operations(%items: !poly.array<!R, 2>, %n: i64) -> !poly.array<!R, 2> {
  // CHECK-NEXT: poly.extract %arg0[1] : !poly.array<!poly.element<16, [2**100]>, 2>
  %a = poly.extract %items[1] : !poly.array<!R, 2>
  // CHECK-NEXT: poly.centered %0 : !poly.element<16, [2**100]> -> !poly.int<16>
  %c = poly.centered %a : !R -> !Z
  // CHECK-NEXT: poly.unsigned %0
  %u = poly.unsigned %a : !R -> !Z
  // CHECK-NEXT: poly.fast_lift %0
  %f = poly.fast_lift %a : !R -> !Z
  // CHECK-NEXT: poly.constant -18446744073709551616 : !poly.int<16>
  %k = poly.constant -18446744073709551616 : !Z
  // CHECK-NEXT: poly.scalar %arg1 : !poly.int<16>
  %s = poly.scalar %n : !Z
  // CHECK-NEXT: poly.add %1, %2 : !poly.int<16>
  %0 = poly.add %c, %u : !Z
  // CHECK-NEXT: poly.sub %3, %4
  %1 = poly.sub %f, %k : !Z
  // CHECK-NEXT: poly.mul %6, %5
  %2 = poly.mul %0, %s : !Z
  // CHECK-NEXT: poly.scale %8 by -1 : !poly.int<16>
  %3 = poly.scale %2 by -1 : !Z
  // CHECK-NEXT: poly.round_div %9 by 2**1200 : !poly.int<16>
  %4 = poly.round_div %3 by 2**1200 : !Z
  // CHECK-NEXT: poly.floor_div %10 by 18446744073709551615
  %5 = poly.floor_div %4 by 18446744073709551615 : !Z
  // CHECK-NEXT: poly.reduce %11 : !poly.int<16> -> !poly.element<16, [2**100]>
  %6 = poly.reduce %5 : !Z -> !R
  // CHECK-NEXT: poly.automorphism %12, %arg1 : !poly.element<16, [2**100]>
  %7 = poly.automorphism %6, %n : !R
  // CHECK-NEXT: poly.shift %13, %arg1
  %8 = poly.shift %7, %n : !R
  // CHECK-NEXT: poly.fallback @slow(%14) : (!poly.element<16, [2**100]>) -> !poly.element<16, [2**100]>
  %9 = poly.fallback @slow(%8) : (!R) -> !R
  // CHECK-NEXT: poly.pack %15, %0
  %10 = poly.pack %9, %a : (!R, !R) -> !poly.array<!R, 2>
  return %10 : !poly.array<!R, 2>
}

func.func private @slow(%a: !R) -> !R attributes {poly.bigint} {
  return %a : !R
}
