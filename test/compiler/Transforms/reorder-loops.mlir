// RUN: sed s/TARGET/avx512/ %s | hec-opt --rns-to-kernel --reorder-loops | FileCheck %s --check-prefix=AVX512
// RUN: sed s/TARGET/c/ %s | hec-opt --rns-to-kernel --reorder-loops | FileCheck %s --check-prefix=C

// The loops, with the pass on and off.
// RUN: sed s/TARGET/c/ %s | hec-opt --rns-to-kernel --reorder-loops --outline-kernels --kernel-to-loops \
// RUN:   | FileCheck %s --check-prefix=ON
// RUN: sed s/TARGET/c/ %s | hec-opt --rns-to-kernel --outline-kernels --kernel-to-loops \
// RUN:   | FileCheck %s --check-prefix=OFF

!Limbs = !rns.limbs<64, 300>
!Rows = !rns.residues<64, #rns.basis<[257, 641]>, coefficient>
!Weighted = !rns.residues<64, #rns.basis<[257, 641]>, weighted>
!Wide = !rns.residues<64, #rns.basis<[2305843009213693951]>, coefficient>

module attributes {hec.target = "TARGET"} {

// AVX512: kernel.contract "crt"{{.*}} tile = array<i64: 2, 4>
// C: kernel.contract "crt"{{.*}} tile = array<i64: 2, 2>
func.func @to_residues(%limbs: !Limbs) -> !Rows {
  %rows = rns.crt %limbs : !Limbs -> !Rows
  return %rows : !Rows
}

// AVX512: kernel.contract "icrt"{{.*}} tile = array<i64: 2, 4>
// C: kernel.contract "icrt"{{.*}} tile = array<i64: 2, 2>
func.func @to_limbs(%rows: !Weighted) -> !Limbs {
  %limbs = rns.icrt small %rows : !Weighted -> !Limbs
  return %limbs : !Limbs
}

// A 64-bit product takes AVX-512 several registers, so fewer sums fit.
// AVX512: kernel.contract "crt"{{.*}} tile = array<i64: 1, 4>
// C: kernel.contract "crt"{{.*}} tile = array<i64: 2, 2>
func.func @to_wide_residues(%limbs: !Limbs) -> !Wide {
  %rows = rns.crt %limbs : !Limbs -> !Wide
  return %rows : !Wide
}

}

// On, two words and two matrix entries feed four sums, which stay in registers.
// ON-LABEL: func.func private @crt(
// ON: scf.for {{.*}} -> (!mod.wide<64>, !mod.wide<64>, !mod.wide<64>, !mod.wide<64>) {
// ON-COUNT-2: memref.load
// ON-NOT: {{memref.load|memref.store|scf.yield}}
// ON: mod.mac
// ON-COUNT-3: mod.mac
// ON-NEXT: scf.yield
// Carries move after the sum, once for each limb.
// ON-LABEL: func.func private @icrt(
// ON: scf.for {{.*}} -> (!mod.wide<64>, !mod.wide<64>, !mod.wide<64>, !mod.wide<64>) {
// ON-NOT: {{mod.wide_shift|memref.store}}
// ON: scf.yield
// ON: mod.wide_shift

// Off, a word feeds one sum.
// OFF-LABEL: func.func private @crt(
// OFF: scf.for {{.*}} -> (!mod.wide<64>) {
// OFF: memref.load
// OFF: mod.mac
// OFF-NEXT: scf.yield
// Each product loads a limb, carries, and stores the limb again.
// OFF-LABEL: func.func private @icrt(
// OFF: scf.for {{.*}} -> (!mod.wide<64>) {
// OFF: %[[LIMB:.*]] = memref.load %[[PLACE:.*]] :
// OFF-NEXT: mod.widen %[[LIMB]]
// OFF-NEXT: mod.mac
// OFF-NOT: scf.yield
// OFF: mod.wide_shift
// OFF-NEXT: memref.store %{{.*}}, %[[PLACE]] :
// OFF-NEXT: scf.yield
