// DEFINE: %{design} =
// DEFINE: %{schedule} = sed 's/CHOICES/%{design}/' %s | hec-opt --schedule-instructions

// A transform needs three rows: its input, its result and a scratch row. A unit fills its
// tables only when the prime changes.
// REDEFINE: %{design} = rows=3
// RUN: %{schedule} | FileCheck %s --check-prefix=ONE
// ONE: hls.rows = 3
// ONE: load() {modulus = 97 : i64, slots = array<i64: 0>}
// ONE-NEXT: ntt({{.*}}) {hls.fills_windows, modulus = 97 : i64, root = 8 : i64, slots = array<i64: 1, 2>}
// ONE: scale({{.*}}) {modulus = 97 : i64, slots = array<i64: 2>
// ONE: ntt({{.*}}) {hls.fills_windows, modulus = 113

// Two units have a prime each, and transform together.
// REDEFINE: %{design} = residue_units=2
// RUN: %{schedule} | FileCheck %s --check-prefix=TWO
// TWO: ntt({{.*}}) {hls.fills_windows, modulus = 97 : i64, {{.*}} unit = 1 : i64}
// TWO-NEXT: ntt({{.*}}) {hls.fills_windows, joins, modulus = 113 : i64, root = 35 : i64, slots = array<i64: 1, 2>}

// RUN: sed 's/CHOICES/rows=2/' %s | not hec-opt --schedule-instructions 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FEW
// FEW: this function needs 3 rows in each residue unit, and the schedule gives rows=2

module attributes {hls.degree = 8, hls.width = 10, hls.design = "CHOICES", hec.reduction = "window"} {
  func.func @f() attributes {hls.program} {
    %a = hls.instruction load() {modulus = 97} : !hls.row
    %b = hls.instruction load() {modulus = 113, offset = 1} : !hls.row
    %c = hls.instruction ntt(%a) {modulus = 97, root = 8} : !hls.row
    %d = hls.instruction ntt(%b) {modulus = 113, root = 35} : !hls.row
    %e = hls.instruction scale(%c) {modulus = 97, times = 2} : !hls.row
    hls.instruction store(%e) {modulus = 97}
    hls.instruction store(%d) {modulus = 113, offset = 1}
    return
  }
}
