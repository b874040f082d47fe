// RUN: sed s/TARGET/avx512/ %s | hec-opt --rns-to-kernel | FileCheck %s -DWIDTH=52 -DLIMB=50 -DROWS=3
// RUN: sed s/TARGET/c/ %s | hec-opt --rns-to-kernel | FileCheck %s -DWIDTH=64 -DLIMB=60 -DROWS=2

#basis = #rns.basis<[257, 641] roots [9, 21]>
!R = !poly.element<64, [2**120]>
!P = !poly.element<64, [257, 641]>
!Limbs = !rns.limbs<64, 120>
!Rows = !rns.residues<64, #basis, coefficient>
!Ntt = !rns.residues<64, #basis, ntt>
!Weighted = !rns.residues<64, #basis, weighted>
!Wide = !rns.residues<64, #rns.basis<[2305843009213693951]>, coefficient>

module attributes {hec.target = "TARGET"} {

// Every modular operation is followed by its reduction.
// CHECK-LABEL: func.func @pointwise
// CHECK: kernel.view %arg0[0] {{.*}} -> !kernel.array<64, i64, mod = <[[WIDTH]], 64>>
// CHECK: kernel.table "words" [] rows of 3 -> 3 from [257, {{.*}}, 641,
// CHECK: kernel.map "pointwise"
// CHECK: mod.mac
// CHECK-NEXT: %[[PRODUCT:.*]] = mod.montgomery
// CHECK-NEXT: mod.reduce %[[PRODUCT]] from 2 to 1
// CHECK: %[[RESULT:.*]] = kernel.map "pointwise"{{.*}} {kernel.reduced}
// CHECK: %[[DIFFERENCE:.*]] = mod.sub %{{.*}} lift 1
// CHECK-NEXT: mod.reduce %[[DIFFERENCE]] from 2 to 1
// CHECK: kernel.publish %[[RESULT]] {{.*}} -> !poly.element<64, [257, 641]>
func.func @pointwise(%x: !P) -> !P {
  %a = rns.to_rows %x : !P -> !Ntt
  %square = rns.mul %a, %a : !Ntt
  %difference = rns.sub %square, %a : !Ntt
  %result = rns.from_rows %difference : !Ntt -> !P
  return %result : !P
}

// A 61-bit modulus needs the full multiplier on any target.
// CHECK-LABEL: func.func @wide_modulus
// CHECK: kernel.map "pointwise"{{.*}} -> !kernel.array<64, i64, mod = <64, 8>>
func.func @wide_modulus(%a: !Wide) -> !Wide {
  %sum = rns.add %a, %a : !Wide
  return %sum : !Wide
}

// CHECK-LABEL: func.func @there_and_back
// CHECK: kernel.view %arg0[0] {{.*}} -> !kernel.array<64, i64, limb = 64, packed = true>
// CHECK: kernel.scan "unpack"{{.*}} rows %c[[ROWS]]{{.*}} -> !kernel.array<64, i64, limb = [[LIMB]]>
// CHECK: %[[POWERS:.*]] = kernel.table "powers" {{.}}[[LIMB]], [[WIDTH]]{{.*}} from [257, 641]
// CHECK: kernel.contract "crt"({{.*}}) by %[[POWERS]] {{.*}} terms %c[[ROWS]]{{.*}} {chunk = 1 :
// CHECK: kernel.table "twiddles" {{.*}} from [257, 9, 641, 21]
// CHECK: kernel.transform "ntt"
// CHECK: kernel.transform "intt"{{.*}} scale
// CHECK: %[[PANEL:.*]] = kernel.scan "icrt"{{.*}} {tail =
// CHECK: kernel.contract "icrt"(%[[PANEL]]) {{.*}} terms %c3{{.*}} first
// CHECK: mod.wide_shift %{{.*}} by [[LIMB]]
// CHECK: kernel.scan "pack"{{.*}} -> !kernel.array<64, i64, limb = 64, packed = true>
func.func @there_and_back(%x: !R) -> !R {
  %limbs = rns.unpack %x : !R -> !Limbs
  %rows = rns.crt %limbs : !Limbs -> !Rows
  %ntt = rns.ntt %rows : !Rows -> !Ntt
  %weighted = rns.intt %ntt {factor = #poly.big<1>} : !Ntt -> !Weighted
  %back = rns.icrt small %weighted {unused_bits = 100} : !Weighted -> !Limbs
  %result = rns.pack %back : !Limbs -> !R
  return %result : !R
}

// -b is its complement plus one, and that one joins the addend.
// CHECK-LABEL: func.func @combine
// CHECK: kernel.table "words" [] rows of 1 -> 1 from [6, 0
// CHECK: kernel.scan "limbs"({{.*}}) shifts(%c7{{.*}}, %c0
// CHECK: arith.xori
// CHECK: kernel.limb_mask %c120
func.func @combine(%a: !Limbs, %b: !Limbs) -> !Limbs {
  %sum = rns.combine(%a, %b) shifts [7, 0] factors [1, -1] plus <5> : (!Limbs, !Limbs) -> !Limbs
  return %sum : !Limbs
}

}
