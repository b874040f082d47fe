// RUN: hec-opt %s --expand-modular --cse | FileCheck %s --implicit-check-not=mod.modulus

!Narrow = !mod.modulus<52, 64>
!Full = !mod.modulus<64, 64>

// Shoup: x * w - floor(x * w' / 2^52) * p.
// CHECK-LABEL: func.func @fixed_factor(
// CHECK-SAME: %[[X:.*]]: i64, %[[W:.*]]: i64, %[[COMPANION:.*]]: i64, %[[P:.*]]: i64)
// CHECK-DAG: %[[QUOTIENT:.*]] = mod.mul_hi 52 %c0_i64, %[[X]], %[[COMPANION]]
// CHECK-DAG: %[[LOW:.*]] = mod.mul_lo 52 %c0_i64, %[[X]], %[[W]]
// CHECK-DAG: %[[MINUS_P:.*]] = arith.subi %c0_i64, %[[P]]
// CHECK: %[[RESULT:.*]] = mod.mul_lo 52 %[[LOW]], %[[QUOTIENT]], %[[MINUS_P]]
// CHECK-NEXT: return %[[RESULT]]
func.func @fixed_factor(%x: i64, %w: i64, %companion: i64, %p: i64) -> i64 {
  %m = mod.modulus %p, %p, %p : i64 -> !Narrow
  %product = mod.mul_fixed %x, %w, %companion mod %m : i64, !Narrow
  return %product : i64
}

// The multiplier adds x for free, and x - t is 2x + 2p - (x + t).
// CHECK-LABEL: func.func @butterfly(
// CHECK-SAME: %[[X:[a-z0-9]+]]: i64,
// CHECK: %[[LOW:.*]] = mod.mul_lo 52 %[[X]],
// CHECK: %[[SUM:.*]] = mod.mul_lo 52 %[[LOW]],
// CHECK: arith.addi %[[X]], %[[X]]
// CHECK: %[[DIFFERENCE:.*]] = arith.subi %{{.*}}, %[[SUM]]
// CHECK-NEXT: return %[[SUM]], %[[DIFFERENCE]]
func.func @butterfly(%x: i64, %y: i64, %w: i64, %companion: i64, %p: i64) -> (i64, i64) {
  %m = mod.modulus %p, %p, %p : i64 -> !Narrow
  %t = mod.mul_fixed %y, %w, %companion mod %m : i64, !Narrow
  %difference = mod.sub %x, %t lift 2 mod %m : i64, !Narrow
  %sum = mod.add %x, %t mod %m : i64, !Narrow
  return %sum, %difference : i64, i64
}

// CHECK-LABEL: func.func @montgomery(
// CHECK-SAME: %[[SUM:.*]]: !mod.wide<64>, %[[P:.*]]: i64, %[[INVERSE:.*]]: i64)
// CHECK-DAG: %[[LOW:.*]] = mod.low %[[SUM]]
// CHECK-DAG: %[[FACTOR:.*]] = mod.mul_lo 64 %c0_i64, %[[LOW]], %[[INVERSE]]
// CHECK-DAG: mod.wide_shift %[[SUM]] by 64
// CHECK-DAG: %[[HIGH:.*]] = mod.mul_hi 64 %c0_i64, %[[FACTOR]], %[[P]]
// CHECK: arith.subi %{{.*}}, %[[HIGH]]
func.func @montgomery(%sum: !mod.wide<64>, %p: i64, %inverse: i64) -> i64 {
  %m = mod.modulus %p, %p, %inverse : i64 -> !Full
  %residue = mod.montgomery %sum mod %m : <64>, !Full -> i64
  return %residue : i64
}

// The bits above a 52-bit residue go before it is compared.
// CHECK-LABEL: func.func @small_bound(
// CHECK: arith.andi %arg0, %c4503599627370495_i64
// CHECK: %[[TWO_P:.*]] = arith.muli %arg1, %c2_i64
// CHECK-NEXT: mod.sub_if_above %{{.*}}, %[[TWO_P]]
// CHECK: mod.sub_if_above %{{.*}}, %arg1
// CHECK-NEXT: return
func.func @small_bound(%x: i64, %p: i64) -> i64 {
  %m = mod.modulus %p, %p, %p : i64 -> !Narrow
  %reduced = mod.reduce %x from 3 to 1 mod %m : i64, !Narrow
  return %reduced : i64
}

// Barrett.
// CHECK-LABEL: func.func @large_bound(
// CHECK: %[[QUOTIENT:.*]] = mod.mul_hi 64 %c0_i64, %arg0, %arg2
// CHECK: mod.mul_lo 64 %arg0, %[[QUOTIENT]],
// CHECK-NEXT: return
func.func @large_bound(%x: i64, %p: i64, %reciprocal: i64) -> i64 {
  %m = mod.modulus %p, %reciprocal, %p : i64 -> !Full
  %reduced = mod.reduce %x from 41 to 2 mod %m : i64, !Full
  return %reduced : i64
}

// The top of the product, times the reciprocal, estimates the quotient.
// CHECK-LABEL: func.func @barrett_product(
// CHECK: %[[LOW:.*]] = mod.mul_lo 52 %c0_i64, %arg0, %arg1
// CHECK: %[[HIGH:.*]] = mod.mul_hi 52 %c0_i64, %arg0, %arg1
// CHECK: %[[REST:.*]] = arith.subi %c52_i64, %arg3
// CHECK: arith.shli %[[HIGH]], %[[REST]]
// CHECK: arith.shrui %[[LOW]], %arg3
// CHECK: %[[TOP:.*]] = arith.ori
// CHECK: %[[TWICE:.*]] = mod.mul_hi 52 %c0_i64, %[[TOP]], %arg2
// CHECK: %[[QUOTIENT:.*]] = arith.shrui %[[TWICE]], %c1_i64
// CHECK: mod.mul_lo 52 %[[LOW]], %[[QUOTIENT]],
// CHECK-NEXT: return
func.func @barrett_product(%x: i64, %w: i64, %reciprocal: i64, %shift: i64, %p: i64) -> i64 {
  %m = mod.modulus %p, %p, %p : i64 -> !Narrow
  %product = mod.mul_barrett %x, %w by %reciprocal, %shift from 1 to 2 mod %m
      {alpha = 1 : si32, beta = -2 : si32} : i64, !Narrow
  return %product : i64
}

// CHECK-LABEL: func.func @halved_builtin(
// CHECK: %[[X:.*]] = mod.mul_rem %arg0, %arg1, %arg2
// CHECK: arith.andi %[[X]], %c1_i64
// CHECK: %[[IF_ODD:.*]] = arith.andi
// CHECK: %[[HALF:.*]] = arith.shrui %[[X]], %c1_i64
// CHECK: arith.addi %[[HALF]], %[[IF_ODD]]
func.func @halved_builtin(%x: i64, %w: i64, %p: i64) -> i64 {
  %m = mod.modulus %p, %p, %p : i64 -> !Full
  %product = mod.mul_builtin %x, %w mod %m : i64, !Full
  %half = mod.halve %product mod %m : i64, !Full
  return %half : i64
}
