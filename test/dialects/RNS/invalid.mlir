// RUN: hec-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{the modulus 6 is not odd and below 2^62}}
#even = #rns.basis<[6]>

// -----

// expected-error @below {{is not odd and below 2^62}}
#wide = #rns.basis<[4611686018427387905]>

// -----

// expected-error @below {{2 moduli have 1 roots}}
#roots = #rns.basis<[97, 193] roots [19]>

// -----

// expected-error @below {{limbs need at least one bit}}
!Empty = !rns.limbs<16, 0>

// -----

// expected-error @below {{the NTT form needs a basis with roots}}
!Ntt = !rns.residues<16, #rns.basis<[15]>, ntt>

// -----

!From = !rns.limbs<16, 7>
!To = !rns.residues<8, #rns.basis<[15]>, coefficient>

func.func @degrees(%a: !From) {
  // expected-error @below {{the degrees differ}}
  %b = rns.crt %a : !From -> !To
  return
}

// -----

!From = !poly.element<16, [97]>
!To = !rns.limbs<16, 8>

func.func @unpack(%a: !From) {
  // expected-error @below {{the limbs must have the bits of the ring's one modulus}}
  %b = rns.unpack %a : !From -> !To
  return
}

// -----

!From = !rns.limbs<16, 8>
!To = !poly.element<16, [97]>

func.func @pack(%a: !From) {
  // expected-error @below {{the limbs must fit the ring's one modulus}}
  %b = rns.pack %a : !From -> !To
  return
}

// -----

!From = !poly.element<16, [97]>
!To = !rns.residues<16, #rns.basis<[97] roots [28]>, ntt>

func.func @other_root(%a: !From) {
  // expected-error @below {{the basis must be a run of the ring's}}
  %b = rns.to_rows %a : !From -> !To
  return
}

// -----

!From = !rns.residues<16, #rns.basis<[15]>, coefficient>
!To = !poly.element<16, [97]>

func.func @from_rows(%a: !From) {
  // expected-error @below {{the basis must be the ring's}}
  %b = rns.from_rows %a : !From -> !To
  return
}

// -----

!From = !rns.residues<16, #rns.basis<[3, 5, 7]>, coefficient>
!To = !rns.residues<16, #rns.basis<[3, 7]>, coefficient>

func.func @gap(%a: !From) {
  // expected-error @below {{the result must be a run of unweighted rows}}
  %b = rns.select %a : !From -> !To
  return
}

// -----

!From = !rns.residues<16, #rns.basis<[3, 5]>, coefficient>
!To = !rns.limbs<16, 7>

func.func @lift(%a: !From) {
  // expected-error @below {{it takes coefficients modulo one modulus}}
  %b = rns.lift %a : !From -> !To
  return
}

// -----

!From = !rns.limbs<16, 7>
!To = !rns.residues<16, #rns.basis<[97] roots [19]>, weighted>

func.func @crt(%a: !From) {
  // expected-error @below {{it gives unweighted rows}}
  %b = rns.crt %a : !From -> !To
  return
}

// -----

!From = !rns.residues<16, #rns.basis<[97] roots [19]>, coefficient>
!To = !rns.limbs<16, 7>

func.func @icrt(%a: !From) {
  // expected-error @below {{it takes weighted residues}}
  %b = rns.icrt small %a : !From -> !To
  return
}

// -----

!From = !rns.residues<16, #rns.basis<[97] roots [19]>, weighted>
!To = !rns.residues<16, #rns.basis<[97] roots [19]>, ntt>

func.func @ntt(%a: !From) {
  // expected-error @below {{it takes coefficients to NTT form in one basis}}
  %b = rns.ntt %a : !From -> !To
  return
}

// -----

!From = !rns.residues<16, #rns.basis<[97] roots [19]>, coefficient>
!To = !rns.residues<16, #rns.basis<[97] roots [19]>, weighted>

func.func @intt(%a: !From) {
  // expected-error @below {{it takes NTT form to coefficients in one basis}}
  %b = rns.intt %a {factor = #poly.big<1>} : !From -> !To
  return
}

// -----

!Rows = !rns.residues<16, #rns.basis<[97] roots [19]>, ntt>

func.func @shift(%a: !Rows, %k: i64) {
  // expected-error @below {{needs coefficients}}
  %b = rns.shift %a, %k : !Rows
  return
}

// -----

!Limbs = !rns.limbs<16, 7>

func.func @combine(%a: !Limbs) {
  // expected-error @below {{needs one shift and one factor for each input}}
  %b = rns.combine(%a) shifts [0, 1] factors [1] plus <0> : (!Limbs) -> !Limbs
  return
}

// -----

!Limbs = !rns.limbs<16, 7>

func.func @combine_degrees(%a: !Limbs) {
  // expected-error @below {{mixes the degrees}}
  %b = rns.combine(%a) shifts [0] factors [1] plus <0> : (!Limbs) -> !rns.limbs<8, 7>
  return
}

// -----

!First = !rns.residues<16, #rns.basis<[97]>, coefficient>
!Both = !rns.residues<16, #rns.basis<[97, 193]>, coefficient>

func.func @concat(%a: !First) {
  // expected-error @below {{do not make up the basis}}
  %b = rns.concat %a, %a : (!First, !First) -> !Both
  return
}

// -----

!First = !rns.residues<16, #rns.basis<[97]>, coefficient>
!Both = !rns.residues<16, #rns.basis<[97, 193]>, coefficient>

func.func @extend(%a: !Both) {
  // expected-error @below {{it takes weighted residues}}
  %b = rns.extend centered %a {factor = #poly.big<1>} : !Both -> !First
  return
}

// -----

!Short = !rns.chunks<16, #rns.basis<[97] roots [19]>, 2 of 50>
!Long = !rns.chunks<16, #rns.basis<[97] roots [19]>, 2 of 100>

func.func @convolve(%a: !Short, %b: !Long) {
  // expected-error @below {{cannot make '!rns.limbs<16, 99>' of}}
  %c = rns.convolve(%a) by(%b) factors [1] places [0] plus <0> : (!Short), (!Long) -> !rns.limbs<16, 99>
  return
}
