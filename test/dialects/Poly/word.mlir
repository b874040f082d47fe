// RUN: hec-opt %s | hec-opt | FileCheck %s

// CHECK: @narrow(!poly.element<16, [97], word = 32>)
func.func private @narrow(!poly.element<16, [97], word = 32>)

// CHECK: @roots(!poly.element<16, [97], roots = [28], word = 32>)
func.func private @roots(!poly.element<16, [97], roots = [28], word = 32>)

// CHECK: @default(!poly.element<16, [97]>)
func.func private @default(!poly.element<16, [97], word = 64>)

// CHECK: @cyclic(!poly.element<16, [17], roots = [5], cyclic, word = 32>)
func.func private @cyclic(!poly.element<16, [17], roots = [5], cyclic, word = 32>)
