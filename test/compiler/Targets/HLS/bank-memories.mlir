// RUN: hec-opt %s --split-input-file --verify-diagnostics --bank-memories | FileCheck %s

// Pease reads the words i and i + 4, and writes 2i and 2i + 1. The XOR of bits 0 and 2 parts both
// pairs, and each bank is then named by the counter of an unrolled loop.
// CHECK: memref.global "private" @file : memref<2x8xi10> = uninitialized {hls.block_ram}
// CHECK-LABEL: func.func @pease
// CHECK: %[[TOP:.*]] = arith.andi %[[START:.*]], %c4
// CHECK: arith.shrui %[[TOP]], %c2
// CHECK: arith.xori {{.*}} {hec.name = "skew"}
// CHECK: scf.for %[[BANK:.*]] = %c0{{.*}} to %c2
// CHECK: memref.load %{{.*}}[%[[BANK]], %{{.*}}] : memref<2x8xi10>
// CHECK: } {hls.unrolled}
// CHECK: memref.store {{.*}} : memref<2x8xi10>
// CHECK: {hls.independent = @file, hls.interval = 1 : i64, hls.pipeline = "unit", hls.turns = array<i64: 1>}
module attributes {hls.degree = 8, hls.width = 10} {
  memref.global "private" @file : memref<1x2x8xi10> = uninitialized
  func.func @pease(%count: index, %on: i1) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %i = %zero to %count step %one {
      %words = memref.alloca() : memref<2xi10>
      hls.read @file[%zero, %zero] mode %zero at %i, %words {patterns = [array<i32: 0, 4, 1, 2>]} : memref<2xi10>
      hls.write @file[%zero, %one] mode %zero at %i, %words if %on {apart = array<i1: true>, patterns = [array<i32: 0, 1, 2, 4>]} : memref<2xi10>
    } {hls.pipeline = "unit"}
    return
  }
}

// -----

// No two bits of bank can part the lanes of all five modes, so in one the lanes take two turns.
// CHECK: @iterations : memref<5xi5> = dense<[{{.*}}8{{.*}}]>
// CHECK: hls.interval = 1 {{.*}} hls.turns = array<i64: {{.*}}2{{.*}}>
module attributes {hls.degree = 16, hls.width = 10} {
  memref.global "private" @file : memref<1x1x16xi10> = uninitialized
  memref.global "private" constant @iterations : memref<5xi5> = dense<4>
  func.func @crowded(%count: index, %mode: index, %words: memref<4xi10>) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %i = %zero to %count step %one {
      hls.read @file[%zero, %zero] mode %mode at %i, %words {patterns = [
          array<i32: 0, 1, 4, 2, 8>, array<i32: 0, 2, 4, 1, 8>, array<i32: 0, 3, 4, 1, 8>,
          array<i32: 0, 1, 2, 4, 8>, array<i32: 0, 1, 8, 2, 4>]} : memref<4xi10>
    } {hls.pipeline = "unit", hls.iterations = @iterations}
    return
  }
}

// -----

// CHECK: @file : memref<1x8xi10>
// CHECK: hls.interval = 4
module attributes {hls.degree = 8, hls.width = 10, hls.design = "banking=off"} {
  memref.global "private" @file : memref<1x1x8xi10> = uninitialized
  func.func @whole(%count: index, %words: memref<4xi10>) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %i = %zero to %count step %one {
      hls.read @file[%zero, %zero] mode %zero at %i, %words {patterns = [array<i32: 0, 1, 2, 4>]} : memref<4xi10>
    } {hls.pipeline = "unit"}
    return
  }
}

// -----

module attributes {hls.degree = 8, hls.width = 10} {
  memref.global "private" @file : memref<1x1x8xi10> = uninitialized
  func.func @pease_in_place(%count: index, %on: i1, %words: memref<2xi10>) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %i = %zero to %count step %one {
      hls.read @file[%zero, %zero] mode %zero at %i, %words {patterns = [array<i32: 0, 4, 1, 2>]} : memref<2xi10>
      // expected-error @below {{may overwrite what a later iteration reads, in mode 0}}
      hls.write @file[%zero, %zero] mode %zero at %i, %words if %on {apart = array<i1: false>, patterns = [array<i32: 0, 1, 2, 4>]} : memref<2xi10>
    } {hls.pipeline = "unit"}
    return
  }
}
