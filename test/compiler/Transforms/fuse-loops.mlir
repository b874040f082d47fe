// RUN: hec-opt %s --fuse-loops --split-input-file | FileCheck %s

!R = !poly.element<16, [97]>
!Three = !poly.array<!R, 3>

// The sum is carried from zero, and the term that is no item is added afterwards.
// CHECK-LABEL: func.func @sum(
// CHECK-NEXT: %[[ZERO:.*]] = poly.data []
// CHECK-NEXT: %[[SUM:.*]] = poly.loop @square[3] carry(%[[ZERO]]) over(%arg0) : {{.*}} -> !poly.element
// CHECK-NEXT: %[[ALL:.*]] = poly.add %[[SUM]], %arg1
// CHECK-NEXT: return %[[ALL]]
// CHECK: @square(
// CHECK-NEXT: %[[TERM:.*]] = poly.mul %arg1, %arg1
// CHECK-NEXT: %[[NEXT:.*]] = poly.add %[[TERM]], %arg0
// CHECK-NEXT: return %[[NEXT]] :
func.func @sum(%xs: !Three, %b: !R) -> !R {
  %squares = poly.loop @square[3] over(%xs) : (!Three) -> !Three
  %0 = poly.extract %squares[0] : !Three
  %1 = poly.extract %squares[1] : !Three
  %2 = poly.extract %squares[2] : !Three
  %3 = poly.add %2, %b : !R
  %4 = poly.add %0, %1 : !R
  %5 = poly.add %3, %4 : !R
  return %5 : !R
}
func.func private @square(%x: !R) -> !R attributes {poly.body} {
  %0 = poly.mul %x, %x : !R
  return %0 : !R
}

// A sum of some items stays as it is.
// CHECK-LABEL: func.func @some(
// CHECK-NEXT: poly.loop @same[3] over(%arg0) : {{.*}} -> !poly.array
func.func @some(%xs: !Three) -> !R {
  %items = poly.loop @same[3] over(%xs) : (!Three) -> !Three
  %0 = poly.extract %items[0] : !Three
  %1 = poly.extract %items[1] : !Three
  %2 = poly.add %0, %1 : !R
  %3 = poly.add %2, %1 : !R
  return %3 : !R
}
func.func private @same(%x: !R) -> !R attributes {poly.body} {
  return %x : !R
}

// -----

!R = !poly.element<16, [97]>
!Three = !poly.array<!R, 3>

// The second loop joins the first, and its unused operand goes.
// CHECK-LABEL: func.func @chain(
// CHECK-NEXT: %[[START:.*]] = poly.add %arg1, %arg1
// CHECK-NEXT: poly.loop @double[3] carry(%[[START]]) over(%arg0) :
// CHECK-NEXT: return
// CHECK: @double(
// CHECK-NEXT: %[[ITEM:.*]] = poly.scale %arg1 by 2
// CHECK-NEXT: poly.mul %arg0, %[[ITEM]]
// CHECK-NOT: @times
func.func @chain(%xs: !Three, %a: !R) -> !R {
  %doubles = poly.loop @double[3] over(%xs) : (!Three) -> !Three
  %start = poly.add %a, %a : !R
  %product = poly.loop @times[3] carry(%start) over(%doubles) with(%a) : (!R, !Three, !R) -> !R
  return %product : !R
}
func.func private @double(%x: !R) -> !R attributes {poly.body} {
  %0 = poly.scale %x by 2 : !R
  return %0 : !R
}
func.func private @times(%acc: !R, %x: !R, %unused: !R) -> !R attributes {poly.body} {
  %0 = poly.mul %acc, %x : !R
  return %0 : !R
}

// Every step of the second loop needs the first one's last item.
// CHECK-LABEL: func.func @waits(
// CHECK-COUNT-2: poly.loop
func.func @waits(%xs: !Three) -> !Three {
  %items = poly.loop @negate[3] over(%xs) : (!Three) -> !Three
  %last = poly.extract %items[2] : !Three
  %sums = poly.loop @plus[3] over(%items) with(%last) : (!Three, !R) -> !Three
  return %sums : !Three
}
func.func private @negate(%x: !R) -> !R attributes {poly.body} {
  %0 = poly.scale %x by -1 : !R
  return %0 : !R
}
func.func private @plus(%x: !R, %y: !R) -> !R attributes {poly.body} {
  %0 = poly.add %x, %y : !R
  return %0 : !R
}
