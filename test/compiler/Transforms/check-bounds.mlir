// RUN: hec-opt %s --check-bounds --split-input-file --verify-diagnostics

!Lazy = !kernel.array<16, i64, mod = <52, 4>, below = 4>
!M = !mod.modulus<52, 4>

// Every bound is met exactly.
func.func @safe(%a: !Lazy, %rows: index, %moduli: memref<?xi64>) -> !Lazy {
  %result = kernel.map "pointwise"(%a) rows %rows : (!Lazy) -> !Lazy {
  ^bb0(%x: i64):
    %p = kernel.modulus %moduli : memref<?xi64> -> !M
    %y = mod.reduce %x from 4 to 2 mod %p : i64, !M
    %z = mod.sub %y, %y lift 2 mod %p : i64, !M
    kernel.yield %z : i64
  }
  return %result : !Lazy
}

// -----

!Lazy = !kernel.array<16, i64, mod = <52, 4>, below = 4>
!M = !mod.modulus<52, 4>

func.func @dropped_reduction(%a: !Lazy, %rows: index, %moduli: memref<?xi64>) -> !Lazy {
  %result = kernel.map "pointwise"(%a) rows %rows : (!Lazy) -> !Lazy {
  ^bb0(%x: i64):
    %p = kernel.modulus %moduli : memref<?xi64> -> !M
    // expected-error @below {{could overflow: its result may not fit}}
    %z = mod.add %x, %x mod %p : i64, !M
    kernel.yield %z : i64
  }
  return %result : !Lazy
}

// -----

!Lazy = !kernel.array<16, i64, mod = <52, 4>, below = 4>
!M = !mod.modulus<52, 4>

func.func @small_lift(%a: !Lazy, %rows: index, %moduli: memref<?xi64>) -> !Lazy {
  %result = kernel.map "pointwise"(%a) rows %rows : (!Lazy) -> !Lazy {
  ^bb0(%x: i64):
    %p = kernel.modulus %moduli : memref<?xi64> -> !M
    %y = mod.reduce %x from 4 to 2 mod %p : i64, !M
    // expected-error @below {{its result may be negative}}
    %z = mod.sub %y, %y lift 1 mod %p : i64, !M
    kernel.yield %z : i64
  }
  return %result : !Lazy
}

// -----

!Lazy = !kernel.array<16, i64, mod = <52, 4>, below = 4>
!M = !mod.modulus<52, 4>

func.func @weak_reduction(%a: !Lazy, %rows: index, %moduli: memref<?xi64>) -> !Lazy {
  %result = kernel.map "pointwise"(%a) rows %rows : (!Lazy) -> !Lazy {
  ^bb0(%x: i64):
    %p = kernel.modulus %moduli : memref<?xi64> -> !M
    // expected-error @below {{its input may be above the bound that it reduces from}}
    %y = mod.reduce %x from 2 to 1 mod %p : i64, !M
    kernel.yield %y : i64
  }
  return %result : !Lazy
}

// -----

!Rows = !kernel.array<16, i64, mod = <52, 4>>
!M = !mod.modulus<52, 4>

func.func @overstated_type(%a: !Rows, %rows: index, %moduli: memref<?xi64>) -> !Rows {
  // expected-error @below {{it may yield more than its type states}}
  %result = kernel.map "pointwise"(%a) rows %rows : (!Rows) -> !Rows {
  ^bb0(%x: i64):
    %p = kernel.modulus %moduli : memref<?xi64> -> !M
    %z = mod.add %x, %x mod %p : i64, !M
    kernel.yield %z : i64
  }
  return %result : !Rows
}

// -----

!Rows = !kernel.array<16, i64, mod = <52, 4>>

// The modulus is 2^50 + 1, and the kernel sees it only as an argument.
func.func private @copy(%a: !Rows, %rows: index, %moduli: memref<?xi64>) -> !Rows {
  %result = kernel.map "pointwise"(%a) rows %rows : (!Rows) -> !Rows {
  ^bb0(%x: i64):
    // expected-error @below {{its table holds a larger word than it allows for}}
    %p = kernel.modulus %moduli : memref<?xi64> -> !mod.modulus<52, 4>
    kernel.yield %x : i64
  }
  return %result : !Rows
}

func.func @overstated_headroom(%a: !Rows, %rows: index) -> !Rows {
  %moduli = kernel.table "words" [] rows of 3 -> 3 from [1125899906842625, 3, 0] : memref<?xi64>
  %result = kernel.launch @copy[1](%a, %rows, %moduli) {cost = 1}
      : (!Rows, index, memref<?xi64>) -> !Rows
  return %result : !Rows
}

// -----

!Lazy = !kernel.array<16, i64, mod = <52, 4>, below = 2>

func.func @lazy_at_the_boundary(%a: !Lazy) -> !poly.element<16, [97]> {
  // expected-error @below {{it needs fully reduced words}}
  %result = kernel.publish %a : !Lazy -> !poly.element<16, [97]>
  return %result : !poly.element<16, [97]>
}

// -----

!Limbs = !kernel.array<16, i64, limb = 50>

func.func @unshifted_carry(%a: !Limbs, %rows: index) -> !Limbs {
  // expected-error @below {{its carry keeps growing}}
  %result = kernel.scan "limbs"(%a) rows %rows : (!Limbs) -> !Limbs {
  ^bb0(%limb: i64, %carry: i64):
    %sum = arith.addi %carry, %limb : i64
    kernel.yield %limb, %sum : i64, i64
  }
  return %result : !Limbs
}

// -----

!Limbs = !kernel.array<16, i64, limb = 50>
!Rows = !kernel.array<16, i64, mod = <52, 64>, below = 9>

func.func @too_many_terms(%a: !Limbs, %rows: index, %table: memref<?xi64>) -> !Rows {
  %terms = arith.constant 33 : index
  // expected-error @below {{it sums too many terms}}
  %result = kernel.contract "crt"(%a) by %table : memref<?xi64> terms %terms rows %rows
      {max_terms = 32 : i32} : (!Limbs) -> !Rows {
  ^bb0(%sum: !mod.wide<52>):
    %p = kernel.modulus %table : memref<?xi64> -> !mod.modulus<52, 64>
    %residue = mod.montgomery %sum mod %p : <52>, <52, 64> -> i64
    kernel.yield %residue : i64
  }
  return %result : !Rows
}

// -----

!Rows = !kernel.array<16, i64, mod = <52, 4>, below = 2>
!M = !mod.modulus<52, 4>

func.func @barrett_of_a_lazy_word(%a: !Rows, %rows: index) {
  %table = kernel.table "words" [] rows of 3 -> 3 from [17, 0, 0, 17, 0, 0] : memref<?xi64>
  %result = kernel.map "ntt"(%a) rows %rows : (!Rows) -> !kernel.array<16, i64, mod = <52, 4>, below = 3> {
  ^bb0(%x: i64):
    %p = kernel.modulus %table : memref<?xi64> -> !M
    %w = kernel.row_constant %table[1 of 3] : memref<?xi64> -> i64
    // expected-error @below {{could overflow: its product may be above the bound that it reduces from}}
    %y = mod.mul_barrett %x, %w by %w, %w from 1 to 3 mod %p {alpha = 0 : si32, beta = -1 : si32} : i64, !M
    kernel.yield %y : i64
  }
  return
}

// -----

!Rows = !kernel.array<16, i64, mod = <52, 4>, below = 2>
!M = !mod.modulus<52, 4>

func.func @barrett_outside_its_domain(%a: !Rows, %rows: index) {
  %table = kernel.table "words" [] rows of 3 -> 3 from [17, 0, 0, 97, 0, 0] : memref<?xi64>
  %result = kernel.map "ntt"(%a) rows %rows : (!Rows) -> !kernel.array<16, i64, mod = <52, 4>, below = 3> {
  ^bb0(%x: i64):
    %p = kernel.modulus %table : memref<?xi64> -> !M
    %w = kernel.row_constant %table[1 of 3] : memref<?xi64> -> i64
    // expected-error @below {{could overflow: for q = 97, a product of up to 2 q^2 must stay below 2^14}}
    %y = mod.mul_barrett %x, %w by %w, %w from 2 to 3 mod %p {alpha = 0 : si32, beta = -1 : si32} : i64, !M
    kernel.yield %y : i64
  }
  return
}

// -----

!Rows = !kernel.array<16, i64, mod = <52, 4>, below = 1>
!M = !mod.modulus<52, 4>

func.func @barrett_with_one_correction_too_few(%a: !Rows, %rows: index) {
  %table = kernel.table "words" [] rows of 3 -> 3 from [17, 0, 0, 2129, 0, 0] : memref<?xi64>
  %result = kernel.map "ntt"(%a) rows %rows : (!Rows) -> !kernel.array<16, i64, mod = <52, 4>, below = 3> {
  ^bb0(%x: i64):
    %p = kernel.modulus %table : memref<?xi64> -> !M
    %w = kernel.row_constant %table[1 of 3] : memref<?xi64> -> i64
    // expected-error @below {{could overflow: for q = 2129, it needs another correction}}
    %y = mod.mul_barrett %x, %w by %w, %w from 1 to 2 mod %p {alpha = 0 : si32, beta = -1 : si32} : i64, !M
    kernel.yield %y : i64
  }
  return
}
