// RUN: hec-opt %s | hec-opt | FileCheck %s

// CHECK-LABEL: func.func @instructions
func.func @instructions() {
  // CHECK: %[[A:.*]] = hls.instruction load() {modulus = 97 : i64, offset = 2 : i64} : !hls.row
  %a = hls.instruction load() {modulus = 97, offset = 2} : !hls.row
  // CHECK: %[[LIMBS:.*]]:2 = hls.instruction convert(%[[A]]) {mask = 7 : i64, steps = array<i64: 0, 5, 3, -1, 1, 0>} : !hls.row, !hls.row
  %limbs:2 = hls.instruction convert(%a) {mask = 7, steps = array<i64: 0, 5, 3, -1, 1, 0>} : !hls.row, !hls.row
  // CHECK: hls.instruction store(%[[LIMBS]]#1){{$}}
  hls.instruction store(%limbs#1)
  return
}

// CHECK-LABEL: func.func @accesses
func.func @accesses(%at: index, %on: i1, %words: memref<2xi30>, %stream: memref<4xi60, "stream">) {
  // CHECK: hls.read @file[%arg0, %arg0] mode %arg0 at %arg0, %arg2 {patterns = [array<i32: 0, 2, 1>]} : memref<2xi30>
  hls.read @file[%at, %at] mode %at at %at, %words {patterns = [array<i32: 0, 2, 1>]} : memref<2xi30>
  // CHECK: hls.write @file[%arg0, %arg0] mode %arg0 at %arg0, %arg2 if %arg1 {apart = array<i1: true>,
  hls.write @file[%at, %at] mode %at at %at, %words if %on {apart = array<i1: true>, patterns = [array<i32: 0, 1, 2>]} : memref<2xi30>
  // CHECK: %[[LINE:.*]] = hls.pop %arg3 : memref<4xi60, "stream"> -> i60
  %line = hls.pop %stream : memref<4xi60, "stream"> -> i60
  // CHECK: hls.push %[[LINE]], %arg3 : i60 -> memref<4xi60, "stream">
  hls.push %line, %stream : i60 -> memref<4xi60, "stream">
  return
}
