// The rules for rings are tested through the language, in test/frontends/he/errors/rings.test.
// RUN: hec-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{pairwise coprime, but 6 and 9 share a factor}}
func.func private @basis(!poly.element<16, [6, 9]>)

// -----

// expected-error @below {{expected 2**k}}
func.func private @power(!poly.element<16, [3**4]>)

// -----

// expected-error @below {{the degree must be a power of two from 2 to 131072, not 12}}
func.func private @degree(!poly.int<12>)

// -----

// expected-error @below {{an array holds ring elements or i64, not '!poly.int<16>'}}
func.func private @item(!poly.array<!poly.int<16>, 2>)

// -----

// expected-error @below {{an array needs at least one item, not 0}}
func.func private @empty(!poly.array<i64, 0>)

// -----

func.func @lift(%a: !poly.element<16, [97]>) {
  // expected-error @below {{changes the degree from '!poly.element<16, [97]>' to '!poly.int<32>'}}
  %0 = poly.centered %a : !poly.element<16, [97]> -> !poly.int<32>
  return
}

// -----

func.func @reduce(%a: !poly.element<16, [97]>) {
  // expected-error @below {{needs the modulus of '!poly.element<16, [193]>' to divide that of '!poly.element<16, [97]>'}}
  %0 = poly.reduce %a : !poly.element<16, [97]> -> !poly.element<16, [193]>
  return
}

// -----

func.func @divisor(%z: !poly.int<16>) {
  // expected-error @below {{needs a positive divisor, not 0}}
  %0 = poly.round_div %z by 0 : !poly.int<16>
  return
}

// -----

func.func @extract(%items: !poly.array<i64, 2>) {
  // expected-error @below {{index 2 is outside '!poly.array<i64, 2>'}}
  %0 = poly.extract %items[2] : !poly.array<i64, 2>
  return
}

// -----

func.func @pack_count(%a: !poly.element<16, [97]>) {
  // expected-error @below {{has 1 items for '!poly.array<!poly.element<16, [97]>, 2>'}}
  %0 = poly.pack %a : (!poly.element<16, [97]>) -> !poly.array<!poly.element<16, [97]>, 2>
  return
}

// -----

func.func @pack_type(%a: !poly.element<16, [97]>) {
  // expected-error @below {{item of type '!poly.element<16, [97]>' for '!poly.array<!poly.element<16, [3]>, 1>'}}
  %0 = poly.pack %a : (!poly.element<16, [97]>) -> !poly.array<!poly.element<16, [3]>, 1>
  return
}

// -----

// expected-error @below {{32-bit words need moduli of at most 2^32, not 4294967297}}
func.func private @too_wide(!poly.element<16, [97, 4294967297], word = 32>)

// -----

// expected-error @below {{a word has 32 or 64 bits, not 16}}
func.func private @word(!poly.element<16, [97], word = 16>)

// -----

func.func @short(%xs: !poly.array<i64, 2>) -> !poly.array<i64, 3> {
  // expected-error @below {{does not fit '(i64) -> i64'}}
  %0 = poly.loop @body[3] over(%xs) : (!poly.array<i64, 2>) -> !poly.array<i64, 3>
  return %0 : !poly.array<i64, 3>
}
func.func private @body(i64) -> i64

// -----

func.func @run(%xs: !poly.array<i64, 3>) {
  // expected-error @below {{index 2 is outside}}
  %0 = poly.extract %xs[2] : !poly.array<i64, 3> -> !poly.array<i64, 2>
  return
}

// -----

// expected-error @below {{has more words than 'i64'}}
%0 = poly.data [1, 2] : i64
