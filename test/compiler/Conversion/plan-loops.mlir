// RUN: hec-opt %s --plan-memory | FileCheck %s

!R = !poly.element<64, [257]>
!Three = !poly.array<!R, 3>
!Rows = !kernel.array<64, i64, mod = <52, 64>>
!Words = memref<?xi64>

// CHECK: module attributes {kernel.table_bytes = 512 : i64, kernel.workspace_bytes = 1024 : i64}

func.func private @step(!Words, !Words, !Words, !Words)

// What is carried takes turns in two places, and the items go straight into the result.
// CHECK-LABEL: func.func @f(
// CHECK-SAME: %[[LAST:[a-z0-9]+]]: {{[^%]*}}%[[ITEMS:[a-z0-9]+]]: {{[^%]*}}%[[XS:[a-z0-9]+]]:
// CHECK: %[[START:.*]] = kernel.buffer tables[0]
// CHECK: %[[ROOM:.*]] = kernel.buffer workspace[0]
// CHECK: call @hec_copy(%[[ROOM]], %[[START]],
// CHECK: scf.for %[[I:[a-z0-9]+]] = %c0 to %c3
// CHECK-NEXT: %[[HALF:.*]] = arith.andi %[[I]], %c1
// CHECK-NEXT: %[[OTHER:.*]] = arith.xori %[[HALF]], %c1
// CHECK-NEXT: %[[ACC:.*]] = kernel.item %[[ROOM]][%[[HALF]] * 512]
// CHECK-NEXT: %[[X:.*]] = kernel.item %[[XS]][%[[I]] * 512]
// CHECK-NEXT: %[[NEXT:.*]] = kernel.item %[[ROOM]][%[[OTHER]] * 512]
// CHECK-NEXT: %[[ITEM:.*]] = kernel.item %[[ITEMS]][%[[I]] * 512]
// CHECK-NEXT: kernel.launch @step[1] (%[[ACC]], %[[X]], %[[NEXT]], %[[ITEM]])
// CHECK-NEXT: {{^ *}}}
// CHECK-NEXT: %[[END:.*]] = kernel.buffer workspace[512]
// CHECK: call @hec_copy(%[[LAST]], %[[END]],
// CHECK-NOT: @body
func.func @f(%xs: !Three) -> (!R, !Three) {
  %start = poly.data [1] : !R
  %last, %items = poly.loop @body[3] carry(%start) over(%xs) : (!R, !Three) -> (!R, !Three)
  return %last, %items : !R, !Three
}

func.func private @body(%acc: !R, %x: !R) -> (!R, !R) attributes {poly.body} {
  %0 = kernel.view %acc[0] : !R -> !Rows
  %1 = kernel.view %x[0] : !R -> !Rows
  %2, %3 = kernel.launch @step[1](%0, %1) {cost = 1, rows = array<i64: 1, 1>}
      : (!Rows, !Rows) -> (!Rows, !Rows)
  %next = kernel.publish %2 : !Rows -> !R
  %item = kernel.publish %3 : !Rows -> !R
  return %next, %item : !R, !R
}
