// RUN: hec-opt %s --choose-loop-forms | FileCheck %s
// RUN: hec-opt %s --choose-loop-forms=oracle | FileCheck %s --check-prefix=ORACLE

!R = !poly.element<16, [97]>
!Two = !poly.array<!R, 2>

func.func @f(%a: !R, %xs: !Two, %ys: !Two {poly.ntt}, %k: i64) -> (!R, !R, !Two) {
  %dot, %turned, %products = poly.loop @body[2] carry(%a, %a) over(%xs, %ys) with(%k)
      : (!R, !R, !Two, !Two, i64) -> (!R, !R, !Two)
  return %dot, %turned, %products : !R, !R, !Two
}

// A sum of products is carried in NTT form, and what is shifted as coefficients. Items keep the
// forms in which they arrive or leave.
// CHECK: @body(%arg0: !poly.element<16, [97]> {poly.ntt}, %arg1: !poly.element<16, [97]>,
// CHECK-SAME: %arg2: !poly.element<16, [97]>, %arg3: !poly.element<16, [97]> {poly.ntt}, %arg4: i64)
// CHECK-SAME: -> (!poly.element<16, [97]> {poly.ntt}, !poly.element<16, [97]>, !poly.element<16, [97]>)
// ORACLE: @body(%arg0: !poly.element<16, [97]>, %arg1: !poly.element<16, [97]>,
// ORACLE-SAME: %arg3: !poly.element<16, [97]> {poly.ntt}
// ORACLE-NOT: poly.ntt
func.func private @body(%dot: !R, %turned: !R, %x: !R, %y: !R, %k: i64) -> (!R, !R, !R)
    attributes {poly.body} {
  %product = poly.mul %x, %y : !R
  %sum = poly.add %dot, %product : !R
  %shifted = poly.shift %turned, %k : !R
  return %sum, %shifted, %product : !R, !R, !R
}
