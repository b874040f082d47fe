// RUN: hec-opt %s --poly-to-bigint --split-input-file --verify-diagnostics | FileCheck %s

// A ring operation is the integer one and a reduction. Each slot is freed after its last use.
!R = !poly.element<4, [2**100]>

// CHECK-DAG: memref.global "private" constant @big_integer : memref<2xi64> = dense<[0, 68719476736]>
// CHECK-DAG: func.func private @hec_big_mul(index, index, index)
// CHECK-LABEL: func.func private @product(
// CHECK-SAME: %[[OUT:.*]]: memref<?xi64>, %[[A:.*]]: memref<?xi64>, %[[B:.*]]: memref<?xi64>) attributes {poly.bigint}
// CHECK:      call @hec_big_load_limbs(%c0, %[[A]], %c0, %c4, %c2)
// CHECK-NEXT: call @hec_big_load_limbs(%c1, %[[B]], %c0, %c4, %c2)
// CHECK-NEXT: call @hec_big_mul(%c2, %c0, %c1)
// CHECK-NEXT: call @hec_big_free(%c1)
// CHECK-NEXT: call @hec_big_free(%c0)
// CHECK-NEXT: %[[FIXED:.*]] = memref.get_global @big_integer
// CHECK-NEXT: %[[Q:.*]] = memref.cast %[[FIXED]]
// CHECK-NEXT: call @hec_big_reduce(%c3, %c2, %[[Q]], %c2)
// CHECK-NEXT: call @hec_big_free(%c2)
// CHECK-NEXT: call @hec_big_store_limbs(%c3, %[[OUT]], %c0, %c2)
// CHECK-NEXT: call @hec_big_free(%c3)
// CHECK-NEXT: return
func.func private @product(%a: !R, %b: !R) -> !R attributes {poly.bigint} {
  %c = poly.mul %a, %b : !R
  return %c : !R
}

// CHECK-LABEL: func.func @caller
// CHECK-NEXT: poly.add
// CHECK-NEXT: poly.fallback @product
func.func @caller(%a: !R) -> !R {
  %b = poly.add %a, %a : !R
  %c = poly.fallback @product(%a, %b) : (!R, !R) -> !R
  return %c : !R
}

// -----

// Arrays are offsets, and everything is read before anything is written.
!R = !poly.element<16, [97]>

// CHECK-DAG: @big_moduli : memref<1xi64> = dense<97>
// CHECK-DAG: @big_roots : memref<1xi64> = dense<19>
// CHECK-LABEL: func.func private @swap(
// CHECK-SAME: %[[OUT:.*]]: memref<?xi64>, %[[WORD:.*]]: memref<?xi64>, %[[XS:.*]]: memref<?xi64>, %[[NS:.*]]: memref<?xi64>)
// CHECK-NOT: call @hec_big_store
// CHECK: call @hec_big_load_ntt(%c0, %[[XS]], %c32, %c16,
// CHECK: call @hec_big_load_ntt(%c1, %[[XS]], %c0, %c16,
// CHECK: %[[N:.*]] = memref.load %[[NS]][%c1]
// CHECK: call @hec_big_store_rows(%c0, %[[OUT]], %c0,
// CHECK: call @hec_big_store_rows(%c1, %[[OUT]], %c16,
// CHECK: call @hec_big_store_word(%[[N]], %[[WORD]], %c0)
func.func private @swap(%xs: !poly.array<!R, 3> {poly.ntt}, %ns: !poly.array<i64, 2>)
    -> (!poly.array<!R, 2>, i64) attributes {poly.bigint} {
  %first = poly.extract %xs[0] : !poly.array<!R, 3>
  %last = poly.extract %xs[2] : !poly.array<!R, 3>
  %n = poly.extract %ns[1] : !poly.array<i64, 2>
  %ys = poly.pack %last, %first : (!R, !R) -> !poly.array<!R, 2>
  return %ys, %n : !poly.array<!R, 2>, i64
}

// -----

// The other operations. 2^64 is spelled 0, and a negative constant has a negative size.
!R = !poly.element<8, [2**64, 3]>
!Z = !poly.int<8>

// CHECK: @big_moduli : memref<2xi64> = dense<[0, 3]>
// CHECK-LABEL: func.func private @rest(
// CHECK: call @hec_big_centered(%c1, %c0,
// CHECK: call @hec_big_fast_lift(%c2, %c0,
// CHECK: call @hec_big_sub(%c3, %c1, %c2)
// CHECK: call @hec_big_add(%c4, %c3, %c0)
// CHECK: call @hec_big_scale(%c5, %c4, %{{.*}}, %c-1)
// CHECK: call @hec_big_round_div(%c6, %c5,
// CHECK: call @hec_big_floor_div(%c7, %c6,
// CHECK: %[[G:.*]] = memref.load %arg2[%c0]
// CHECK: call @hec_big_automorphism(%c8, %c7, %[[G]])
// CHECK: call @hec_big_shift(%c9, %c8, %c-3_i64)
// CHECK: call @hec_big_scalar(%c10, %c8, %[[G]])
// CHECK: call @hec_big_constant(%c11, %c8, %{{.*}}, %c0)
func.func private @rest(%a: !R, %g: i64) -> !R attributes {poly.bigint} {
  %0 = poly.centered %a : !R -> !Z
  %1 = poly.fast_lift %a : !R -> !Z
  %2 = poly.unsigned %a : !R -> !Z
  %3 = poly.sub %0, %1 : !Z
  %4 = poly.add %3, %2 : !Z
  %5 = poly.scale %4 by -5 : !Z
  %6 = poly.round_div %5 by 7 : !Z
  %7 = poly.floor_div %6 by 2 : !Z
  %8 = poly.automorphism %7, %g : !Z
  %k = arith.constant -3 : i64
  %9 = poly.shift %8, %k : !Z
  %10 = poly.scalar %g : !Z
  %11 = poly.constant 0 : !Z
  %12 = poly.reduce %9 : !Z -> !R
  return %12 : !R
}

// -----

// expected-error @below {{'!poly.int<8>' has no boundary layout}}
func.func private @unbounded(%z: !poly.int<8>) attributes {poly.bigint} {
  return
}

// -----

func.func private @foreign(%n: i64) -> i64 attributes {poly.bigint} {
  // expected-error @below {{'arith.addi' op cannot run on big integers}}
  %m = arith.addi %n, %n : i64
  return %m : i64
}

// -----

// Offsets count the ring's own words.
!R = !poly.element<16, [97, 193], word = 32>

// CHECK-LABEL: func.func private @narrow(
// CHECK-SAME: %[[OUT:.*]]: memref<?xi64>, %[[XS:.*]]: memref<?xi64>)
// CHECK: call @hec_big_load_rows32(%c0, %[[XS]], %c32, %c16,
// CHECK: call @hec_big_store_ntt32(%c0, %[[OUT]], %c0,
func.func private @narrow(%xs: !poly.array<!R, 2>) -> (!R {poly.ntt}) attributes {poly.bigint} {
  %x = poly.extract %xs[1] : !poly.array<!R, 2>
  return %x : !R
}
