// RUN: sed 's/CHOICES/dsps=12 brams=11/' %s | hec-opt --check-budget
// RUN: sed 's/CHOICES/dsps=11/' %s | not hec-opt --check-budget 2>&1 | FileCheck %s --check-prefix=DSPS
// RUN: sed 's/CHOICES/coprocessors=32 part=zcu104/' %s | not hec-opt --check-budget 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BRAMS

// Three multipliers of 30 by 30 bits take four DSPs each. Two banks of 4096 by 30 bits take four
// block RAMs each, the stream half of one, and the AXI buffers two.
// DSPS: this design needs 12 DSPs and 11 block RAMs, and the budget allows 11 and 912
// BRAMS: this design needs 384 DSPs and 352 block RAMs, and zcu104 allows 1728 and 312
module attributes {hls.degree = 8, hls.width = 30, hls.rows = 1, hls.design = "CHOICES"} {
  memref.global "private" @file : memref<2x4096xi30> = uninitialized {hls.block_ram}
  func.func @unit(%a: i30, %b: i30) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %three = arith.constant 3 : index
    %stream = memref.alloca() {hec.name = "arriving"} : memref<512xi30, "stream">
    scf.for %lane = %zero to %three step %one {
      %x = arith.extui %a : i30 to i60
      %y = arith.extui %b : i30 to i60
      %product = arith.muli %x, %y : i60
    } {hls.unrolled}
    return
  }
}
