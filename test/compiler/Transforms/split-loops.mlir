// RUN: hec-opt %s --split-loops --split-input-file | FileCheck %s

#basis = #rns.basis<[97] roots [19]>
!R = !poly.element<16, [97]>
!Two = !poly.array<!R, 2>
!Ntt = !rns.residues<16, #basis, ntt>
!Plain = !rns.residues<16, #basis, coefficient>

// The captured value is transformed before the loop, and the key's items in a loop of their own.
// CHECK-LABEL: func.func @keyed(
// CHECK-NEXT: rns.to_rows %arg1
// CHECK-NEXT: %[[C:.*]] = rns.ntt
// CHECK-NEXT: %[[KEYS:.*]] = poly.loop @[[MAKER:.*]][2] over(%arg2) : {{.*}} -> !poly.array<!rns.residues<{{.*}}, ntt>, 2>
// CHECK-NEXT: poly.loop @body[2] carry(%arg0) over(%[[KEYS]]) with(%[[C]])
func.func @keyed(%a: !Ntt, %c: !R, %keys: !Two {rns.key_of = array<i64: 0, 0>}) -> !Ntt {
  %0 = poly.loop @body[2] carry(%a) over(%keys) with(%c) : (!Ntt, !Two, !R) -> !Ntt
  return %0 : !Ntt
}

// A key times what the call brings is worth no array.
// CHECK: @body(
// CHECK-NEXT: rns.mul %arg1, %arg2
// CHECK-NEXT: rns.add
// CHECK-NEXT: return
// CHECK: @[[MAKER]](
// CHECK-NEXT: rns.to_rows %arg0
// CHECK-NEXT: rns.ntt
// CHECK-NEXT: return
func.func private @body(%acc: !Ntt, %key: !R, %c: !R) -> !Ntt attributes {poly.body} {
  %0 = rns.to_rows %key : !R -> !Plain
  %1 = rns.ntt %0 : !Plain -> !Ntt
  %2 = rns.to_rows %c : !R -> !Plain
  %3 = rns.ntt %2 : !Plain -> !Ntt
  %4 = rns.mul %1, %3 : !Ntt
  %5 = rns.add %acc, %4 : !Ntt
  return %5 : !Ntt
}

// -----

#basis = #rns.basis<[97] roots [19]>
!R = !poly.element<16, [97]>
!Two = !poly.array<!R, 2>
!Six = !poly.array<!R, 6>
!Ntt = !rns.residues<16, #basis, ntt>
!Plain = !rns.residues<16, #basis, coefficient>

// The vector is transformed once, and not once for each row of the matrix.
// CHECK-LABEL: func.func @matrix(
// CHECK-NEXT: %[[V:.*]] = poly.loop @{{.*}}[2] over(%arg2)
// CHECK-NEXT: poly.loop @row[3] carry(%arg0) over(%arg1) with(%[[V]])
func.func @matrix(%a: !Ntt, %m: !Six, %v: !Two) -> !Ntt {
  %0 = poly.loop @row[3] carry(%a) over(%m) with(%v) : (!Ntt, !Six, !Two) -> !Ntt
  return %0 : !Ntt
}

// CHECK: @row(
// CHECK-NEXT: poly.loop @entry[2] carry(%arg0) over(%arg1, %arg2)
// CHECK-NEXT: return
func.func private @row(%acc: !Ntt, %row: !Two, %v: !Two) -> !Ntt attributes {poly.body} {
  %0 = poly.loop @entry[2] carry(%acc) over(%row, %v) : (!Ntt, !Two, !Two) -> !Ntt
  return %0 : !Ntt
}

// CHECK: @entry(
// CHECK-NEXT: rns.to_rows %arg1
// CHECK-NEXT: %[[ENTRY:.*]] = rns.ntt
// CHECK-NEXT: rns.mul %[[ENTRY]], %arg2
func.func private @entry(%acc: !Ntt, %m: !R, %v: !R) -> !Ntt attributes {poly.body} {
  %0 = rns.to_rows %m : !R -> !Plain
  %1 = rns.ntt %0 : !Plain -> !Ntt
  %2 = rns.to_rows %v : !R -> !Plain
  %3 = rns.ntt %2 : !Plain -> !Ntt
  %4 = rns.mul %1, %3 : !Ntt
  %5 = rns.add %acc, %4 : !Ntt
  return %5 : !Ntt
}
