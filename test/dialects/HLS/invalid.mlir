// RUN: hec-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: !hls.row) {
  // expected-error @below {{should take 2 rows and give 1}}
  %b = hls.instruction mul(%a) {modulus = 97} : !hls.row
  return
}

// -----

func.func @f(%a: !hls.row) {
  // expected-error @below {{needs steps}}
  %b = hls.instruction convert(%a) : !hls.row
  return
}

// -----

func.func @f(%a: !hls.row) {
  // expected-error @below {{should take 1 rows and give 2}}
  %b = hls.instruction convert(%a) {steps = array<i64: 0, 5, 3, 0, 1, 0>} : !hls.row
  return
}
