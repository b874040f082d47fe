// RUN: sed s/TARGET/avx512/ %s | hec-opt --rns-to-kernel --transpose-layouts | FileCheck %s --check-prefix=AVX512
// RUN: sed s/TARGET/c/ %s | hec-opt --rns-to-kernel --transpose-layouts \
// RUN:   | FileCheck %s --check-prefix=C --implicit-check-not={{interleaved\|streamed\|kernel.transpose}}

// The vector loops, with the pass on and off.
// DEFINE: %{to-loops} = --outline-kernels --select-radix --kernel-to-loops --expand-modular --map-lanes
// RUN: sed s/TARGET/avx512/ %s | hec-opt --rns-to-kernel --transpose-layouts %{to-loops} \
// RUN:   | FileCheck %s --check-prefix=ON --implicit-check-not={{kernel.gather\|kernel.scatter}}
// RUN: sed s/TARGET/avx512/ %s | hec-opt --rns-to-kernel %{to-loops} | FileCheck %s --check-prefix=OFF

#basis = #rns.basis<[257] roots [9]>
!P = !poly.element<64, [257]>
!Rows = !rns.residues<64, #basis, coefficient>
!Ntt = !rns.residues<64, #basis, ntt>
!R = !poly.element<64, [2**200]>
!Large = !rns.limbs<65536, 1200>

module attributes {hec.target = "TARGET"} {

// Between the two transforms the order is free. The boundary's layout is not.
// AVX512-LABEL: func.func @square
// AVX512: kernel.transform "ntt"{{.*}}64>>) -> !kernel.array<{{.*}}, padded = true, interleaved = true>
// AVX512: kernel.map {{.*}} -> !kernel.array<{{.*}}, padded = true, interleaved = true> {
// AVX512: kernel.transform "intt"{{.*}} -> !kernel.array<64, i64, mod = <52, 64>>
// C-LABEL: func.func @square
// C: kernel.transform "ntt"{{.*}}64>>) -> !kernel.array<{{.*}}, padded = true>
// C: kernel.transform "intt"{{.*}} -> !kernel.array<64, i64, mod = <64, 64>>
func.func @square(%x: !P) -> !P {
  %rows = rns.to_rows %x : !P -> !Rows
  %a = rns.ntt %rows : !Rows -> !Ntt
  %square = rns.mul %a, %a : !Ntt
  %back = rns.intt %square {factor = #poly.big<1>} : !Ntt -> !Rows
  %result = rns.from_rows %back : !Rows -> !P
  return %result : !P
}

// Vectors read and write [coefficient][limb] through a transposed tile.
// AVX512-LABEL: func.func @copy
// AVX512: %[[TILE:.*]] = kernel.transpose "unpack"{{.*}} packed = true>) -> {{.*}} padded = true>
// AVX512-NEXT: kernel.scan "unpack"(%[[TILE]])
// AVX512: %[[WORDS:.*]] = kernel.scan "pack"{{.*}} -> {{.*}} limb = 64, padded = true>
// AVX512: kernel.transpose "pack"(%[[WORDS]]) {{.*}} -> {{.*}} packed = true>
// C-LABEL: func.func @copy
// C: kernel.scan "unpack"{{.*}} packed = true>) -> {{.*}} padded = true>
func.func @copy(%x: !R) -> !R {
  %limbs = rns.unpack %x : !R -> !rns.limbs<64, 200>
  %result = rns.pack %limbs : !rns.limbs<64, 200> -> !R
  return %result : !R
}

// Twelve megabytes would only sweep the cache.
// AVX512-LABEL: func.func @large
// AVX512: kernel.scan "limbs"{{.*}} -> {{.*}} streamed = true>
func.func @large(%a: !Large) -> !Large {
  %twice = rns.combine(%a) shifts [-1] factors [1] plus <0> : (!Large) -> !Large
  return %twice : !Large
}

}

// On, no shuffle lies between the forward transform's last product and the inverse one's first.
// ON-LABEL: func.func private @ntt_intt(
// ON: vector.shuffle
// ON: mod.mul_lo
// ON-NOT: vector.shuffle
// ON: mod.mac
// ON-LABEL: func.func private @unpack_pack(
// ON: vector.maskedload
// ON: vector.shuffle
// ON: vector.maskedstore
// ON-LABEL: func.func private @limbs(
// ON: vector.store {{.*}} {nontemporal = true}

// OFF-LABEL: func.func private @ntt_intt(
// OFF: vector.shuffle
// OFF: mod.mul_lo
// OFF: vector.shuffle
// OFF: mod.mac
// OFF-LABEL: func.func private @unpack_pack(
// OFF: kernel.gather
// OFF: kernel.scatter
// OFF-NOT: nontemporal
