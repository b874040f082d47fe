// RUN: hec-opt %s --outline-fallback=everything | FileCheck %s

!R = !poly.element<16, [97]>
!Two = !poly.array<!R, 2>

// CHECK-LABEL: func.func @f(
// CHECK-NEXT: %[[DATA:.*]] = poly.data [1, 2]
// CHECK-NEXT: %[[START:.*]] = poly.fallback @f_gmp(%arg0, %[[DATA]])
// CHECK-NEXT: %[[LAST:.*]] = poly.loop @body[2] carry(%[[START]]) over(%arg1)
// CHECK-NEXT: %[[RESULT:.*]] = poly.fallback @f_gmp_0(%[[LAST]])
// CHECK-NEXT: return %[[RESULT]]
func.func @f(%a: !R, %xs: !Two) -> (!R {poly.ntt}) {
  %data = poly.data [1, 2] : !R
  %start = poly.mul %a, %data : !R
  %last = poly.loop @body[2] carry(%start) over(%xs) : (!R, !Two) -> !R
  return %last : !R
}

// CHECK: @body(
// CHECK-NEXT: poly.fallback @body_gmp(%arg0, %arg1)
// CHECK: @f_gmp_0({{.*}}) -> (!poly.element<16, [97]> {poly.ntt}) attributes {poly.bigint}
func.func private @body(%acc: !R, %x: !R) -> !R attributes {poly.body} {
  %0 = poly.mul %acc, %x : !R
  return %0 : !R
}
