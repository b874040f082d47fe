// RUN: hec-opt %s --fuse-streams | FileCheck %s

// CHECK-LABEL: func.func @used_once
// CHECK-NEXT: %[[A:.*]] = hls.instruction load() {modulus = 97 : i64}
// CHECK-NEXT: %[[P:.*]] = hls.instruction mul_stream(%[[A]]) {modulus = 97 : i64, port = 1 : i64}
// CHECK-NEXT: %[[T:.*]] = hls.instruction scale(%[[A]])
// CHECK-NEXT: %[[S:.*]] = hls.instruction mac_stream(%{{.*}}, %[[T]]) {modulus = 97 : i64, offset = 1 : i64, port = 1 : i64}
// CHECK-NEXT: hls.instruction store(%[[S]])
func.func @used_once() {
  %a = hls.instruction load() {modulus = 97} : !hls.row
  %k0 = hls.instruction load() {modulus = 97, port = 1} : !hls.row
  %k1 = hls.instruction load() {modulus = 97, port = 1, offset = 1} : !hls.row
  %p0 = hls.instruction mul(%a, %k0) {modulus = 97} : !hls.row
  %t = hls.instruction scale(%a) {modulus = 97, times = 2} : !hls.row
  %p1 = hls.instruction mul(%k1, %t) {modulus = 97} : !hls.row
  %s = hls.instruction add(%p0, %p1) {modulus = 97} : !hls.row
  hls.instruction store(%s)
  return
}

// A row with two uses must be kept, and `mac_stream` has no factor for a difference.
// CHECK-LABEL: func.func @kept
// CHECK: hls.instruction mul(
// CHECK: hls.instruction mul_stream(
// CHECK: hls.instruction add({{.*}}times = 96
func.func @kept() {
  %a = hls.instruction load() {modulus = 97} : !hls.row
  %k = hls.instruction load() {modulus = 97, port = 1} : !hls.row
  %square = hls.instruction mul(%a, %a) {modulus = 97} : !hls.row
  %p = hls.instruction mul(%a, %k) {modulus = 97} : !hls.row
  %d = hls.instruction add(%square, %p) {modulus = 97, times = 96} : !hls.row
  hls.instruction store(%d)
  return
}
