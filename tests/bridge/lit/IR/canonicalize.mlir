// RUN: %opt --canonicalize %s | FileCheck %s

// CHECK-LABEL: @compare
util.func @compare(%d: !hal.device) -> (i1, i1, i1) {
  // CHECK-DAG: %true = arith.constant true
  // CHECK-DAG: %[[NULL:.+]] = util.null
  // CHECK-NOT: util.null
  %a = util.null : !hal.device
  %b = util.null : !hal.device
  %same = util.cmp.eq %d, %d : !hal.device
  %nulls = util.cmp.eq %a, %b : !hal.device
  // CHECK: %[[OPEN:.+]] = util.cmp.eq %arg0, %[[NULL]]
  %open = util.cmp.eq %b, %d : !hal.device
  // CHECK-NEXT: util.return %true, %true, %[[OPEN]]
  util.return %same, %nulls, %open : i1, i1, i1
}

// -----

util.global private mutable @g : i32

// CHECK-NOT: util.initializer
util.initializer {
  %0 = util.global.load @g : i32
  util.global.store %0, @g : i32
  util.return
}

// A store that puts an old value back is not redundant.
// CHECK-LABEL: @restore
util.func @restore(%new: i32) {
  %old = util.global.load @g : i32
  util.global.store %new, @g : i32
  util.call @restore(%new) : (i32) -> ()
  // CHECK: util.global.store %g, @g
  util.global.store %old, @g : i32
  util.return
}
