// RUN: hec-opt %s --split-input-file --verify-diagnostics --rns-to-hls | FileCheck %s

!R = !poly.element<8, [97, 113]>
!Plain = !rns.residues<8, #rns.basis<[97, 113] roots[8, 35]>, coefficient>
!Ntt = !rns.residues<8, #rns.basis<[97, 113] roots[8, 35]>, ntt>

// Each row has instructions of its own. The factor 3 waits, and joins 1/N in one `scale`.
// CHECK: module attributes {hec.target = "hls", hls.degree = 8 : i64, hls.width = 10 : i64}
// CHECK-LABEL: func.func @f() attributes {hls.program}
// CHECK-NEXT: %[[A:.*]] = hls.instruction load() {modulus = 97 : i64}
// CHECK-NEXT: hls.instruction load() {modulus = 113 : i64, offset = 1 : i64}
// CHECK-NEXT: %[[K:.*]] = hls.instruction load() {modulus = 97 : i64, port = 1 : i64}
// CHECK-NEXT: hls.instruction load() {modulus = 113 : i64, offset = 1 : i64, port = 1 : i64}
// CHECK-NEXT: %[[T:.*]] = hls.instruction ntt(%[[A]]) {modulus = 97 : i64, root = 8 : i64}
// CHECK-NEXT: hls.instruction ntt({{.*}}) {modulus = 113 : i64, root = 35 : i64}
// CHECK-NEXT: %[[P:.*]] = hls.instruction mul(%[[T]], %[[K]])
// CHECK: %[[BACK:.*]] = hls.instruction intt(%[[P]])
// CHECK: %[[EXACT:.*]] = hls.instruction scale(%[[BACK]]) {modulus = 97 : i64, times = 61 : i64}
// CHECK-NEXT: hls.instruction store(%[[EXACT]]) {modulus = 97 : i64}

// The host keeps the signature.
// CHECK-LABEL: func.func @f(%arg0: {{.*}}"result"}, %arg1: {{.*}}"operand"}, %arg2: {{.*}}"key"})
// CHECK: call @hec_hls_gather(%{{.*}}, %arg1,
// CHECK: call @hec_hls_set_port(%{{.*}}, %arg2,
// CHECK: call @hec_hls_run(
// CHECK: call @hec_hls_scatter(%{{.*}}, %arg0,
module attributes {hec.target = "hls"} {
  func.func @f(%a: !R, %k: !Ntt {rns.prepared = array<i64: 0, 0>}) -> !R {
    %0 = rns.to_rows %a : !R -> !Plain
    %1 = rns.ntt %0 : !Plain -> !Ntt
    %2 = rns.mul %1, %k : !Ntt
    %3 = rns.intt %2 {factor = #poly.big<3>} : !Ntt -> !Plain
    %4 = rns.from_rows %3 : !Plain -> !R
    return %4 : !R
  }
  func.func @prepare_k(%k: !R) -> !Ntt attributes {rns.prepares = 0} {
    %0 = rns.to_rows %k : !R -> !Ntt
    return %0 : !Ntt
  }
}

// -----

!R = !poly.element<8, [97]>
!S = !poly.element<16, [97]>

module attributes {hec.target = "hls"} {
  // expected-error @below {{a coprocessor cannot mix the degrees 8 and 16}}
  func.func @f(%a: !R, %b: !S) -> !R {
    return %a : !R
  }
}
