// RUN: hec-opt %s --plan-memory | FileCheck %s

!R = !poly.element<64, [257]>
!Rows = !kernel.array<64, i64, mod = <52, 64>>
!Words = memref<?xi64>

// CHECK: module attributes {kernel.table_bytes = 192 : i64, kernel.workspace_bytes = 1024 : i64}

func.func private @step(!Words {kernel.in_place = 1 : i64}, !Words)
func.func private @scatters(!Words, !Words)

// Three intermediates take turns in two places, and the last step writes the result itself.
// CHECK-LABEL: func.func @chain(
// CHECK-SAME: %[[RESULT:[a-z0-9]+]]: memref<?xi64> {kernel.bytes = 512 : i64, kernel.role = "result"},
// CHECK-SAME: %[[A:[a-z0-9]+]]: memref<?xi64> {kernel.bytes = 512 : i64, kernel.in_place = 1 : i64, kernel.role = "operand"})
// CHECK-NEXT: %[[FIRST:.*]] = kernel.buffer workspace[0]
// CHECK-NEXT: kernel.launch @scatters[1] (%[[A]], %[[FIRST]])
// CHECK: %[[SECOND:.*]] = kernel.buffer workspace[512]
// CHECK-NEXT: kernel.launch @step[1] (%{{.*}}, %[[SECOND]])
// CHECK: %[[THIRD:.*]] = kernel.buffer workspace[0]
// CHECK-NEXT: kernel.launch @step[1] (%{{.*}}, %[[THIRD]])
// CHECK: kernel.launch @step[1] (%{{.*}}, %[[RESULT]])
// CHECK-NEXT: return
func.func @chain(%a: !R) -> !R {
  %0 = kernel.view %a[0] : !R -> !Rows
  %1 = kernel.launch @scatters[1](%0) {cost = 1, rows = array<i64: 1>} : (!Rows) -> !Rows
  %2 = kernel.launch @step[1](%1) {cost = 1, rows = array<i64: 1>} : (!Rows) -> !Rows
  %3 = kernel.launch @step[1](%2) {cost = 1, rows = array<i64: 1>} : (!Rows) -> !Rows
  %4 = kernel.launch @step[1](%3) {cost = 1, rows = array<i64: 1>} : (!Rows) -> !Rows
  %result = kernel.publish %4 : !Rows -> !R
  return %result : !R
}

// This kernel may write before it has read, so its operand cannot be its result.
// CHECK-LABEL: func.func @not_in_place(
// CHECK-NOT: kernel.in_place
// CHECK: kernel.launch
func.func @not_in_place(%a: !R) -> !R {
  %0 = kernel.view %a[0] : !R -> !Rows
  %1 = kernel.launch @scatters[1](%0) {cost = 1, rows = array<i64: 1>} : (!Rows) -> !Rows
  %result = kernel.publish %1 : !Rows -> !R
  return %result : !R
}

// Each operand may lie under the result that is made from it. b is read after the first result is
// written, so it may not lie under that; nor may c, which is copied last.
// CHECK-LABEL: func.func @side_by_side(
// CHECK-SAME: kernel.in_place = 7 : i64
// CHECK-SAME: kernel.in_place = 6 : i64
// CHECK-SAME: kernel.in_place = 4 : i64
func.func @side_by_side(%a: !R, %b: !R, %c: !R) -> (!R, !R, !R) {
  %0 = kernel.view %a[0] : !R -> !Rows
  %1 = kernel.launch @step[1](%0) {cost = 1, rows = array<i64: 1>} : (!Rows) -> !Rows
  %x = kernel.publish %1 : !Rows -> !R
  %2 = kernel.view %b[0] : !R -> !Rows
  %3 = kernel.launch @step[1](%2) {cost = 1, rows = array<i64: 1>} : (!Rows) -> !Rows
  %y = kernel.publish %3 : !Rows -> !R
  return %x, %y, %c : !R, !R, !R
}

// CHECK-LABEL: func.func @returns_an_item(
// CHECK: %[[ITEM:.*]] = kernel.offset %arg1[1024]
// CHECK: call @hec_copy(%arg0, %[[ITEM]], %c512)
func.func @returns_an_item(%items: !poly.array<!R, 3>) -> !R {
  %last = poly.extract %items[2] : !poly.array<!R, 3>
  return %last : !R
}

// A table that is a run of another's rows shares its memory.
// CHECK-LABEL: func.func @tables(
// CHECK-NEXT: kernel.buffer tables[0]
// CHECK-NEXT: kernel.buffer tables[64]
func.func @tables() {
  %long = kernel.table "powers" [50, 52] rows of 1 -> 8 from [3, 5, 7] : !Words
  %short = kernel.table "powers" [50, 52] rows of 1 -> 8 from [5] : !Words
  kernel.launch @step[1](%long, %short) {cost = 1} : (!Words, !Words) -> ()
  return
}

// CHECK-LABEL: func.func @build_tables
// CHECK: call @hec_table_powers
// CHECK-NEXT: return
