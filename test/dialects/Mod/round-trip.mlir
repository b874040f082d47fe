// RUN: hec-opt %s | hec-opt | FileCheck %s
// RUN: hec-opt %s --mlir-print-op-generic | hec-opt | FileCheck %s

// CHECK-LABEL: func.func @modular
func.func @modular(%x: i64, %y: i64, %sum: !mod.wide<52>) {
  // CHECK: %[[P:.*]] = mod.modulus %arg0, %arg1, %arg1 : i64 -> <52, 41>
  %p = mod.modulus %x, %y, %y : i64 -> <52, 41>
  // CHECK: mod.add %arg0, %arg1 mod %[[P]] : i64, <52, 41>
  %0 = mod.add %x, %y mod %p : i64, <52, 41>
  // CHECK: mod.sub %arg0, %arg1 lift 3 mod %[[P]]
  %1 = mod.sub %x, %y lift 3 mod %p : i64, <52, 41>
  // CHECK: mod.mul_fixed %arg0, %arg1, %arg0 mod %[[P]]
  %2 = mod.mul_fixed %x, %y, %x mod %p : i64, <52, 41>
  // CHECK: mod.from_companion %arg1 mod %[[P]]
  %3 = mod.from_companion %y mod %p : i64, <52, 41>
  // CHECK: mod.reduce %arg0 from 41 to 2 mod %[[P]]
  %4 = mod.reduce %x from 41 to 2 mod %p : i64, <52, 41>
  // CHECK: mod.montgomery %arg2 mod %[[P]] : <52>, <52, 41> -> i64
  %5 = mod.montgomery %sum mod %p : <52>, <52, 41> -> i64
  return
}

// CHECK-LABEL: func.func @primitives
func.func @primitives(%x: vector<8xi64>, %y: i32) {
  // CHECK: mod.mul_lo 52 %arg0, %arg0, %arg0 : vector<8xi64>
  %0 = mod.mul_lo 52 %x, %x, %x : vector<8xi64>
  // CHECK: mod.mul_hi 32 %arg1, %arg1, %arg1 : i32
  %1 = mod.mul_hi 32 %y, %y, %y : i32
  // CHECK: mod.sub_if_above %arg1, %arg1 : i32
  %2 = mod.sub_if_above %y, %y : i32
  // CHECK: mod.any_above %arg0, %arg0 : vector<8xi64>
  %3 = mod.any_above %x, %x : vector<8xi64>
  // CHECK: %[[SUM:.*]] = mod.widen %arg0 : vector<8xi64> -> <52, 8>
  %sum = mod.widen %x : vector<8xi64> -> <52, 8>
  // CHECK: mod.mac %[[SUM]], %arg0, %arg0 : <52, 8>, vector<8xi64>
  %4 = mod.mac %sum, %x, %x : <52, 8>, vector<8xi64>
  // CHECK: mod.wide_add %[[SUM]], %[[SUM]] : <52, 8>
  %5 = mod.wide_add %sum, %sum : <52, 8>
  // CHECK: mod.wide_shift %[[SUM]] by 50 : <52, 8>
  %6 = mod.wide_shift %sum by 50 : <52, 8>
  // CHECK: mod.low %[[SUM]] : <52, 8> -> vector<8xi64>
  %7 = mod.low %sum : <52, 8> -> vector<8xi64>
  return
}
