// RUN: hec-opt %s --rns-to-kernel --reorder-loops | FileCheck %s --check-prefix=STEP
// RUN: hec-opt %s --rns-to-kernel --reorder-loops --outline-kernels --delay-modulo \
// RUN:   --kernel-to-loops | FileCheck %s --check-prefix=PAIRED
// RUN: hec-opt %s --rns-to-kernel --reorder-loops --outline-kernels --kernel-to-loops \
// RUN:   | FileCheck %s --check-prefix=EAGER

!Limbs = !rns.limbs<64, 250>
!Rows = !rns.residues<64, #rns.basis<[257, 641]>, coefficient>

module attributes {hec.target = "avx512"} {

// STEP: %[[MATRIX:.*]] = kernel.table "powers"{{.*}}paired_terms = 5{{.*}}paired_width = 52
// STEP: kernel.contract "crt"{{.*}} by %[[MATRIX]] {{.*}} paired
func.func @to_residues(%limbs: !Limbs) -> !Rows {
  %rows = rns.crt %limbs : !Limbs -> !Rows
  return %rows : !Rows
}

}

// The products of the words with each other, once for all rows.
// PAIRED-LABEL: func.func private @crt(
// PAIRED-COUNT-4: mod.mac
// PAIRED-NEXT: scf.yield
// PAIRED-COUNT-4: mod.wide_sub
// A row's sums start from minus those and minus its own.
// PAIRED: mod.join
// PAIRED-COUNT-4: mod.wide_sub
// Then one multiplication serves two terms.
// PAIRED: scf.for
// PAIRED: %[[M0:.*]] = kernel.lookup
// PAIRED: %[[M1:.*]] = kernel.lookup
// PAIRED-NEXT: %[[LEFT:.*]] = arith.addi %{{.*}}, %[[M1]]
// PAIRED-NEXT: %[[RIGHT:.*]] = arith.addi %{{.*}}, %[[M0]]
// PAIRED-NEXT: mod.mac %{{.*}}, %[[LEFT]], %[[RIGHT]]

// A sum that is reduced after each term has no pairs.
// EAGER-LABEL: func.func private @crt(
// EAGER-NOT: mod.wide_sub
