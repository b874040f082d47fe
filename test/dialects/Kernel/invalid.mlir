// RUN: hec-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{the degree 12 is not a power of two}}
!A = !kernel.array<12, i64, limb = 50>

// -----

// expected-error @below {{an array has either `limb` or `mod`}}
!A = !kernel.array<16, i64, limb = 50, mod = <52, 4>>

// -----

// expected-error @below {{50 bits do not fit 'i32'}}
!A = !kernel.array<16, i32, limb = 50>

// -----

// expected-error @below {{a packed array has no other layout}}
!A = !kernel.array<16, i64, limb = 64, packed = true, padded = true>

// -----

!A = !kernel.array<16, i64, limb = 50>

func.func @span(%a: !A, %n: index) {
  // expected-error @below {{spans index bits}}
  %b = kernel.map "ntt"(%a) rows %n {low = 4 : i32, span = 1 : i32} : (!A) -> !A {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  return
}

// -----

!A = !kernel.array<16, i64, limb = 50>

func.func @words(%a: !A, %n: index) {
  // expected-error @below {{needs a body that takes 2 values and yields 2}}
  %b = kernel.map "ntt"(%a) rows %n {span = 1 : i32} : (!A) -> !A {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  return
}

// -----

!A = !kernel.array<16, i64, limb = 50>

func.func @degrees(%a: !A, %n: index) {
  // expected-error @below {{mixes the degrees}}
  %b = kernel.map "pointwise"(%a) rows %n : (!A) -> !kernel.array<8, i64, limb = 50> {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  return
}

// -----

!A = !kernel.array<16, i64, limb = 50>

func.func @shifts(%a: !A, %n: index) {
  // expected-error @below {{needs a shift and a size for every input, or for none}}
  %b = kernel.scan "limbs"(%a) shifts(%n, %n) sizes(%n, %n) rows %n : (!A) -> !A {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  return
}

// -----

!A = !kernel.array<16, i64, limb = 50>

func.func @tail(%a: !A, %n: index) {
  // expected-error @below {{needs a body that takes 2 values and yields 2}}
  %b = kernel.scan "icrt"(%a) rows %n {tail = 16 : i32} : (!A) -> !A {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  return
}

// -----

!A = !kernel.array<16, i64, limb = 50>

func.func @narrow_sum(%a: !A, %n: index, %table: memref<?xi64>) {
  // expected-error @below {{needs a body that takes a wide sum}}
  %b = kernel.contract "crt"(%a) by %table : memref<?xi64> terms %n rows %n
      {max_terms = 32 : i32} : (!A) -> !A {
  ^bb0(%x: i64):
    kernel.yield %x : i64
  }
  return
}

// -----

!A = !kernel.array<16, i64, limb = 50>

func.func @two_inputs(%a: !A, %n: index) {
  // expected-error @below {{takes one array}}
  %b = kernel.transpose "pack"(%a, %a) rows %n : (!A, !A) -> !A
  return
}

// -----

!A = !kernel.array<16, i64, limb = 50>

func.func @transpose(%a: !A, %n: index) {
  // expected-error @below {{to be packed}}
  %b = kernel.transpose "pack"(%a) rows %n : (!A) -> !A
  return
}

// -----

func.func @table() {
  // expected-error @below {{needs whole rows of data}}
  %table = kernel.table "words" [] rows of 2 -> 2 from [1, 2, 3] : memref<?xi64>
  return
}

// -----

func.func @outside_a_step(%bits: index) {
  // expected-error @below {{expects parent op}}
  %mask = kernel.limb_mask %bits : i64
  return
}

// -----

func.func @missing() {
  // expected-error @below {{names no function @kernel}}
  kernel.launch @kernel[1]() {cost = 1} : () -> ()
  return
}

// -----

func.func private @kernel(index)

func.func @arguments() {
  // expected-error @below {{does not fit '(index) -> ()'}}
  kernel.launch @kernel[1]() {cost = 1} : () -> ()
  return
}

// -----

// expected-error @below {{an order names each index bit once}}
!A = !kernel.array<8, i64, mod = <52, 4>, order = [0, 1, 1]>
