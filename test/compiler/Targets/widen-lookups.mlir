// RUN: hec-opt %s --widen-lookups | FileCheck %s

// CHECK-LABEL: func.func @aligned
// CHECK: %[[PAIR:.*]]:2 = kernel.lookup_run %arg0
// CHECK-NOT: kernel.lookup
// CHECK: return %[[PAIR]]#0, %[[PAIR]]#1
func.func @aligned(%table: memref<?xi32>, %row: index) -> (i32, i32) {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %first = arith.muli %row, %two : index
  %second = arith.addi %first, %one : index
  %factor = kernel.lookup %table[%first] : memref<?xi32> -> i32
  %companion = kernel.lookup %table[%second] : memref<?xi32> -> i32
  return %factor, %companion : i32, i32
}

// CHECK-LABEL: func.func @may_be_odd
// CHECK-COUNT-2: kernel.lookup %arg0
func.func @may_be_odd(%table: memref<?xi32>, %first: index) -> (i32, i32) {
  %one = arith.constant 1 : index
  %second = arith.addi %first, %one : index
  %factor = kernel.lookup %table[%first] : memref<?xi32> -> i32
  %companion = kernel.lookup %table[%second] : memref<?xi32> -> i32
  return %factor, %companion : i32, i32
}
