// RUN: hec-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a multiplier has 32, 52 or 64 bits, not 48}}
!Wide = !mod.wide<48>

// -----

// expected-error @below {{a multiplier has 32, 52 or 64 bits, not 128}}
!Modulus = !mod.modulus<128, 4>

// -----

// expected-error @below {{a butterfly needs a headroom of 4, not 2}}
!Modulus = !mod.modulus<52, 2>

// -----

func.func @no_lower(%x: i64, %p: !mod.modulus<52, 4>) {
  // expected-error @below {{must lower the bound, to 1 or 2}}
  %y = mod.reduce %x from 2 to 2 mod %p : i64, <52, 4>
  return
}

// -----

func.func @too_lazy(%x: i64, %p: !mod.modulus<52, 8>) {
  // expected-error @below {{must lower the bound, to 1 or 2}}
  %y = mod.reduce %x from 8 to 4 mod %p : i64, <52, 8>
  return
}

// -----

func.func @widths(%sum: !mod.wide<64>, %p: !mod.modulus<52, 4>) {
  // expected-error @below {{mixes the widths of '!mod.wide<64>' and '!mod.modulus<52, 4>'}}
  %y = mod.montgomery %sum mod %p : <64>, <52, 4> -> i64
  return
}

// -----

func.func @shift(%sum: !mod.wide<52>) {
  // expected-error @below {{cannot shift '!mod.wide<52>' by 53}}
  %y = mod.wide_shift %sum by 53 : <52>
  return
}

// -----

func.func @word(%x: i16) {
  // expected-error @below {{must be a word}}
  %y = mod.sub_if_above %x, %x : i16
  return
}
