// RUN: hec-opt %s --verify-secrets --split-input-file --verify-diagnostics

!R = !poly.element<16, [97]>
func.func private @on_gmp(!R) -> !R

func.func @reaches_gmp(%a: !R, %s: !R {poly.name = "s", poly.secret}) -> !R {
  %public = poly.fallback @on_gmp(%a) : (!R) -> !R
  %product = poly.mul %public, %s : !R
  // expected-error @below {{depends on the secret "s" but would run on GMP}}
  %result = poly.fallback @on_gmp(%product) : (!R) -> !R
  return %result : !R
}

// -----

func.func private @compares(%words: memref<?xi64>) attributes {kernel.tasks = "residue"} {
  %task = kernel.task
  %word = memref.load %words[%task] : memref<?xi64>
  // expected-error @below {{derives a branch or an address from a word that may be secret}}
  %large = mod.any_above %word, %word : i64
  return
}

func.func @branch(%s: memref<?xi64>) attributes {kernel.secret} {
  kernel.launch @compares[1](%s) {cost = 1} : (memref<?xi64>) -> ()
  return
}

// -----

func.func private @looks_up(%words: memref<?xi64>) attributes {kernel.tasks = "residue"} {
  %task = kernel.task
  %word = memref.load %words[%task] : memref<?xi64>
  // expected-error @below {{derives a branch or an address from a word that may be secret}}
  %at = arith.index_cast %word : i64 to index
  memref.store %word, %words[%at] : memref<?xi64>
  return
}

func.func @address(%s: memref<?xi64>) attributes {kernel.secret} {
  kernel.launch @looks_up[1](%s) {cost = 1} : (memref<?xi64>) -> ()
  return
}

// -----

// A function with no secrets may branch on its words, beside one that has them and does not.
func.func private @compares(%words: memref<?xi64>) attributes {kernel.tasks = "residue"} {
  %task = kernel.task
  %word = memref.load %words[%task] : memref<?xi64>
  %large = mod.any_above %word, %word : i64
  return
}

func.func private @reduces(%words: memref<?xi64>, %p: i64) attributes {kernel.tasks = "residue"} {
  %task = kernel.task
  %word = memref.load %words[%task] : memref<?xi64>
  %reduced = mod.sub_if_above %word, %p : i64
  memref.store %reduced, %words[%task] : memref<?xi64>
  return
}

func.func @public(%a: memref<?xi64>) {
  kernel.launch @compares[1](%a) {cost = 1} : (memref<?xi64>) -> ()
  return
}

func.func @oblivious(%s: memref<?xi64>, %p: i64) attributes {kernel.secret} {
  kernel.launch @reduces[1](%s, %p) {cost = 1} : (memref<?xi64>, i64) -> ()
  return
}
