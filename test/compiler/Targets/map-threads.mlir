// RUN: hec-opt %s --map-threads | FileCheck %s --implicit-check-not=scf.parallel

module attributes {hec.target = "cuda", kernel.workspace_bytes = 64} {
// CHECK: module attributes {{.*}} kernel.workspace_bytes = 400{{[0-9][0-9][0-9]}} :

// Two items make two warps, and each of a task's four tiles is a block. Only a barrier between
// steps stays.
// CHECK-LABEL: func.func private @tiled(
// CHECK-SAME: kernel.threads = 64
// CHECK-DAG: %[[THREAD:.*]] = kernel.thread
// CHECK-DAG: %[[BLOCK:.*]] = kernel.block
// CHECK: %[[LANE:.*]] = arith.andi %[[THREAD]], %c31
// CHECK: %[[TASK:.*]] = arith.shrsi %[[BLOCK]], %c2
// CHECK: memref.load %arg0[%[[LANE]]]
// CHECK: memref.store %{{.*}}, %arg0[%[[TASK]]]
// CHECK: kernel.barrier
// CHECK-NOT: kernel.barrier
func.func private @tiled(%words: memref<?xi32>)
    attributes {kernel.degree = 4096, kernel.local_bytes = 0, kernel.tasks = "residue"} {
  %task = kernel.task
  %lane = kernel.lane
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %four = arith.constant 4 : index
  scf.parallel (%tile) = (%zero) to (%four) step (%one) {
    scf.parallel (%item) = (%zero) to (%two) step (%one) {
      %x = memref.load %words[%lane] : memref<?xi32>
      memref.store %x, %words[%task] : memref<?xi32>
    } {kernel.over = "items"}
    kernel.barrier
    kernel.barrier
  } {kernel.over = "tiles"}
  return
}

// What outgrows shared memory moves to the workspace, a stretch for each block.
// CHECK-LABEL: func.func private @spills(
// CHECK-SAME: kernel.local_bytes = 0
// CHECK-NOT: kernel.buffer local
func.func private @spills()
    attributes {kernel.degree = 4096, kernel.local_bytes = 200000, kernel.tasks = "coefficient"} {
  %lane = kernel.lane
  %local = kernel.buffer local[0] : memref<?xi32>
  %x = memref.load %local[%lane] : memref<?xi32>
  return
}

// CHECK-LABEL: func.func @host
// CHECK: kernel.launch @tiled[12]
// CHECK: %[[SCRATCH:.*]] = kernel.buffer workspace[
// CHECK: kernel.launch @spills[2] ({{.*}}%[[SCRATCH]])
func.func @host(%words: memref<?xi32>) {
  kernel.launch @tiled[3](%words) {cost = 1} : (memref<?xi32>) -> ()
  kernel.launch @spills[2]() {cost = 1} : () -> ()
  return
}

}
